// The page on small screens, on paper, in the dark and without scripts.

import assert from "node:assert/strict";
import { go, onPage } from "./pages.mts";
import type { Page } from "./pages.mts";

const VIEWS = ["view=overview", "model=sample-large&from=2026-07-06&to=2026-07-12", "view=sessions", "view=tasks&with=finding:test.full-suite-loop (medium)", "view=tasks&with=label:cargo build", "task=task-1&with=command:0"];

/** The text that lies outside the page, or outside its own cell. */
function cutOff(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const boxes = [...document.querySelectorAll("th:not(:has(.prompt)), td:not(.track), h1, h3, p, dd, select, input, .causes li")];
    const isCut = (box: Element) =>
      box.getBoundingClientRect().right > (document.querySelector("main")?.getBoundingClientRect().right ?? 0) + 1 || (!box.matches("select, input") && box.scrollWidth > box.clientWidth + 1);
    const cut = boxes.filter(isCut).map((box) => box.textContent);
    return document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways", ...cut] : cut;
  });
}

function visibleFigures(page: Page) {
  return page.locator("td.figure:not(:empty):visible").count();
}

onPage("sample", "no name or figure is cut off or dropped, at any width or on paper", async (page) => {
  const A4 = 718;
  const sheets = [["screen", 1280], ["screen", 970], ["screen", 820], ["screen", 390], ["screen", 320], ["print", A4]] as const;
  for (const view of VIEWS) {
    await go(page, view);
    // A stale address shows a plainer view, with less to cut off.
    assert.equal(await page.locator('data[data-key="chosen"]').count(), view.includes("with=") ? 1 : 0, view);
    assert.doesNotMatch(await page.locator("h1").innerText(), /^No /);
    const counts = new Set<number>();
    for (const [media, width] of sheets) {
      await page.emulateMedia({ media });
      await page.setViewportSize({ width, height: 800 });
      assert.deepEqual(await cutOff(page), [], `${view} on ${media} at ${width} px`);
      counts.add(await visibleFigures(page));
    }
    assert.equal(counts.size, 1, view);
  }
});

onPage("sample", "a long waterfall prints on several sheets, with nothing fixed to repeat", async (page) => {
  await go(page, "task=task-1");
  await page.emulateMedia({ media: "print" });
  const floating = await page.evaluate(
    () => [...document.querySelectorAll("body *")].filter((it) => /fixed|sticky/.test(getComputedStyle(it).position)).length,
  );
  assert.equal(floating, 0);
  const pdf = await page.pdf({ format: "A4" });
  assert.ok((pdf.toString("latin1").match(/\/Type \/Page\b/g) ?? []).length > 1);
});

onPage("sample", "the first screen has the flame graph, and on a desk the changes too", async (page) => {
  const bottomOf = (selector: string) => page.locator(selector).first().evaluate((element) => element.getBoundingClientRect().bottom);
  assert.ok((await bottomOf(".flame")) < (await bottomOf(".changes .worth")) && (await bottomOf(".changes .worth")) < 800);
  await page.setViewportSize({ width: 390, height: 700 });
  assert.ok((await bottomOf(".flame")) < 700);
});

onPage("sample", "on a phone the filters can be read, the chart can be tapped, and no time is divided", async (page) => {
  await page.setViewportSize({ width: 320, height: 700 });
  const boxes = (selector: string) =>
    page.locator(selector).evaluateAll((all) => all.map((element) => element.getBoundingClientRect().toJSON() as DOMRect));
  const bars = await boxes(".chart a");
  assert.ok(bars.length > 7 && bars.every(({ width, height }) => Math.min(width, height) >= 24));
  const dates = await boxes(".chart .date:visible");
  assert.ok(dates.length === bars.length && dates.every((date, index) => date.top >= (dates[index - 1]?.bottom ?? 0)));

  for (const view of VIEWS) {
    await go(page, view);
    const faults = await page.evaluate(() => {
      const found = [];
      const walker = document.createTreeWalker(document.querySelector("main") ?? document, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        const text = node.textContent ?? "";
        if (text.includes("`")) found.push(text);
        for (const { 0: time, index } of text.matchAll(/\d+[hm] \d+[ms]/g)) {
          const range = document.createRange();
          range.setStart(node, index);
          range.setEnd(node, index + time.length);
          if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) found.push(text);
        }
      }
      const pen = document.createElement("canvas").getContext("2d");
      for (const select of document.querySelectorAll<HTMLSelectElement>("select.chosen")) {
        const text = select.selectedOptions[0]?.text ?? "";
        if (pen) pen.font = getComputedStyle(select).font;
        if ((pen?.measureText(text).width ?? Infinity) > select.clientWidth - 24) found.push(text);
      }
      return found;
    });
    assert.deepEqual(faults, [], view);
  }
});

onPage("sample", "the time axis stays in sight down a long waterfall", async (page) => {
  await go(page, "task=task-1");
  for (const width of [1280, 320]) {
    await page.setViewportSize({ width, height: 500 });
    await page.locator(".waterfall tbody tr").last().scrollIntoViewIfNeeded();
    const isOnTop = await page.locator(".axis").evaluate((axis) => {
      const { x, y, height } = axis.getBoundingClientRect();
      return axis.contains(document.elementFromPoint(x + 5, y + height / 2));
    });
    assert.ok(isOnTop, `at ${width} px`);
  }
});

onPage("sample", "it follows the system's colours until told otherwise, and prints light", async (page) => {
  const colour = () => page.evaluate(() => getComputedStyle(document.body).color);
  const light = await colour();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await colour(), light);
  await page.emulateMedia({ media: "print" });
  assert.equal(await colour(), light);
  await page.emulateMedia({ media: "screen" });
  await page.getByRole("button", { name: "Light or dark" }).click();
  assert.equal(await colour(), light);
});

onPage(
  "sample",
  "without scripts it shows the report as text",
  async (page) => assert.match(await page.locator("pre").innerText(), /took \d+% of[^]*cargo test/),
  false,
);
