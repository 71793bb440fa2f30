import { drawCard } from "./cards.js";
import { arrange, button, find, html } from "./dom.js";
import { copy, pictureOf, svgBlob } from "./export.js";
import { MapPlot } from "./map.js";
import { Plot } from "./plot.js";
import { Timeline } from "./timeline.js";

/** The pictures and results of the last good scene. */
export class Stage {
  /** @type {Scene} */
  scene = { state: {} };
  /** @type {Map<string, Plot>} */
  #plots = new Map();
  /** The command's own picture, in SVG. */
  #plotted = "";

  /**
   * @param {Change} change
   * @param {() => State} state
   * @param {(step: number) => void} go shows a step
   */
  constructor(change, state, go) {
    this.state = state;
    this.timeline = new Timeline(go);
    this.#plots.set("map", new MapPlot(change, state));
  }

  backdrops() {
    return [...this.#plots.values()].map((plot) => plot.panel?.backdropKey ?? "");
  }

  #shownPlots() {
    return (this.scene.panels ?? []).map(({ name }) => /** @type {Plot} */ (this.#plots.get(name)));
  }

  /** @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    for (const panel of scene.panels ?? []) {
      const plot = this.#plots.get(panel.name) ?? new Plot();
      this.#plots.set(panel.name, plot);
      plot.update(panel);
    }
    const figures = this.#shownPlots().map((plot) => plot.element);
    arrange(find("#map"), figures.slice(0, 1));
    arrange(find("#panels"), figures.slice(1));
    find("#understood").textContent = scene.understood ?? "";
    find("#commands").replaceChildren(...(scene.commands ?? []).map(commandLine));
    find("#take").hidden = !scene.cards;
    find("#save-points").hidden = scene.offers !== "points.csv";
    find("#picture").classList.add("stale");
    if (scene.offers !== "picture.svg") {
      this.showPlotted("");
    }
    this.showStep();
  }

  showStep() {
    const step = this.timeline.show(this.scene.timeline?.last, this.state().step);
    const cards = this.scene.cards ?? [];
    find("#side-cards").replaceChildren(...cards.filter((card) => card.beside).map((card) => drawCard(card, step)));
    find("#cards").replaceChildren(...cards.filter((card) => !card.beside).map((card) => drawCard(card, step)));
    for (const plot of this.#shownPlots()) {
      plot.draw(step);
    }
  }

  /**
   * Shows the command's picture as an image, in which nothing can run.
   * @param {string} picture in SVG, or "" for none
   */
  showPlotted(picture) {
    const image = /** @type {HTMLImageElement} */ (find("#picture img"));
    this.#plotted = picture;
    URL.revokeObjectURL(image.src);
    if (picture) {
      image.src = URL.createObjectURL(svgBlob(picture));
    }
    find("#picture").hidden = !picture;
    find("#picture").classList.remove("stale");
    find("#save-png").hidden = find("#save-svg").hidden = !picture && !this.scene.panels;
  }

  /** Returns what is drawn, in SVG. */
  picture() {
    const figures = this.#shownPlots().map((plot) => plot.element);
    return this.#plotted || pictureOf(figures, this.scene.understood ?? "");
  }
}

/** @param {string} command */
function commandLine(command) {
  const copier = button("Copy", () => copy(copier, command));
  return html("div", { class: "command" }, html("code", {}, command), copier);
}
