/** Modal dialogs. The browser keeps the focus in them, closes them on Escape and gives it back. */

import { get, photoPortrait } from "./api.js";
import { button, div, fill, h, hint, named, portrait } from "./dom.js";
import { sentence } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Person } from "./api.js" */

const N_SUGGESTIONS = 6;

export class Dialog {
  /**
   * @param {string} title
   * @param {string} [className]
   */
  constructor(title, className = "") {
    const close = button("×", () => this.close(), "close");
    close.ariaLabel = "Close";
    this.body = div("body");
    this.failure = h("p", { className: "failure", role: "alert" });
    this.element = h("dialog", { className, ariaLabel: title },
      h("header", {}, h("h2", {}, named(title)), close), this.body, this.failure);
    this.element.onclose = () => this.element.remove();
    this.element.onpointerdown = ({ target, offsetX: x, offsetY: y }) => {
      const { offsetWidth, offsetHeight } = this.element;
      if (target === this.element && (x < 0 || y < 0 || x > offsetWidth || y > offsetHeight))
        this.close();
    };
  }

  /** @param {...Child} children */
  show(...children) {
    fill(this.body, ...children);
    document.body.append(this.element);
    this.element.showModal();
  }

  close() {
    this.element.close();
  }

  /**
   * Closes the dialog if the action succeeds, and otherwise says in it why not.
   * @param {() => Promise<unknown>} action
   */
  async finish(action) {
    if (this.element.ariaBusy) return;
    this.element.ariaBusy = "true";
    this.failure.textContent = "";
    try {
      await action();
      this.close();
    } catch (cause) {
      this.failure.textContent = sentence(cause);
    }
    this.element.ariaBusy = null;
  }
}

/**
 * Asks before what cannot be undone.
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @param {() => Promise<unknown>} action
 */
export function confirm(title, consequence, verb, action) {
  const dialog = new Dialog(title);
  const cancel = button("Cancel", () => dialog.close());
  cancel.autofocus = true;
  dialog.show(h("p", {}, `${consequence} This cannot be undone.`),
    div("actions end", cancel, button(verb, () => dialog.finish(action), "primary danger")));
}

/**
 * A field for a name, and the button that sends it.
 * @param {string} verb
 * @param {(name: string) => unknown} submit
 */
export function nameForm(verb, submit) {
  const input = h("input", { type: "text", ariaLabel: "Name", placeholder: "Name", required: true,
    autofocus: true, autocomplete: "off", autocapitalize: "words", dir: "auto" });
  const form = h("form", { className: "row" }, input, h("button", { className: "primary" }, verb));
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(input.value.trim());
  };
  return { form, input };
}

/**
 * The people whose names match what is typed, each as a button.
 * @param {HTMLInputElement} input
 * @param {(person: Person) => unknown} pick
 * @param {string} [except] A name to leave out.
 */
export function suggestPeople(input, pick, except) {
  const list = div("suggestions");

  input.oninput = async () => {
    const search = input.value.trim();
    /** @type {{people: Person[]}} */
    const { people } = await get("people", { search, limit: N_SUGGESTIONS + 1 });
    if (search !== input.value.trim()) return;
    const others = people.filter((person) => person.name !== except).slice(0, N_SUGGESTIONS);
    fill(list, ...others.map((person) =>
      h("button", { type: "button", onclick: () => pick(person) },
        portrait(photoPortrait(person.photos[0])), named(person.name))));
  };
  input.dispatchEvent(new Event("input"));
  return list;
}

/**
 * Returns the name as the gallery has it, so that "ada" is not a second person beside "Ada".
 * @param {string} typed
 */
async function spellAsKnown(typed) {
  /** @type {{people: Person[]}} */
  const { people } = await get("people", { search: typed });
  const names = people.map((person) => person.name);
  if (names.includes(typed)) return typed;
  return names.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
}

/**
 * Asks who a face is: someone in the gallery, or someone new.
 * @param {string | false} picture
 * @param {(name: string) => Promise<unknown>} action
 */
export function askWho(picture, action) {
  const dialog = new Dialog("Who is this?");
  const { form, input } =
    nameForm("Save", (name) => dialog.finish(async () => action(await spellAsKnown(name))));

  dialog.show(
    div("lead", portrait(picture), hint("Type a new name, or pick someone who has one already.")),
    form, suggestPeople(input, (person) => dialog.finish(() => action(person.name))));
}
