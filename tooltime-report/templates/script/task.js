// One task: whose it is, where its time went, and its waterfall.

import { allTasks } from "./data.js";
import { button, el, note, unbroken } from "./dom.js";
import { clock, count, duration, number, shortId } from "./format.js";
import { chosenRow, findingName, linkToTasks } from "./ledgers.js";
import { turnTable } from "./models.js";
import { linkHere, linkTo, route } from "./route.js";
import { shares } from "./summary.js";
import { oddities } from "./tasks.js";
import { waterfall } from "./waterfall.js";

/** @import { Child } from "./dom.js" */
/** @import { Task } from "./types.js" */

/** @param {string} id */
export function taskView(id) {
  const task = allTasks.find((candidate) => candidate.id === id);
  if (!task) {
    const others = el("a", { href: linkTo({ view: "tasks" }) }, "See the tasks that it has.");
    return [el("h1", {}, "No such task"), el("p", {}, "The link names a task that is not in this page. ", others)];
  }
  const chosen = chosenRow();
  const marked = chosen?.marksIn(task) ?? new Set();
  const list = linkTo({ view: "tasks", with: route().get("with") ?? undefined });
  const dropped = task.callCount - task.calls.length;
  return [
    el("p", { class: "up" }, el("a", { href: list }, `← ${chosen?.title ?? "Tasks"}`)),
    el("h1", { class: "plain" }, `Task ${shortId(task.id)} was active for `, unbroken(duration(task.activeMs))),
    facts(task),
    el("section", {}, shares([task], task, (cause) => linkHere({ with: `cause:${cause}`, at: "waterfall" }))),
    el(
      "section",
      { id: "waterfall" },
      el("h2", {}, "Waterfall"),
      findingsOf(task),
      marked.size > 0 && markNotice(marked.size, chosen?.timeIn(task) ?? 0),
      waterfall(task, marked),
      dropped > 0 && note(`Not drawn: ${count(dropped, "call")} beyond the cap for one task.`),
    ),
    el("section", {}, turnTable(task)),
  ];
}

/** @param {Task} task */
function facts(task) {
  const { kind, session } = task;
  /** @type {[string, Child][]} */
  const all = [
    ["Prompt", task.prompt],
    ["Session's title", session.title],
    ["Branch", session.branch],
    ["Project", kind.project],
    ["Host", kind.host],
    ["Model", kind.model],
    ["Tag", kind.tag],
    ["Started", [clock(task.minute), oddities(task)].filter(Boolean).join(", ")],
    ["Task Wall Time", duration(task.taskWallMs)],
    ["Calls", `${number(task.callCount)}, ${number(task.failureCount)} failed`],
    ["Session", el("a", { href: linkToTasks("session", session.id) }, el("code", {}, session.id))],
    ["Resume it", session.resume && el("code", {}, session.resume)],
    ["In a terminal", el("code", {}, `tooltime timeline --task ${shortId(task.id)} --show-commands`)],
  ];
  const known = all.filter(([, value]) => value);
  return el("dl", { class: "facts" }, known.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

/** @param {Task} task */
function findingsOf(task) {
  const items = task.findings.map(({ kind, ms }) => {
    const marking = linkHere({ with: `finding:${findingName(kind)}` });
    const name = el("a", { href: marking, title: "Mark its calls" }, el("code", {}, findingName(kind)));
    return el("li", {}, name, ` ${duration(ms)} avoidable. ${kind.happened} ${kind.instead}`);
  });
  return items.length > 0 && el("ul", { class: "note" }, items);
}

/** @param {number} markCount @param {number} ms */
function markNotice(markCount, ms) {
  const goToFirst = () => {
    const row = document.querySelector(".waterfall tr.marked");
    if (!(row instanceof HTMLElement)) return;
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  };
  return el(
    "p",
    { class: "mark-notice" },
    el("span", {}, el("mark", {}, `${number(markCount)} marked`), ` ${chosenRow()?.measure}: ${duration(ms)}.`),
    button("Go to the first", goToFirst),
    el("a", { href: linkHere({ with: undefined }), class: "screen-only" }, "Clear the marks"),
  );
}
