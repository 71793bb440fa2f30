import { button, fill, html } from "./dom.js";
import { across, pixelsOf } from "./marks.js";
import { Plot } from "./plot.js";

/** @typedef {[number, number]} Share a place, from 0 to 1 along each axis */

const doubleClick = 600; // ms
const keyStep = 0.025; // of the frame; more than the distance from which a point snaps
/** @type {Record<string, Share>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Writes the value at a share of an axis, with no more digits than a hand can mean.
 * @param {{ low: number, high: number }} axis
 * @param {number} share
 */
function valueAt({ low, high }, share) {
  const decimals = 3 - Math.floor(Math.log10(2 * (high - low)));
  const value = low + share * (high - low);
  return decimals > 100 ? value : Number(value.toFixed(Math.max(0, decimals)));
}

/** The main panel, whose handles and frame the user moves by pointer or by keyboard. */
export class MapPlot extends Plot {
  /**
   * @param {Change} change
   * @param {() => State} state
   */
  constructor(change, state) {
    super();
    this.change = change;
    this.state = state;
    const tools = [
      button("+", () => this.#zoom(1 / 1.5), { "aria-label": "Zoom in" }),
      button("−", () => this.#zoom(1.5), { "aria-label": "Zoom out" }),
      button("Fit", () => change({ frame: "" }, "frame"), { "aria-label": "Fit the frame to the problem" }),
    ];
    this.caption.append(html("div", { class: "tools" }, ...tools));
    fill(this.canvas, { role: "application", tabindex: 0 });
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onkeydown = (event) => this.#type(event);
    this.canvas.onpointermove = (event) => this.canvas.classList.toggle("over-handle", this.#handleNear(event, 14) >= 0);
    this.canvas.ondblclick = (event) => event.timeStamp - this.#addedAt < doubleClick || this.#remove(this.#handleNear(event, 14));
    // A finger scrolls the page, unless it lands on a handle.
    this.canvas.addEventListener("touchstart", (event) => this.#handleNear(event.touches[0], 26) >= 0 && event.preventDefault(), { passive: false });
  }

  /** When a click last added a point. The second half of a double click must not remove that. */
  #addedAt = -Infinity;

  /** @param {Panel} panel */
  update(panel) {
    super.update(panel);
    const { handles } = panel;
    this.selected = Math.max(0, Math.min(this.selected, this.#entries().length - 1));
    const more = handles?.many ? " Page Up and Page Down choose a point, Enter adds one, and Delete removes it." : "";
    if (handles) {
      this.canvas.ariaLabel = `The picture. The arrow keys move ${handles.label}, or with Shift the frame.${more}`;
    }
  }

  #entries() {
    return (this.state()[this.panel?.handles?.key ?? ""] ?? "").split(";").filter(Boolean);
  }

  /** @param {string[]} entries */
  #setEntries(entries) {
    const key = this.panel?.handles?.key ?? "";
    this.change({ [key]: entries.join(";") || ";" }, key, true);
  }

  /**
   * @param {{ clientX: number, clientY: number }} pointer
   * @returns {Share}
   */
  #shareOf({ clientX, clientY }) {
    const { left, bottom, width, height } = this.area.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height];
  }

  /**
   * Returns the nearest handle within so many pixels, or −1.
   * @param {{ clientX: number, clientY: number }} pointer
   * @param {number} reach
   */
  #handleNear({ clientX, clientY }, reach) {
    const { left, top } = this.area.getBoundingClientRect();
    const distances = pixelsOf(this.panel?.handles?.at ?? [], this.size).map(([x, y]) => Math.hypot(left + x - clientX, top + y - clientY));
    const least = Math.min(reach, ...distances);
    return distances.indexOf(least);
  }

  /**
   * Puts a handle at a place, or adds one after the last. A point of one variable stays one.
   * @param {number} index
   * @param {Share} share
   */
  #put(index, share) {
    if (!this.panel?.handles) {
      return;
    }
    const { x, y, handles } = this.panel;
    const [right, up] = share.map((part) => Math.min(1, Math.max(0, part)));
    const place = [valueAt(x, right), valueAt(y, up)];
    const entries = this.#entries();
    const old = entries[index]?.split(",") ?? `0,0${handles.suffix}`.split(",");
    entries[index] = old.map((number, i) => place[i] ?? number).join();
    this.selected = index;
    this.#setEntries(entries);
  }

