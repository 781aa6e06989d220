// Runs the program on the histories that `../page.rs` lists, and reads what it prints.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface History {
  name: string;
  /** The program's `HOME`. */
  home: string;
  /** The paths to read, or else `--all`. */
  source: string[];
}

export const folder = process.env["PAGES"] ?? "";
export const histories: History[] = JSON.parse(readFileSync(join(folder, "histories.json"), "utf8"));

/** Its time zone is far from the browser's, and its terminal so wide that no name is cut. */
export function tooltime({ home }: History, ...words: string[]): string {
  const env = { HOME: home, TZ: "JST-9", COLUMNS: "400" };
  return execFileSync(process.env["TOOLTIME"] ?? "", words, { env, cwd: home, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
}

export function inOneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The table with this title: its headings, the cells that are not blank, and the remarks under it. */
export function tableIn(report: string, title: string) {
  const cellsOf = (line: string) => line.trim().split(/ {2,}/);
  const lines = report.split("\n");
  const start = lines.findIndex((line) => line.startsWith(`${title}  `));
  if (start < 0) return undefined;
  const body = lines.slice(start + 1, lines.findIndex((line, index) => index > start && !line.startsWith("  ")));
  const rows = body.map(cellsOf).filter((cells) => cells.length > 1);
  return { headings: cellsOf(lines[start] ?? "").slice(1), rows, remarks: inOneLine(body.slice(rows.length).join(" ")) };
}

/** The rows of a waterfall. */
export function rowsIn(timeline: string) {
  return timeline.split("\n").flatMap((line) => {
    const [, indent = "", name = "", time = "", flags = ""] = /^( *└ )?(.*?) *│.*│ *([~≤]?[\d,.]+\w+(?: \d+[ms])?) ?(.*)$/.exec(line) ?? [];
    return time ? [{ name, time, depth: Math.max(indent.length - 1, 0), failed: flags.includes("!") }] : [];
  });
}

/** The least that a time can be which is written so. */
export function leastOf(text: string): number {
  const UNITS: Record<string, number> = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000 };
  let [ms, step] = [0, 0];
  for (const [, digits = "", unit = ""] of text.matchAll(/([\d,.]+)(ms|s|m|h)/g)) {
    ms += Number(digits.replaceAll(",", "")) * (UNITS[unit] ?? NaN);
    step = (UNITS[unit] ?? NaN) / (digits.includes(".") ? 10 : 1);
  }
  return ms - step / 2;
}
