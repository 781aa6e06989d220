// How figures are written. The rules for rounding come with the data, and are the terminal's.

import { data, MINUTES_A_DAY } from "./data.js";

/** @import { Notation } from "./types.js" */

const MINUTE_MS = 60_000;
const DAY_MS = MINUTES_A_DAY * MINUTE_MS;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** Writes `value` divided by `per`. @param {Notation} notation @param {number} value */
export function write(notation, value, per = 1) {
  const scale = data.scales[notation];
  if (!scale) throw new RangeError(`the page has no notation ${notation}`);
  for (const band of value > 0 ? scale.bands : []) {
    const steps = Math.round((value * scale.factor) / (band.step * Math.max(per, 1)));
    if (band.below !== null && steps >= band.below) continue;
    const units = String(Math.floor(steps / band.stepsInUnit)).replace(/\B(?=(\d{3})+$)/g, ",");
    const rest = String(steps % band.stepsInUnit).padStart(band.restDigits, "0");
    return band.pattern.replace("{units}", units).replace("{rest}", rest);
  }
  return scale.zero;
}

/** @param {number} ms */
export function duration(ms) {
  return write("duration", ms);
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
  return write("percent", part, whole);
}

/** @param {number} value @param {string} noun */
export function count(value, noun) {
  return `${write("number", value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {string[]} names */
export function inWords(names) {
  return names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

/** @param {string} id */
export function shortId(id) {
  return id.slice(0, data.shortIdLength);
}

// Days and minutes are already in the report's time zone, so the browser's own must not move them.

/** A search asks for each task's date, and most tasks share theirs. @type {Map<number, string>} */
const isoDates = new Map();

/** @param {number} day */
export function isoDate(day) {
  const date = isoDates.get(day) ?? new Date(day * DAY_MS).toISOString().slice(0, 10);
  isoDates.set(day, date);
  return date;
}

/** NaN if it is no date. @param {string} date */
export function dayOf(date) {
  return /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) / DAY_MS : NaN;
}

/** @param {number} minute */
export function clock(minute) {
  const twoDigits = (/** @type {number} */ value) => String(Math.floor(value)).padStart(2, "0");
  const day = Math.floor(minute / MINUTES_A_DAY);
  const sinceMidnight = minute - day * MINUTES_A_DAY;
  return `${isoDate(day)} ${twoDigits(sinceMidnight / 60)}:${twoDigits(sinceMidnight % 60)}`;
}

/** @param {number} day */
export function dayAndMonth(day) {
  const date = new Date(day * DAY_MS);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

/** @param {number} day */
export function longDate(day) {
  return `${dayAndMonth(day)} ${isoDate(day).slice(0, 4)}`;
}

/** @param {number} day */
export function monthAndYear(day) {
  return longDate(day).replace(/^\d+ /, "");
}

/** The first day of the month, or of one so many later. @param {number} day */
export function firstOfMonth(day, later = 0) {
  const date = new Date(day * DAY_MS);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later) / DAY_MS;
}

/** @param {number} day */
export function mondayOf(day) {
  // Day 4, the fifth of January 1970, was a Monday.
  return Math.floor((day - 4) / 7) * 7 + 4;
}
