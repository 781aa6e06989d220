// What to change. The ranking is that of all the page's tasks, and only the terminal can rank a part of them.

import { choiceOf } from "./chosen.js";
import { data } from "./data.js";
import { el, exact, note, rich, sentence } from "./dom.js";
import { askTheTerminal } from "./filters.js";
import { count, duration } from "./format.js";
import { linkToTasks, remember, route } from "./route.js";
import { isWhole } from "./sums.js";

/** @import { Book } from "./sums.js" */
/** @import { ChangeWords } from "./types.js" */

const CHANGES_SHOWN = 3;

/** @param {Book} book */
export function changeSection(book) {
  if (!data.ranking) return null;
  const cards = changesIn(book).map((change) => changeCard(change, book));
  const rest = cards.slice(CHANGES_SHOWN);
  const more = el("details", {}, el("summary", {}, count(rest.length, "more change")), el("ol", { class: "changes" }, rest));
  more.open = route().has("changes.open");
  more.firstChild?.addEventListener("click", () => remember({ "changes.open": more.open ? undefined : "1" }));
  return el(
    "section",
    { id: "changes" },
    el("h2", {}, "What to change"),
    !isWhole(book) && notRankedHere(book, cards.length > 0),
    el("ol", { class: "changes" }, cards.slice(0, CHANGES_SHOWN)),
    rest.length > 0 && more,
    isWhole(book) && sentence(data.ranking.notes.join(" "), "note"),
  );
}

/** @param {Book} book @param {boolean} hasCards */
function notRankedHere(book, hasCards) {
  return el(
    "p",
    { class: "warning" },
    "The page cannot rank changes for a part of its tasks. ",
    askTheTerminal("advise", book.tasks, "to rank them for these"),
    hasCards && " Below are those of the whole page that concern these tasks too.",
  );
}

/** The changes that would shorten the model's time. @param {Book} book */
export function modelChanges(book) {
  const items = changesIn(book)
    .filter((change) => change.isAboutTheModel)
    .map((change) => el("li", {}, el("a", { href: linkToTasks(change.row) }, changeTitle(change)), " (", worth(change, book), ")"));
  if (items.length > 0) return el("div", {}, el("h3", {}, "What would shorten it"), el("ul", { class: "levers" }, items));
  return data.ranking && isWhole(book) ? note("No change is proposed for it.") : null;
}

/** All that there is to say of the change with this row. @param {string} id @param {Book} book */
export function changeInFull(id, book) {
  const change = data.ranking?.changes.find(({ row }) => row === id);
  if (!change) return [];
  /** @param {string} name @param {string | null} text */
  const line = (name, text) => text && el("p", {}, el("b", {}, `${name}: `), rich(text));
  return [
    // Its evidence has the figures of all tasks.
    isWhole(book) && sentence(change.evidence),
    isWhole(book) && line("The gain", `${change.gain}.`),
    line("How", change.command ? `\`${change.command}\` shows the diff, and asks.` : change.how),
    line("What you give up", change.givesUp),
    sentence(change.trial),
  ];
}

/** An undo rests on no task, and holds for any. @param {Book} book */
function changesIn(book) {
  return data.ranking?.changes.filter((change) => choiceOf(change.row)?.isIn(book) ?? true) ?? [];
}

/** @param {ChangeWords} change */
function changeTitle(change) {
  return [...rich(change.title), change.project && el("span", {}, ` in ${change.project}`)];
}

/** @param {ChangeWords} change @param {Book} book */
function worth(change, book) {
  const ms = choiceOf(change.row)?.timeIn(book);
  if (isWhole(book) || ms === undefined) return rich(change.gain);
  return ["concerns ", exact("concerned", ms, duration(ms)), `${change.kindOfTime} in these tasks`];
}

/** @param {ChangeWords} change @param {Book} book */
function changeCard(change, book) {
  const hasTasks = choiceOf(change.row) !== undefined;
  const reason = hasTasks ? change.reason : change.evidence;
  return el(
    "li",
    {},
    el("h3", {}, changeTitle(change)),
    el("p", { class: "worth" }, worth(change, book)),
    (isWhole(book) || !hasTasks) && sentence(reason, "note"),
    el(
      "p",
      { class: "next" },
      hasTasks && el("a", { href: linkToTasks(change.row) }, "Details and tasks"),
      change.command && el("code", {}, change.command),
    ),
  );
}
