// The choices that narrow every figure.

import { allTasks, data, layout } from "./data.js";
import { commandLine, el } from "./dom.js";
import { dayOf, isoDate, longDate, mondayOf } from "./format.js";
import { read } from "./read.js";
import { FILTER_KEYS, linkHere, route } from "./route.js";
import { booksBy, largest } from "./sums.js";

/** @import { Task } from "./data.js" */

/** @typedef {{ key: string, name: string, of: (task: Task) => string, label: (task: Task) => string }} Facet */

/** @type {Facet[]} */
export const FACETS = [
  { key: "project", name: "Project", of: (task) => task.kind.projectKey, label: (task) => task.kind.project },
  { key: "host", name: "Host", of: (task) => task.kind.host, label: (task) => task.kind.host },
  { key: "model", name: "Model", of: (task) => task.kind.model, label: modelOf },
  { key: "tag", name: "Tag", of: (task) => task.kind.tag ?? "none", label: (task) => task.kind.tag ?? "none" },
];

/** @param {Task} task */
export function modelOf({ kind }) {
  return kind.model === "unknown" ? "no turn on record" : kind.model;
}

function isNarrowed() {
  const address = route();
  return FILTER_KEYS.some((key) => address.has(key));
}

export function chosenTasks() {
  const address = route();
  let tasks = allTasks;
  for (const facet of FACETS) {
    const wanted = address.get(facet.key);
    if (wanted) tasks = tasks.filter((task) => facet.of(task) === wanted);
  }
  const [from, to] = [dayOf(address.get("from") ?? ""), dayOf(address.get("to") ?? "")];
  if (!Number.isNaN(from)) tasks = tasks.filter((task) => task.day >= from);
  if (!Number.isNaN(to)) tasks = tasks.filter((task) => task.day <= to);
  return tasks;
}

/** @param {Task[]} tasks */
export function daysOf(tasks) {
  return { first: -largest(tasks, (task) => -task.day), last: largest(tasks, (task) => task.day) };
}

export function linkWithoutFilters() {
  return linkHere(Object.fromEntries(FILTER_KEYS.map((key) => [key, undefined])));
}

/**
 * How to ask the terminal about the chosen tasks, in a sentence that ends with `purpose`.
 *
 * @param {string} command
 * @param {Task[]} tasks
 * @param {string} purpose
 */
