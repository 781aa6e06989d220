// A task on a time axis. Its rows, their times and its folds are those of `tooltime timeline`.

import { axisOf } from "./axis.js";
import { at } from "./data.js";
import { button, cssShare, el, fill, ink, note, rich } from "./dom.js";
import { duration } from "./format.js";
import { markTag, together } from "./marks.js";
import { remember, route } from "./route.js";
import { searchBox, searcher, searchResult } from "./table.js";

/** @import { Axis } from "./axis.js" */
/** @import { Mark, Marks } from "./marks.js" */
/** @import { Fold, PageWaterfall, WaterfallRow } from "./types.js" */

/** Each label stands to the left of its line in the style's grid. */
const TICKS = [0.25, 0.5, 0.75, 1];
/** Bars closer than this share of the axis look like one. */
const FINEST = 0.001;
const KEYS = {
  model: "The model",
  tool: "Ran",
  unwatched: "Ran in the background",
  approval: "Waited for approval",
  unclear: "Ran or waited",
  open: "Open, and not running",
};

/** @param {PageWaterfall} waterfall @param {Marks} marks */
export function waterfallTable(waterfall, marks) {
  const { rows, folds, laneCount } = waterfall;
  const axis = axisOf(waterfall);
  const places = rows.map((_, place) => place);
  const opened = new Set(route().get("waterfall.open")?.split("-").map(Number));
  const [lanes, calls] = [el("tbody"), el("tbody")];
  const status = el("p", { class: "note", role: "status" });
  const search = searchBox("waterfall", "the waterfall", draw);
  const matching = searcher(places, (place) => [at(rows, place).name, at(rows, place).remark, at(rows, place).time].join("\n"));

  /** @param {number} place */
  function plainRow(place) {
    const row = at(rows, place);
    const isCall = place >= laneCount && !row.bars["model"];
    return waterfallRow(row, el(isCall ? "code" : "b", {}, row.name), marks.ofRows[place], axis);
  }

  /** A fold's own row, and while it is open those inside it. Its mark then goes to those. @param {Fold} fold */
  function foldRows(fold) {
    const isOpen = opened.has(fold.start);
    const opener = button(fold.row.name, () => {
      if (!opened.delete(fold.start)) opened.add(fold.start);
      remember({ "waterfall.open": [...opened].join("-") });
      const fresh = foldRows(fold);
      at(shown, 0).before(...fresh);
      for (const row of shown) row.remove();
      at(fresh, 0).querySelector("button")?.focus({ preventScroll: true });
    });
    opener.setAttribute("aria-expanded", String(isOpen));
    const mark = isOpen ? undefined : together(marks.ofRows.slice(fold.start, fold.end));
    const own = waterfallRow(fold.row, opener, mark, axis);
    own.classList.add("fold");
    const inside = isOpen ? places.slice(fold.start, fold.end).map(plainRow) : [];
    for (const row of inside) row.classList.add("folded");
    /** @type {HTMLElement[]} */
    const shown = [own, ...inside];
    return shown;
  }

  function foldedCalls() {
    const shown = [];
    let next = laneCount;
    for (const fold of folds) {
      shown.push(places.slice(next, fold.start).map(plainRow), foldRows(fold));
      next = fold.end;
    }
    return [...shown, places.slice(next).map(plainRow)].flat();
  }

  function draw() {
    const found = matching(search.value);
    fill(lanes, found.filter((place) => place < laneCount).map(plainRow));
    fill(calls, found === places ? foldedCalls() : found.filter((place) => place >= laneCount).map(plainRow));
    status.textContent = searchResult(search.value, found.length, rows.length);
  }

  draw();
  const ticks = TICKS.map((place) => el("span", {}, duration(axis.timeAt(place))));
  const scale = el("th", { scope: "col", class: "axis" }, el("div", {}, ticks));
  const head = el("tr", {}, el("th", { scope: "col" }, "What"), scale, el("th", { scope: "col", class: "figure" }, "Time"));
  const keys = Object.entries(KEYS).filter(([key]) => rows.some(({ bars }) => bars[key]));
  return el(
    "div",
    {},
    el("div", { class: "table-top" }, el("p", { class: "keys" }, keys.map(([key, name]) => el("span", {}, ink(key), name))), search),
    status,
    el("table", { class: "waterfall", "aria-label": "Waterfall" }, el("thead", {}, head), lanes, calls),
    note(...waterfallNotes(waterfall, axis)),
  );
}

/** @param {PageWaterfall} waterfall @param {Axis} axis */
function waterfallNotes({ rows, folds, notes }, axis) {
  const has = (/** @type {string} */ mark) => rows.some(({ time }) => time.startsWith(mark));
  return [
    "A row has all of its time, also where the causes give that to something which went on beside it. ",
    rows.some(({ bars }) => bars["open"]) && "A call is open and not running while it is queued, reviewed or held up by a hook. ",
    axis.squeezed.length > 0 && "Shaded stretches are time away or stalls, drawn far shorter than they were. ",
    folds.length > 0 && "Short calls share a row, which opens. ",
    has("~") && "~ marks a time that was inferred. ",
    has("≤") && "≤ marks an upper bound. ",
    notes.join(" "),
  ];
}

/** @param {WaterfallRow} row @param {HTMLElement} name @param {Mark | undefined} mark @param {Axis} axis */
function waterfallRow({ depth = 0, remark = "", time, bars }, name, mark, axis) {
  name.classList.add("name");
  const heading = el("th", { scope: "row" }, depth > 0 && "└ ", name, " ", mark && markTag(mark), " ", el("small", {}, rich(remark)));
  heading.style.setProperty("--depth", String(depth));
  /** @type {[number, number][]} */
  const markedTurns = mark?.turns.map(({ start, figures }) => [start, figures[0] ?? 0]) ?? [];
  const layers = Object.entries({ squeezed: axis.squeezed, ...bars, outline: markedTurns });
  return el(
    "tr",
    { class: mark && "marked", "data-depth": String(depth) },
    heading,
    el("td", { class: "track" }, layers.flatMap(([key, spans]) => patches(key, spans ?? [], axis))),
    el("td", { class: "figure" }, time),
  );
}

/** @param {string} key @param {[start: number, ms: number][]} spans @param {Axis} axis */
function patches(key, spans, axis) {
  /** @type {{ left: number, right: number }[]} */
  const joined = [];
  for (const [start, ms] of spans.toSorted(([a], [b]) => a - b)) {
    const [left, right] = [axis.place(start), axis.place(start + ms)];
    const last = joined.at(-1);
    if (last && left - last.right < FINEST) last.right = Math.max(last.right, right);
    else joined.push({ left, right });
  }
  return joined.map(({ left, right }) => {
    const patch = ink(key);
    Object.assign(patch.style, { left: cssShare(left), width: cssShare(right - left) });
    return patch;
  });
}
