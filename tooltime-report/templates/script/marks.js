// Which rows and turns of a waterfall have the time of the chosen row, and how much of it each.

import { at, block } from "./data.js";
import { el } from "./dom.js";
import { count, duration } from "./format.js";
import { total } from "./sums.js";

/** @import { Choice } from "./chosen.js" */
/** @import { PageTurn, PageWaterfall, Part } from "./types.js" */

/** @typedef {{ ms: number, isShare: boolean, turns: PageTurn[] }} Mark */
/** @typedef {{ ofRows: (Mark | undefined)[], ofTurns: Map<PageTurn, Mark> }} Marks */

/** @param {PageWaterfall} waterfall @param {Choice | undefined} choice @returns {Marks} */
export function marksOf(waterfall, choice) {
  if (!choice) return { ofRows: [], ofTurns: new Map() };
  const chosen = new Set(choice.rows.map((row) => row.place));
  const sets = /** @type {number[][]} */ (block("sets"));
  /** @param {Part[]} parts @param {PageTurn[]} turns */
  const markOf = (parts, turns) =>
    together(
      parts.flatMap(({ set, ms, isShare = false }) =>
        at(sets, set)
          .filter((row) => chosen.has(row))
          .map(() => ({ ms, isShare, turns })),
      ),
    );

  /** @type {Marks["ofTurns"]} */
  const ofTurns = new Map();
  const own = waterfall.rows.map((row) => [markOf(row.parts ?? [], [])]);
  for (const turn of waterfall.turns) {
    const mark = markOf(turn.parts, [turn]);
    if (!mark) continue;
    ofTurns.set(turn, mark);
    own[turn.row ?? -1]?.push(mark);
  }
  const ofRows = own.map(together);
  // The sum of all shares is known.
  const marked = ofRows.filter((mark) => mark !== undefined);
  if (marked.length === 1) at(marked, 0).isShare = false;
  return { ofRows, ofTurns };
}

/** Nothing, if none is marked. @param {(Mark | undefined)[]} marks @returns {Mark | undefined} */
export function together(marks) {
  const found = marks.filter((mark) => mark !== undefined);
  if (found.length === 0) return undefined;
  const turns = [...new Set(found.flatMap((mark) => mark.turns))];
  return { ms: total(found, ({ ms }) => ms), isShare: found.some(({ isShare }) => isShare), turns };
}

/** @param {Mark} mark */
export function markedTime({ ms, isShare }) {
  return `${isShare ? "~" : ""}${duration(ms)}`;
}

/** @param {Mark} mark */
export function markTag(mark) {
  const turns = mark.turns.length > 0 && ` in ${count(mark.turns.length, "turn")}`;
  // A finding refers to calls that may have cost nothing themselves.
  return el("mark", { "data-ms": String(mark.ms) }, mark.ms > 0 ? [markedTime(mark), turns] : "marked, with no time");
}