export function askTheTerminal(command, tasks, purpose) {
  const address = route();
  const { choice } = data;
  const dateOf = (/** @type {string} */ key) => (Number.isNaN(dayOf(address.get(key) ?? "")) ? null : address.get(key));
  const [from, to] = [dateOf("from"), dateOf("to")];
  const projects = new Set(tasks.map((task) => task.kind.projectKey));
  const [project] = address.has("project") || data.taskKinds.every((kind) => projects.has(kind.projectKey)) ? projects : [];
  const isOneProject = projects.size === 1 && project !== undefined && project !== "unknown";
  const model = address.get("model");
  const flags = {
    project: isOneProject ? project : null,
    host: address.get("host") ?? choice.host,
    model: model && model !== "unknown" ? model : choice.model,
    session: choice.session,
    // The page's own period may end inside the chosen one.
    since: from && from > (choice.since ?? "") ? from : choice.since,
    until: to && (!choice.until || to < choice.until.slice(0, to.length)) ? to : choice.until,
  };
  const words = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag} ${quoted(value)}`] : []));
  const line = ["tooltime", command, isOneProject || choice.hasPaths ? "" : "--all", ...words].filter(Boolean).join(" ");

  const others = data.taskKinds.some((kind) => model && kind.model !== model && kind.model.includes(model));
  const takesMore = others || model === "unknown" || address.has("tag") || address.get("project") === "unknown";
  return [
    "Run ",
    commandLine(line),
    withPaths(),
    ` ${purpose}.`,
    takesMore && " No flag chooses exactly these tasks, so it may take in others too.",
  ];
}

/** The page does not hold the paths that it was made from, so a command cannot have them. */
export function withPaths() {
  return data.choice.hasPaths && " with the paths that this page was made from";
}

/** As one word of a shell. @param {string} value */
function quoted(value) {
  return /^[\w.,:@/][\w.,:@/-]*$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
}

/** A control, and how it shows what the address says. @typedef {{ element: HTMLElement, sync: () => void }} Control */

/** It is built once, so that a control keeps the focus while the page changes under it. @returns {Control} */
export function filterBar() {
  const controls = [...FACETS.flatMap(facetControl), periodControl(), dateControl("from", "From"), dateControl("to", "To")];
  const clear = el("a", { class: "clear" }, "Clear");
  const elements = controls.map((control) => control.element);
  return {
    element: el("div", { class: "filters", role: "group", "aria-label": "Filters" }, elements, clear),
    sync() {
      for (const control of controls) control.sync();
      clear.hidden = !isNarrowed();
      clear.href = linkWithoutFilters();
    },
  };
}

/** @param {string} name @param {HTMLElement} control */
function labelled(name, control) {
  control.id = `filter-${name.toLowerCase()}`;
  return el("div", {}, el("label", { for: control.id }, name), control);
}

/** Shows `value`, or else `fallback` as a choice that cannot be picked. @param {HTMLSelectElement} select @param {string} value @param {string} fallback */
function choose(select, value, fallback) {
  select.querySelector("option[hidden]")?.remove();
  if (![...select.options].some((option) => option.value === value)) {
    select.append(el("option", { value, hidden: "" }, fallback));
  }
  // The latest seven days may also be a week, which comes later in the list.
  select.selectedIndex = [...select.options].findLastIndex((option) => option.value === value);
  select.classList.toggle("chosen", value !== "");
}

/** None, if there is nothing to choose between. @param {Facet} facet @returns {Control[]} */
function facetControl(facet) {
  const groups = [...booksBy(allTasks, facet.of)].map(([value, book]) => ({
    value,
    label: book.tasks[0] && facet.label(book.tasks[0]),
    ms: read(layout.activeTime, book),
  }));
  if (groups.length < 2) return [];
  const options = groups.sort((a, b) => b.ms - a.ms).map(({ value, label }) => el("option", { value }, label));
  const select = el("select", {}, el("option", { value: "" }, "All"), options);
  select.addEventListener("change", () => location.assign(linkHere({ [facet.key]: select.value })));
  const sync = () => choose(select, route().get(facet.key) ?? "", "Not in this page");
  return [{ element: labelled(facet.name, select), sync }];
}

/** A saved page has no today, so its periods end with its newest task. @returns {Control} */
function periodControl() {
  const { last } = daysOf(allTasks);
  /** @param {string} name @param {number} from @param {number} to */
  const period = (name, from, to) => el("option", { value: `${isoDate(from)}/${isoDate(to)}` }, name);
  const mondays = [...new Set(allTasks.map((task) => task.day))].map(mondayOf);
  const weeks = [...new Set(mondays)].sort((a, b) => b - a);
  const select = el(
    "select",
    {},
    el("option", { value: "" }, "All dates"),
    [7, 30].map((days) => period(`Latest ${days} days`, last - days + 1, last)),
    weeks.map((monday) => period(`Week of ${longDate(monday)}`, monday, monday + 6)),
  );
  select.addEventListener("change", () => {
    const [from, to] = select.value.split("/");
    location.assign(linkHere({ from, to }));
  });
  const sync = () => {
    const dates = [route().get("from"), route().get("to")];
    choose(select, dates.some(Boolean) ? dates.join("/") : "", "Chosen dates");
  };
  return { element: labelled("Period", select), sync };
}

/** @param {string} key @param {string} name @returns {Control} */
function dateControl(key, name) {
  const input = el("input", { type: "date", min: "1970-01-01", max: "9999-12-31" });
  input.addEventListener("change", () => {
    // A year that is being typed passes through 0002 and 0020.
    if (input.validity.valid) location.assign(linkHere({ [key]: input.value }));
  });
  const sync = () => {
    const day = dayOf(route().get(key) ?? "");
    const date = Number.isNaN(day) ? "" : isoDate(day);
    if (input.value !== date) input.value = date;
    input.classList.toggle("chosen", date !== "");
  };
  return { element: labelled(name, input), sync };
}
