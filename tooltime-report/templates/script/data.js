// Unpacks the data that the page carries.

/** @import { Call, CallRow, Data, Task, TaskRow, Turn, TurnRow } from "./types.js" */

export const MINUTES_A_DAY = 1440;
const NO_DETAILS = {};

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

const callKinds = ofOneShape(data.callKinds);
const turnKinds = ofOneShape(data.turnKinds);

export const allTasks = data.tasks.map(unpackTask);

/**
 * @template T
 * @param {T[]} list
 * @param {number} index
 */
export function at(list, index) {
  const item = list[index];
  if (item === undefined) throw new RangeError(`the page's data has no item ${index}`);
  return item;
}

/**
 * Gives every kind the fields that any has. Browsers read objects of one shape several times faster.
 *
 * @template {object} Kind
 * @param {Kind[]} kinds
 * @returns {Kind[]}
 */
function ofOneShape(kinds) {
  const blank = Object.fromEntries(kinds.flatMap(Object.keys).map((key) => [key, undefined]));
  return kinds.map((kind) => ({ ...blank, ...kind }));
}

/** @param {TaskRow} row @returns {Task} */
function unpackTask([id, kind, session, minute, totals, causes, callRows, turns, stretches, findings, changes, prompt]) {
  const [taskWallMs, toolWallMs, toolCallMs, suspectedWasteMs, activeMs, callCount, failureCount] = totals;
  const calls = callRows.map(unpackCall);
  const callsAt = (/** @type {number[]} */ places) => places.map((place) => at(calls, place));
  return {
    id,
    kind: at(data.taskKinds, kind),
    session: at(data.sessions, session),
    prompt,
    minute,
    day: Math.floor(minute / MINUTES_A_DAY),
    taskWallMs,
    toolWallMs,
    toolCallMs,
    suspectedWasteMs,
    activeMs,
    callCount,
    failureCount,
    causes,
    calls,
    askedCalls: calls.filter((call) => call.kind.approval),
    serverCalls: calls.filter((call) => call.kind.server),
    turns: turns.map(unpackTurn),
    stretches: stretches.map(([index, start, ms, chargedMs = ms]) => ({ kind: at(data.stretchKinds, index), start, ms, chargedMs })),
    findings: findings.map(([index, ms, places, suspectedMs, roundTripMs]) => ({
      kind: at(data.findingKinds, index),
      ms,
      calls: callsAt(places),
      suspectedMs,
      roundTripMs,
    })),
    changes: changes.map(([index, ms, places]) => ({ kind: at(data.changes, index), ms, calls: callsAt(places) })),
  };
}

/** A time that is left out equals the one before it. @param {CallRow} row @returns {Call} */
function unpackCall(row) {
  const [kind, start, ms, details] = row;
  const toolMs = details?.toolMs ?? details?.run?.[1] ?? ms;
  const commandMs = details?.commandMs ?? toolMs;
  return { kind: at(callKinds, kind), start, ms, toolMs, commandMs, details: details ?? NO_DETAILS };
}

/** @param {TurnRow} row @returns {Turn} */
function unpackTurn([kind, start, ms, usage]) {
  const [output, thinkingMs, cached, input] = usage ?? [null, null, 0, 0];
  return { kind: at(turnKinds, kind), start, ms, output, thinkingMs, cached, input };
}
