// Reads a page with no more than both browsers' drivers offer.

export interface Tab {
  evaluate<Argument, Answer>(script: (argument: Argument) => Answer, argument: Argument): Promise<Awaited<Answer>>;
  close(): Promise<void>;
}

export type OpenTab = (url: string, onProblem: (problem: string) => void) => Promise<Tab>;

export interface Cell {
  text: string;
  unit?: string;
  value: number;
}

export interface ShownTable {
  id: string;
  title: string;
  about: string;
  remarks: string[];
  rows: { link: string | null; cells: Record<string, Cell> }[];
}

export interface WaterfallRow {
  name: string;
  time: string;
  remark: string;
  depth: number;
  isFold: boolean;
  isInFold: boolean;
  markedMs: number | null;
}

/** All that one view says. */
export interface Shown {
  heading: string;
  text: string;
  /** The text of each paragraph and list item that is neither a table's nor a cause's. */
  sentences: string[];
  /** The exact times outside tables, by their key. */
  times: Record<string, number[]>;
  tables: ShownTable[];
  frames: { path: string; ms: number }[];
  waterfall: WaterfallRow[];
  links: string[];
  command: string | null;
  why: string;
  doubts: string[];
}

/** Goes to an address and reads it. With `opensFolds`, every fold of a waterfall is opened first. */
export function show(tab: Tab, address: string, opensFolds = false): Promise<Shown> {
  return tab.evaluate(readView, { address: address.replace(/^#/, ""), opensFolds });
}

async function readView({ address, opensFolds }: { address: string; opensFolds: boolean }): Promise<Shown> {
  // A setting in the address keeps a view from getting back its earlier ones, and makes each address a new one.
  const changed = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  location.hash = `${address}&test.visit=${performance.now()}-${Math.random()}`;
  await changed;
  // Printing draws the sections that would otherwise come a frame apart.
  dispatchEvent(new Event("beforeprint"));

  const all = (selector: string, root: ParentNode = document) => [...root.querySelectorAll<HTMLElement>(selector)];
  const textOf = (element: Element | null | undefined) => (element?.textContent ?? "").replace(/\s+/g, " ").trim();
  if (opensFolds) for (const fold of all('.waterfall [aria-expanded="false"]')) fold.click();

  const times: Shown["times"] = {};
  for (const time of document.querySelectorAll("data")) (times[time.dataset["key"] ?? ""] ??= []).push(Number(time.value));
  const cellOf = (cell: HTMLElement) => [
    cell.dataset["label"],
    { text: textOf(cell.querySelector("a") ?? cell), unit: cell.dataset["unit"], value: Number(cell.dataset["value"] ?? 0) },
  ];
  return {
    heading: textOf(document.querySelector("h1")),
    text: textOf(document.querySelector("main")),
    sentences: all("main :is(p, .levers li, ul.note li):not(.table *, .causes *)").map(textOf),
    times,
    tables: all(".table").map((table) => ({
      id: table.id.replace("table-", ""),
      title: textOf(table.querySelector("h3")),
      about: textOf(table.querySelector(".table-top .note")),
      remarks: all(".remark", table).map(textOf),
      rows: all("tbody tr", table).map((row) => ({
        link: row.querySelector("a")?.getAttribute("href") ?? null,
        cells: Object.fromEntries(all("th, td", row).map(cellOf)),
      })),
    })),
    frames: all(".frame").map((frame) => ({ path: frame.dataset["path"] ?? "", ms: Number(frame.querySelector("data")?.value) })),
    waterfall: all(".waterfall tbody tr").map((row) => ({
      name: textOf(row.querySelector(".name")),
      time: textOf(row.querySelector(".figure")),
      remark: textOf(row.querySelector("small")),
      depth: Number(row.dataset["depth"]),
      isFold: row.classList.contains("fold"),
      isInFold: row.classList.contains("folded"),
      markedMs: row.classList.contains("marked") ? Number(row.querySelector("mark")?.dataset["ms"]) : null,
    })),
    links: all("main a").map((link) => link.getAttribute("href") ?? ""),
    command: document.querySelector("#changes .command")?.textContent ?? null,
    why: textOf(document.querySelector("#top .why")),
    doubts: all("p.doubts, ul.doubts li").map(textOf),
  };
}
