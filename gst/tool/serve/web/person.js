/** The screen of one person: their photos and their visits. */

import { announceChange, call, get, getStatus, photoPortrait, query, refreshOn } from "./api.js";
import { Dialog, confirm, nameForm, suggestPeople } from "./dialogs.js";
import { button, div, fill, h, hint, named, portrait } from "./dom.js";
import { addPhoto } from "./enrol.js";
import { ago } from "./format.js";
import { toast } from "./toasts.js";
import { where } from "./visit.js";
import { visitList } from "./visits.js";

/** @import { Person, Photo, Visit } from "./api.js" */
/** @import { Screen } from "./app.js" */

/**
 * The present screen is of a name that is no more, so Back does not lead to it.
 * @param {string} [name]
 */
const goTo = (name) => location.replace(name ? `#person${query({ name })}` : "#people");

/** @param {Person} person */
function rename(person) {
  const dialog = new Dialog(`Rename ${person.name}`);
  const { form, input } = nameForm("Rename", (name) => dialog.finish(async () => {
    await call("PATCH", `people/${person.id}`, { name });
    goTo(name.normalize());
  }));
  input.value = person.name;
  dialog.show(form);
  input.select();
}

/** @param {Person} person */
function merge(person) {
  const dialog = new Dialog(`Who else is ${person.name}?`);
  const search = h("input",
    { type: "search", ariaLabel: "Search", placeholder: "Search", autofocus: true });

  dialog.show(search, suggestPeople(search, (into) => {
    dialog.close();
    confirm(`Merge into ${into.name}?`,
      `The photos and visits of ${person.name} will be those of ${into.name}.`, "Merge",
      async () => {
        await call("POST", `people/${person.id}/merge`, { into: into.id });
        goTo(into.name);
      });
  }, person.name));
}

/** @param {Person} person */
const erase = (person) => confirm(`Erase ${person.name}?`,
  "Their photos and all their visits will be erased.", "Erase", async () => {
    await call("DELETE", `people/${person.id}`);
    goTo();
    toast(`${person.name} is erased.`);
  });

/**
 * @param {Photo} photo
 * @param {number} number
 */
function dropButton(photo, number) {
  const drop = button("×", () => confirm("Drop this photo?",
    "It will no longer be used to recognise them.", "Drop", async () => {
      await call("DELETE", `photos/${photo.id}`);
      announceChange();
    }), "close");
  drop.ariaLabel = drop.title = `Drop photo ${number}`;
  return drop;
}

/**
 * @param {Person} person
 * @param {boolean} writable
 * @param {HTMLElement} lastSeen
 */
const describe = (person, writable, lastSeen) => [
  div("profile", portrait(photoPortrait(person.photos[0])),
    div("", h("h1", {}, named(person.name)), lastSeen),
    writable && div("actions",
      button("Add a photo", () => addPhoto(person.name), "primary"),
      button("Rename", () => rename(person)),
      button("Merge…", () => merge(person)),
      button("Erase", () => erase(person), "danger"))),
  h("h2", {}, "Photos"),
  div("photos", ...person.photos.map((photo, index) =>
    h("div", { title: photo.file }, portrait(photoPortrait(photo)),
      writable && person.photos.length > 1 && dropButton(photo, index + 1)))),
];

/** @type {Screen} */
export async function personScreen(params, signal) {
  const name = params.get("name") ?? "";
  const top = div("");
  const lastSeen = hint();
  const { writable } = await getStatus();
  let shown = "";

  async function refresh() {
    /** @type {{people: Person[]}} */
    const { people: [person] } = await get("people", { name });
    if (person?.name !== name) throw new Error(`nobody is called ${name}`);
    if (shown !== (shown = JSON.stringify(person)))
      fill(top, ...describe(person, writable, lastSeen));
  }

  function changed(/** @type {Visit[]} */ [last]) {
    lastSeen.textContent = last ? `Last seen ${ago(last.date)} · ${where(last)}` : "Not seen yet";
  }

  const [, list] =
    await Promise.all([refresh(), visitList({ name }, () => div(""), signal, { changed })]);
  refreshOn(["people"], refresh, signal);
  return [h("a", { className: "back", href: "#people" }, "People"), top, list.element];
}
