import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { launch } from "../../xtask/node/browser.ts";

const [program, file] = process.argv.slice(2);
const url = pathToFileURL(file).href;
const browser = await launch(program);
try {
  const page = await browser.newPage();
  const [errors, requests] = [[], []];
  page.on("console", (message) => errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);

  assert.match(await page.locator("h1").innerText(), /took \d+% of/);
  assert.equal(await page.locator(".changes li").count(), 3);
  assert.match(await page.getByRole("region", { name: "Comparison" }).innerText(), /×\d\.\d\d to ×\d\.\d\d/);

  const tasks = page.locator("#tasks");
  const column = () => tasks.locator("tbody td:nth-child(6)").evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.v)));
  const before = await column();
  const header = tasks.getByRole("button", { name: "Tool Wall Time" });
  await header.click();
  assert.notDeepEqual(await column(), before);
  assert.deepEqual(await column(), before.toSorted((a, b) => b - a));
  await header.press("Enter");
  assert.deepEqual(await column(), before.toSorted((a, b) => a - b));

  assert.equal(await tasks.locator("tbody tr:visible").count(), 12);
  await page.getByRole("button", { name: "Show all 60" }).click();
  assert.equal(await tasks.locator("tbody tr:visible").count(), 60);

  const task = tasks.locator("tbody button").last();
  await task.press("Enter");
  const waterfall = page.getByRole("dialog");
  assert.match(await waterfall.innerText(), new RegExp(`Task ${await task.innerText()}[^]*cargo test[^]*test.full-suite-loop`));
  assert.ok((await waterfall.locator("i.tool").last().boundingBox()).width > 0);
  await page.keyboard.press("Escape");
  assert.ok(await task.evaluate((button) => button === document.activeElement));

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.getByRole("button", { name: "Light or dark" }).click();
  assert.equal(await background(), light);

  await page.setViewportSize({ width: 360, height: 700 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));

  assert.deepEqual(errors, []);
  assert.deepEqual(requests, [url]);
} finally {
  await browser.close();
}
