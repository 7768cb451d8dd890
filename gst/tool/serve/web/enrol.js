/** Adding a photo: choosing the file, then the face in it, then its name. */

import { announceChange, call, query } from "./api.js";
import { Dialog, askWho } from "./dialogs.js";
import { div, fill, h, hint, named, portrait, span } from "./dom.js";
import { sentence } from "./format.js";
import { toast } from "./toasts.js";

/** @import { FoundFace } from "./api.js" */

const MAX_PHOTO_BYTES = 50e6;

/**
 * @param {File} file
 * @returns {Promise<FoundFace[]>}
 */
async function findFaces(file) {
  if (file.size > MAX_PHOTO_BYTES) throw new Error("the photo is larger than 50 MB");
  const { faces } = await call("POST", "faces", file);
  if (!faces.length) throw new Error("no face was found; try a closer photo, facing the camera");
  return faces;
}

/**
 * @param {File} file
 * @param {string} [person] Whose photo it is, if that is known.
 */
async function enrol(file, person) {
  const dialog = new Dialog(person ? `Which face is ${person}?` : "Pick a face", "wide");

  async function add(/** @type {FoundFace} */ face, /** @type {string} */ name) {
    await call("POST", `people${query({ name, face: face.face })}`, file);
    announceChange();
    toast(`Added a photo of ${name}.`);
  }

  function pick(/** @type {FoundFace} */ face) {
    if (person) return dialog.finish(() => add(face, person));
    dialog.close();
    return askWho(face.picture, (name) => add(face, name));
  }

  dialog.show(hint("Looking for faces…"));
  try {
    const faces = await findFaces(file);
    if (!dialog.element.open) return;
    const tiles = faces.map((face) =>
      h("button", { type: "button", className: "tile", onclick: () => pick(face) },
        portrait(face.picture), span("title", named(face.name ?? `Face ${face.face}`))));
    fill(dialog.body, div("grid", ...tiles));
    tiles[0].focus();
    if (faces.length === 1 && !person) pick(faces[0]);
  } catch (cause) {
    fill(dialog.body);
    dialog.failure.textContent = sentence(cause);
  }
}

/**
 * On a phone, the chooser offers the camera too.
 * @param {string} [person]
 */
export function addPhoto(person) {
  const input = h("input", { type: "file", accept: "image/*,.heic,.heif" });
  input.onchange = () => input.files?.[0] && enrol(input.files[0], person);
  input.click();
}
