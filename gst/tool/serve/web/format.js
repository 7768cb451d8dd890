/** Times and counts in words, in the browser's zone. */

const DAY_MS = 24 * 3600 * 1000;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365 * DAY_MS],
  ["month", 30 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3600 * 1000],
  ["minute", 60 * 1000],
];

/** @param {string} time */
export const timeOfDay = (time) => clock.format(new Date(time));

/** @param {string} time */
export function day(time) {
  const midnight = (/** @type {Date} */ date) => date.setHours(0, 0, 0, 0);
  const daysAgo = Math.round((midnight(new Date()) - midnight(new Date(time))) / DAY_MS);
  return ["Today", "Yesterday"][daysAgo] ?? calendar.format(new Date(time));
}

/** @param {string} time */
export function ago(time) {
  const elapsed = Date.now() - Date.parse(time);
  const unit = UNITS.find(([, size]) => elapsed >= size);
  return unit ? relative.format(-Math.floor(elapsed / unit[1]), unit[0]) : "just now";
}

/**
 * As a player shows it: 1:05, or 2:01:05.
 * @param {number} seconds
 */
export function position(seconds) {
  const [hours, minutes, rest] =
    [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

/**
 * One of the service's messages, as a sentence.
 * @param {unknown} cause
 */
export function sentence(cause) {
  const text = cause instanceof Error ? cause.message : String(cause);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
