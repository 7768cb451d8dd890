/** Brief messages at the foot of the page, and undoing. */

import { announceChange, call } from "./api.js";
import { button, div, fill, span } from "./dom.js";
import { sentence } from "./format.js";

const SHOWN_MS = 6000;
const toasts = /** @type {HTMLElement} */ (document.getElementById("toasts"));
let timer = 0;

/**
 * The corrections that can be taken back, the newest last.
 * @type {object[]}
 */
const changes = [];

/**
 * @param {string} text
 * @param {{failed?: boolean, undoable?: boolean}} [options] Either keeps it up until it is closed.
 */
export function toast(text, { failed, undoable } = {}) {
  const close = button("×", () => fill(toasts), "close");
  close.ariaLabel = "Dismiss";
  fill(toasts, div(failed ? "toast failed" : "toast",
    span("", text), undoable && button("Undo", undo, "link"), close));
  clearTimeout(timer);
  if (!failed && !undoable) timer = setTimeout(() => fill(toasts), SHOWN_MS);
}

/** @param {unknown} cause */
export const showFailure = (cause) => toast(sentence(cause), { failed: true });

/**
 * Sends a correction, and offers to undo it.
 * @param {string} path
 * @param {object | undefined} body
 * @param {string} outcome
 */
export async function correct(path, body, outcome) {
  changes.push(await call("POST", path, body));
  announceChange();
  toast(outcome, { undoable: true });
}

export async function undo() {
  const change = changes.pop();
  if (!change) return;
  await call("POST", "undo", change);
  announceChange();
  toast("Undone.");
}
