// The data that the page carries.

/** @import { Data, Ledger, PageRow, PageSession, TaskKind } from "./types.js" */

/**
 * @typedef {object} Task
 * @property {number} place Its place among all tasks.
 * @property {string} id
 * @property {TaskKind} kind
 * @property {Session} session
 * @property {number} minute
 * @property {number} day
 * @property {number | undefined} context
 * @property {string | undefined} prompt
 */
/** @typedef {PageSession & { place: number }} Session */
/** @typedef {PageRow & { place: number, placeInLedger: number }} Row */

export const MINUTES_A_DAY = 1440;

/** @type {Map<string, unknown>} */
const blocks = new Map();

/** A block of JSON, which is parsed when it is first needed. Null if the page has no such block. @param {string} id */
export function block(id) {
  if (!blocks.has(id)) blocks.set(id, JSON.parse(document.getElementById(`data-${id}`)?.textContent ?? "null"));
  return blocks.get(id);
}

/** @template T @param {ArrayLike<T>} list @param {number} index */
export function at(list, index) {
  const item = list[index];
  if (item === undefined) throw new RangeError(`the page's data has no item ${index}`);
  return item;
}

export const data = /** @type {Data} */ (block("main"));
export const { layout } = data;

/** @type {Session[]} */
const sessions = data.sessions.map((session, place) => ({ ...session, place }));

/** @type {Task[]} */
export const allTasks = data.tasks.map(({ id, kind, session, minute, context, prompt }, place) => ({
  place,
  id,
  kind: at(data.taskKinds, kind),
  session: at(sessions, session),
  minute,
  day: Math.floor(minute / MINUTES_A_DAY),
  context,
  prompt,
}));

/** @type {Map<Ledger, Row[]>} */
const rowsByLedger = new Map();

export const allRows = data.rows.map((row, place) => {
  const others = rowsByLedger.get(row.ledger) ?? [];
  const placed = { ...row, place, placeInLedger: others.length };
  others.push(placed);
  rowsByLedger.set(row.ledger, others);
  return placed;
});

/** @param {Ledger} ledger */
export function rowsIn(ledger) {
  return rowsByLedger.get(ledger) ?? [];
}

/** How the rows of a ledger lead to their tasks. @param {Ledger} ledger */
export function measureOf(ledger) {
  const measure = layout.measures[ledger];
  if (!measure) throw new RangeError(`the ledger ${ledger} has no measure`);
  return measure;
}
