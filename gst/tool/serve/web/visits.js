/** The screen of visits. */

import { MAX_LIMIT, get, getCameras, getStatus, query, refreshOn } from "./api.js";
import { div, empty, fill, h, header, hint, named, span } from "./dom.js";
import { day } from "./format.js";
import { List } from "./list.js";
import { visitTile } from "./visit.js";
import { welcome } from "./welcome.js";

/** @import { Camera, Params, Person, Visit } from "./api.js" */
/** @import { Screen } from "./app.js" */

/**
 * Visits by day, kept up to date.
 * @param {Params} filters
 * @param {() => Node | Promise<Node>} whenEmpty
 * @param {AbortSignal} signal
 * @param {{tile?: (visit: Visit) => HTMLElement, changed?: (visits: Visit[]) => void}} [hooks]
 */
export async function visitList(filters, whenEmpty, signal, { tile = visitTile, changed } = {}) {
  const list = new List("visits", filters,
    { tile, heading: (/** @type {Visit} */ visit) => day(visit.date), empty: whenEmpty });
  const refresh = () => list.refresh().then(() => changed?.(list.items));
  refreshOn(["history", "people"], refresh, signal);
  await refresh();
  return list;
}

/**
 * As in "Ada and 2 strangers are at door".
 * @param {Camera} camera
 */
function chip({ name, in_view: events }) {
  const names = events.flatMap(({ face }) => face.name ?? []).sort();
  const nStrangers = events.filter(({ event }) => event === "stranger").length;
  const nUnclear = events.length - names.length - nStrangers;
  const who = [
    ...names,
    ...(nStrangers ? [nStrangers > 1 ? `${nStrangers} strangers` : "a stranger"] : []),
    ...(nUnclear ? [nUnclear > 1 ? `${nUnclear} people` : "someone"] : []),
  ];
  return span(nStrangers ? "chip unknown" : names.length ? "chip known" : "chip",
    h("b", {}, named(new Intl.ListFormat("en").format(who))),
    events.length > 1 ? " are at " : " is at ", named(name));
}

/**
 * Who is at a camera now. Their visits are stored only as they end.
 * @param {AbortSignal} signal
 */
function inView(signal) {
  const strip = h("div", { className: "chips", role: "status" });

  async function refresh() {
    fill(strip, ...(await getCameras()).filter((camera) => camera.in_view.length).map(chip));
  }

  refreshOn(["face", "cameras"], refresh, signal)();
  return strip;
}

/**
 * A menu that stays usable while its choices load.
 * @param {string} label
 * @param {string} all
 * @param {string} chosen
 * @param {() => Promise<string[]>} load
 * @param {AbortSignal} signal
 */
function menu(label, all, chosen, load, signal) {
  const select = h("select", { ariaLabel: label },
    new Option(all, ""), !!chosen && new Option(chosen, chosen, true, true));

  async function refresh() {
    const values = new Set(["", ...(await load()), select.value]);
    const options = new Map([...select.options].map((option) => [option.value, option]));
    const { value: current } = select;
    fill(select, ...[...values].map((value) => options.get(value) ?? new Option(value, value)));
    select.value = current;
  }

  refreshOn(["history", "people"], refresh, signal)();
  return select;
}

/**
 * The bounds of a day in the browser's zone, which need not be the service's.
 * @param {string} date As a date input gives it, or empty.
 */
function dayBounds(date) {
  const start = new Date(`${date}T00:00`);
  if (Number.isNaN(start.getTime())) return {};
  const end = new Date(start);
  end.setDate(end.getDate() + 1);
  return { since: start.toISOString(), until: end.toISOString() };
}

/** @type {Screen} */
export async function visitsScreen(params, signal) {
  const name = menu("Person", "Everyone", params.get("name") ?? "", async () =>
    (await get("people", { limit: MAX_LIMIT })).people.map((/** @type {Person} */ one) => one.name),
  signal);
  const source = menu("Camera or video", "Everywhere", params.get("source") ?? "", async () =>
    (await get("sources", { limit: MAX_LIMIT })).sources, signal);
  const date = h("input", { type: "date", ariaLabel: "Date", value: params.get("date") ?? "" });
  const chosen = () => query({ name: name.value, source: source.value, date: date.value });
  const filters = () => ({ name: name.value, source: source.value, ...dayBounds(date.value) });

  const list = await visitList(filters(), async () => chosen()
    ? empty("No visits match", hint(h("a", { href: "#visits" }, "Show all visits")))
    : welcome(await getStatus()), signal);

  for (const field of [name, source, date]) {
    field.onchange = () => {
      history.replaceState(null, "", `#visits${chosen()}`);
      list.params = filters();
      list.items = [];
      list.refresh();
    };
  }
  return [header("Visits", div("filters", name, source, date)), inView(signal), list.element];
}
