// One task: whose it is, where its time went, and its waterfall.

import { choiceOf, chosenRow } from "./chosen.js";
import { allRows, allTasks, at, block, data, layout, rowsIn } from "./data.js";
import { button, commandLine, el, exact, rich, sentence } from "./dom.js";
import { modelOf, withPaths } from "./filters.js";
import { clock, count, duration, shortId, write } from "./format.js";
import { markedTime, marksOf, together } from "./marks.js";
import { read, say, sayEach } from "./read.js";
import { linkHere, linkTo, linkToTasks, route } from "./route.js";
import { howToResume } from "./sessions.js";
import { shares } from "./summary.js";
import { bookOf } from "./sums.js";
import { table } from "./table.js";
import { linesOfTasks, taskTable, waterfallLimit } from "./tasks.js";
import { waterfallTable } from "./waterfall.js";

/** @import { Choice } from "./chosen.js" */
/** @import { Task } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Marks } from "./marks.js" */
/** @import { Book } from "./sums.js" */
/** @import { Heading } from "./table.js" */
/** @import { PageTurn, PageWaterfall } from "./types.js" */

/** @param {string} id A task's id, or its start. */
export function taskView(id) {
  const alike = allTasks.filter((task) => task.id.startsWith(id));
  const task = alike.find((it) => it.id === id) ?? (alike.length === 1 ? alike[0] : undefined);
  if (task) return oneTask(task);
  if (alike.length > 1) {
    const list = taskTable(linesOfTasks(alike), { id: "tasks", title: "Choose one", shown: alike.length });
    return [el("h1", { class: "plain" }, `${count(alike.length, "task")} have an id that begins so`), list];
  }
  const others = el("a", { href: linkTo({ view: "tasks" }) }, "See the tasks that it has.");
  return [el("h1", {}, "No such task"), el("p", {}, "The link names a task that is not in this page. ", others)];
}

/** @param {Task} task */
function oneTask(task) {
  const book = bookOf([task]);
  const from = route().get("with") ?? undefined;
  const choice = choiceOf(from ?? "");
  const listName = choice?.title(book) ?? (from?.startsWith("session:") ? "Its session" : "Tasks");
  const activeMs = read(layout.activeTime, book);
  // Marking something else must not change the list that the reader came from.
  const marking = (/** @type {string} */ id) => linkHere({ mark: id, at: "waterfall" });
  return [
    el("p", { class: "up" }, el("a", { href: linkTo({ view: "tasks", with: from }), class: "returns" }, "← ", listName)),
    el("h1", { class: "plain" }, `Task ${shortId(task.id)} was active for `, exact("active", activeMs, duration(activeMs))),
    facts(task, book),
    el("section", {}, shares(book, marking), sentence(sayEach([...layout.firstNotes, ...layout.laterNotes], book).join(" "), "note doubts")),
    el("section", { id: "waterfall" }, el("h2", { class: "close" }, "Waterfall"), findingsOf(book, marking), drawing(task, book)),
  ];
}

/** @param {Task} task @param {Book} book */
function drawing(task, book) {
  const waterfall = /** @type {PageWaterfall | null} */ (block(`task-${task.place}`));
  if (!waterfall) return [el("p", {}, "This task has none here. The command above draws it."), waterfallLimit()];
  const mark = route().get("mark");
  const choice = mark ? choiceOf(mark) : chosenRow();
  const marks = marksOf(waterfall, choice);
  return [choice?.isIn(book) && markNotice(choice, marks, book), waterfallTable(waterfall, marks), turnTable(waterfall, marks)];
}

