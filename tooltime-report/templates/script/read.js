// Reads the figures and phrases that Rust has laid down, as `tooltime-analysis/src/book` does for the terminal.

import { measureOf, rowsIn } from "./data.js";
import { write } from "./format.js";
import { countIn, percentileIn, sumIn, total } from "./sums.js";

/** @import { Row } from "./data.js" */
/** @import { Book } from "./sums.js" */
/** @import { Figure, Ledger, Phrase } from "./types.js" */

/** @param {Figure} figure @param {Book} book @param {Row} [row] @returns {number} */
export function read(figure, book, row) {
  switch (figure.is) {
    case "constant":
      return figure.value;
    case "sum":
      return row ? sumIn(book, row, figure.field) : 0;
    case "count":
      return row ? countIn(book, row, figure.field) : 0;
    case "percentile":
      return row ? percentileIn(book, row, figure.field, figure.percent) : 0;
    case "plus":
      return read(figure.both[0], book, row) + read(figure.both[1], book, row);
    case "minus":
      return Math.max(0, read(figure.both[0], book, row) - read(figure.both[1], book, row));
    case "times":
      return read(figure.both[0], book, row) * read(figure.both[1], book, row);
    case "exceeds":
      return Number(read(figure.both[0], book, row) > read(figure.both[1], book, row));
    case "across":
      return total(rowsIn(figure.ledger), (each) => read(figure.of, book, each));
    case "theRow":
      return Number(row?.id === figure.id);
  }
}

/** @param {Phrase} phrase @param {Book} book @param {Row} [row] @returns {string} */
export function say(phrase, book, row) {
  switch (phrase.is) {
    case "text":
      return phrase.text;
    case "label":
      return row?.labels[phrase.index] ?? "";
    case "written":
      return write(phrase.notation, read(phrase.value, book, row), read(phrase.per, book, row));
    case "joined":
      return sayEach(phrase.parts, book, row).join(phrase.between);
    case "either":
      return say(read(phrase.test, book, row) > 0 ? phrase.yes : phrase.no, book, row);
    case "ranked": {
      const found = ranked(phrase.ledger, phrase.by, book)[phrase.rank];
      return found ? say(phrase.phrase, book, found.row) : "";
    }
  }
}

/** Those that do not come out empty. @param {Phrase[]} phrases @param {Book} book @param {Row} [row] */
export function sayEach(phrases, book, row) {
  return phrases.map((phrase) => say(phrase, book, row)).filter(Boolean);
}

/** The rows of a ledger that have any time, in the ledger's order. @param {Ledger} ledger @param {Book} book */
export function timesIn(ledger, book) {
  return withFigure(ledger, measureOf(ledger).time, book);
}

/** @param {Ledger} ledger @param {Figure} by @param {Book} book */
function ranked(ledger, by, book) {
  return withFigure(ledger, by, book).sort((a, b) => b.ms - a.ms);
}

/** @param {Ledger} ledger @param {Figure} figure @param {Book} book */
function withFigure(ledger, figure, book) {
  return rowsIn(ledger)
    .map((row) => ({ row, ms: read(figure, book, row) }))
    .filter(({ ms }) => ms > 0);
}
