const ROWS_SHOWN = 12;

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} header
 */
function sortBy(table, header) {
  const body = table.tBodies[0];
  if (!body) return;
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    const text = cell?.dataset["v"] ?? cell?.textContent.trim() ?? "";
    return { row, text, number: Number(text) };
  });
  const numeric = keyed.every(({ number }) => !Number.isNaN(number));
  // Figures start with the largest, and names with the first.
  const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
  keyed.sort((a, b) => (numeric ? a.number - b.number : a.text.localeCompare(b.text)) * (descending ? -1 : 1));

  for (const other of table.querySelectorAll("[aria-sort]")) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
}

/** @param {HTMLTableElement} table */
function offerAllRows(table) {
  const count = table.tBodies[0]?.rows.length ?? 0;
  if (count <= ROWS_SHOWN) return;
  const button = document.createElement("button");
  button.className = "more";
  button.textContent = `Show all ${count.toLocaleString("en")}`;
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    const whole = table.classList.toggle("whole");
    button.ariaExpanded = String(whole);
    button.textContent = whole ? "Show fewer" : `Show all ${count.toLocaleString("en")}`;
  });
  table.parentElement?.after(button);
}

/** @param {HTMLTemplateElement} waterfall */
function open(waterfall) {
  document.getElementById("waterfall")?.replaceChildren(waterfall.content.cloneNode(true));
  document.querySelector("dialog")?.showModal();
}

for (const table of document.querySelectorAll("table")) {
  if (!table.classList.contains("sortable")) continue;
  offerAllRows(table);
  table.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    const header = target.closest("thead") ? target.closest("th") : null;
    const waterfall = target.closest("tr")?.querySelector("template");
    if (header) sortBy(table, header);
    else if (waterfall) open(waterfall);
  });
}

document.getElementById("theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