/** @param {Task} task @param {Book} book */
function facts(task, book) {
  const { kind, session } = task;
  const wall = at(layout.fourTimes, 0);
  /** @type {[string, Child | Child[]][]} */
  const all = [
    ["Prompt", task.prompt],
    ["Session's title", session.title],
    ["Branch", session.branch],
    ["Project", kind.project],
    ["Host", kind.host],
    ["Model", modelOf(task)],
    ["Tag", kind.tag],
    ["Started", [clock(task.minute), ...kind.oddities].join(", ")],
    [wall.name, rich(say(wall.time, book))],
    ["Calls", say(layout.counts, book).replace(/^1 task, /, "")],
    ["Session", el("a", { href: linkToTasks(`session:${session.id}`) }, el("code", {}, session.shortId))],
    ["Resume it", howToResume(task)],
    ["In a terminal", [commandLine(`tooltime timeline --task ${task.id} --show-commands`), withPaths()]],
  ];
  const known = all.filter(([, value]) => value);
  return el("dl", { class: "facts" }, known.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

/** @param {Book} book @param {(id: string) => string} marking */
function findingsOf(book, marking) {
  const items = rowsIn(layout.findings).flatMap((row) => {
    const finding = choiceOf(row.id);
    if (!finding?.isIn(book)) return [];
    const name = el("a", { href: marking(row.id), title: "Mark its calls" }, el("code", {}, row.labels[0]));
    return [el("li", {}, name, " ", rich(`${duration(finding.timeIn(book))} avoidable. ${finding.detail(book)}`))];
  });
  return items.length > 0 && el("ul", { class: "note" }, items);
}

/** @param {Choice} choice @param {Marks} marks @param {Book} book */
function markNotice(choice, marks, book) {
  const goToFirst = () => {
    const row = document.querySelector(".waterfall tr.marked");
    if (!(row instanceof HTMLElement)) return;
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  };
  const [ms, all] = [choice.timeIn(book), together(marks.ofRows)];
  const unplaced = ms - (all?.ms ?? 0);
  return el(
    "p",
    { class: "mark-notice" },
    el(
      "span",
      {},
      el("b", {}, choice.name),
      `. ${choice.measure.name}: `,
      exact("chosen", ms, choice.timeInWords(book)),
      all ? ". Each marked row shows its part of that." : ".",
      all?.isShare && " ~ marks a share of a time that is known only in all.",
      choice.measure.about && el("small", {}, " ", choice.measure.about),
      unplaced > 0 && el("span", {}, " ", exact("unplaced", unplaced, duration(unplaced)), " of it lies in nothing that this trace has kept."),
    ),
    all && button("Go to the first", goToFirst),
    el("a", { href: linkHere({ mark: "none" }), class: "screen-only" }, "Clear the marks"),
  );
}

/** The marked turns come first, and else the longest. @param {PageWaterfall} waterfall @param {Marks} marks */
function turnTable({ turns, laneCount }, { ofTurns }) {
  /** @type {Heading<PageTurn>[]} */
  const figures = data.waterfalls.turnColumns.map(([name, notation], index) => ({
    name,
    type: "figure",
    unit: notation,
    value: (turn) => turn.figures[index] ?? 0,
    text(turn) {
      const figure = turn.figures[index] ?? null;
      return figure === null ? "" : `${(index === 0 && turn.mark) || ""}${write(notation, figure)}`;
    },
  }));
  const markedMs = (/** @type {PageTurn} */ turn) => ofTurns.get(turn)?.ms ?? -1;
  /** @param {PageTurn} turn */
  const marked = (turn) => {
    const mark = ofTurns.get(turn);
    return mark ? markedTime(mark) : "";
  };
  return table({
    id: "turns",
    title: "The model's turns",
    about: "Output, Fresh and Cached are tokens: what it wrote, and the input that was new or came from the cache. A blank is unknown.",
    lines: turns.toSorted((a, b) => markedMs(b) - markedMs(a) || (b.figures[0] ?? 0) - (a.figures[0] ?? 0)),
    isMarked: (turn) => ofTurns.has(turn),
    columns: [
      { name: "Purpose", type: "text", text: ({ name, row }) => ((row ?? laneCount) < laneCount ? name : `${name}, in a subagent`) },
      { name: "Model", type: "text", text: ({ model }) => (allRows[model ?? -1]?.labels ?? []).join(" ").trim() },
      { name: "Marked", type: "figure", text: marked, value: markedMs },
      { name: "Began after", type: "figure", text: ({ start }) => duration(start), value: ({ start }) => start },
      ...figures,
    ],
  });
}
