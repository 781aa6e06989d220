// Lists of tasks.

import { changeInFull } from "./changes.js";
import { chosenRow } from "./chosen.js";
import { allTasks, data, layout } from "./data.js";
import { el, exact, note, sentence } from "./dom.js";
import { count, duration, shortId, write } from "./format.js";
import { read } from "./read.js";
import { linkTo, route } from "./route.js";
import { aboutSession, firstTask, hiddenWords, originColumns, sessionsNamed } from "./sessions.js";
import { causeColumn, columnsOf, linesOfBooks } from "./specs.js";
import { bookOf, booksOf } from "./sums.js";
import { table } from "./table.js";

/** @import { Choice } from "./chosen.js" */
/** @import { Task } from "./data.js" */
/** @import { Line } from "./specs.js" */

const TASKS_SHOWN = 50;
const LIST = { id: "tasks", title: "Choose a task to see its waterfall", shown: TASKS_SHOWN };

/** All chosen tasks, or those of them that the address's row leads to. @param {Task[]} tasks */
export function taskList(tasks) {
  const wanted = route().get("with") ?? "";
  if (wanted.startsWith("session:")) return tasksOfSession(tasks, wanted.slice("session:".length));
  const choice = chosenRow();
  if (!choice) {
    const stale = wanted && el("p", { class: "warning" }, "The link names something that is not in this page, so these are all tasks.");
    return [el("h1", { class: "plain" }, "Tasks"), stale, activeTimeOf(tasks), taskTable(linesOfTasks(tasks), LIST), waterfallLimit()];
  }
  const whole = bookOf(tasks);
  const lines = linesOfTasks(tasks).filter(({ book }) => choice.isIn(book));
  const ms = choice.timeIn(whole);
  return [
    el("h1", { class: "plain" }, choice.title(whole)),
    el("p", { class: "lead" }, `${count(lines.length, "task")}. ${choice.measure.name}: `, exact("chosen", ms, choice.timeInWords(whole)), ". ", choice.measure.about),
    sentence(choice.detail(whole).replace(/^./, (first) => first.toUpperCase())),
    ...changeInFull(choice.id, whole),
    taskTable(lines, LIST, choice),
    waterfallLimit(),
  ];
}

/** @param {Task[]} candidates @param {string} id */
function tasksOfSession(candidates, id) {
  const sessions = sessionsNamed(id);
  const tasks = candidates.filter((task) => sessions.includes(task.session));
  const [only] = sessions.length === 1 ? sessions : [];
  return [
    el("p", { class: "up" }, el("a", { href: linkTo({ view: "sessions" }), class: "returns" }, "← Sessions")),
    el("h1", { class: "plain" }, only ? `Session ${only.shortId}` : `${count(sessions.length, "session")} whose id begins so`),
    activeTimeOf(tasks),
    ...(only ? aboutSession(only, tasks) : []),
    taskTable(linesOfTasks(tasks).sort((a, b) => firstTask(a).place - firstTask(b).place), LIST),
  ];
}

/** @param {Task[]} tasks */
function activeTimeOf(tasks) {
  const ms = read(layout.activeTime, bookOf(tasks));
  return el("p", { class: "lead" }, `${count(tasks.length, "task")}. Active time: `, exact("active", ms, duration(ms)), ".");
}

/** Nothing, if every task has its waterfall. */
export function waterfallLimit() {
  const kept = data.waterfalls.count;
  if (kept === allTasks.length) return null;
  return note(
    `To stay quick, this page has the waterfalls of only the slowest and the newest tasks: ${write("number", kept)} of `,
    `${count(allTasks.length, "task")}. Every figure counts them all.`,
  );
}

/** The slowest first. @param {Task[]} tasks */
export function linesOfTasks(tasks) {
  return linesOfBooks(layout.taskTable, booksOf(tasks.map((task) => [task])));
}

/** @param {Line[]} lines @param {{ id: string, title: string, shown: number }} words @param {Choice} [choice] */
export function taskTable(lines, words, choice) {
  const from = route().get("with") ?? undefined;
  const flags = (/** @type {Task} */ { kind }) => [...kind.oddities, ...kind.findings].join(", ");
  /** @param {Line} line */
  const link = (line) => {
    const task = firstTask(line);
    return [
      el("a", { href: linkTo({ task: task.id, with: from }) }, el("code", {}, shortId(task.id))),
      " ",
      el("small", {}, flags(task)),
      task.prompt && el("small", { class: "prompt", title: task.prompt }, task.prompt),
    ];
  };
  const times = new Map(choice && lines.map((line) => [line, choice.timeIn(line.book)]));
  const timeOf = (/** @type {Line} */ line) => times.get(line) ?? 0;
  return table({
    ...words,
    lines: choice ? lines.toSorted((a, b) => timeOf(b) - timeOf(a)) : lines,
    alsoSearch: (line) => [flags(firstTask(line)), firstTask(line).prompt, hiddenWords(firstTask(line))].join("\n"),
    columns: [
      { name: "Task", type: "text", text: (line) => firstTask(line).id, show: link },
      ...originColumns(),
      choice && { name: choice.measure.name, type: "figure", text: (line) => choice.timeInWords(line.book), value: timeOf, unit: "chosen" },
      causeColumn(lines),
      ...columnsOf(layout.taskTable),
    ],
  });
}
