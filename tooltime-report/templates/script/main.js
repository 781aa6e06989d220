// Draws the view that the address names, and puts the reader where they expect to be.

import { allTasks, data } from "./data.js";
import { button, el, fill, sentence } from "./dom.js";
import { chosenTasks, daysOf, filterBar, linkWithoutFilters } from "./filters.js";
import { count, longDate } from "./format.js";
import { firstScreen, laterSections } from "./overview.js";
import { leave, placeAtStep, placeInView, restoreSettings, viewOf } from "./place.js";
import { linkTo, route } from "./route.js";
import { sessionList } from "./sessions.js";
import { keep, stored } from "./storage.js";
import { bookOf } from "./sums.js";
import { taskView } from "./task.js";
import { taskList } from "./tasks.js";

/** @type {[name: string, view: Record<string, string>][]} */
const PLACES = [
  ["Overview", { at: "top" }],
  ["Model", { at: "models" }],
  ["Tools", { at: "tools" }],
  ["Approvals", { at: "waits" }],
  ["Findings", { at: "findings" }],
  ["Sessions", { view: "sessions" }],
  ["Tasks", { view: "tasks" }],
];

const main = el("main");
const nav = el("nav", { "aria-label": "Sections" });
const filters = allTasks.length > 0 ? filterBar() : undefined;

let shown = { step: "", view: "" };
/** Whether the link that was last followed goes back to a list, where the reader expects their old place. */
let isReturn = false;
/** The overview takes longest to draw, and readers keep coming back to it. @type {{ choices: string, sections: Element[] } | undefined} */
let keptOverview;
/** The sections that wait for their turn, so that the first screen answers at once. @type {(() => Node | null)[]} */
let undrawn = [];

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  keep("localStorage", "theme", style.colorScheme);
}

function content() {
  if (allTasks.length === 0) return [el("h1", {}, "No tasks"), sentence(data.whyEmpty), sentence(data.gaps.join(" "), "note")];
  const id = route().get("task");
  if (id) return taskView(id);
  const tasks = chosenTasks();
  if (tasks.length === 0) {
    const { first, last } = daysOf(allTasks);
    return [
      el("h1", {}, "No task matches these filters"),
      el("p", {}, `The page has ${count(allTasks.length, "task")}, from ${longDate(first)} to ${longDate(last)}.`),
      el("p", {}, el("a", { href: linkWithoutFilters() }, "Clear the filters")),
    ];
  }
  if (shown.view === "sessions") return sessionList(tasks);
  if (shown.view !== "overview") return taskList(tasks);
  const book = bookOf(tasks);
  undrawn = laterSections(book);
  return firstScreen(book);
}

/** @param {string} url */
function keysIn(url) {
  return new URLSearchParams(new URL(url).hash.slice(1));
}

/** What decides an overview's content. @param {string} url */
function choicesIn(url) {
  const choices = keysIn(url);
  for (const key of ["view", "at"]) choices.delete(key);
  choices.sort();
  return String(choices);
}

function drawNextSection() {
  main.append(undrawn.shift()?.() ?? "");
  main.setAttribute("aria-busy", String(undrawn.length > 0));
}

function drawRestNow() {
  while (undrawn.length > 0) drawNextSection();
}

/** A section a frame. It stops if another view takes over. */
function drawRestSoon() {
  const mine = undrawn;
  if (mine.length === 0) return;
  const step = () => {
    if (undrawn !== mine) return;
    drawNextSection();
    drawRestSoon();
  };
  requestAnimationFrame(() => setTimeout(step));
}

function draw() {
  undrawn = [];
  const isKept = shown.view === "overview" && keptOverview?.choices === choicesIn(location.href);
  fill(main, isKept && keptOverview ? keptOverview.sections : content());
  // What is on screen can change, and is kept anew when the reader leaves it.
  if (isKept) keptOverview = undefined;
  main.setAttribute("aria-busy", String(undrawn.length > 0));
  // A browser keeps titles in its history, and a list's heading may hold a command or a name.
  document.title = `${shown.view.startsWith("tasks ") ? "Tasks" : main.querySelector("h1")?.textContent} · Tooltime`;
  if (!filters) return;
  filters.sync();
  filters.element.hidden = route().has("task");
  PLACES.forEach(([, view], index) => nav.children[index]?.setAttribute("href", linkTo(view)));
}

/** @param {Element | null | undefined} element */
function focusOn(element) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** @param {string | null} address */
function linkAt(address) {
  return [...main.querySelectorAll("a")].find((link) => link.getAttribute("href") === address);
}

/** @param {HashChangeEvent} [event] Without one, the page has just been opened. */
function navigate(event) {
  if (event && shown.view === "overview" && undrawn.length === 0) {
    keptOverview = { choices: choicesIn(event.oldURL), sections: [...main.children] };
  }
  const departure = event && leave(shown.step, keysIn(event.oldURL));
  const hadFocus = main.contains(document.activeElement);
  if (history.state === null) {
    history.replaceState(String(Math.random()), "");
    if (event) restoreSettings(route());
  }

  const address = route();
  const isSameView = shown.view === viewOf(address);
  shown = { step: history.state, view: viewOf(address) };
  draw();

  const section = address.get("at");
  const before = placeAtStep(shown.step) ?? (isReturn && !section && !isSameView ? placeInView(address) : undefined);
  isReturn = false;
  const scrollsTo = before?.scrollY ?? (isSameView && !section ? (departure?.scrollY ?? 0) : 0);
  if (scrollsTo === 0 && (section ?? "top") === "top") drawRestSoon();
  else drawRestNow();

  const target = main.querySelector(`section[id="${CSS.escape(section ?? "")}"]`);
  if (before) {
    scrollTo(0, before.scrollY);
    if (before.link || hadFocus) focusOn(linkAt(before.link) ?? main.querySelector("h1"));
  } else if (target) {
    if (target.id === "top") scrollTo(0, 0);
    else target.scrollIntoView();
    focusOn(target.querySelector("h1, h2"));
  } else if (isSameView) {
    scrollTo(0, scrollsTo);
    if (hadFocus) focusOn(main);
  } else if (event) {
    scrollTo(0, 0);
    focusOn(main.querySelector("h1"));
  }
}

document.documentElement.style.colorScheme = stored("localStorage", "theme") ?? "";
if (filters) fill(nav, PLACES.map(([name]) => el("a", { class: "returns" }, name)));
const brand = el("p", {}, el("b", {}, "Tooltime"), " ", data.scope);
const header = el("header", {}, el("div", { class: "top" }, brand, nav, button("Light or dark", switchTheme)), filters?.element);
document.body.append(header, main);
// A waterfall's axis sticks below it.
new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
history.scrollRestoration = "manual";
addEventListener("click", ({ target }) => (isReturn = target instanceof Element && target.closest("a.returns") !== null));
addEventListener("hashchange", navigate);
addEventListener("pagehide", () => leave(shown.step, route()));
addEventListener("beforeprint", drawRestNow);
navigate();
