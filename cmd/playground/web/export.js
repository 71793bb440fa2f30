import { fill, html, svg } from "./dom.js";

const painted = "fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-dasharray stroke-linecap stroke-linejoin opacity".split(" ");
const written = "font-family font-size font-weight font-style text-anchor dominant-baseline paint-order".split(" ");

/**
 * Copies a drawing with the looks that the style sheets give it.
 * @param {Element} original
 */
function styledCopy(original) {
  const copy = /** @type {Element} */ (original.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  original.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(element);
    for (const name of element.tagName === "text" ? [...painted, ...written] : painted) {
      copies[i].setAttribute(name, style.getPropertyValue(name));
    }
  });
  copy.querySelector(".halo, .selected")?.remove();
  return copy;
}

/**
 * @param {Element} element whose text and looks are copied
 * @param {number} x
 * @param {number} y
 */
function textLike(element, x, y, text = element.textContent ?? "") {
  const { color, fontFamily, fontSize } = getComputedStyle(element);
  return svg("text", { x, y, fill: color, "font-family": fontFamily, "font-size": fontSize, "dominant-baseline": "central" }, text);
}

/**
 * Sets the first plot beside a column of the others, in one SVG picture.
 * @param {HTMLElement[]} figures
 * @param {string} title in place of the first one's, which is only a hint
 */
export function pictureOf(figures, title) {
  const picture = svg("svg");
  const first = figures[0].getBoundingClientRect();
  let [width, height, filled] = [0, 0, 0];
  figures.forEach((figure, i) => {
    const box = figure.getBoundingClientRect();
    const [left, top] = i === 0 ? [0, 0] : [first.width, filled];
    for (const part of figure.querySelectorAll(".canvas, figcaption > span, .legend svg, .legend span")) {
      const own = part.getBoundingClientRect();
      const [x, y] = [left + own.x - box.x, top + own.y - box.y];
      const text = i === 0 && part.matches("figcaption > span") ? title : undefined;
      picture.append(
        part instanceof SVGElement ? fill(styledCopy(part), { x, y, width: own.width, height: own.height }) : textLike(part, x, y + own.height / 2, text),
      );
    }
    filled = i === 0 ? 0 : top + box.height;
    [width, height] = [Math.max(width, left + box.width), Math.max(height, top + box.height)];
  });
  picture.prepend(svg("rect", { width, height, fill: getComputedStyle(figures[0]).backgroundColor }));
  return new XMLSerializer().serializeToString(fill(picture, { width, height, viewBox: `0 0 ${width} ${height}` }));
}

/** @param {string} picture in SVG */
export function svgBlob(picture) {
  return new Blob([picture], { type: "image/svg+xml" });
}

/**
 * @param {string} picture in SVG
 * @returns {Promise<Blob | null>}
 */
export async function pngBlob(picture) {
  const sharpness = 2;
  const image = html("img", { src: URL.createObjectURL(svgBlob(picture)) });
  await image.decode();
  const canvas = html("canvas", { width: sharpness * image.naturalWidth, height: sharpness * image.naturalHeight });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/**
 * @param {string} name
 * @param {Blob | null} content
 */
export function download(name, content) {
  if (content) {
    const link = html("a", { download: name, href: URL.createObjectURL(content) });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

/**
 * Copies text, and says so on the button. A page on plain HTTP has no clipboard, and shows the text instead.
 * @param {HTMLElement} button
 * @param {string} text
 */
export async function copy(button, text) {
  button.dataset.label ??= button.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => button.replaceChildren(button.dataset.label ?? ""), 1500);
  } catch {
    prompt("Copy this:", text);
  }
}
