import { html } from "./dom.js";

const rowsShown = 7; // of a table of steps
const numeral = /^\[?[-+(]?(\d|inf|nan|∞)/i;

/** @param {string} style */
function badge(style) {
  const word = { holds: "✓", fails: "✕" }[style];
  return word ? html("span", { class: `lamp ${style}`, role: "img", "aria-label": style }, word) : html("span", { class: `key ${style}` });
}

/**
 * A table of steps shows those around the current one, which is marked.
 * @param {Card} card
 * @param {number} step
 */
function table({ head, rows = [], styles, timed }, step) {
  const current = timed ? Math.min(step, rows.length - 1) : -1;
  const first = timed ? Math.max(0, Math.min(current - (rowsShown >> 1), rows.length - rowsShown)) : 0;
  const shown = timed ? rows.slice(first, first + rowsShown) : rows;
  const align = (/** @type {number} */ column) => (shown.some((row) => numeral.test(row[column] ?? "")) && (column > 0 || timed) ? "number" : "");
  const body = shown.map((row, i) => {
    const cells = row.map((text, j) => html("td", { class: `${align(j)} ${/^\[.*\]$/.test(text) ? "pivot" : ""}` }, text));
    if (styles?.[i]) {
      cells[0].prepend(badge(styles[i]));
    }
    return html("tr", first + i === current ? { "aria-current": "step" } : {}, ...cells);
  });
  const titles = (head ?? []).map((text, j) => html("th", { scope: "col", class: align(j) }, text));
  return html("div", { class: "scroller" }, html("table", {}, html("thead", {}, html("tr", {}, ...titles)), html("tbody", {}, ...body)));
}

/**
 * @param {Card} card
 * @param {number} step
 */
export function drawCard(card, step) {
  const element = html("section", { class: "card", "data-name": card.name }, html("h3", {}, card.title));
  if (card.rows) {
    element.append(table(card, step));
  }
  if (card.report) {
    element.append(html("pre", { class: "scroller", tabindex: 0 }, card.report));
  }
  element.append(...(card.notes ?? []).map(({ text, style = "" }) => html("p", { class: `note ${style}` }, text)));
  return element;
}
