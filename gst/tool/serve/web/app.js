/** Shows the screen that the address names, as in #person?name=Ada. */

import { followEvents } from "./api.js";
import { camerasScreen } from "./cameras.js";
import { empty, fill, h, hint } from "./dom.js";
import { sentence } from "./format.js";
import { peopleScreen } from "./people.js";
import { personScreen } from "./person.js";
import { strangerScreen, strangersScreen } from "./strangers.js";
import { showFailure, undo } from "./toasts.js";
import { visitsScreen } from "./visits.js";

/**
 * Makes a screen's elements, and keeps them up to date until the signal says that it was left.
 * @typedef {(params: URLSearchParams, signal: AbortSignal) =>
 *   Promise<import("./dom.js").Child[]>} Screen
 */

/**
 * Each with the link in the navigation that it belongs under.
 * @type {Map<string, [Screen, string]>}
 */
const SCREENS = new Map([
  ["#strangers", [strangersScreen, "#strangers"]],
  ["#stranger", [strangerScreen, "#strangers"]],
  ["#people", [peopleScreen, "#people"]],
  ["#person", [personScreen, "#people"]],
  ["#cameras", [camerasScreen, "#cameras"]],
]);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const offline = /** @type {HTMLElement} */ (document.getElementById("offline"));
let stay = new AbortController();

async function showScreen() {
  const [name, query] = location.hash.split("?");
  const [screen, section] = SCREENS.get(name) ?? [visitsScreen, "#visits"];

  stay.abort();
  const { signal } = (stay = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;

  const children = await screen(new URLSearchParams(query), signal).catch((cause) => [
    empty("This cannot be shown", hint(sentence(cause)), h("a", { href: section }, "Go back")),
  ]);
  if (signal.aborted) return;
  fill(main, ...children);
  document.title = `${main.querySelector("h1")?.textContent ?? "Not found"} · faceident`;
  main.focus();
  scrollTo(0, 0);
}

addEventListener("hashchange", showScreen);
addEventListener("unhandledrejection", (event) => showFailure(event.reason));
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement;
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping &&
      !document.querySelector("dialog"))
    undo();
});

// The events come first, so that nothing happens unnoticed after the screen was fetched.
await followEvents((connected) => (offline.hidden = connected));
showScreen();
