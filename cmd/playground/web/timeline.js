import { find } from "./dom.js";

/** Play, pause and step. */
export class Timeline {
  #last = 0;
  #step = 0;
  #timer = 0;
  #track = /** @type {HTMLInputElement} */ (find("#step"));

  /** @param {(step: number) => void} go shows a step */
  constructor(go) {
    this.go = go;
    /** @param {number} step */
    const jump = (step) => {
      this.pause();
      go(Math.max(0, Math.min(step, this.#last)));
    };
    find("#play").onclick = () => (this.#timer ? this.pause() : this.#play());
    find("#back").onclick = () => jump(this.#step - 1);
    find("#forward").onclick = () => jump(this.#step === this.#last ? 0 : this.#step + 1);
    this.#track.oninput = () => jump(Number(this.#track.value));
  }

  /** A run plays for about six seconds, unless its steps would be too slow or too quick to follow. */
  #play() {
    const [whole, quickest, slowest] = [6000, 30, 1100];
    const pause = Math.max(quickest, Math.min(slowest, whole / this.#last));
    const stride = Math.max(1, Math.round((this.#last * pause) / whole));
    if (this.#step >= this.#last) {
      this.go(0);
    }
    find("#play").textContent = "Pause";
    this.#timer = setInterval(() => {
      const next = Math.min(this.#step + stride, this.#last);
      if (next === this.#last) {
        this.pause();
      }
      this.go(next);
    }, pause);
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = 0;
    find("#play").textContent = "Play";
  }

  /**
   * Shows the step that the state asks for, and returns it. None means the last.
   * @param {number | undefined} last
   * @param {string | undefined} asked
   */
  show(last, asked) {
    find("#timeline").hidden = last === undefined;
    this.#last = last ?? 0;
    const step = Number.parseInt(asked ?? "", 10);
    this.#step = step >= 0 ? Math.min(step, this.#last) : this.#last;
    Object.assign(this.#track, { max: this.#last, value: this.#step });
    find("#step-number").textContent = `${this.#step} of ${this.#last}`;
    return this.#step;
  }
}