  /** @param {number} index */
  #remove(index) {
    if (this.panel?.handles?.many && index >= 0) {
      this.#setEntries(this.#entries().filter((_, i) => i !== index));
    }
  }

  /** @param {PointerEvent} down */
  #press(down) {
    const { panel } = this;
    const start = this.#shareOf(down);
    if (!panel || down.button !== 0 || start.some((part) => part < 0 || part > 1)) {
      return;
    }
    const held = this.#handleNear(down, down.pointerType === "touch" ? 26 : 14);
    const gesture = new AbortController();
    const { signal } = gesture;
    let moved = false;
    /** @param {PointerEvent} event */
    const move = (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
      const [right, up] = this.#shareOf(event);
      if (moved && held >= 0) {
        this.#put(held, [right, up]);
      } else if (moved && down.pointerType !== "touch") {
        this.#reframe(panel, [start[0] - right, start[1] - up], 1);
      }
    };
    const release = () => {
      if (held >= 0) {
        this.selected = held;
        this.drawHandle();
      } else if (!moved) {
        this.#put(panel.handles?.many ? this.#entries().length : 0, start);
        this.#addedAt = down.timeStamp;
      }
    };
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.addEventListener("pointermove", move, { signal });
    this.canvas.addEventListener("pointerup", release, { signal });
    this.canvas.addEventListener("lostpointercapture", () => gesture.abort(), { signal });
  }

  /** @param {KeyboardEvent} event */
  #type(event) {
    const { panel, selected } = this;
    if (!panel || event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    const direction = arrows[event.key];
    const count = this.#entries().length;
    const many = panel.handles?.many;
    /** @type {(way: Share) => Share} */
    const nudged = ([right, up]) => {
      const [x, y = 0] = (this.#entries()[selected] ?? "").split(",").map(Number);
      const [left, low] = [x - panel.x.low, y - panel.y.low];
      return [left / (panel.x.high - panel.x.low) + right * keyStep, low / (panel.y.high - panel.y.low) + up * keyStep];
    };
    if (direction && event.shiftKey) {
      this.#reframe(panel, [direction[0] / 10, direction[1] / 10], 1);
    } else if (direction && count > 0) {
      this.#put(selected, nudged(direction));
    } else if (many && event.key === "Enter") {
      this.#put(count, count > 0 ? nudged([2, 2]) : [0.5, 0.5]);
    } else if (many && ["Delete", "Backspace"].includes(event.key)) {
      this.#remove(selected);
    } else if (many && count > 0 && ["PageUp", "PageDown"].includes(event.key)) {
      this.selected = (selected + count + (event.key === "PageUp" ? -1 : 1)) % count;
      this.drawHandle();
    } else {
      return;
    }
    event.preventDefault();
  }

  /**
   * Zooms about the optimum, if the picture shows one.
   * @param {number} factor
   */
  #zoom(factor) {
    const optimum = this.panel?.marks?.find((mark) => mark.style === "optimum")?.lines?.[0];
    const [x, y] = optimum?.every((place) => place > 0 && place < across) ? optimum.map((place) => place / across) : [0.5, 0.5];
    if (this.panel) {
      this.#reframe(this.panel, [x * (1 - factor), y * (1 - factor)], factor);
    }
  }

  /**
   * @param {Panel} panel whose frame is the old one
   * @param {Share} corner of the new frame
   * @param {number} size of the new frame, as a share of the old
   */
  #reframe({ x, y }, corner, size) {
    const ends = [x, y].flatMap((axis, i) => [valueAt(axis, corner[i]), valueAt(axis, corner[i] + size)]);
    this.change({ frame: ends.join() }, "frame");
  }
}
