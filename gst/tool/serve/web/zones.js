/** Zones: polygons in fractions of a camera's picture, and the dialog in which they are drawn. */

import { announceChange, call } from "./api.js";
import { Dialog } from "./dialogs.js";
import { button, div, fill, h, hint } from "./dom.js";
import { toast } from "./toasts.js";

/** @import { Camera } from "./api.js" */
/** @typedef {[number, number]} Point */

const KEY_STEP = 0.01;
const LEAST_DRAG = 0.03;

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {string} text
 * @returns {Point[][]}
 */
export const parseZones = (text) => text.split(";").filter((zone) => zone.trim()).map((zone) =>
  zone.trim().split(/\s+/).map((point) => /** @type {Point} */ (point.split(",").map(Number))));

/** @param {Point[]} zone */
const formatZone = (zone) => zone.map((point) => point.join(",")).join(" ");

/** @param {number} fraction */
const snap = (fraction) => Math.round(Math.min(Math.max(fraction, 0), 1) * 1000) / 1000;

/**
 * @param {Point} corner
 * @param {Point} opposite
 * @returns {Point[]}
 */
const rectangle = ([left, top], [right, bottom]) =>
  [[left, top], [right, top], [right, bottom], [left, bottom]];

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {Point[][]} zones */
export function drawZones(zones) {
  const drawing = svg("svg", { class: "zones", viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  fill(drawing, ...zones.map((zone) => svg("polygon", { points: formatZone(zone) })));
  return drawing;
}

class Editor {
  /**
   * The zone that clicks add corners to, until it is closed.
   * @type {Point[] | null}
   */
  draft = null;
  /** @type {WeakMap<Point, HTMLElement>} */
  #handles = new WeakMap();

  /**
   * @param {string} picture
   * @param {Point[][]} zones
   */
  constructor(picture, zones) {
    this.zones = zones;
    this.image = h("img", { src: picture, alt: "The camera's picture", draggable: false });
    this.element = div("frame editor");
    this.image.onpointerdown = (event) => this.#press(event);
    this.draw();
  }

  draw() {
    this.zones = this.zones.filter((zone) => zone.length > 0);
    const handles = this.zones.flatMap((zone, z) => zone.map((point, p) => {
      const handle = this.#handles.get(point) ?? this.#makeHandle(zone, point);
      handle.ariaLabel = `Zone ${z + 1}, corner ${p + 1}`;
      handle.style.left = `${point[0] * 100}%`;
      handle.style.top = `${point[1] * 100}%`;
      handle.classList.toggle("first", zone === this.draft && p === 0);
      return handle;
    }));
    fill(this.element, this.image, drawZones(this.zones), ...handles);
  }

  /**
   * Follows a press. Calls `move` while it is a drag, or else `click` as it ends.
   * @param {PointerEvent} press
   * @param {(to: Point, from: Point) => void} move
   * @param {(at: Point) => void} click
   */
  #follow(press, move, click) {
    const target = /** @type {HTMLElement} */ (press.currentTarget);
    const from = this.#locate(press);
    let dragged = false;

    target.setPointerCapture(press.pointerId);
    target.onpointermove = (event) => {
      const to = this.#locate(event);
      dragged ||= Math.hypot(to[0] - from[0], to[1] - from[1]) > LEAST_DRAG;
      if (dragged) move(to, from);
      this.draw();
    };
    target.onlostpointercapture = () => {
      target.onpointermove = null;
      if (!dragged) click(from);
      this.draw();
    };
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #locate({ clientX, clientY }) {
    const { left, top, width, height } = this.image.getBoundingClientRect();
    return [snap((clientX - left) / width), snap((clientY - top) / height)];
  }

  /** @param {PointerEvent} press */
  #press(press) {
    const index = this.zones.length;
    this.#follow(press, (to, from) => {
      this.draft = null;
      this.zones[index] = rectangle(from, to);
    }, (at) => {
      if (!this.draft?.length) this.zones.push((this.draft = []));
      this.draft.push(at);
    });
  }

  /**
   * @param {Point[]} zone
   * @param {Point} point
   */
  #makeHandle(zone, point) {
    const handle = h("button", { type: "button", className: "handle" });

    handle.onpointerdown = (press) => this.#follow(press, (to) => Object.assign(point, to), () => {
      if (zone === this.draft && zone.length >= 3) this.draft = null;
    });
    handle.onkeydown = (event) => {
      const step = KEY_STEP * (event.shiftKey ? 10 : 1);
      if (event.key in ARROWS)
        Object.assign(point, ARROWS[event.key].map((way, i) => snap(point[i] + way * step)));
      else if (event.key === "Delete" || event.key === "Backspace")
        zone.splice(zone.length > 3 ? zone.indexOf(point) : 0, zone.length > 3 ? 1 : zone.length);
      else return;
      event.preventDefault();
      this.draw();
    };
    this.#handles.set(point, handle);
    return handle;
  }

  addRectangle() {
    const zone = rectangle([0.25, 0.25], [0.75, 0.75]);
    this.draft = null;
    this.zones.push(zone);
    this.draw();
    this.#handles.get(zone[0])?.focus();
  }

  clear() {
    this.draft = null;
    this.zones = [];
    this.draw();
  }
}

/**
 * @param {Camera} camera
 * @param {string} picture
 */
export function editZones(camera, picture) {
  const dialog = new Dialog(`Zones of ${camera.name}`, "wide");
  const editor = new Editor(picture, parseZones(camera.zones));

  const save = () => dialog.finish(async () => {
    if (editor.zones.some((zone) => zone.length < 3))
      throw new Error("a zone needs three corners");
    await call("PUT", `cameras/${encodeURIComponent(camera.name)}/zones`,
      { zones: editor.zones.map(formatZone).join("; ") });
    announceChange();
    toast(editor.zones.length ? "The zones are saved." : "The whole picture counts.");
  });

  dialog.show(editor.element,
    hint("Only faces inside a zone count. Drag out a rectangle, or click each corner and then " +
      "the first again. Move a corner by dragging or with the arrow keys; Delete removes it."),
    div("actions",
      button("Add a zone", () => editor.addRectangle()),
      button("Clear", () => editor.clear()),
      button("Save", save, "primary last")));
}
