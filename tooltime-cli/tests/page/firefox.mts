// The page's figures in Firefox.

import { after } from "node:test";
import { launchFirefox } from "../../../xtask/node/firefox.ts";
import type { Tab } from "./tab.mts";
import { testTruth } from "./truth.mts";

const browser = await launchFirefox(process.env["BROWSER"] ?? "");
after(() => browser.close());

testTruth(async (url, onProblem) => {
  const page = await browser.newPage();
  page.on("pageerror", (error) => onProblem(String(error)));
  await page.goto(url);
  return page as unknown as Tab;
});
