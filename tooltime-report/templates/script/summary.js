// The first screen: whose time this is, where it went, and what to change.

import { data } from "./data.js";
import { el, figure, ink, note, stack, unbroken } from "./dom.js";
import { causesOf, explainedMs, groupTasks, ratio, rowsOf, sum } from "./figures.js";
import { daysOf } from "./filters.js";
import { count, duration, inWords, longDate, percent } from "./format.js";
import { ledgers, linkToTasks } from "./ledgers.js";

/** @import { LedgerRow } from "./figures.js" */
/** @import { Change, Marking, Task, Totals } from "./types.js" */

const LARGE_CAUSES = 4;
const CHANGES_SHOWN = 3;
const PROJECTS_NAMED = 2;


const hasSeveralProjects = new Set(data.taskKinds.map((kind) => kind.projectKey)).size > 1;

/** @param {Task[]} tasks @param {Totals} totals */
export function summary(tasks, totals) {
  return [el("h1", {}, headline(totals)), whoseTime(tasks), ...shares(tasks, totals, (key) => linkToTasks("cause", key))];
}

/** @param {Totals} totals */
function headline(totals) {
  const top = byTime(totals).find((cause) => cause.active);
  const whole = explainedMs(totals);
  if (top && whole > totals.activeMs / 2) {
    return [`${top.subject} took ${percent(top.ms / whole)} of `, unbroken(duration(whole)), " of active time"];
  }
  // Traces with no causes tell only how long tools took.
  return `Tools took ${percent(ratio(totals.toolWallMs, totals.taskWallMs) ?? 0)} of ${duration(totals.taskWallMs)}`;
}

/** @param {Totals} totals */
function byTime(totals) {
  return causesOf(totals).sort((a, b) => b.ms - a.ms);
}

/** @param {Task[]} tasks */
function whoseTime(tasks) {
  const hosts = [...groupTasks(tasks, (task) => task.kind.host).keys()].sort();
  const projects = [...groupTasks(tasks, (task) => task.kind.project).keys()].sort();
  const isNameable = !data.hidesProjectNames && projects.length <= PROJECTS_NAMED;
  const { first, last } = daysOf(tasks);
  return el(
    "p",
    { class: "lead" },
    `${inWords(hosts.map((host) => data.hostNames[host] ?? host))} worked on `,
    figure("taskCount", tasks.length, count(tasks.length, "task")),
    " (from prompt to answer)",
    ` in ${isNameable ? inWords(projects) : count(projects.length, "project")}`,
    first === last ? `, on ${longDate(first)}.` : `, from ${longDate(first)} to ${longDate(last)}.`,
  );
}

/** Some hosts record no approval, and a figure that rests on other evidence must say so. @param {Task[]} tasks */
function inferredApprovals(tasks) {
  const { ms } = ledgers.approval;
  const all = sum(tasks, (task) => sum(task.askedCalls, ms));
  const inferred = sum(tasks, (task) => sum(task.askedCalls, (call) => (call.kind.approvalInferred ? ms(call) : 0)));
  if (inferred === 0) return undefined;
  return inferred === all ? "inferred" : `${percent(inferred / all)} inferred`;
}

/**
 * The causes as shares of active time, and what that leaves out.
 *
 * @param {Task[]} tasks
 * @param {Totals} totals
 * @param {(cause: string) => string} linkOf
 */
export function shares(tasks, totals, linkOf) {
  const inferred = inferredApprovals(tasks);
  const causes = byTime(totals).map((cause) => {
    const doubt = cause.key === "approval" && inferred;
    // The smaller causes explain themselves only where their time is in doubt.
    const aside = doubt || (cause.key === "unclear" && cause.meaning);
    return { ...cause, aside, meaning: doubt ? `${cause.meaning}, ${doubt}` : cause.meaning };
  });
  const active = causes.filter((cause) => cause.active);
  const whole = explainedMs(totals);
  const inactive = causes.filter((cause) => !cause.active);
  /** @param {typeof causes[number]} cause */
  const name = (cause) => el("a", { href: linkOf(cause.key), title: cause.meaning }, ink(cause.key), cause.name);
  /** @param {typeof causes[number]} cause */
  const time = (cause) => figure(`${cause.key}Ms`, cause.ms, duration(cause.ms));
  /** @param {typeof causes[number]} cause */
  const share = (cause) => el("b", {}, percent(cause.ms / whole));

  const large = active
    .slice(0, LARGE_CAUSES)
    .map((cause) => el("li", {}, name(cause), el("p", {}, share(cause), " ", time(cause)), note(cause.meaning)));
  const small = active
    .slice(LARGE_CAUSES)
    .map((cause) => el("span", {}, name(cause), " ", share(cause), " ", time(cause), cause.aside && ` (${cause.aside})`));
  const leftOut = inactive.map((cause) => el("span", {}, name(cause), " ", time(cause), ` (${cause.meaning})`));
  return [
    whole > 0 && el("div", { class: "split" }, stack(active.map((cause) => [cause.key, cause.ms]), whole)),
    el("ul", { class: "causes" }, large),
    small.length > 0 && el("p", { class: "keys" }, small),
    leftOut.length > 0 && el("p", { class: "keys" }, el("span", {}, "Not in active time:"), leftOut),
    whole < totals.activeMs &&
      note(`Not in these shares: ${duration(totals.activeMs - whole)} of tasks whose traces do not say where the time went.`),
  ];
}

/** The ranking stays that of the whole report. Filters take changes out of it. @param {Task[]} tasks @param {Totals} totals */
export function topChanges(tasks, totals) {
  const rank = (/** @type {LedgerRow<Marking<Change>>} */ row) => data.changes.indexOf(row.first.kind);
  const rows = rowsOf(tasks, ledgers.change).sort((a, b) => rank(a) - rank(b));
  const cards = rows.map((row) => changeCard(row, totals));
  const rest = cards.slice(CHANGES_SHOWN);
  return [
    el("h2", {}, "What to change"),
    cards.length === 0 && note("No change is proposed for these tasks."),
    el("ol", { class: "changes" }, cards.slice(0, CHANGES_SHOWN)),
    rest.length > 0 &&
      el("details", {}, el("summary", {}, count(rest.length, "more change")), el("ol", { class: "changes" }, rest)),
    note(data.adviceNotes?.join(" ")),
  ];
}

/** @param {LedgerRow<Marking<Change>>} row @param {Totals} totals */
function changeCard({ first: { kind: change }, ms, taskCount }, totals) {
  const isWhole = taskCount === change.taskCount;
  // A saving is known for a part of the tasks only if it is all of their time.
  const savesMs = isWhole ? change.savesMs : change.savesMs === change.timeMs ? ms : null;
  const worth =
    savesMs === null
      ? ["Concerns ", el("b", {}, duration(ms))]
      : ["Would have saved ", el("b", {}, duration(savesMs)), ` (${percent(savesMs / totals.activeMs)})`];
  return el(
    "li",
    {},
    el("h3", {}, change.title, hasSeveralProjects && change.project && el("span", {}, ` in ${change.project}`)),
    el("p", { class: "worth" }, worth, isWhole && change.estimate && `. Estimate: saves ${change.estimate}`),
    note(!isWhole && "Without the filters: ", change.evidence),
    el(
      "p",
      { class: "next" },
      el("a", { href: linkToTasks("change", change.id) }, `See ${count(taskCount, "task")}`),
      change.apply && el("code", {}, change.apply),
    ),
  );
}
