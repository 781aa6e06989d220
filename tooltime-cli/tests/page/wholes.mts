// Finds any part of a view that is above its whole, and is not marked as summed time or time in the background.

import type { Shown, ShownTable } from "./tab.mts";
import { leastOf } from "./terminal.mts";

/** The words with which the page marks a time that is no part of active time. */
const MARKED = /added up|in the background|not in active time|\baway\b|\bstalls?\b/i;
/** These columns are no part of active time, and the page says what they are. */
const NOT_ACTIVE = ["Task Wall", "Suspected", "Then away", "Began after"];
const TIME = /[\d,]+h \d+m|\d+m \d+s|\d+\.\ds/g;

/** `whole` is the active time of the view's tasks. */
export function partsAboveTheirWhole(view: Shown, whole: number): string[] {
  const faults: string[] = [];
  const check = (what: string, part: number, its: number) => part > its && faults.push(`${what}: ${part} of ${its}`);
  const sum = (times: number[]) => times.reduce((a, b) => a + b, 0);

  const causes = Object.entries(view.times).filter(([key]) => key.startsWith("cause:"));
  check("the causes", sum(causes.flatMap(([, times]) => times)), whole);
  check("the chart", sum(view.times["period"] ?? []), whole);
  for (const { path, ms } of view.frames) {
    const isInner = (other: string) => other !== "" && other.split(";").slice(0, -1).join(";") === path;
    check(`the frames under "${path}"`, sum(view.frames.filter((it) => isInner(it.path)).map((it) => it.ms)), ms);
    check(`the frame "${path}"`, ms, whole);
  }
  for (const sentence of view.sentences.filter((it) => !MARKED.test(it) || it.startsWith("A typical task"))) {
    for (const [time] of sentence.matchAll(TIME)) check(sentence, leastOf(time), whole);
  }
  const isListMarked = "chosen" in view.times && MARKED.test(view.sentences.find((it) => /^[\d,]+ tasks?\. /.test(it)) ?? "");
  for (const table of view.tables) faults.push(...inTable(table, whole, isListMarked));

  // These tables divide one cause or all of them, so no mark excuses them.
  const column = (id: string, name: string) => view.tables.find((it) => it.id === id)?.rows.map(({ cells }) => cells[name]?.value ?? NaN) ?? [];
  const cause = (key: string) => view.times[`cause:${key}`]?.[0] ?? 0;
  check("the approvals", sum(column("approvals", "Wait")), cause("approval"));
  check("the hooks", sum(column("hooks", "Total")), cause("hook"));
  check("the activities", sum(column("activities", "Time")), whole);
  check("the activities' model", sum(column("activities", "Model")), cause("model"));
  check("the activities' tools", sum(column("activities", "Tools")), cause("tool"));

  const callers: number[] = [];
  for (const { name, time, depth, remark, isFold, isInFold } of view.waterfall) {
    const its = depth === 0 ? undefined : callers[depth - 1];
    // A caller's time may be rounded down, and less than a second outside it gets no remark.
    if (its !== undefined && !MARKED.test(remark)) check(`${name} inside its caller`, leastOf(time), its * 1.02 + 1_100);
    if (!isFold || isInFold) callers[depth] = leastOf(time);
  }
  return faults;
}

function inTable({ id, about, remarks, rows }: ShownTable, whole: number, isListMarked: boolean): string[] {
  const faults = [];
  const isMarked = MARKED.test([about, ...remarks].join(" "));
  for (const [column, { text, unit, value }] of rows.flatMap((row) => Object.entries(row.cells))) {
    const isTime = (unit === "duration" || unit === "chosen") && !NOT_ACTIVE.includes(column);
    const isExcused = unit === "chosen" ? isListMarked : isMarked;
    if ((unit === "percent" && value > 1) || (isTime && value > whole && !isExcused)) faults.push(`${id}, ${column}: ${text}`);
  }
  for (const { cells } of rows) {
    const [active, chosen] = [cells["Active"], Object.values(cells).find(({ unit }) => unit === "chosen")];
    if (active && chosen && chosen.value > active.value && !isListMarked) faults.push(`${id}: ${chosen.text} of ${active.text}`);
    if (active && (cells["Avoidable"]?.value ?? 0) > active.value) faults.push(`${id}: avoidable of ${active.text}`);
  }
  return faults;
}
