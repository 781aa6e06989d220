// Opens the pages that `../page.rs` wrote, and reads them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "../../../xtask/node/browser.ts";
import type { Page } from "../../../xtask/node/browser.ts";
import type { OpenTab, Tab } from "./tab.mts";
import { folder } from "./terminal.mts";

export type { Page };
export type Row = Record<string, unknown>;

const browser = await launch(process.env["BROWSER"] ?? "");
after(() => browser.close());

export function json<T = Row>(name: string): T {
  return JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
}

/** Any error, any breach of the policy, and any request for another file is a problem. */
async function open(url: string, onProblem: (problem: string) => void, scripts = true) {
  // The browser's time zone is far from the report's, and must move no date.
  const options = { timezoneId: "America/Los_Angeles", viewport: { width: 1280, height: 800 }, javaScriptEnabled: scripts };
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => onProblem(message.text()));
  page.on("pageerror", (error) => onProblem(error.message));
  page.on("request", (request) => request.url().startsWith(url) || request.url().startsWith("data:") || onProblem(request.url()));
  await page.goto(url);
  return page;
}

export const openTab: OpenTab = async (url, onProblem) => (await open(url, onProblem)) as unknown as Tab;

/** A test of one page, which must have no problem either. */
export function onPage(name: string, title: string, steps: (page: Page) => Promise<void>, scripts = true) {
  void test(title, async () => {
    const problems: string[] = [];
    const page = await open(pathToFileURL(join(folder, `${name}.html`)).href, (problem) => problems.push(problem), scripts);
    try {
      await drawn(page);
      await steps(page);
      assert.deepEqual(problems, []);
    } finally {
      await page.close();
    }
  });
}

/** Does something that changes the address, and waits until the page has followed. */
export async function follow(page: Page, action: () => Promise<unknown>) {
  const changed = await page.evaluateHandle(() => ({
    done: new Promise((resolve) => addEventListener("hashchange", () => resolve(true), { once: true })),
  }));
  await action();
  await changed.evaluate(({ done }) => done);
  await drawn(page);
}

/** The sections below the first screen come a frame apart. */
export function drawn(page: Page) {
  return page.locator('main[aria-busy="true"]').waitFor({ state: "detached" });
}

export function go(page: Page, address: string) {
  return follow(page, () => page.evaluate((hash) => void (location.hash = hash), address));
}

export function back(page: Page) {
  return follow(page, () => page.evaluate(() => history.back()));
}

export function choose(page: Page, filter: string, label: string) {
  return follow(page, () => page.getByLabel(filter, { exact: true }).selectOption({ label }));
}

/** A table's rows in sight, by column: a figure's exact value, or else the text. */
export function rows(page: Page, table: string): Promise<Row[]> {
  return page.locator(`#table-${table} tbody tr`).evaluateAll((all) =>
    all.map((row) => {
      const cells = [...row.querySelectorAll<HTMLElement>("[data-label]")];
      const valueOf = ({ textContent, dataset: { value } }: HTMLElement) => (value === undefined ? textContent : Number(value));
      return Object.fromEntries(cells.map((cell) => [cell.dataset["label"], valueOf(cell)]));
    }),
  );
}
