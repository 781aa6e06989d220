// The flame graph of active time: activity, then tool, command or subagent, then cause.

import { layout } from "./data.js";
import { button, cssShare, el, exact, fill } from "./dom.js";
import { duration, percent } from "./format.js";
import { timesIn } from "./read.js";
import { linkTo, linkToTasks, remember, route } from "./route.js";
import { inkOf } from "./specs.js";

/** @import { Book } from "./sums.js" */

/** @typedef {{ path: string[], ms: number, ink: string, inner: Frame[] }} Frame */

const LEVELS = 3;
/** A narrower frame would be under a pixel or two. It is in the list of what to zoom into. */
const NARROWEST_DRAWN = 0.0015;
/** Tab skips narrower frames, since there are hundreds. */
const NARROWEST_TABBED = 0.1;

/** @param {Book} book */
export function flameGraph(book) {
  const root = frameTree(book);
  if (root.ms === 0) return null;
  const graph = el("div", { class: "flame", role: "group", "aria-label": "Flame graph of active time" });
  const caption = el("p", { class: "flame-caption" });
  const choices = el("select", { "aria-label": "Zoom into" });
  let trail = trailTo(root, route().get("flame.zoom")?.split(";") ?? []);

  /** @param {Frame} frame */
  function zoom(frame) {
    const hadFocus = graph.contains(document.activeElement);
    trail = trailTo(root, frame.path);
    remember({ "flame.zoom": frame.path.join(";") });
    draw();
    if (hadFocus) graph.querySelector("button[aria-current]")?.closest("button")?.focus({ preventScroll: true });
  }

  /** @param {Frame} frame @param {number} left @param {number} width @returns {HTMLElement} */
  function box(frame, left, width) {
    const figures = `${duration(frame.ms)}, ${percent(frame.ms, root.ms)}`;
    const element = button("", () => zoom(frame));
    element.append(el("span", {}, nameOf(frame)), " ", exact("frame", frame.ms, duration(frame.ms)));
    element.className = frame.ink ? `frame ink ${frame.ink}` : "frame";
    element.title = `${frame.path.join(" › ") || nameOf(frame)}: ${figures}`;
    element.dataset["path"] = frame.path.join(";");
    element.tabIndex = width < NARROWEST_TABBED ? -1 : 0;
    if (frame === trail.at(-1)) element.setAttribute("aria-current", "true");
    element.style.setProperty("--level", String(frame.path.length));
    Object.assign(element.style, { left: cssShare(left), width: cssShare(width) });
    return element;
  }

  /** @param {Frame} frame @param {number} left @param {number} whole @returns {HTMLElement[]} */
  function boxesUnder(frame, left, whole) {
    const boxes = [];
    let reached = left;
    for (const inner of frame.inner.filter(({ ms }) => ms / whole >= NARROWEST_DRAWN)) {
      boxes.push(box(inner, reached, inner.ms / whole), ...boxesUnder(inner, reached, whole));
      reached += inner.ms / whole;
    }
    return boxes;
  }

  function draw() {
    const zoomed = trail.at(-1) ?? root;
    fill(graph, [...trail.map((frame) => box(frame, 0, 1)), ...boxesUnder(zoomed, 0, zoomed.ms)]);
    const options = zoomed.inner.map((frame) => el("option", {}, `${nameOf(frame)}: ${duration(frame.ms)}`));
    fill(choices, [el("option", {}, "Zoom into…"), ...options]);
    choices.disabled = options.length === 0;
    fill(caption, captionOf(zoomed, root));
  }

  choices.addEventListener("change", () => {
    const frame = trail.at(-1)?.inner[choices.selectedIndex - 1];
    if (frame) zoom(frame);
  });
  draw();
  return el("div", { id: "flame" }, graph, el("div", { class: "flame-end" }, caption, choices));
}

/** @param {Frame} zoomed @param {Frame} root */
function captionOf(zoomed, root) {
  if (zoomed === root) {
    const tasks = el("a", { href: linkTo({ view: "tasks" }) }, "its tasks");
    return ["By activity, then by tool, command or subagent, then by cause. Choose a frame to zoom in, and to get to ", tasks, "."];
  }
  return [
    el("b", {}, zoomed.path.join(" › ")),
    ": ",
    exact("zoomed", zoomed.ms, duration(zoomed.ms)),
    `, ${percent(zoomed.ms, root.ms)} of active time. `,
    el("a", { href: linkToTasks(`frame:${zoomed.path.join(";")}`) }, "See its tasks"),
    ". The top frame zooms out.",
  ];
}

/** @param {Frame} frame */
function nameOf(frame) {
  return frame.path.at(-1) ?? "Active time";
}

/** On each level the widest frame comes first. @param {Book} book */
function frameTree(book) {
  /** @type {Frame} */
  const root = { path: [], ms: 0, ink: "", inner: [] };
  const frames = new Map([["", root]]);
  for (const { row, ms } of timesIn(layout.frames, book)) {
    let outer = root;
    root.ms += ms;
    for (let level = 1; level <= LEVELS; level++) {
      const path = row.labels.slice(0, level);
      let frame = frames.get(path.join(";"));
      if (!frame) {
        frame = { path, ms: 0, ink: level === LEVELS ? inkOf(row) : "", inner: [] };
        frames.set(path.join(";"), frame);
        outer.inner.push(frame);
      }
      frame.ms += ms;
      outer = frame;
    }
  }
  for (const frame of frames.values()) frame.inner.sort((a, b) => b.ms - a.ms);
  return root;
}

/** The frames from the root down a path, as far as the chosen tasks have them. @param {Frame} root @param {string[]} path */
function trailTo(root, path) {
  const trail = [root];
  for (const name of path) {
    const inner = trail.at(-1)?.inner.find((frame) => nameOf(frame) === name);
    if (!inner) break;
    trail.push(inner);
  }
  return trail;
}
