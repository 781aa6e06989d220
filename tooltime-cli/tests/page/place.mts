// The reader's place outlasts a reload, Back, and the links that lead away and back.

import assert from "node:assert/strict";
import { back, drawn, follow, go, onPage, rows } from "./pages.mts";
import type { Page } from "./pages.mts";

async function reload(page: Page) {
  await page.reload();
  await drawn(page);
}

function scrolled(page: Page) {
  return page.evaluate(() => scrollY);
}

function toSection(page: Page, name: string) {
  // Playwright's own click would first scroll the page, although the bar is in sight.
  return follow(page, () => page.getByRole("navigation").getByRole("link", { name, exact: true }).dispatchEvent("click"));
}

onPage("sample", "a list keeps its search, order, length and scroll position", async (page) => {
  await toSection(page, "Tasks");
  await page.getByRole("searchbox").fill("shop");
  await page.getByRole("button", { name: "Calls" }).click();
  await page.getByRole("button", { name: "Show more" }).click();
  const link = page.locator("#table-tasks tbody a").nth(70);
  await link.scrollIntoViewIfNeeded();
  const state = async () => [await rows(page, "tasks"), await scrolled(page)];
  const before = await state();
  assert.ok(Number(before[1]) > 1000);

  await follow(page, () => link.click());
  await follow(page, () => page.getByRole("link", { name: "← Tasks" }).click());
  assert.deepEqual(await state(), before);
  await reload(page);
  assert.deepEqual(await state(), before);
  await follow(page, () => link.click());
  await reload(page);
  await back(page);
  assert.deepEqual(await state(), before);
  await toSection(page, "Model");
  await toSection(page, "Tasks");
  assert.deepEqual(await state(), before);
});

onPage("sample", "the overview keeps its zoom, its open list of changes and its tables' settings", async (page) => {
  await page.locator('.frame[data-path="checking"]').click();
  await page.locator("#changes summary").click();
  const commands = page.locator("#table-commands");
  await commands.getByRole("searchbox").fill("CARGO");
  await commands.getByRole("button", { name: "Calls" }).click();
  await commands.getByRole("button", { name: "Calls" }).click();
  const found = await rows(page, "commands");
  const counts = found.map((row) => Number(row["Calls"]));
  assert.ok(found.length > 1 && found.every((row) => String(row["Name"]).includes("cargo")));
  assert.deepEqual(counts, counts.toSorted((a, b) => a - b));

  const assertKept = async () => {
    assert.deepEqual(await rows(page, "commands"), found);
    assert.equal(await page.locator(".frame[aria-current]").getAttribute("data-path"), "checking");
    assert.equal(await page.locator("#changes details[open]").count(), 1);
  };
  await toSection(page, "Approvals");
  await assertKept();
  await page.evaluate(() => scrollBy(0, -300));
  const before = await scrolled(page);
  await reload(page);
  await assertKept();
  assert.equal(await scrolled(page), before);
  await toSection(page, "Sessions");
  await toSection(page, "Overview");
  await assertKept();
});

onPage("sample", "a fold opens, stays open and closes", async (page) => {
  await go(page, "task=task-1");
  const rowCount = () => page.locator(".waterfall tbody tr").count();
  const [closed, fold] = [await rowCount(), page.locator(".waterfall button").first()];
  await fold.click();
  const opened = await rowCount();
  assert.ok(opened > closed + 1);
  await reload(page);
  assert.equal(await rowCount(), opened);
  await follow(page, () => page.locator(".causes a").first().click());
  assert.equal(await rowCount(), opened);
  await fold.click();
  assert.equal(await rowCount(), closed);
  await follow(page, () => page.getByRole("link", { name: "Clear the marks" }).click());
  assert.equal(await rowCount(), closed);
});

onPage("sample", "the theme outlasts a reload", async (page) => {
  const colour = () => page.evaluate(() => getComputedStyle(document.body).color);
  const light = await colour();
  await page.getByRole("button", { name: "Light or dark" }).click();
  await reload(page);
  assert.notEqual(await colour(), light);
});

onPage("sample", "the short ids that the page shows work in the address", async (page) => {
  for (const [view, key] of [["tasks", "task="], ["sessions", "view=tasks&with=session:"]]) {
    await go(page, `view=${view}`);
    const id = await page.locator("tbody a").nth(1).innerText();
    await go(page, `${key}${id}`);
    assert.match(await page.locator("h1").innerText(), new RegExp(`^(Task|Session) ${id}`));
  }
  await go(page, "task=a");
  assert.match(await page.locator("h1").innerText(), /^\d+ tasks have an id that begins so/);
});
