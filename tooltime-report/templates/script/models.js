// The model's time: by model and effort, by what the turns were for, and by the estimate.

import { data } from "./data.js";
import { el, figure, note } from "./dom.js";
import { percentile, ratio, rowsOf, sum } from "./figures.js";
import { isNarrowed } from "./filters.js";
import { count, duration, percent } from "./format.js";
import { ledgers, linkToTasks } from "./ledgers.js";
import { columnsFor, table } from "./table.js";

/** @import { LedgerRow } from "./figures.js" */
/** @import { Task, Turn } from "./types.js" */

/** @typedef {LedgerRow<Turn, ReturnType<typeof noUsage>>} ModelRow */
/** @typedef {LedgerRow<Turn, ReturnType<typeof noCalls>>} PurposeRow */

/** @param {Task[]} tasks */
export function modelTables(tasks) {
  const models = rowsOf(tasks, ledgers.model, noUsage, addUsage);
  const purposes = rowsOf(tasks, ledgers.purpose, noCalls, addCalls);
  return [modelTable(models), estimateTable(models), purposeTable(purposes), roundTrips(purposes)];
}

/** What no turn's host said is null, and not zero. */
function noUsage() {
  const unknown = /** @type {number | null} */ (null);
  return { output: unknown, thinkingMs: unknown, thinkingKnownMs: 0, timedOutput: 0, timedMs: 0, cached: 0, input: 0 };
}

/** @param {ReturnType<typeof noUsage>} tally @param {Turn} turn */
function addUsage(tally, turn) {
  if (turn.output !== null) tally.output = (tally.output ?? 0) + turn.output;
  if (turn.thinkingMs !== null) {
    tally.thinkingMs = (tally.thinkingMs ?? 0) + turn.thinkingMs;
    tally.thinkingKnownMs += turn.ms;
  }
  if (turn.kind.givesSpeed) {
    tally.timedOutput += turn.output ?? 0;
    tally.timedMs += turn.ms;
  }
  tally.cached += turn.cached;
  tally.input += turn.input;
}

function noCalls() {
  return { calling: 0, single: 0, roundTrips: /** @type {number[]} */ ([]) };
}

/** @param {ReturnType<typeof noCalls>} tally @param {Turn} turn */
function addCalls(tally, { kind, ms }) {
  if (kind.makesCalls) tally.calling += 1;
  if (kind.makesOneCall) tally.single += 1;
  if (kind.isRoundTrip) tally.roundTrips.push(ms);
}

/** @param {ModelRow[]} models */
function modelTable(models) {
  const rows = models.map(({ key, ms, times, tally }) => ({
    key,
    ms,
    thinkingMs: tally.thinkingMs ?? 0,
    turnCount: times.length,
    medianMs: percentile(times, 50),
    outputTokens: tally.output,
    speed: ratio(tally.timedOutput, tally.timedMs / 1000),
    thinkingShare: tally.thinkingMs === null ? null : ratio(tally.thinkingMs, tally.thinkingKnownMs),
    cachedShare: ratio(tally.cached, tally.input),
  }));
  const column = columnsFor(rows);
  return table({
    id: "models",
    title: "Models",
    about: "Subagents' turns count too. Thinking, the dark part, includes the wait for the first token. Its share is of the turns that record it. A blank is unknown.",
    rows,
    sort: "-modelMs",
    columns: [
      column.text("name", "Model and effort", (row) => row.key, ({ key }) => el("a", { href: linkToTasks("model", key) }, key)),
      column.time("modelMs", "Time", (row) => row.ms),
      column.bar((row) => row.ms, (row) => [["thinking", row.thinkingMs], ["model", row.ms - row.thinkingMs]]),
      column.number("turnCount", "Turns", (row) => row.turnCount),
      column.time("medianMs", "Median", (row) => row.medianMs),
      column.number("outputTokens", "Tokens out", (row) => row.outputTokens),
      column.number("tokensPerSecond", "Tokens a second", (row) => row.speed),
      column.share("thinkingShare", "Thinking", (row) => row.thinkingShare),
      column.share("cachedShare", "Cached input", (row) => row.cachedShare),
    ],
  });
}

