/** The screen of the gallery's people, and what `faceident check` finds in it. */

import { MAX_LIMIT, get, getStatus, live, photoPortrait, query, refreshOn } from "./api.js";
import { Dialog } from "./dialogs.js";
import { button, div, empty, fill, h, header, hint, named, portrait, span } from "./dom.js";
import { addPhoto } from "./enrol.js";
import { ago, sentence } from "./format.js";
import { List } from "./list.js";

/** @import { Entry, Finding, Person, Visit } from "./api.js" */
/** @import { Screen } from "./app.js" */

/** @type {Record<string, string>} */
const FINDINGS = {
  "damage": "Damage",
  "poor-photo": "A poor photo",
  "odd-photo": "Unlike their other photos",
  "same-person": "Perhaps one person",
};

/** @param {string} name */
const personLink = (name) => `#person${query({ name })}`;

/** @param {Finding} finding */
function describeFinding(finding) {
  const entries = [finding, finding.other ?? {}].filter((entry) => entry.name);
  const face = (/** @type {Entry} */ { photo }) =>
    portrait(!!photo && photoPortrait({ id: photo, file: "" }));

  return h("li", {}, ...entries.map(face), div("",
    h("h3", {}, FINDINGS[finding.finding] ?? finding.finding),
    hint(sentence(finding.message)),
    div("actions", ...entries.map(({ name }) =>
      !!name && h("a", { href: personLink(name) }, named(name))))));
}

async function checkPhotos() {
  const dialog = new Dialog("Check photos");

  dialog.show(hint("Looking at every photo…"));
  try {
    /** @type {{findings: Finding[]}} */
    const { findings } = await get("findings");
    fill(dialog.body, findings.length
      ? h("ul", { className: "findings" }, ...findings.map(describeFinding))
      : h("p", {}, "All is well: no poor photos, and no names that look like one person."));
  } catch (cause) {
    fill(dialog.body);
    dialog.failure.textContent = sentence(cause);
  }
}

/**
 * Returns a maker of tiles. When each person was last seen takes a search of the whole history, so
 * the tiles show first, and later visits are taken from the events.
 * @param {AbortSignal} signal
 */
function personTiles(signal) {
  /** @type {Map<string | null, string> | undefined} */
  let dates;
  /** @type {Map<string, HTMLElement>} */
  const details = new Map();

  function draw(/** @type {string} */ name) {
    const date = dates?.get(name);
    const detail = details.get(name);
    if (detail && dates) detail.textContent = date ? `Seen ${ago(date)}` : "Not seen yet";
  }

  async function refresh() {
    const found = new Map();
    for (let cursor = "0"; cursor;) {
      const page = await get("last-seen", { cursor, limit: MAX_LIMIT });
      for (const visit of page.visits) found.set(visit.name, visit.date);
      cursor = page.next;
    }
    dates = found;
    for (const name of details.keys()) draw(name);
  }

  live.addEventListener("visit", (event) => {
    const { name, date } = /** @type {CustomEvent<Visit>} */ (event).detail;
    if (!name || date < (dates?.get(name) ?? "")) return;
    dates?.set(name, date);
    draw(name);
  }, { signal });
  refreshOn(["people"], refresh, signal)();

  return (/** @type {Person} */ { name, photos }) => {
    const detail = span("detail", "\u00a0");
    details.set(name, detail);
    draw(name);
    return h("a", { className: "tile person", href: personLink(name) },
      portrait(photoPortrait(photos[0])), span("title", named(name)), detail);
  };
}

/** @type {Screen} */
export async function peopleScreen(params, signal) {
  const search = h("input", { type: "search", ariaLabel: "Search", placeholder: "Search" });
  const list = new List("people", {}, {
    tile: personTiles(signal),
    empty: () => search.value
      ? empty("Nobody has that name")
      : empty("Nobody has a name yet", h("p", {},
        "Add a person from one sharp photo, or name the faces under ",
        h("a", { href: "#strangers" }, "Strangers"), ".")),
  });
  search.oninput = () => {
    list.params = { search: search.value.trim() };
    list.refresh();
  };

  refreshOn(["people"], list.refresh, signal);
  const [{ writable }] = await Promise.all([getStatus(), list.refresh()]);
  return [
    header("People", search, button("Check photos", checkPhotos),
      writable && button("Add a person", () => addPhoto(), "primary")),
    !writable && hint("This gallery is a folder, or read-only, so it cannot be changed here."),
    list.element,
  ];
}
