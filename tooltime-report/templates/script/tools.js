// The tables of commands, tools, approvals and hooks.

import { at, data } from "./data.js";
import { el } from "./dom.js";
import { percentile, rowsOf } from "./figures.js";
import { duration } from "./format.js";
import { ledgers, linkToTasks } from "./ledgers.js";
import { columnsFor, table } from "./table.js";

/** @import { LedgerName } from "./ledgers.js" */
/** @import { Task } from "./types.js" */

/** A total is marked where more than this share of it may not have been run time. */
const NOTABLE_UPPER_BOUND = 0.1;

/** @param {Task[]} tasks */
export function toolTables(tasks) {
  const about = "Time in which it ran, with no approval or unclear time. Calls side by side each count, and so does a command's time in the background, which can outlast its task. ≤ is an upper bound.";
  return [
    usageTable(tasks, "call", { id: "calls", title: "Commands and tools", noun: "Command or tool", about }),
    usageTable(tasks, "label", { id: "commands", title: "Commands", noun: "Kind of command" }),
    data.commands.length > 0 && usageTable(tasks, "command", { id: "written", title: "Commands as written", noun: "Command" }),
    usageTable(tasks, "tool", { id: "tools", title: "Tools", noun: "Tool" }),
    usageTable(tasks, "server", { id: "servers", title: "MCP servers", noun: "Server" }),
  ];
}

/** @param {LedgerName} ledger @param {string} key @param {string} [name] */
function codeLink(ledger, key, name = key) {
  return el("a", { href: linkToTasks(ledger, key) }, el("code", {}, name));
}

/**
 * @param {Task[]} tasks
 * @param {"call" | "label" | "command" | "tool" | "server"} ledger
 * @param {{ id: string, title: string, noun: string, about?: string }} words
 */
function usageTable(tasks, ledger, { noun, ...words }) {
  // A command takes on the failures and the time of its polls, and a tool does not.
  const withPolls = ledger !== "tool" && ledger !== "server";
  const rows = rowsOf(tasks, ledgers[ledger], () => ({ failureCount: 0, upperBoundMs: 0 }), (tally, call) => {
    const { kind } = call;
    if (withPolls ? kind.commandFailed : kind.failed) tally.failureCount += 1;
    if (withPolls ? kind.commandUpperBound : kind.upperBound) tally.upperBoundMs += ledgers[ledger].ms(call);
  });
  /** @param {{ key: string }} row */
  const name = ({ key }) => (ledger === "command" ? at(data.commands, Number(key)) : key);
  const column = columnsFor(rows);
  return table({
    ...words,
    rows,
    sort: "-callMs",
    columns: [
      column.text("name", noun, name, (row) => [
        codeLink(ledger, row.key, name(row)),
        " ",
        ledger === "label" && row.key === "other" && el("small", {}, "commands of no known kind"),
      ]),
      {
        ...column.time("callMs", "Total", (row) => row.ms),
        show: ({ ms, tally }) => `${tally.upperBoundMs > ms * NOTABLE_UPPER_BOUND ? "≤ " : ""}${duration(ms)}`,
      },
      column.bar((row) => row.ms, (row) => [["tool", row.ms]]),
      column.number("callCount", "Calls", (row) => row.times.length),
      column.number("failureCount", "Failures", (row) => row.tally.failureCount),
      column.time("medianMs", "Median", (row) => percentile(row.times, 50)),
      column.time("p95Ms", "p95", (row) => percentile(row.times, 95)),
    ],
  });
}

/** @param {Task[]} tasks */
export function waitTables(tasks) {
  return [approvalTable(tasks), hookTable(tasks)];
}

/** @param {Task[]} tasks */
function approvalTable(tasks) {
  const empty = () => ({ refusalCount: 0, inferredCount: 0, awayMs: 0, lengths: /** @type {number[]} */ ([]) });
  const rows = rowsOf(tasks, ledgers.approval, empty, (tally, { kind, details }) => {
    const awayMs = details.away?.[1] ?? 0;
    if (kind.refused) tally.refusalCount += 1;
    if (kind.approvalInferred) tally.inferredCount += 1;
    tally.awayMs += details.awayMs ?? awayMs;
    tally.lengths.push(details.approval?.[1] ?? 0);
  });
  const column = columnsFor(rows);
  return table({
    id: "approvals",
    title: "Approvals",
    about: "A wait counts for its first 10 minutes, and then as time away. Where the host records no question, the wait is inferred.",
    rows,
    sort: "-waitMs",
    columns: [
      column.text("name", "Asked to run", (row) => row.key, (row) => codeLink("approval", row.key)),
      column.time("waitMs", "Wait", (row) => row.ms),
      column.bar((row) => row.ms, (row) => [["approval", row.ms]]),
      column.number("count", "Approvals", (row) => row.times.length),
      column.number("refusalCount", "Refused", (row) => row.tally.refusalCount),
      column.number("inferredCount", "Inferred", (row) => row.tally.inferredCount),
      column.time("medianMs", "Median", (row) => percentile(row.tally.lengths, 50)),
      column.time("awayMs", "Then away", (row) => row.tally.awayMs),
    ],
  });
}

/** @param {Task[]} tasks */
function hookTable(tasks) {
  const empty = () => ({ overlapMs: 0, lengths: /** @type {number[]} */ ([]) });
  const rows = rowsOf(tasks, ledgers.hook, empty, (tally, { ms, chargedMs }) => {
    tally.overlapMs += ms - chargedMs;
    tally.lengths.push(ms);
  });
  const column = columnsFor(rows);
  return table({
    id: "hooks",
    title: "Hooks",
    rows,
    sort: "-hookMs",
    columns: [
      column.text("name", "Event", (row) => row.key, (row) => codeLink("hook", row.key)),
      column.time("hookMs", "Total", (row) => row.ms),
      column.bar((row) => row.ms, (row) => [["hook", row.ms]]),
      column.time("overlapMs", "Beside other work", (row) => row.tally.overlapMs),
      column.number("count", "Runs", (row) => row.times.length),
      column.time("medianMs", "Median", (row) => percentile(row.tally.lengths, 50)),
    ],
  });
}
