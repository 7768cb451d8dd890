/** What to do first, for screens that have nothing to show yet. */

import { div, empty, h, hint } from "./dom.js";

/** @import { Status } from "./api.js" */

/** @param {string} text */
const code = (text) => h("code", {}, text);

/** @param {Status} status */
export const howToAddCamera = (status) => div("",
  h("p", {}, "Add lines like these to ", code(status.configuration), ":"),
  h("pre", {}, "[camera door]\nuri=rtsp://viewer:secret@door/stream"),
  hint("Then run ", code("systemctl reload faceident"), ", or send the service SIGHUP."));

/** @param {Status} status */
export const noHistory = (status) => empty("No visits are kept",
  h("p", {}, "To see who came, add this line under ", code("[faceident]"), " in ",
    code(status.configuration), ", and restart the service:"),
  h("pre", {}, "history=history.db"));

/**
 * @param {boolean} done
 * @param {string} title
 * @param {Node} how
 */
const step = (done, title, how) =>
  h("li", { className: done ? "done" : "" }, h("h3", {}, title), !done && how);

/** @param {Status} status */
export function welcome(status) {
  if (!status.history) return noHistory(status);
  return empty(status.cameras ? "Nobody has come yet" : "Welcome. Here is how to begin",
    h("ol", { className: "steps" },
      step(status.cameras > 0, "Add a camera", div("", howToAddCamera(status),
        hint("Videos will do as well: ", code("faceident index HISTORY FOLDER"), "."))),
      step(false, "Walk past it", h("p", {}, "Each visit appears here as it ends.")),
      step(status.people > 0, "Give names", h("p", {},
        "Name the faces under ", h("a", { href: "#strangers" }, "Strangers"),
        ", or add someone from a photo under ", h("a", { href: "#people" }, "People"), "."))));
}
