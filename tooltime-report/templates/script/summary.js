// Whose time this is, and where it went.

import { data, layout } from "./data.js";
import { el, exact, ink, rich, sentence, stack } from "./dom.js";
import { daysOf } from "./filters.js";
import { flameGraph } from "./flame.js";
import { count, duration, inWords, longDate, percent } from "./format.js";
import { read, say, sayEach, timesIn } from "./read.js";
import { linkToTasks, route } from "./route.js";
import { inkOf } from "./specs.js";
import { isWhole } from "./sums.js";

/** @import { Row } from "./data.js" */
/** @import { Book } from "./sums.js" */

const LARGE_CAUSES = 4;
const PROJECTS_NAMED = 2;

/** @param {Book} book */
export function summary(book) {
  return [
    el("h1", {}, rich(say(layout.headline, book).replace(/\.$/, ""))),
    whoseTime(book),
    ...shares(book, linkToTasks),
    flameGraph(book),
    sentence(say(layout.why, book), "why"),
    sentence(sayEach(layout.firstNotes, book).join(" "), "note doubts"),
    data.gaps.length > 0 && sentence(`${isWhole(book) ? "" : "Of the whole page: "}${data.gaps.join(" ")}`, "note"),
  ];
}

/** @param {Book} book */
function whoseTime(book) {
  const kinds = [...new Set(book.tasks.map((task) => task.kind))];
  const hosts = [...new Set(kinds.map(({ host }) => data.hostNames[host] ?? host))].sort();
  const projects = [...new Map(kinds.map((kind) => [kind.projectKey, kind.project])).values()].sort();
  const isNameable = !data.hidesProjectNames && projects.length <= PROJECTS_NAMED;
  const { first, last } = daysOf(book.tasks);
  const model = route().get("model");
  return el(
    "p",
    { class: "lead" },
    `${inWords(hosts)}${model && model !== "unknown" ? ` with ${model}` : ""} worked in ${isNameable ? inWords(projects) : count(projects.length, "project")}`,
    first === last ? ` on ${longDate(first)}: ` : ` from ${longDate(first)} to ${longDate(last)}: `,
    el("span", { class: "counts" }, say(layout.counts, book)),
    ". A task goes from a prompt to its answer.",
  );
}

/** The causes as shares of active time, and what that leaves out. @param {Book} book @param {(id: string) => string} linkOf */
export function shares(book, linkOf) {
  const whole = read(layout.explainedTime, book);
  const causes = timesIn(layout.causes, book).sort((a, b) => b.ms - a.ms);
  const meaning = (/** @type {Row} */ row) => say(layout.causeMeaning, book, row);
  /** @param {Row} row */
  const name = (row) => el("a", { href: linkOf(row.id), title: meaning(row) }, ink(inkOf(row)), row.labels[0]);
  /** @param {Row} row @param {number} ms */
  const figures = (row, ms) => [el("b", {}, percent(ms, whole)), " ", exact(row.id, ms, duration(ms))];
  // The smaller causes explain themselves only where their time is in doubt.
  const doubt = (/** @type {Row} */ row) => meaning(row).includes(":") && ` (${meaning(row)})`;

  const large = causes
    .slice(0, LARGE_CAUSES)
    .map(({ row, ms }) => el("li", {}, el("p", {}, name(row), " ", figures(row, ms)), el("p", { class: "note" }, meaning(row))));
  const small = causes.slice(LARGE_CAUSES).map(({ row, ms }) => el("span", {}, name(row), " ", figures(row, ms), doubt(row)));
  const leftOut = timesIn(layout.inactiveCauses, book).map(({ row, ms }) =>
    el("span", {}, name(row), " ", exact(`not-active:${inkOf(row)}`, ms, duration(ms)), ` (${meaning(row)})`),
  );
  return [
    whole > 0 && el("div", { class: "split" }, stack(causes.map(({ row, ms }) => [inkOf(row), ms]), whole)),
    el("ul", { class: "causes" }, large),
    small.length > 0 && el("p", { class: "keys" }, small),
    leftOut.length > 0 && el("p", { class: "keys" }, el("span", {}, "Not in active time:"), leftOut),
  ];
}
