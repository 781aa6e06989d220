// Groups tasks, and adds up what they have in a field of a row. It knows nothing of what a field means.

import { allTasks, at, block } from "./data.js";

/** @import { Row, Task } from "./data.js" */
/** @import { Entries, Field } from "./types.js" */

/**
 * The sums of one group of tasks. The groups that were made together are added up in one pass over a field.
 *
 * @typedef {{ tasks: Task[], group: number, grouping: Grouping }} Book
 *
 * @typedef {object} Grouping
 * @property {Int32Array} groupOf For each task, its group or -1.
 * @property {number} size
 * @property {Map<Entries, { sums: Float64Array, counts: Uint32Array }>} totals
 * @property {Map<Entries, Float64Array[]>} sorted
 */

/** A book for each list of tasks. No task may be in two. @param {Task[][]} groups @returns {Book[]} */
export function booksOf(groups) {
  const groupOf = new Int32Array(allTasks.length).fill(-1);
  const grouping = { groupOf, size: groups.length, totals: new Map(), sorted: new Map() };
  return groups.map((tasks, group) => {
    for (const task of tasks) groupOf[task.place] = group;
    return { tasks, group, grouping };
  });
}

/** @param {Task[]} tasks */
export function bookOf(tasks) {
  return at(booksOf([tasks]), 0);
}

/**
 * A book for each key that some task has.
 *
 * @template Key
 * @param {Task[]} tasks
 * @param {(task: Task) => Key} keyOf
 * @returns {Map<Key, Book>}
 */
export function booksBy(tasks, keyOf) {
  /** @type {Map<Key, Task[]>} */
  const groups = new Map();
  for (const task of tasks) {
    const key = keyOf(task);
    const members = groups.get(key);
    if (members) members.push(task);
    else groups.set(key, [task]);
  }
  const books = booksOf([...groups.values()]);
  return new Map([...groups.keys()].map((key, group) => [key, at(books, group)]));
}

/** Whether a book has every task of the page. @param {Book} book */
export function isWhole(book) {
  return book.tasks.length === allTasks.length;
}

/** @param {Book} book @param {Row} row @param {Field} field */
export function sumIn(book, row, field) {
  const entries = entriesOf(row, field);
  if (entries?.fixed !== undefined) return isWhole(book) ? entries.fixed : 0;
  return entries ? at(totalsOf(entries, book.grouping).sums, book.group) : 0;
}

/** @param {Book} book @param {Row} row @param {Field} field */
export function countIn(book, row, field) {
  const entries = entriesOf(row, field);
  return entries ? at(totalsOf(entries, book.grouping).counts, book.group) : 0;
}

/** By nearest rank. @param {Book} book @param {Row} row @param {Field} field @param {number} percent */
export function percentileIn(book, row, field, percent) {
  const entries = entriesOf(row, field);
  const values = entries ? at(sortedValues(entries, book.grouping), book.group) : [];
  return values[Math.ceil((values.length * percent) / 100) - 1] ?? 0;
}

/** @type {Map<Row, Partial<Record<Field, Entries>>>} */
const fieldsByRow = new Map();

/** @param {Row} row @param {Field} field */
function entriesOf(row, field) {
  let fields = fieldsByRow.get(row);
  if (!fields) {
    const ledger = /** @type {Partial<Record<Field, Entries>>[]} */ (block(`ledger-${row.ledger}`));
    fields = at(ledger, row.placeInLedger);
    fieldsByRow.set(row, fields);
  }
  return fields[field];
}

/** @param {Entries} entries @param {Grouping} grouping @param {(group: number, value: number) => void} visit */
function forEachValue({ steps, values }, { groupOf }, visit) {
  let task = 0;
  for (let index = 0; index < steps.length; index++) {
    task += steps[index] ?? 0;
    const group = groupOf[task] ?? -1;
    if (group >= 0) visit(group, values[index] ?? 0);
  }
}

/** @param {Entries} entries @param {Grouping} grouping */
function totalsOf(entries, grouping) {
  const known = grouping.totals.get(entries);
  if (known) return known;
  const totals = { sums: new Float64Array(grouping.size), counts: new Uint32Array(grouping.size) };
  forEachValue(entries, grouping, (group, value) => {
    totals.sums[group] = (totals.sums[group] ?? 0) + value;
    totals.counts[group] = (totals.counts[group] ?? 0) + 1;
  });
  grouping.totals.set(entries, totals);
  return totals;
}

/** Each group's values in rising order. @param {Entries} entries @param {Grouping} grouping */
function sortedValues(entries, grouping) {
  const known = grouping.sorted.get(entries);
  if (known) return known;
  const lists = Array.from({ length: grouping.size }, () => /** @type {number[]} */ ([]));
  forEachValue(entries, grouping, (group, value) => lists[group]?.push(value));
  const sorted = lists.map((list) => Float64Array.from(list).sort());
  grouping.sorted.set(entries, sorted);
  return sorted;
}

/** @template T @param {Iterable<T>} items @param {(item: T) => number} valueOf */
export function total(items, valueOf) {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

/** @template T @param {Iterable<T>} items @param {(item: T) => number} valueOf */
export function largest(items, valueOf) {
  let most = -Infinity;
  for (const item of items) most = Math.max(most, valueOf(item));
  return most;
}
