// Active time by day, week or month. A bar narrows the page to its dates.

import { layout } from "./data.js";
import { cssShare, el, exact, ink, note, stack } from "./dom.js";
import { daysOf } from "./filters.js";
import { count, dayAndMonth, duration, firstOfMonth, isoDate, longDate, mondayOf, monthAndYear } from "./format.js";
import { read, timesIn } from "./read.js";
import { linkHere } from "./route.js";
import { causeParts, inkOf } from "./specs.js";
import { booksBy, largest } from "./sums.js";

/** @import { Book } from "./sums.js" */

/**
 * @typedef {object} Unit
 * @property {string} name
 * @property {number} mostDays The longest period that is drawn in it.
 * @property {(day: number) => number} startOf
 * @property {(start: number) => number} next
 * @property {(start: number) => string} label
 * @property {(start: number) => string} title
 */

/** @type {Unit} */
const MONTH = {
  name: "month",
  mostDays: Infinity,
  startOf: firstOfMonth,
  next: (start) => firstOfMonth(start, 1),
  label: monthAndYear,
  title: monthAndYear,
};
/** @type {Unit[]} */
const SHORTER_UNITS = [
  { name: "day", mostDays: 21, startOf: (day) => day, next: (day) => day + 1, label: dayAndMonth, title: longDate },
  { name: "week", mostDays: 189, startOf: mondayOf, next: (day) => day + 7, label: dayAndMonth, title: (day) => `Week of ${longDate(day)}` },
];
const MOST_BARS = 36;
const MOST_LABELS = 7;

/** @param {Book} whole */
export function chart(whole) {
  const { first, last } = daysOf(whole.tasks);
  const unit = SHORTER_UNITS.find(({ mostDays }) => last - first < mostDays) ?? MONTH;
  const books = booksBy(whole.tasks, (task) => unit.startOf(task.day));

  let starts = [];
  for (let start = unit.startOf(first); start <= last; start = unit.next(start)) starts.push(start);
  const skipsEmpty = starts.length > MOST_BARS;
  if (skipsEmpty) starts = starts.filter((start) => books.has(start));

  const most = largest(books.values(), (book) => read(layout.activeTime, book));
  const labelEvery = Math.ceil(starts.length / MOST_LABELS);
  const bars = starts.map((start, index) => {
    const book = books.get(start);
    const label = el("small", { class: index % labelEvery === 0 ? "date" : "date spare" }, unit.label(start));
    return el("li", { class: !book && "empty" }, book ? chartBar(book, unit, start, most, label) : label);
  });
  const keys = timesIn(layout.causes, whole).map(({ row }) => el("span", {}, ink(inkOf(row)), row.labels[0]));
  return [
    el("h2", {}, `Active time by ${unit.name}`),
    note(`Choose a ${unit.name} to narrow the page to it.`, skipsEmpty && " Those with no task are left out."),
    el("ol", { class: starts.length > 2 * MOST_LABELS ? "chart crowded" : "chart" }, bars),
    el("p", { class: "keys" }, keys),
  ];
}

/** @param {Book} book @param {Unit} unit @param {number} start @param {number} most @param {Element} label */
function chartBar(book, unit, start, most, label) {
  const ms = read(layout.activeTime, book);
  const causes = timesIn(layout.causes, book).map(({ row, ms: part }) => `${row.labels[0]}: ${duration(part)}`);
  const title = [`${unit.title(start)}: ${duration(ms)} in ${count(book.tasks.length, "task")}`, ...causes].join("\n");
  const href = linkHere({ from: isoDate(start), to: isoDate(unit.next(start) - 1) });
  const time = el("small", { class: ms === most ? "time" : "time spare" }, exact("period", ms, duration(ms)));
  const bar = el("a", { href, title, "aria-label": title }, label, stack(causeParts(book), ms), time);
  bar.style.setProperty("--share", cssShare(ms / Math.max(most, 1)));
  return bar;
}
