import { svg } from "./dom.js";

/** The program gives places from 0 to this over a panel. */
export const across = 10_000;

/** @typedef {{ width: number, height: number }} Size */
/** @typedef {[number, number]} Pixel */

/**
 * @param {number[]} line
 * @param {Size} size
 * @returns {Pixel[]}
 */
export function pixelsOf(line, { width, height }) {
  return Array.from({ length: line.length / 2 }, (_, i) => [
    Math.round((line[2 * i] * width * 10) / across) / 10,
    Math.round(((across - line[2 * i + 1]) * height * 10) / across) / 10,
  ]);
}

/** @param {Pixel[][]} lines */
function outline(lines) {
  return lines.map((line) => `M${line.join("L")}`).join("");
}

/** Classes differ in shape as well as in colour. @type {((r: number) => string)[]} */
const shapes = [
  (r) => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
  (r) => `m${-0.9 * r},${-0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  (r) => `m0,${-1.3 * r}l${1.2 * r},${2.1 * r}h${-2.4 * r}z`,
  (r) => `m0,${-1.3 * r}l${1.3 * r},${1.3 * r}l${-1.3 * r},${1.3 * r}l${-1.3 * r},${-1.3 * r}z`,
];

/**
 * @param {string} style
 * @param {Pixel[]} points
 * @param {number} radius
 */
export function dots(style, points, radius = style === "support" ? 10.5 : style.includes("crowded") ? 3 : 5.5) {
  const cross = "m-5,-5l10,10m0,-10l-10,10";
  const shape = style === "optimum" ? cross : shapes[Number(/sample.* s(\d)/.exec(style)?.[1] ?? 0) % shapes.length](radius);
  return svg("path", { class: `dots ${style}`, d: points.map((at) => `M${at}${shape}`).join("") });
}

/**
 * @param {Mark} mark
 * @param {Pixel[]} ends
 */
function arrow({ style, text = "" }, [from, to = from]) {
  const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const shaft = svg("path", { class: "line", d: `M0,0H${Math.max(0, length - 9)}` });
  const head = svg("path", { class: "head", d: `M${length},0l-12,-5.5v11z` });
  const lift = style === "fails" && Math.abs(Math.sin(angle)) < 0.2 ? 20 : 0; // in one variable, the sum lies along another arrow
  const place = { x: to[0] + (12 + 4 * text.length) * Math.cos(angle), y: to[1] + 15 * Math.sin(angle) + lift };
  const body = svg("g", { transform: `translate(${from}) rotate(${(angle * 180) / Math.PI})` }, shaft, head);
  return svg("g", { class: `arrow ${style}` }, body, svg("text", { class: "label", ...place }, text));
}

/**
 * Draws a path up to a step, over a faint trace of all of it.
 * @param {string} style
 * @param {Pixel[]} points
 * @param {number} step
 */
function path(style, points, step) {
  const mostDotted = 300;
  const taken = points.slice(0, step + 1);
  const group = svg("g", { class: `path ${style}` });
  if (taken.length < points.length) {
    group.append(svg("path", { class: "line ahead", d: outline([points.slice(step)]) }));
  }
  group.append(svg("path", { class: "line", d: outline([taken]) }));
  if (style.includes("dotted")) {
    group.append(dots("stop", taken.slice(0, mostDotted), 2.6));
  }
  group.append(dots("tip", taken.slice(-1), 4.5));
  return group;
}

let clips = 0;

/**
 * Fills where all of a mark's areas overlap, by clipping to each in turn.
 * @param {Mark} mark
 * @param {Size} size
 */
function region({ style, areas = [] }, size) {
  /** @type {SVGElement} */
  let inner = svg("rect", { class: `area ${style}`, width: size.width, height: size.height });
  for (const { lines = [] } of areas) {
    const id = `region-${clips++}`;
    const edge = svg("path", { "clip-rule": "evenodd", d: outline(lines.map((line) => pixelsOf(line, size))) });
    inner = svg("g", {}, svg("clipPath", { id }, edge), svg("g", { "clip-path": `url(#${id})` }, inner));
  }
  return inner;
}

/**
 * @param {Mark} mark
 * @param {Size} size
 * @param {number} step
 * @returns {SVGElement}
 */
export function drawMark(mark, size, step) {
  const lines = (mark.lines ?? []).map((line) => pixelsOf(line, size));
  if (mark.kind === "region") {
    return region(mark, size);
  }
  if (lines.length === 0) {
    return svg("g");
  }
  switch (mark.kind) {
    case "dots":
      return dots(mark.style, lines[0]);
    case "arrow":
      return arrow(mark, lines[0]);
    case "path":
      return path(mark.style, lines[0], step);
    case "label":
      return svg("text", { class: `label ${mark.style}`, x: lines[0][0][0], y: lines[0][0][1] }, mark.text?.replace("-", "−") ?? "");
    default:
      return svg("path", { class: `${mark.kind} ${mark.style}`, d: outline(lines) });
  }
}

/**
 * Draws a legend's sample of a style.
 * @param {string} style
 */
export function swatch(style) {
  const dotted = /sample|support|optimum/.test(style);
  const [kind, d] = style === "feasible" ? ["area", "M1,2h16v12h-16z"] : ["line", "M1,8h16"];
  const sample = dotted ? dots(style, [[9, 8]], 5) : svg("path", { class: `${kind} ${style}`, d });
  return svg("svg", { width: 18, height: 16, "aria-hidden": "true" }, sample);
}
