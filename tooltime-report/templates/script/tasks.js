// Lists of tasks.

import { data } from "./data.js";
import { el, note } from "./dom.js";
import { activeParts, sum } from "./figures.js";
import { clock, count, duration, isoDate, shortId } from "./format.js";
import { chosenRow, findingName } from "./ledgers.js";
import { linkTo, route } from "./route.js";
import { columnsFor, table } from "./table.js";

/** @import { Task } from "./types.js" */

const TASKS_SHOWN = 50;

/** All chosen tasks, or those of them that the chosen row leads to. @param {Task[]} candidates */
export function taskList(candidates) {
  const chosen = chosenRow();
  /** @type {Map<Task, number>} */
  const times = new Map();
  for (const task of candidates) {
    const ms = chosen ? chosen.timeIn(task) : task.activeMs;
    if (ms !== null) times.set(task, ms);
  }
  const tasks = [...times.keys()];
  const measure = chosen?.measure ? { name: chosen.measure, times } : undefined;
  const total = duration(sum([...times.values()], (ms) => ms));
  return [
    el("h1", { class: "plain" }, chosen?.title ?? "Tasks"),
    el("p", { class: "lead" }, `${count(tasks.length, "task")}. ${measure?.name ?? "Active time"}: ${total}.`),
    ...explanation(),
    taskTable(tasks, { id: "tasks", title: "Choose a task to see its waterfall", shown: TASKS_SHOWN, measure }),
  ];
}

/** What the chosen change or finding means. */
function explanation() {
  const chosen = chosenRow();
  const change = chosen?.name === "change" && data.changes.find(({ id }) => id === chosen.row);
  if (change) {
    return [
      el("p", {}, change.evidence),
      change.how && el("p", {}, el("b", {}, "How: "), change.how),
      change.apply && el("p", {}, el("b", {}, "How: "), el("code", {}, change.apply), " shows the diff, and asks."),
      change.givesUp && el("p", {}, el("b", {}, "What you give up: "), change.givesUp),
      change.trial && el("p", {}, change.trial),
    ];
  }
  const finding = chosen?.name === "finding" && data.findingKinds.find((kind) => findingName(kind) === chosen.row);
  if (finding) return [el("p", {}, finding.happened, " ", el("b", {}, "Instead: "), finding.instead)];
  const cause = chosen?.name === "cause" && data.causes.find(({ key }) => key === chosen.row);
  return cause ? [note(`${cause.name}: ${cause.meaning}.`)] : [];
}

/** How a task began or ended, where that is unusual. @param {Task} task */
export function oddities({ kind }) {
  return [kind.origin !== "prompt" && kind.origin, kind.outcome !== "completed" && kind.outcome].filter(Boolean).join(", ");
}

/**
 * @param {Task[]} tasks
 * @param {{ id: string, title: string, shown: number, measure?: { name: string, times: Map<Task, number> } }} spec
 */
export function taskTable(tasks, { measure, ...spec }) {
  const column = columnsFor(tasks);
  const marks = route().get("with") ?? undefined;
  /** @param {Task} task */
  const link = (task) => [
    el("a", { href: linkTo({ task: task.id, with: marks }) }, el("code", {}, shortId(task.id))),
    " ",
    el("small", {}, oddities(task)),
    task.prompt && el("small", { class: "prompt", title: task.prompt }, task.prompt),
  ];
  const byModel = (/** @type {Task} */ { kind }) => [kind.host, " ", el("small", {}, kind.model)];
  return table({
    ...spec,
    rows: tasks,
    sort: measure ? "-chosenMs" : "-activeMs",
    alsoSearch: (task) =>
      [isoDate(task.day), task.session.id, task.kind.tag, oddities(task), task.prompt, task.session.title, task.session.branch].join(" "),
    columns: [
      column.text("taskId", "Task", (task) => task.id, link),
      { ...column.time("startedAt", "Started", (task) => task.minute), show: (task) => clock(task.minute) },
      column.text("project", "Project", (task) => task.kind.project),
      column.text("host", "Host and model", (task) => `${task.kind.host} ${task.kind.model}`, byModel),
      measure ? column.time("chosenMs", measure.name, (task) => measure.times.get(task) ?? null) : false,
      column.time("activeMs", "Active time", (task) => task.activeMs),
      column.bar((task) => task.activeMs, activeParts),
      column.time("taskWallMs", "Task Wall Time", (task) => task.taskWallMs),
      column.number("callCount", "Calls", (task) => task.callCount),
    ],
  });
}
