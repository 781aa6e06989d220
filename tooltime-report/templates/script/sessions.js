// The list of sessions, and the context over one.

import { allTasks, at, block, layout } from "./data.js";
import { commandLine, cssShare, el, note, sentence, unbroken } from "./dom.js";
import { modelOf } from "./filters.js";
import { clock, count, longDate, write } from "./format.js";
import { linkToTasks } from "./route.js";
import { causeColumn, columnsOf, linesOfBooks } from "./specs.js";
import { booksBy, largest } from "./sums.js";
import { table } from "./table.js";

/** @import { Session, Task } from "./data.js" */
/** @import { Line } from "./specs.js" */
/** @import { Heading } from "./table.js" */
/** @import { Context } from "./types.js" */

const SESSIONS_SHOWN = 50;
/** More turns than this share columns. */
const MOST_CONTEXT_COLUMNS = 120;

/** @param {Line} line */
export function firstTask(line) {
  return at(line.book.tasks, 0);
}

/** When a line's first task began, and whose it was. @returns {Heading<Line>[]} */
export function originColumns() {
  /** @param {Line} line */
  const byModel = (line) => [firstTask(line).kind.host, " ", el("small", {}, modelOf(firstTask(line)))];
  const started = (/** @type {Line} */ line) => clock(firstTask(line).minute);
  const dayAndTime = (/** @type {string} */ text) => text.split(/( )/).map((part) => (part === " " ? part : unbroken(part)));
  return [
    { name: "Started", type: "figure", text: started, value: (line) => firstTask(line).minute, show: (line) => dayAndTime(started(line)) },
    { name: "Project", type: "text", text: (line) => firstTask(line).kind.project },
    { name: "Host", type: "text", text: (line) => `${firstTask(line).kind.host} ${modelOf(firstTask(line))}`, show: byModel },
  ];
}

/** What a search finds a task or a session by, besides its cells. @param {Task} task */
export function hiddenWords({ day, kind, session }) {
  return [longDate(day), kind.tag, session.id, session.title, session.branch].join("\n");
}

/** @param {Task[]} tasks */
export function sessionList(tasks) {
  const lines = linesOfBooks(layout.groupTable, booksBy(tasks, (task) => task.session).values());
  /** @param {Line} line */
  const link = (line) => {
    const { id, shortId, title } = firstTask(line).session;
    return [el("a", { href: linkToTasks(`session:${id}`) }, el("code", {}, shortId)), title && el("small", { class: "prompt", title }, title)];
  };
  const figures = columnsOf(layout.groupTable);
  const afterTime = figures.findIndex(({ unit }) => unit === "duration") + 1;
  const contextOf = (/** @type {Line} */ line) => largest(line.book.tasks, (task) => task.context ?? 0);
  return [
    el("h1", { class: "plain" }, "Sessions"),
    el("p", { class: "lead" }, `${count(lines.length, "session")}.`, tasks.length < allTasks.length && " Each has the figures of only its chosen tasks."),
    table({
      id: "sessions",
      title: "Choose a session to see its tasks and its context",
      about: `Context is the largest, in tokens. ${layout.groupTable.about}`,
      shown: SESSIONS_SHOWN,
      lines,
      alsoSearch: (line) => hiddenWords(firstTask(line)),
      columns: [
        { name: "Session", type: "text", text: (line) => firstTask(line).session.shortId, show: link },
        ...originColumns(),
        { name: "Context", type: "figure", text: (line) => (contextOf(line) > 0 ? write("tokens", contextOf(line)) : ""), value: contextOf },
        ...figures.slice(0, afterTime),
        causeColumn(lines),
        ...figures.slice(afterTime),
      ],
    }),
  ];
}

/** The sessions with this id, or else those whose ids begin so. @param {string} start */
export function sessionsNamed(start) {
  const sessions = [...new Set(allTasks.map((task) => task.session))];
  const named = sessions.filter(({ id }) => id === start);
  return named.length > 0 ? named : sessions.filter(({ id }) => id.startsWith(start));
}

/** The page knows no folder, only whose it is. @param {Task} task */
export function howToResume({ session, kind }) {
  return session.resume ? [commandLine(session.resume), ` in the folder of ${kind.project} where the session began`] : undefined;
}

/** @param {Session} session @param {Task[]} chosen Those of its tasks that the filters leave. */
export function aboutSession(session, chosen) {
  const tasks = allTasks.filter((task) => task.session === session);
  const resume = howToResume(at(tasks, 0));
  const { sizes, growth } = at(/** @type {Context[]} */ (block("contexts")), session.place);
  return [
    session.title && el("p", {}, session.branch && `[${session.branch}] `, session.title),
    resume && el("p", {}, "Resume it: ", resume, "."),
    el("h2", { class: "close" }, "Its context"),
    growth ? sentence(growth) : note("No turn of its own has a record of its tokens."),
    growth && contextChart(sizes, growth),
    growth &&
      note(
        `A column is as high as the context at one of its ${count(sizes.length, "turn")}`,
        chosen.length < tasks.length && ", whatever the filters",
        ". It drops where the conversation was compacted or cleared.",
      ),
  ];
}

/** @param {number[]} sizes In thousands of tokens. @param {string} description */
function contextChart(sizes, description) {
  const most = largest(sizes, (size) => size);
  const turnsEach = Math.ceil(sizes.length / MOST_CONTEXT_COLUMNS);
  const columns = [];
  for (let turn = 0; turn < sizes.length; turn += turnsEach) {
    const size = largest(sizes.slice(turn, turn + turnsEach), (each) => each);
    const column = el("i", { title: `Turn ${turn + 1}: ${write("tokens", size * 1000)} tokens` });
    column.style.height = cssShare(size / Math.max(most, 1));
    columns.push(column);
  }
  return el("div", { class: "context", role: "img", "aria-label": description }, el("small", {}, `${write("tokens", most * 1000)} tokens`), columns);
}
