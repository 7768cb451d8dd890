/** One visit: its tile, and the dialog in which it is played and corrected. */

import { announceChange, call, query, visitPortrait } from "./api.js";
import { Dialog, askWho, confirm } from "./dialogs.js";
import { button, div, h, hint, named, portrait, span } from "./dom.js";
import { day, position, timeOfDay } from "./format.js";
import { correct, toast } from "./toasts.js";

/** @import { Visit } from "./api.js" */

/** @param {Visit} visit */
const who = (visit) => visit.name ?? (visit.group ? `Stranger ${visit.group}` : "Unclear");

/** @param {Visit} visit */
export const where = (visit) => (visit.video && visit.source.split("/").pop()) || visit.source;

/** @param {Visit} visit */
const when = (visit) => (visit.video ? position(visit.start ?? 0) : timeOfDay(visit.date));

/** @param {Visit} visit */
const picture = (visit) => visit.portrait && visitPortrait(visit.visit);

/**
 * @param {Visit} visit
 * @param {() => void} [onclick]
 */
export function visitTile(visit, onclick = () => showVisit(visit)) {
  const kind = visit.name ? "known" : visit.group ? "unknown" : "uncertain";
  return h("button", { type: "button", className: `tile visit ${kind}`, onclick },
    portrait(picture(visit)), span(visit.video ? "stamp playable" : "stamp", when(visit)),
    span("title", named(who(visit))), span("detail", named(where(visit))));
}

/** @param {Visit} visit */
function player(visit) {
  const url = `api/visits/${visit.visit}/video`;
  const video = h("video", { src: `${url}#t=${visit.start ?? 0}`, controls: true, autoplay: true,
    muted: true, playsInline: true });
  video.onerror = () => video.replaceWith(hint(
    "This browser cannot play the video, or it has moved since it was indexed. ",
    h("a", { href: url, download: where(visit) }, "Download it"), `, and go to ${when(visit)}.`));
  return video;
}

/** @param {Visit} visit */
function describe(visit) {
  const seconds = Math.max(Math.round((visit.end ?? 0) - (visit.start ?? 0)), 1);
  const length = seconds < 60 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  const facts = [
    ["When", `${day(visit.date)}, ${timeOfDay(visit.date)}`],
    ["Where", visit.video ? `${where(visit)}, at ${when(visit)}` : visit.source],
    ...(visit.start === null ? [] : [["In view", length]]),
    ...(visit.corrected ? [["Corrected", "by you"]] : []),
  ];
  return h("dl", {}, ...facts.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]));
}

/** @param {Visit} visit */
function showVisit(visit) {
  const dialog = new Dialog(who(visit), visit.video ? "wide" : "");
  const path = `visits/${visit.visit}`;
  const others = visit.name
    ? `#person${query({ name: visit.name })}`
    : visit.group && `#stranger${query({ group: visit.group })}`;

  function name() {
    dialog.close();
    askWho(picture(visit), (name) => correct(`${path}/name`, { name }, `That is ${name}.`));
  }

  const reject = () =>
    dialog.finish(() => correct(`${path}/reject`, undefined, `That is not ${who(visit)}.`));

  function forget() {
    dialog.close();
    confirm("Forget this visit?", "Its portraits are erased from the history.", "Forget",
      async () => {
        await call("DELETE", path);
        announceChange();
        toast("The visit is forgotten.");
      });
  }

  dialog.show(
    visit.video && player(visit),
    div("lead large", portrait(picture(visit)),
      div("", describe(visit), !!others && h("a", { href: others }, "All their visits"))),
    div("actions",
      button("This is…", name, "primary"),
      !!others && button("Not this person", reject),
      button("Forget", forget, "danger last")));
}