/** @param {ModelRow[]} models */
function estimateTable(models) {
  const rows = data.estimates.filter(({ name }) => models.some((model) => model.key === name));
  const column = columnsFor(rows);
  const basis = isNarrowed() ? "It rests on all of a model's turns in this page, whatever the filters." : "";
  return table({
    id: "estimates",
    title: "What a turn's time goes to: an estimate",
    about: `From a fit of each turn's time to its tokens. A model with few turns or a poor fit has none. ${basis}`,
    rows,
    sort: "",
    columns: [
      column.text("name", "Model and effort", (row) => row.name),
      column.share("output", "Producing output", (row) => ratio(row.outputMs, row.modelMs)),
      column.share("input", "Reading input", (row) => (row.inputMs === null ? null : ratio(row.inputMs, row.modelMs))),
      column.share("fixed", "Fixed part", (row) => ratio(row.fixedMs, row.modelMs)),
      column.share("unexplained", "Unexplained", (row) => ratio(row.unexplainedMs, row.modelMs)),
      column.time("fixedPerTurnMs", "Fixed, each turn", (row) => row.fixedPerTurnMs),
      column.time("per100kContextMs", "Each 100k of context", (row) => row.per100kContextMs),
    ],
  });
}

/** @param {PurposeRow[]} rows */
function purposeTable(rows) {
  const column = columnsFor(rows);
  const whole = sum(rows, (row) => row.ms);
  return table({
    id: "purposes",
    title: "What the turns were for",
    rows,
    sort: "-modelMs",
    columns: [
      column.text("name", "Purpose", (row) => row.key, ({ key }) => el("a", { href: linkToTasks("purpose", key) }, key)),
      column.time("modelMs", "Time", (row) => row.ms),
      column.bar((row) => row.ms, (row) => [["model", row.ms]]),
      column.share("share", "Share", (row) => ratio(row.ms, whole)),
      column.number("turnCount", "Turns", (row) => row.times.length),
      column.time("medianMs", "Median", (row) => percentile(row.times, 50)),
    ],
  });
}

/** @param {PurposeRow[]} purposes */
function roundTrips(purposes) {
  const calling = sum(purposes, (row) => row.tally.calling);
  if (calling === 0) return null;
  const single = sum(purposes, (row) => row.tally.single);
  const roundTripMs = percentile(/** @type {number[]} */ ([]).concat(...purposes.map((row) => row.tally.roundTrips)), 50);
  return el(
    "p",
    {},
    figure("singleCallTurnCount", single, percent(single / calling)),
    " of the ",
    figure("callingTurnCount", calling, count(calling, "turn")),
    " with calls made only one.",
    roundTripMs !== null && [" A round trip to the model costs ", figure("roundTripMs", roundTripMs, duration(roundTripMs)), " at the median."],
  );
}

/** One task's turns. @param {Task} task */
export function turnTable(task) {
  const column = columnsFor(task.turns);
  /** @param {Turn} turn */
  const name = ({ kind }) => kind.purpose ?? (kind.inSubagent ? "a subagent's turn" : "a turn");
  return table({
    id: "turns",
    title: "The model's turns",
    rows: task.turns,
    sort: "-ms",
    columns: [
      column.text("name", "Purpose", name, (turn) => [name(turn), turn.kind.inferred && note("Its time is inferred.")]),
      column.text("model", "Model and effort", (turn) => turn.kind.model),
      column.time("start", "Began after", (turn) => turn.start),
      column.time("ms", "Time", (turn) => turn.ms),
      column.time("thinkingMs", "Thinking", (turn) => turn.thinkingMs),
      column.number("output", "Tokens out", (turn) => turn.output),
      column.number("input", "Tokens in", (turn) => turn.input || null),
      column.share("cached", "Cached input", (turn) => ratio(turn.cached, turn.input)),
    ],
  });
}
