/** The groups that have no name, and the screen of one of them. */

import { announceChange, call, get, getStatus, query, refreshOn, visitPortrait } from "./api.js";
import { Dialog, askWho, confirm } from "./dialogs.js";
import { button, div, empty, fill, h, header, hint, portrait, span } from "./dom.js";
import { ago, count } from "./format.js";
import { List } from "./list.js";
import { correct, toast } from "./toasts.js";
import { visitTile } from "./visit.js";
import { visitList } from "./visits.js";
import { noHistory } from "./welcome.js";

/** @import { Group, Visit } from "./api.js" */
/** @import { Screen } from "./app.js" */

/** @param {Group} group */
const label = (group) => group.name ?? `Stranger ${group.group}`;

function showAll() {
  location.hash = "#strangers";
}

/** @param {Group} group */
const nameGroup = (group) => askWho(visitPortrait(group.best), async (name) => {
  await correct(`groups/${group.group}/name`, { name }, `${label(group)} is ${name}.`);
  showAll();
});

/** @param {Group} group */
const toggleIgnored = (group) => group.ignored
  ? correct(`groups/${group.group}/unignore`, undefined, `${label(group)} is shown again.`)
  : correct(`groups/${group.group}/ignore`, undefined, `${label(group)} is ignored.`).then(showAll);

/** @param {Group} group */
const forgetGroup = (group) => confirm(`Forget ${label(group)}?`,
  `${count(group.visits, "visit")} will be erased. If they come again, they are a new stranger.`,
  "Forget", async () => {
    await call("DELETE", `groups/${group.group}`);
    showAll();
    announceChange();
    toast(`${label(group)} is forgotten.`);
  });

/** @param {Group} group */
const groupFace = (group) => [
  portrait(visitPortrait(group.best)), span("stamp", count(group.visits, "visit")),
  span("title", label(group)), span("detail", ago(group.last)),
];

/** @param {Group} group */
async function mergeGroup(group) {
  const dialog = new Dialog(`Who else is ${label(group)}?`, "wide");
  const list = new List("groups", { which: "strangers" }, {
    tile: (/** @type {Group} */ other) => h("button", {
      type: "button",
      className: "tile",
      disabled: other.group === group.group,
      onclick: () => dialog.finish(async () => {
        await correct(`groups/${group.group}/merge`, { into: other.group },
          `${label(group)} is now part of ${label(other)}.`);
        location.hash = `#stranger${query({ group: other.group })}`;
      }),
    }, ...groupFace(other)),
    empty: () => hint("There are no other strangers."),
  });
  await list.refresh();
  dialog.show(list.element);
}

/**
 * @param {Group} group
 * @param {AbortSignal} signal
 */
async function splitGroup(group, signal) {
  const dialog = new Dialog("Which of these are someone else?", "wide");
  /** @type {Set<string>} */
  const chosen = new Set();
  const split = button("Split off", () => dialog.finish(() =>
    correct(`groups/${group.group}/split`, { visits: [...chosen] },
      `${count(chosen.size, "visit")} moved to a new stranger.`)), "primary");

  function choosable(/** @type {Visit} */ visit) {
    const tile = visitTile(visit, () => {
      if (!chosen.delete(visit.visit)) chosen.add(visit.visit);
      tile.ariaPressed = String(chosen.has(visit.visit));
      split.disabled = chosen.size === 0;
    });
    tile.ariaPressed = String(chosen.has(visit.visit));
    return tile;
  }

  const list = await visitList({ group: group.group }, () => div(""), signal, { tile: choosable });
  split.disabled = true;
  dialog.show(list.element, div("actions end", button("Cancel", () => dialog.close()), split));
}

/** @type {Screen} */
export async function strangerScreen(params, signal) {
  const top = div("");
  let shown = "";

  async function refresh() {
    /** @type {Group} */
    const group = await get(`groups/${encodeURIComponent(params.get("group") ?? "")}`);
    if (shown === (shown = JSON.stringify(group))) return;
    fill(top, div("profile", portrait(visitPortrait(group.best)), div("",
      h("h1", {}, label(group)),
      hint(`${count(group.visits, "visit")} · first seen ${ago(group.first)}`,
        group.ignored && " · ignored")),
    div("actions",
      button("Name…", () => nameGroup(group), "primary"),
      button("Same as…", () => mergeGroup(group)),
      group.visits > 1 && button("Split…", () => splitGroup(group, signal)),
      button(group.ignored ? "Stop ignoring" : "Ignore", () => toggleIgnored(group)),
      button("Forget", () => forgetGroup(group), "danger"))));
  }

  const [, list] = await Promise.all(
    [refresh(), visitList({ group: params.get("group") }, () => div(""), signal)]);
  refreshOn(["history", "people"], refresh, signal);
  return [h("a", { className: "back", href: "#strangers" }, "Strangers"), top, list.element];
}

/** @param {Group} group */
const groupCard = (group) => div("card",
  h("a", { className: "tile", href: `#stranger${query({ group: group.group })}` },
    ...groupFace(group)),
  group.ignored
    ? button("Stop ignoring", () => toggleIgnored(group))
    : button("Name…", () => nameGroup(group), "soft"));

/** @param {boolean} ignored */
async function noStrangers(ignored) {
  const status = await getStatus();
  if (!status.history) return noHistory(status);
  return ignored
    ? empty("Nobody is ignored", hint("Ignore a face on a poster or a screen, and it goes here."))
    : empty("No strangers", hint("Faces without a name gather here, the most often seen first. " +
      "Name one, and all their visits take the name, past and future."));
}

/** @type {Screen} */
export async function strangersScreen(params, signal) {
  const ignored = params.has("ignored");
  const list = new List("groups", { which: ignored ? "ignored" : "strangers" },
    { tile: groupCard, empty: () => noStrangers(ignored) });

  refreshOn(["history", "people"], list.refresh, signal);
  await list.refresh();
  return [
    header("Strangers", div("switch",
      h("a", { href: "#strangers", ariaCurrent: ignored ? null : "true" }, "To name"),
      h("a", { href: "#strangers?ignored", ariaCurrent: ignored ? "true" : null }, "Ignored"))),
    list.element,
  ];
}
