// The overview: the first screen, and the sections below it.

import { changeSection, modelChanges } from "./changes.js";
import { chart } from "./chart.js";
import { data, layout } from "./data.js";
import { el, exact, note, rich, sentence } from "./dom.js";
import { askTheTerminal, FACETS } from "./filters.js";
import { count, duration } from "./format.js";
import { read, say, sayEach } from "./read.js";
import { linkHere, linkTo } from "./route.js";
import { firstTask } from "./sessions.js";
import { causeColumn, columnsOf, linesOfBooks, tableOfRows } from "./specs.js";
import { summary } from "./summary.js";
import { booksBy, isWhole } from "./sums.js";
import { table } from "./table.js";
import { linesOfTasks, taskTable, waterfallLimit } from "./tasks.js";

/** @import { Child } from "./dom.js" */
/** @import { Facet } from "./filters.js" */
/** @import { Line } from "./specs.js" */
/** @import { Book } from "./sums.js" */
/** @import { Section } from "./types.js" */

const SLOWEST_SHOWN = 5;

/** @param {Book} book */
export function firstScreen(book) {
  return [el("section", { id: "top" }, summary(book)), changeSection(book)];
}

/** The rest of the overview. Each section is a function, so that it can be drawn when there is time. @param {Book} book */
export function laterSections(book) {
  return [
    () => el("section", { id: "weeks" }, chart(book), isWhole(book) && sentence(data.trend)),
    () => section("work", "Tasks and projects", taskTables(book)),
    ...layout.sections.map((spec) => () => sectionOfTables(spec, book)),
    () => comparison(book),
    () => section("about", "About these figures", aboutFigures(book)),
  ];
}

/** @param {string} id @param {string} title @param {Child[]} parts */
function section(id, title, parts) {
  return el("section", { id }, el("h2", {}, title), parts);
}

/** @param {Section} spec @param {Book} book */
function sectionOfTables({ id, title, lead, tables, ifEmpty }, book) {
  const drawn = tables.map((it) => tableOfRows(it.id, it.spec, book));
  if (!drawn.some(Boolean)) return section(id, title, [note(ifEmpty)]);
  const advice = id === "models" ? [modelChanges(book), !isWhole(book) && withoutEstimates(book)] : [];
  return section(id, title, [sentence(say(lead, book), "why"), ...advice, ...drawn]);
}

/** @param {Book} book */
function withoutEstimates(book) {
  const command = askTheTerminal("--by model", book.tasks, "for that of these tasks");
  return note("The estimate of what a model's time goes to is no sum, so the page has it only for all tasks. ", ...command);
}

/** @param {Book} book */
function taskTables(book) {
  const allOfThem = el("a", { href: linkTo({ view: "tasks" }) }, `See all ${count(book.tasks.length, "task")}`);
  return [
    sentence(say(layout.typicalTask, book)),
    taskTable(linesOfTasks(book.tasks), { id: "slowest", title: layout.taskTable.title, shown: SLOWEST_SHOWN }),
    el("p", { class: "screen-only" }, allOfThem, ", or ", el("a", { href: linkTo({ view: "sessions" }) }, "their sessions"), "."),
    ...FACETS.map((facet) => facetTable(book, facet)),
  ];
}

/** @param {Book} book @param {Facet} facet */
function facetTable(book, facet) {
  const lines = linesOfBooks(layout.groupTable, booksBy(book.tasks, facet.of).values());
  if (lines.length < 2) return null;
  const nameOf = (/** @type {Line} */ line) => facet.label(firstTask(line));
  /** @param {Line} line */
  const link = (line) => el("a", { href: linkHere({ [facet.key]: facet.of(firstTask(line)), at: "top" }) }, nameOf(line));
  const lacksNames = facet.key === "project" && data.hidesProjectNames;
  return table({
    id: facet.key,
    title: `By ${facet.key}`,
    about: `${layout.groupTable.about}${lacksNames ? " For their names, make the page with --project-names." : ""}`,
    lines,
    columns: [{ name: "Name", type: "text", text: nameOf, show: link }, causeColumn(lines), ...columnsOf(layout.groupTable)],
  });
}

/** It is no sum either. @param {Book} book */
function comparison(book) {
  if (!data.comparison) return null;
  const { headline, warnings, columns, rows, note: method } = data.comparison;
  if (!isWhole(book)) return section("comparison", "Did guidance help?", [note(...askTheTerminal("compare", book.tasks, "to compare these tasks"))]);
  return section("comparison", "Did guidance help?", [
    sentence(headline, "lead"),
    ...warnings.map((warning) => sentence(warning, "warning")),
    table({
      id: "comparison",
      title: "Comparison",
      about: method,
      lines: rows,
      columns: columns.map((name, index) => ({ name, type: "text", text: (row) => row[index] ?? "" })),
    }),
  ]);
}

/** The specification's four times, how they stand to the figures above, and what is in doubt. @param {Book} book */
function aboutFigures(book) {
  const times = layout.fourTimes.map(({ name, time, meaning }) =>
    el("li", {}, name, el("p", {}, el("b", { class: "whole" }, say(time, book))), note(meaning)),
  );
  const activeMs = read(layout.activeTime, book);
  return [
    el("ul", { class: "causes times" }, times),
    el(
      "p",
      {},
      "Active time, ",
      exact("active", activeMs, duration(activeMs)),
      ", is Task Wall Time less time away and stalls. The tools' share of it is only the time in which one ran. Tool Wall ",
      "Time and Tool Call Time are longer, since a call stays open while it waits for you. Tasks that ran side by side ",
      `each count. Dates are those of a task's start, in ${data.timeZone}.`,
    ),
    el("ul", { class: "note doubts" }, sayEach(layout.laterNotes, book).map((text) => el("li", {}, rich(text)))),
    waterfallLimit(),
  ];
}
