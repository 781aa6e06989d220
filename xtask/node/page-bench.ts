// Times the page's actions, each until its frame is drawn. The arguments are Chromium and the page.
// It prints each action's name with its times in milliseconds, as JSON.

import { pathToFileURL } from "node:url";
import { launch } from "./browser.ts";

const ROUNDS = 5;

type Step = [selector?: string, value?: string | number];

/** A name, the element to use, and what to do with it: click it, or else give it this value or this option. */
const ACTIONS: [name: string, ...Step][] = [
  ["open"],
  ["zoom into a frame", ".frame:nth-child(2)"],
  ["choose a host", "#filter-host", 1],
  ["choose another", "#filter-host", 2],
  ["clear the filter", ".clear"],
  ["choose a bar of the chart", ".chart li:nth-child(4) a"],
  ["choose the latest 7 days", "#filter-period", 1],
  ["choose all dates", "#filter-period", 0],
  ["list a tool's tasks", "#table-tools tbody a"],
  ["list the sessions", "nav a:nth-last-child(2)"],
  ["list all tasks", "nav a:last-child"],
  ["sort them by project", "#table-tasks th:nth-child(3) button"],
  ["sort them by calls", "#table-tasks th:nth-last-child(2) button"],
  ["search them", "#table-tasks input", "pi"],
  ["show more of them", "#table-tasks .table-end button"],
  ["open a task of 2,000 calls", "#table-tasks tbody a"],
  ["open a folded row", ".waterfall button"],
  ["return to the overview", "nav a:first-child"],
];

const [program = "", file = ""] = process.argv.slice(2);
const times = new Map<string, number[]>();
const record = (name: string, ms: number) => times.set(name, [...(times.get(name) ?? []), ms]);

const browser = await launch(program);
try {
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(pathToFileURL(file).href);
    for (const [name, ...step] of ACTIONS) {
      const [first, whole] = await page.evaluate(act, step);
      record(name, first);
      if (whole !== null) record(`${name}, with all below the first screen`, whole);
    }
    await page.close();
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify([...times]));

/** Runs in the page. With nothing to do, it gives the time since the page began to load. */
async function act([selector, value]: Step): Promise<[first: number, whole: number | null]> {
  const began = selector ? performance.now() : 0;
  const element = document.querySelector<HTMLElement>(selector ?? "h1");
  if (!element) throw new Error(`the page has no ${selector}`);
  const navigated = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  if (element instanceof HTMLSelectElement) {
    element.selectedIndex = Number(value);
    element.dispatchEvent(new Event("change"));
  } else if (element instanceof HTMLInputElement) {
    element.value = String(value);
    element.dispatchEvent(new Event("input"));
  } else {
    element.click();
  }
  if (element.matches("a, select")) await navigated;
  const isBusy = () => document.querySelector("main")?.ariaBusy === "true";
  const drawsInSteps = isBusy();
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  await frame();
  const first = performance.now() - began;
  while (isBusy()) await frame();
  return [first, drawsInSteps ? performance.now() - began : null];
}
