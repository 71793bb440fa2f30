// The page holds a state, asks a Go program for the scene of that state, and draws it.

import { fitsInLink, linkTo, pushAddress, readAddress, writeAddress } from "./address.js";
import { Controls } from "./controls.js";
import { find } from "./dom.js";
import { copy, download, pngBlob, svgBlob } from "./export.js";
import { Solver, Stopped } from "./solver.js";
import { Stage } from "./stage.js";

const noticeable = 400; // ms after which work is shown
const patience = 1200; // ms after which it gives way to newer work
const largestFile = 50e6;

// All the solvers together would be slow to arrive, so each program is fetched when it is first needed.
const [functions, data, curves, command] = ["functions", "data", "curves", "command"].map((name) => new Solver(`${name}.bin`));

let state = readAddress();
/** The state in which each view was left. @type {Record<string, State>} */
const left = {};
/** The files that the user has given, in base 64. @type {State} */
let files = {};
/** The questions that wait their turn, without their state, which is the latest. @type {Omit<Question, "state">[]} */
let queue = [];
/** @type {Solver | undefined} */
let working;
/** Whether it is only starting up and making the controls. */
let forming = false;

const controls = new Controls({ change, openFile, openExample: (example) => navigate({ view: state.view, example }) });
const stage = new Stage(change, () => state, goToStep);

/** @param {State} state */
function solverFor({ view, model, file }) {
  if (view === "problem" ? command.loaded || Object.keys(files).length > 0 : view === "data" && Object.hasOwn(files, file)) {
    return command;
  }
  return view !== "data" ? functions : model === "curve" ? curves : data;
}

/** @type {Change} */
function change(values, moved, dragged = false) {
  Object.assign(state, values);
  ask([...queue.filter(({ want }) => want === "form"), { want: "scene", moved, dragged }]);
}

/** @param {number} step */
function goToStep(step) {
  const { timeline } = stage.scene;
  state.step = step === timeline?.last ? "" : String(step);
  if (timeline?.sets) {
    change(timeline.sets[step], "step");
  } else {
    writeAddress(state);
  }
  stage.showStep();
}

/** @param {State} next */
function navigate(next) {
  pushAddress(state, next);
  open(next);
}

/** @param {State} next */
function open(next) {
  left[state.view] = state;
  stage.timeline.pause();
  if (next.view !== state.view) {
    stage.show({ state: {} });
    controls.show([], next, false);
    controls.blame(undefined);
  }
  state = next;
  if (document.activeElement?.matches("input, textarea")) {
    /** @type {HTMLElement} */ (document.activeElement).blur(); // or it would keep its text
  }
  find("#main").dataset.view = state.view;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("data-view") === state.view ? "page" : null;
  }
  ask([{ want: "form" }, { want: "scene" }]);
}

/** @param {typeof queue} questions in place of those that wait */
function ask(questions) {
  queue = questions;
  writeAddress(state);
  if (!working) {
    void work();
  } else if (working !== solverFor(state)) {
    working.stop();
  }
}

async function work() {
  const began = performance.now();
  const watch = setInterval(() => watchWork(began), noticeable / 4);
  find("#main").ariaBusy = "true";
  showStatus("");
  for (let next = queue.shift(); next; next = queue.shift()) {
    const [asker, asked] = [state, { ...state }];
    [working, forming] = [solverFor(asked), next.want === "form"];
    try {
      const question = { ...next, state: asked, backdrops: stage.backdrops() };
      let scene = await working.ask(question, working === command ? files : undefined);
      // The small program's answer to a problem stands in while the command loads.
      if (asked.view === "problem" && working !== command && state === asker && queue.length === 0) {
        receive(next.want, asked, scene);
        working = command;
        scene = await command.ask(question, files);
      }
      if (state === asker) {
        receive(next.want, asked, scene);
        if (next.want === "scene" && scene.offers === "picture.svg") {
          await askForPicture();
        }
      }
    } catch (error) {
      if (!(error instanceof Stopped)) {
        controls.blame({ key: "", text: `The solver could not run: ${error instanceof Error ? error.message : error}.`, caret: "" });
      }
    }
  }
  working = undefined;
  clearInterval(watch);
  find("#main").ariaBusy = "false";
  if (find("#stop").textContent === "Stop") {
    showStatus("");
  }
}

