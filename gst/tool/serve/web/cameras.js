/** The screen of cameras. */

import { get, getCameras, getStatus, query, refreshOn } from "./api.js";
import { button, div, empty, fill, h, header, named, span } from "./dom.js";
import { howToAddCamera } from "./welcome.js";
import { drawZones, editZones, parseZones } from "./zones.js";

/** @import { Camera, Frame } from "./api.js" */
/** @import { Screen } from "./app.js" */

const POLL_MS = 700;

/** @param {Frame["faces"][number]} face */
function drawBox(face) {
  const box = div(`box ${face.status}`,
    face.status !== "uncertain" && span("", named(face.name ?? "Stranger")));
  const [left, top, width, height] = face.box.map((fraction) => `${fraction * 100}%`);
  Object.assign(box.style, { left, top, width, height });
  box.style.setProperty("--across", `${(face.box[0] + face.box[2] / 2) * 100}%`);
  return box;
}

class Card {
  #image = h("img", { alt: "A recent frame" });
  #frame = div("frame");
  #state = span("");
  #detail = span("");
  #zones = button("Zones", () => editZones(this.camera, this.#image.src));
  /** @type {Frame | null} */
  #shown = null;
  /** The state, other than online, in which the frame was last fetched. */
  #settledIn = "";

  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
    this.element = h("section", { className: "camera", ariaLabel: camera.name }, this.#frame,
      div("caption",
        h("h2", {}, named(camera.name)),
        h("a", { className: "button", href: `#visits${query({ source: camera.name })}` }, "Visits"),
        this.#zones, h("p", { className: "hint" }, this.#state, this.#detail)));
  }

  /** @param {Camera} camera */
  update(camera) {
    this.camera = camera;
    this.element.dataset.state = camera.state;
    this.#state.className = `state ${camera.state}`;
    this.#state.textContent = camera.state;

    const detail = camera.reason ?? (camera.fps ? `${camera.fps.toFixed(1)} frames a second` : "");
    // A reason is left alone, so that it can be selected and copied.
    if (this.#detail.textContent !== detail) this.#detail.textContent = detail;
    this.#draw();
  }

  #draw() {
    const faces = (this.camera.state === "online" && this.#shown?.faces) || [];
    const zones = drawZones(parseZones(this.camera.zones));
    this.#zones.disabled = !this.#shown;
    if (this.#shown) fill(this.#frame, this.#image, zones, ...faces.map(drawBox));
    else fill(this.#frame, span("", "No picture yet"));
  }

  /** Fetches nothing for a card that is out of sight, or whose picture cannot have changed. */
  async fetchFrame() {
    const { top, bottom } = this.element.getBoundingClientRect();
    if (bottom < 0 || top > innerHeight || this.#settledIn === this.camera.state) return;
    this.#settledIn = this.camera.state === "online" ? "" : this.camera.state;

    const path = `cameras/${encodeURIComponent(this.camera.name)}/frame`;
    /** @type {Frame | null} */
    const frame = await get(path).catch(() => null);
    if (!frame || frame.time === this.#shown?.time) return;
    this.#image.src = frame.picture;
    this.#shown = frame;
    this.#draw();
  }
}

/** @type {Screen} */
export async function camerasScreen(params, signal) {
  const grid = div("cameras");
  const none = empty("No cameras yet", howToAddCamera(await getStatus()));
  /** @type {Map<string, Card>} */
  let cards = new Map();

  async function refresh() {
    const cameras = await getCameras();
    cards = new Map(cameras.map((one) => [one.name, cards.get(one.name) ?? new Card(one)]));
    for (const camera of cameras) cards.get(camera.name)?.update(camera);
    fill(grid, ...[...cards.values()].map((card) => card.element), !cards.size && none);
  }

  async function poll() {
    if (signal.aborted) return;
    if (!document.hidden) {
      await Promise.all([...cards.values()].map((card) => card.fetchFrame()));
      await refresh().catch(() => {});
    }
    setTimeout(poll, POLL_MS);
  }

  await refresh();
  refreshOn(["cameras"], refresh, signal);
  setTimeout(poll);
  return [header("Cameras"), grid];
}
