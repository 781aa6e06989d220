// Where the reader was, and how they had set each view. It outlasts a reload.

import { FILTER_KEYS, isSetting, remember } from "./route.js";
import { keep, stored } from "./storage.js";

/** The scroll position, and the address of the link that had the focus. @typedef {{ scrollY: number, link: string | null }} Place */
/** @typedef {{ places: Record<string, Place>, settings: Record<string, Record<string, string>> }} Memory */

const MEMORY_KEY = `places in ${location.pathname}`;

/** Places go by a step of the history, and also by view and filters. Settings go by view. @type {Memory} */
const memory = JSON.parse(stored("sessionStorage", MEMORY_KEY) ?? '{"places":{},"settings":{}}');

/** What an address shows, whatever its filters and settings. @param {URLSearchParams} keys */
export function viewOf(keys) {
  const [task, view] = [keys.get("task"), keys.get("view")];
  if (task) return `task ${task}`;
  if (view === "tasks") return `tasks ${keys.get("with") ?? ""}`;
  return view === "sessions" ? view : "overview";
}

/** @param {URLSearchParams} keys */
function viewAndFilters(keys) {
  return [viewOf(keys), ...FILTER_KEYS.map((key) => keys.get(key))].join("&");
}

/** Notes the place in the view that the reader leaves. @param {string} step @param {URLSearchParams} keys Its address. */
export function leave(step, keys) {
  const place = { scrollY, link: document.activeElement?.getAttribute("href") ?? null };
  memory.places[step] = place;
  memory.places[viewAndFilters(keys)] = place;
  memory.settings[viewOf(keys)] = Object.fromEntries([...keys].filter(([key]) => isSetting(key)));
  keep("sessionStorage", MEMORY_KEY, JSON.stringify(memory));
  return place;
}

/** @param {string} step */
export function placeAtStep(step) {
  return memory.places[step];
}

/** @param {URLSearchParams} keys */
export function placeInView(keys) {
  return memory.places[viewAndFilters(keys)];
}

/** Puts a view's latest settings into the address, unless that brings its own. @param {URLSearchParams} keys */
export function restoreSettings(keys) {
  const settings = memory.settings[viewOf(keys)] ?? {};
  if (Object.keys(settings).length > 0 && ![...keys.keys()].some(isSetting)) remember(settings);
}