/** The command's picture is slow, and would hold up the next report, so it waits for a pause in typing. */
async function askForPicture() {
  for (const began = performance.now(); queue.length === 0; ) {
    await new Promise((resume) => setTimeout(resume, 10));
    if (queue.length === 0 && performance.now() - began > noticeable) {
      queue.push({ want: "files" });
    }
  }
}

/**
 * Offers to stop long work, and drops it if the user has moved on.
 * @param {number} began
 */
function watchWork(began) {
  const running = performance.now() - (working?.began ?? Infinity);
  if (running > patience && queue.some(({ want }) => want === "scene") && !forming) {
    working?.stop();
  } else if (running > noticeable) {
    showStatus("Working…", "Stop");
  } else if (!working?.loaded && performance.now() - began > noticeable) {
    showStatus(working === command ? "Loading the whole command…" : "Loading the solvers…", "Stop");
  }
}

/**
 * @param {string} text or "" for none
 * @param {string} action
 */
function showStatus(text, action = "") {
  find("#status").hidden = !text;
  for (const [element, words] of /** @type {const} */ ([
    [find("#status span"), text],
    [find("#stop"), action],
  ])) {
    if (element.textContent !== words) {
      element.textContent = words;
    }
  }
}

/**
 * @param {Question["want"]} want
 * @param {State} asked
 * @param {Scene} scene
 */
function receive(want, asked, scene) {
  if (want === "files") {
    if (asked.view === "problem") {
      stage.showPlotted(scene.file ?? "");
    } else {
      download("points.csv", new Blob([scene.file ?? ""], { type: "text/csv" }));
    }
    return;
  }
  // The program fills gaps and tidies values, but that is outdated if the user has moved on.
  if (want === "form" || queue.length === 0) {
    for (const [key, value] of Object.entries(scene.state)) {
      if (value !== asked[key] && state[key] === asked[key]) {
        state[key] = value;
      }
    }
    writeAddress(state);
  }
  controls.show(scene.controls ?? [], state, want === "scene" && Boolean(scene.mistake));
  controls.blame(scene.mistake);
  if (want === "scene" && !scene.mistake) {
    stage.show(scene);
    find("#long-link").hidden = fitsInLink(state);
  }
}

/** @param {File} file */
function openFile(file) {
  const reader = new FileReader();
  /** @param {string} reason */
  const refuse = (reason) => controls.blame({ key: "file", text: `${file.name} ${reason}.`, caret: "" });
  reader.onerror = () => refuse("could not be read");
  reader.onload = () => {
    const url = String(reader.result);
    files = { ...files, [file.name]: url.includes(",") ? url.slice(url.lastIndexOf(",") + 1) : "" };
    const sets = controls.fileSets();
    if (sets) {
      change({ ...sets, file: file.name }, "file");
    } else {
      navigate({ view: "data", file: file.name, points: "", xname: "" });
    }
  };
  if (file.size > largestFile) {
    refuse(`is larger than the ${largestFile / 1e6} MB that the page takes: give it to the command`);
  } else {
    reader.readAsDataURL(file);
  }
}

find("#stop").onclick = () => {
  if (!working) {
    ask([{ want: "scene" }]);
    return;
  }
  queue = [];
  working.stop();
  showStatus("Stopped. What is shown is from before.", "Run again");
};
find("#copy-link").onclick = () => copy(find("#copy-link"), linkTo(state));
find("#save-svg").onclick = () => download(`${state.view}.svg`, svgBlob(stage.picture()));
find("#save-png").onclick = async () => download(`${state.view}.png`, await pngBlob(stage.picture()));
find("#save-points").onclick = () => ask([...queue, { want: "files" }]);
find("#theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};
for (const tab of document.querySelectorAll("nav a")) {
  const view = tab.getAttribute("data-view") ?? "";
  /** @type {HTMLElement} */ (tab).onclick = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      navigate(view === state.view ? { ...state } : { view, ...left[view] });
    }
  };
}
addEventListener("popstate", () => open(readAddress()));
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  for (const file of event.dataTransfer?.files ?? []) {
    event.preventDefault();
    openFile(file);
  }
});
open(state);
