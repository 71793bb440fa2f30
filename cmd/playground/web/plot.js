import { fill, html, svg } from "./dom.js";
import { across, dots, drawMark, pixelsOf, swatch } from "./marks.js";

/** One panel of a scene, at whatever size the layout gives it. */
export class Plot {
  /** @type {Panel | undefined} */
  panel;
  /** The size of the area between the axes. */
  size = { width: 0, height: 0 };
  /** The handle that the keyboard moves. */
  selected = 0;
  #step = 0;
  #backdropDrawn = "";

  #title = html("span");
  #legend = html("ul", { class: "legend" });
  #axes = svg("g", { class: "axes" });
  #backdrop = svg("g");
  #marks = svg("g");
  #handle = svg("g", { class: "handles" });
  area = svg("rect", { class: "paper" });
  #inner = svg("svg", {}, this.area, this.#backdrop, this.#marks, this.#handle);
  canvas = svg("svg", { class: "canvas", role: "img" }, this.#inner, this.#axes);
  caption = html("figcaption", {}, this.#title);
  element = html("figure", { class: "card plot" }, this.caption, this.canvas, this.#legend);

  constructor() {
    new ResizeObserver(() => this.draw(this.#step)).observe(this.canvas);
  }

  /** @param {Panel} panel */
  update(panel) {
    if (panel.backdropKey === this.panel?.backdropKey) {
      panel.backdrop = this.panel.backdrop;
    }
    this.panel = panel;
    this.element.dataset.name = panel.name;
    this.#title.textContent = panel.title;
    if (!panel.handles) {
      this.canvas.ariaLabel = panel.title;
    }
    this.#legend.replaceChildren(...(panel.legend ?? []).map(({ style, text }) => html("li", {}, swatch(style), html("span", {}, text))));
  }

  /** @param {number} step */
  draw(step = this.#step) {
    this.#step = step;
    const { panel } = this;
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!panel || width === 0) {
      return;
    }
    // The margins of the main panel leave a square, and keep still while it is dragged.
    const letter = 0.58 * Number.parseFloat(getComputedStyle(this.canvas).fontSize);
    const longest = Math.max(panel.name === "map" ? 4 : 6, ...(panel.y.ticks ?? []).map(({ label }) => label.length));
    const [left, top, right, bottom] = [Math.ceil(letter * longest) + 10, 6, 10, Math.ceil(letter * 4) + 14];
    const size = { width: Math.max(1, width - left - right), height: Math.max(1, height - top - bottom) };
    this.size = size;
    fill(this.#inner, { x: left, y: top, ...size });
    fill(this.area, size);
    this.#drawAxes(panel, left, top, 2.6 * letter);

    const backdrop = [panel.backdropKey, size.width, size.height].join();
    if (backdrop !== this.#backdropDrawn) {
      this.#backdropDrawn = backdrop;
      this.#backdrop.replaceChildren(...(panel.backdrop ?? []).map((mark) => drawMark(mark, size, step)));
    }
    const grid = panel.backdrop?.some(({ style }) => style === "contour") ? [] : [this.#grid(panel)];
    this.#marks.replaceChildren(...grid, ...(panel.marks ?? []).map((mark) => drawMark(mark, size, step)));
    this.drawHandle();
  }

  drawHandle() {
    const handles = this.panel?.handles;
    const at = pixelsOf(handles?.at ?? [], this.size).slice(this.selected, this.selected + 1);
    const parts = handles?.many ? [dots("selected", at, 13)] : [dots("halo", at, 17), dots("handle", at, 7)];
    this.#handle.replaceChildren(...parts);
  }

  /** @param {Panel} panel */
  #grid({ x, y }) {
    const { width, height } = this.size;
    const upright = (x.ticks ?? []).map(({ at }) => `M${(at * width) / across},0v${height}`);
    const level = (y.ticks ?? []).map(({ at }) => `M0,${height - (at * height) / across}h${width}`);
    return svg("path", { class: "line grid", d: [...upright, ...level].join("") });
  }

  /**
   * @param {Panel} panel
   * @param {number} left
   * @param {number} top
   * @param {number} line the height of a line of text
   */
  #drawAxes({ x, y }, left, top, line) {
    const { width, height } = this.size;
    const minus = (/** @type {string} */ label) => label.replaceAll("-", "−");
    const room = (x.ticks ?? []).reduce((sum, { label }) => sum + (label.length + 1.5) * 0.4 * line, 0);
    const xTicks = (x.ticks ?? []).filter((_, i) => room < width || i % 2 === 0);
    fill(this.#axes, { transform: `translate(${left},${top})` }).replaceChildren(
      svg("rect", { class: "edge", width, height }),
      ...xTicks.map(({ at, label }) => svg("text", { class: "tick x", x: (at * width) / across, y: height + 0.7 * line }, minus(label))),
      ...(y.ticks ?? []).map(({ at, label }) => svg("text", { class: "tick y", x: -6, y: height - (at * height) / across }, minus(label))),
      svg("text", { class: "name x", x: width / 2, y: height + 1.6 * line }, x.label),
      svg("text", { class: "name y", x: 8, y: 0.8 * line }, y.label),
    );
  }
}
