// What the script adds up must be what Rust does.

import assert from "node:assert/strict";
import { choose, figures, follow, go, json, onPage, rows } from "./pages.mts";
import type { Page, Row } from "./pages.mts";

const USAGE = ["callCount", "failureCount", "callMs", "medianMs", "p95Ms"];
const MODEL = ["turnCount", "modelMs", "medianMs", "outputTokens", "tokensPerSecond", "thinkingShare", "cachedShare"];
const TOTALS = ["taskCount", "callCount", "failureCount", "activeMs", "taskWallMs", "toolWallMs", "toolCallMs", "suspectedWasteMs"];

/** Each table's id, its key in the JSON, how it names a row of that, and the figures that both have. */
const TABLES: [string, string, (row: Row) => unknown, string[]][] = [
  ["calls", "commandsAndTools", (row) => row["name"], USAGE],
  ["tools", "tools", (row) => row["toolName"], USAGE],
  ["commands", "commands", (row) => row["label"], USAGE],
  ["servers", "mcpServers", (row) => row["server"], USAGE],
  ["approvals", "approvals", (row) => row["name"], ["count", "waitMs", "awayMs", "medianMs", "refusalCount", "inferredCount"]],
  ["hooks", "hooks", (row) => row["event"], ["count", "hookMs", "medianMs"]],
  ["models", "models", (row) => [row["model"] ?? "unknown", row["effort"]].filter(Boolean).join(" "), MODEL],
  ["findings", "findings", (row) => `${row["code"]} (${row["confidence"]})`, ["avoidableMs", "totalWasteMs", "roundTripMs", "taskCount"]],
];

/** The JSON has three decimals. */
function rounded(value: unknown) {
  return typeof value === "number" ? Math.round(value * 1000) / 1000 : value;
}

function picked(row: Row, keys: string[]) {
  return Object.fromEntries(keys.map((key) => [key, rounded(row[key])]));
}

async function assertEqualsReport(page: Page, report: Row) {
  await go(page, `${new URL(page.url()).hash.slice(1)}&${TABLES.map(([id]) => `${id}.rows=999`).join("&")}`);
  const shown = await figures(page);
  assert.deepEqual(picked(shown, TOTALS), picked(report, TOTALS));
  // Automatic review has a row of its own, and the JSON counts it within the host's time.
  const causes = report["causes"] as Record<string, number>;
  const reviewMs = report["reviewMs"] as number;
  const expected = { ...causes, reviewMs, hostMs: (causes["hostMs"] ?? 0) - reviewMs };
  for (const [cause, ms] of Object.entries(expected)) assert.equal(shown[cause] ?? 0, ms, cause);
  assert.equal(shown["medianActiveMs"], (report["typicalTask"] as Row)["medianActiveMs"]);

  const turns = report["turns"] as Row;
  const turnKeys = ["callingTurnCount", "singleCallTurnCount", "roundTripMs"];
  assert.deepEqual(picked(shown, turnKeys), picked(turns, turnKeys));
  const purposes = (all: Row[]) => all.map((row) => [row["modelMs"], row["turnCount"], row["medianMs"]].join()).sort();
  assert.deepEqual(purposes(await rows(page, "purposes")), purposes(turns["purposes"] as Row[]));

  for (const [id, key, nameOf, keys] of TABLES) {
    const inPage = (await rows(page, id)).map((row) => [row["name"], picked(row, keys)]);
    const inReport = (report[key] as Row[]).map((row) => [nameOf(row), picked(row, keys)]);
    assert.deepEqual(Object.fromEntries(inPage), Object.fromEntries(inReport), id);
  }
}

function groups(by: string): Row[] {
  return json<{ breakdowns: { by: string; groups: Row[] }[] }>("sample").breakdowns.find((it) => it.by === by)?.groups ?? [];
}

onPage("sample", "with no filter, every figure equals the JSON", async (page) => {
  const report = json("sample");
  for (const [, key] of TABLES) assert.notDeepEqual(report[key], [], `the sample has no ${key}`);
  await assertEqualsReport(page, report);

  const slowest = (report["slowestTasks"] as Row[]).slice(0, 5).map((task) => task["taskId"]);
  assert.deepEqual((await rows(page, "slowest")).map((task) => task["taskId"]), slowest);
  const estimates = (report["models"] as Row[]).flatMap((row) => (row["estimate"] as Row | null)?.["fixedPerTurnMs"] ?? []);
  assert.ok(estimates.length > 0);
  assert.deepEqual((await rows(page, "estimates")).map((row) => row["fixedPerTurnMs"]), estimates);
});

onPage("fixtures", "so it does for every host's transcripts, and for old stores", async (page) => {
  const report = json("fixtures");
  await assertEqualsReport(page, report);
  const times = (all: Row[]) => all.slice(0, 8).map((row) => row["callMs"]);
  assert.deepEqual(times(await rows(page, "written")), times(report["slowestCommands"] as Row[]));

  await go(page, "view=tasks&tasks.rows=999");
  for (const task of await rows(page, "tasks")) {
    await go(page, `task=${task["taskId"]}`);
    assert.equal(await page.getByRole("table", { name: "Waterfall" }).count(), 1);
  }
});

onPage("sample", "with filters, every figure equals the JSON of just those tasks", async (page) => {
  await choose(page, "Project", "shop");
  await choose(page, "Host", "claude-code");
  await follow(page, () => page.getByLabel("From", { exact: true }).fill("2026-07-11"));
  await follow(page, () => page.getByLabel("To", { exact: true }).fill("2026-08-07"));
  await assertEqualsReport(page, json("narrowed"));
});

onPage("sample", "a model and a week of the chart are the groups of --by", async (page) => {
  const week = groups("week")[1];
  assert.ok(week);
  await follow(page, () => page.locator(".chart a").nth(1).click());
  assert.match(page.url(), new RegExp(`from=${week["name"]}`));
  assert.deepEqual(picked(await figures(page), TOTALS), picked(week, TOTALS));

  await follow(page, () => page.getByRole("link", { name: "Clear", exact: true }).click());
  await choose(page, "Model", "sample-small");
  const model = groups("model").find((group) => group["name"] === "sample-small");
  assert.ok(model);
  assert.deepEqual(picked(await figures(page), TOTALS), picked(model, TOTALS));
});

onPage("sample", "the headline reads as it does in the terminal, which a reader without scripts gets", async (page) => {
  const headline = await page.locator("h1").innerText();
  assert.match(headline, /took \d+% of \d/);
  assert.ok((await page.locator("noscript").textContent())?.includes(headline), headline);
});
