// The row that the address names: a tool, a model, a frame, a change and so on.

import { allRows, layout, measureOf } from "./data.js";
import { el, rich } from "./dom.js";
import { duration } from "./format.js";
import { read, say } from "./read.js";
import { route } from "./route.js";
import { total } from "./sums.js";

/** @import { Book } from "./sums.js" */

/** @typedef {NonNullable<ReturnType<typeof choiceOf>>} Choice */

export function chosenRow() {
  return choiceOf(route().get("with") ?? "");
}

/** Nothing, if the page has no such row. A frame stands for all the frames under it. @param {string} id */
export function choiceOf(id) {
  const rows = allRows.filter((row) => row.id === id || (row.ledger === layout.frames && row.id.startsWith(`${id};`)));
  const [first] = rows;
  if (!first || !layout.measures[first.ledger]) return undefined;
  const measure = measureOf(first.ledger);
  const isFrame = first.ledger === layout.frames;
  const name = isFrame ? first.labels.slice(0, id.split(";").length).join(" › ") : (first.labels[0] ?? "");
  const timeIn = (/** @type {Book} */ book) => total(rows, (row) => read(measure.time, book, row));
  return {
    id,
    rows,
    measure,
    name: first.ledger === layout.changes ? rich(name) : name,
    /** @param {Book} book */
    title(book) {
      if (isFrame) return [`Tasks with ${name}`];
      const title = say(measure.title, book, first);
      // A command may have backticks of its own.
      const [before, after] = title.split(`\`${name}\``);
      return after === undefined ? rich(title) : [before ?? "", el("code", {}, name), after];
    },
    /** @param {Book} book */
    detail: (book) => say(measure.detail, book, first),
    /** @param {Book} book */
    isIn: (book) => rows.some((row) => read(measure.isPresent, book, row) > 0),
    timeIn,
    /** With its mark. @param {Book} book */
    timeInWords: (book) => `${say(measure.mark, book, first)}${duration(timeIn(book))}`,
  };
}
