// Everything that leads to tasks: a tool, a command, a model, a finding, a change and so on.

import { data } from "./data.js";
import { causesOf, sum } from "./figures.js";
import { shortId } from "./format.js";
import { linkTo, route } from "./route.js";

/** @import { Drawn, Ledger } from "./figures.js" */
/** @import { Call, Change, FindingKind, Marking, Stretch, Task, Turn } from "./types.js" */

/** What to mark for a change that is about no call. @type {Record<string, string>} */
const CAUSE_OF_CHANGE = { hook: "hook", notify: "away" };

const overCalls = { items: (/** @type {Task} */ task) => task.calls, marks: (/** @type {Call} */ call) => [call] };
const overTurns = {
  items: (/** @type {Task} */ task) => task.turns,
  ms: (/** @type {Turn} */ turn) => turn.ms,
  marks: (/** @type {Turn} */ turn) => [turn],
  measure: () => "Model time",
};

/** @param {FindingKind} kind */
export function findingName({ code, confidence }) {
  return `${code} (${confidence})`;
}

/** @param {string} key */
function causeName(key) {
  return data.causes.find((cause) => cause.key === key)?.name ?? key;
}

export const ledgers = {
  call: /** @type {Ledger<Call>} */ ({
    ...overCalls,
    row: (call) => call.kind.row,
    ms: (call) => call.commandMs,
    title: (name) => `Tasks that ran ${name}`,
    measure: () => "Run time",
  }),
  tool: /** @type {Ledger<Call>} */ ({
    ...overCalls,
    row: (call) => call.kind.tool,
    ms: (call) => call.toolMs,
    title: (tool) => `Tasks that called ${tool}`,
    measure: () => "Run time",
  }),
  server: /** @type {Ledger<Call>} */ ({
    ...overCalls,
    items: (task) => task.serverCalls,
    row: (call) => call.kind.server,
    ms: (call) => call.toolMs,
    title: (server) => `Tasks that called the MCP server ${server}`,
    measure: () => "Run time",
  }),
  label: /** @type {Ledger<Call>} */ ({
    ...overCalls,
    row: (call) => call.kind.label,
    ms: (call) => call.commandMs,
    title: (label) => `Tasks that ran ${label}`,
    measure: () => "Run time",
  }),
  // A command goes by its number, so that no link or browser history holds its text.
  command: /** @type {Ledger<Call>} */ ({
    ...overCalls,
    row: (call) => call.details.command?.toString(),
    ms: (call) => call.commandMs,
    title: (index) => `Tasks that ran ${data.commands[Number(index)] ?? "an unknown command"}`,
    measure: () => "Run time",
  }),
  approval: /** @type {Ledger<Call>} */ ({
    ...overCalls,
    items: (task) => task.askedCalls,
    row: (call) => call.kind.approval,
    ms: (call) => call.details.waitMs ?? call.details.approval?.[1] ?? 0,
    title: (name) => `Tasks that waited for approval of ${name}`,
    measure: () => "Wait",
  }),
  hook: /** @type {Ledger<Stretch>} */ ({
    items: (task) => task.stretches,
    row: (stretch) => stretch.kind.hook,
    ms: (stretch) => stretch.chargedMs,
    marks: (stretch) => [stretch],
    title: (event) => `Tasks that ran a ${event} hook`,
    measure: () => "Hook time",
  }),
  model: /** @type {Ledger<Turn>} */ ({
    ...overTurns,
    row: (turn) => turn.kind.model,
    title: (model) => `Tasks with turns of ${model}`,
  }),
  purpose: /** @type {Ledger<Turn>} */ ({
    ...overTurns,
    row: (turn) => turn.kind.purpose,
    title: (purpose) => `Tasks with turns spent on ${purpose}`,
  }),
  finding: /** @type {Ledger<Task["findings"][number]>} */ ({
    items: (task) => task.findings,
    row: (finding) => findingName(finding.kind),
    ms: (finding) => finding.ms,
    marks: (finding) => finding.calls,
    title: (name) => `Tasks with the finding ${name}`,
    measure: () => "Avoidable",
  }),
  change: /** @type {Ledger<Marking<Change>>} */ ({
    items: (task) => task.changes,
    row: (part) => part.kind.id,
    ms: (part) => part.ms,
    marks: (part, task) => (part.calls.length > 0 ? part.calls : drawnAs(CAUSE_OF_CHANGE[part.kind.kind], task)),
    title: (id) => data.changes.find((change) => change.id === id)?.title ?? "An unknown change",
    measure: () => "Time concerned",
  }),
  cause: /** @type {Ledger<{ key: string, ms: number }>} */ ({
    items: causesOf,
    row: (cause) => cause.key,
    ms: (cause) => cause.ms,
    marks: (cause, task) => drawnAs(cause.key, task),
    title: (key) => `Tasks by cause: ${causeName(key)}`,
    measure: causeName,
  }),
  session: /** @type {Ledger<Task>} */ ({
    items: (task) => [task],
    row: (task) => task.session.id,
    ms: (task) => task.activeMs,
    marks: () => [],
    title: (id) => `Tasks of session ${shortId(id)}`,
    measure: () => "",
  }),
};

/** @typedef {keyof typeof ledgers} LedgerName */

/** What a waterfall draws in a cause's colour. @param {string | undefined} cause @param {Task} task @returns {Drawn[]} */
function drawnAs(cause, task) {
  const stretches = task.stretches.filter((stretch) => stretch.kind.cause === cause);
  if (cause === "approval") return [...stretches, ...task.askedCalls];
  if (cause === "away") return [...stretches, ...task.askedCalls.filter((call) => call.details.away)];
  if (cause === "unclear") return task.calls.filter((call) => call.details.unclear);
  return stretches;
}

/** @param {LedgerName} ledger @param {string} row */
export function linkToTasks(ledger, row) {
  return linkTo({ view: "tasks", with: `${ledger}:${row}` });
}

/** The row that the address names, if it names one. */
export function chosenRow() {
  const [, name, row = ""] = /^(\w+):(.*)$/s.exec(route().get("with") ?? "") ?? [];
  const found = Object.entries(ledgers).find(([key]) => key === name);
  if (!found) return undefined;
  // Each ledger is handed only its own items.
  const ledger = /** @type {Ledger<unknown>} */ (found[1]);
  const itemsOf = (/** @type {Task} */ task) => ledger.items(task).filter((item) => ledger.row(item) === row);
  return {
    name,
    row,
    title: ledger.title(row),
    measure: ledger.measure(row),
    /** A task's time in the row, or null if it has no part in it. @param {Task} task */
    timeIn(task) {
      const items = itemsOf(task);
      return items.length > 0 ? sum(items, ledger.ms) : null;
    },
    /** @param {Task} task */
    marksIn: (task) => new Set(itemsOf(task).flatMap((item) => ledger.marks(item, task))),
  };
}
