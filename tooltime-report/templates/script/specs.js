// Turns a table that Rust has laid down into one that can be drawn.

import { at, layout, rowsIn } from "./data.js";
import { el, note, stack } from "./dom.js";
import { read, say, sayEach, timesIn } from "./read.js";
import { linkToTasks } from "./route.js";
import { largest } from "./sums.js";
import { table } from "./table.js";

/** @import { Row } from "./data.js" */
/** @import { Book } from "./sums.js" */
/** @import { Heading } from "./table.js" */
/** @import { TableSpec } from "./types.js" */

/** A line of a table is one row of one book. @typedef {{ book: Book, row: Row, ms: number }} Line */

/** A line for each row that the book has. @param {string} id @param {TableSpec} spec @param {Book} book */
export function tableOfRows(id, spec, book) {
  const lines = rowsIn(spec.ledger)
    .filter((row) => read(spec.isPresent, book, row) > 0)
    .map((row) => ({ book, row, ms: read(spec.time, book, row) }))
    .sort((a, b) => b.ms - a.ms);
  const nameOf = (/** @type {Line} */ { row }) => say(spec.name, book, row);
  const detailOf = (/** @type {Line} */ { row }) => say(spec.detail, book, row);
  /** @param {Line} line */
  const link = (line) => [
    el("a", { href: linkToTasks(line.row.id) }, spec.isCode ? el("code", {}, nameOf(line)) : nameOf(line)),
    detailOf(line) && note(detailOf(line)),
  ];
  const [columns, ink] = [columnsOf(spec), spec.ink];
  return table({
    id,
    title: spec.title,
    about: spec.about,
    remarks: sayEach(spec.remarks, book),
    lines,
    alsoSearch: detailOf,
    columns: [
      { name: "Name", type: "text", text: nameOf, show: link },
      ...columns.filter(({ type }) => type === "text"),
      ink !== null && barColumn(lines, (line) => [[ink, line.ms]]),
      ...columns.filter(({ type }) => type === "figure"),
    ],
  });
}

/** A line for each book, the most active time first. @param {TableSpec} spec @param {Iterable<Book>} books @returns {Line[]} */
export function linesOfBooks(spec, books) {
  const row = at(rowsIn(spec.ledger), 0);
  return Array.from(books, (book) => ({ book, row, ms: read(spec.time, book, row) })).sort((a, b) => b.ms - a.ms);
}

/** @param {TableSpec} spec @returns {Heading<Line>[]} */
export function columnsOf(spec) {
  return spec.columns.map(({ name, cell, notation, value, per }) => {
    const text = (/** @type {Line} */ { book, row }) => say(cell, book, row);
    if (!notation) return { name, type: "text", text };
    const figure = (/** @type {Line} */ { book, row }) => read(value, book, row) / Math.max(read(per, book, row), 1);
    return { name, type: "figure", text, value: figure, unit: notation };
  });
}

/** Each line's active time, by cause. @param {Line[]} lines */
export function causeColumn(lines) {
  return barColumn(lines, ({ book }) => causeParts(book));
}

/** @param {Book} book @returns {[ink: string, ms: number][]} */
export function causeParts(book) {
  return timesIn(layout.causes, book).map(({ row, ms }) => [inkOf(row), ms]);
}

/** The colour of a cause's or a frame's row is its last label. @param {Row} row */
export function inkOf(row) {
  return row.labels.at(-1) ?? "";
}

/** @param {Line[]} lines @param {(line: Line) => [ink: string, ms: number][]} parts @returns {Heading<Line>} */
function barColumn(lines, parts) {
  const longest = largest(lines, (line) => line.ms);
  return { name: "", type: "bar", text: () => "", show: (line) => stack(parts(line), longest) };
}
