import { arrange, button, find, html } from "./dom.js";

/**
 * @typedef {object} Actions
 * @property {Change} change
 * @property {(example: string) => void} openExample
 * @property {(file: File) => void} openFile
 *
 * @typedef {object} Widget
 * @property {HTMLElement} element
 * @property {Control} control its latest description
 * @property {() => void} refresh shows that description's value
 *
 * @typedef {(value: string, dragged?: boolean, sets?: State) => void} Setter
 * @typedef {(widget: Widget, set: Setter, actions: Actions) => () => void} Builder fills a widget's element, and returns its refresh
 */

/**
 * @param {Widget} widget
 * @param {HTMLElement} input
 */
function labelled({ element, control }, input) {
  input.setAttribute("name", control.key);
  element.append(html("label", {}, html("span", {}, control.label), input));
}

const verbatim = { spellcheck: "false", autocapitalize: "off", autocomplete: "off", autocorrect: "off" };

/**
 * Shows a value in a box, but never under the user's fingers.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {string} value
 */
function show(input, value) {
  if (input !== document.activeElement) {
    input.value = value;
  }
}

/** @type {Builder} */
function text(widget, set) {
  const input = widget.control.kind === "editor" ? html("textarea", { ...verbatim, wrap: "off" }) : html("input", verbatim);
  input.oninput = () => set(input.value);
  labelled(widget, input);
  return () => {
    show(input, widget.control.value);
    input.setAttribute("rows", String(Math.min(24, input.value.split("\n").length + 1)));
  };
}

/**
 * A slider's own scale is that of its values, or of their exponents.
 * @param {Reach} range
 */
function scaleOf({ low, high, step, zero }) {
  if (step > 0) {
    return { min: low, max: high, step, place: Number, value: Number };
  }
  const min = Math.log10(low);
  return {
    min,
    max: Math.log10(high),
    step: 0.025,
    place: (/** @type {string} */ value) => Math.max(min, Math.log10(value.trim() === "inf" ? high : Number(value))),
    value: (/** @type {string} */ place) => (zero && Number(place) <= min ? 0 : Number((10 ** Number(place)).toPrecision(2))),
  };
}

/** @type {Builder} */
function slider(widget, set) {
  const box = html("input", verbatim);
  const track = html("input", { type: "range", "aria-label": widget.control.label });
  const scale = () => scaleOf(/** @type {Reach} */ (widget.control.range));
  let slid = "";
  box.oninput = () => set(box.value);
  track.oninput = () => {
    slid = box.value = String(scale().value(track.value));
    set(slid, true);
  };
  labelled(widget, box);
  widget.element.append(track);
  return () => {
    const { value } = widget.control;
    const { min, max, step, place } = scale();
    show(box, /\.\d{7}/.test(value) && Number.isFinite(Number(value)) ? String(Number(Number(value).toPrecision(6))) : value);
    Object.assign(track, { min, max, step, ariaValueText: value });
    if (value !== slid) {
      track.value = String(place(value));
      slid = "";
    }
  };
}

/** @type {Builder} */
function menu(widget, set, actions) {
  const select = html("select");
  const examples = widget.control.kind === "examples";
  let listed = "";
  select.onchange = () => (examples ? actions.openExample(select.value) : set(select.value));
  labelled(widget, select);
  return () => {
    const { options = [], value } = widget.control;
    if (listed !== JSON.stringify(options)) {
      listed = JSON.stringify(options);
      select.replaceChildren(...options.map((option) => html("option", { value: option.value }, option.label)));
    }
    select.value = examples && options.at(-1)?.value === "" ? "" : value;
  };
}

/**
 * A row of buttons. A choice has one pressed, and chips any number, whose words are the value.
 * @type {Builder}
 */
function buttons(widget, set) {
  const row = html("div", { class: "options" });
  const many = widget.control.kind === "chips";
  /** @type {Map<string, HTMLButtonElement>} */
  const made = new Map();
  /** @param {string} value */
  const press = (value) => {
    const { control } = widget;
    const words = control.value.split(/\s+/).filter(Boolean);
    const others = words.filter((word) => word.split(":")[0] !== value);
    const toggled = (others.length < words.length ? others : [...words, value]).join(" ");
    set(many ? toggled : value, false, control.options?.find((option) => option.value === value)?.sets);
  };
  widget.element.append(html("fieldset", { name: widget.control.key }, html("legend", {}, widget.control.label), row));
  return () => {
    const { options = [], value: chosen } = widget.control;
    const elements = options.map(({ value, label, style = "" }) => {
      const element = made.get(value) ?? button("", () => press(value), { value });
      made.set(value, element);
      return Object.assign(element, { textContent: label, className: style, ariaPressed: String(many ? style !== "" : value === chosen) });
    });
    arrange(row, elements);
  };
}

/** @type {Builder} */
function toggle(widget, set) {
  const input = html("input", { type: "checkbox" });
  input.onchange = () => set(input.checked ? "yes" : "no");
  labelled(widget, input);
  return () => {
    input.checked = widget.control.value === "yes";
  };
}

/** @type {Builder} */
function action(widget, _set, actions) {
  widget.element.append(button(widget.control.label, () => actions.change(widget.control.sets ?? {}, "")));
  return () => {};
}

/** @type {Builder} */
function file(widget, _set, actions) {
  const input = html("input", { type: "file" });
  input.onchange = () => {
    for (const chosen of input.files ?? []) {
      actions.openFile(chosen);
    }
    input.value = "";
  };
  labelled(widget, input);
  return () => {};
}

/** @type {Record<string, Builder>} */
const builders = { text, formula: text, editor: text, slider, menu, examples: menu, choice: buttons, chips: buttons, toggle, button: action, file };

/** The controls that a scene describes. Each keeps its element from one scene to the next. */
export class Controls {
  /** @type {Map<string, Widget>} */
  #widgets = new Map();
  #mistake = find("#mistake");

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  /** @param {Control} control */
  #build(control) {
    /** @type {Widget} */
    const widget = { element: html("div", { class: `control ${control.kind}` }), control, refresh() {} };
    /** @type {Setter} */
    const set = (value, dragged, sets) => {
      widget.control.value = value;
      this.actions.change({ ...widget.control.sets, ...sets, [control.key]: value }, control.key, dragged);
    };
    const refresh = builders[control.kind](widget, set, this.actions);
    const help = widget.element.appendChild(html("p", { class: "help" }));
    widget.refresh = () => {
      refresh();
      help.textContent = widget.control.help ?? "";
    };
    return widget;
  }

  /**
   * @param {Control[]} controls
   * @param {State} state which may be newer than they are
   * @param {boolean} partial keeps those that are missing, as they are after a mistake
   */
  show(controls, state, partial) {
    const widgets = partial ? this.#widgets : new Map();
    for (const control of controls) {
      const id = [state.view, control.kind, control.key, control.label].join();
      const widget = this.#widgets.get(id) ?? this.#build(control);
      widget.control = { ...control, value: state[control.key] ?? "" };
      widget.refresh();
      widgets.set(id, widget);
    }
    this.#widgets = widgets;
    for (const group of ["problem", "knobs"]) {
      const members = [...widgets.values()].filter(({ control }) => (control.group ?? "knobs") === group);
      arrange(
        find(`#${group}`),
        members.map(({ element }) => element),
      );
    }
  }

  /**
   * Shows a mistake under the control that holds it, or else above the picture.
   * @param {Mistake | undefined} mistake
   */
  blame(mistake) {
    const holder = [...this.#widgets.values()].findLast(({ control }) => mistake?.key && control.key === mistake.key)?.element;
    for (const { element } of this.#widgets.values()) {
      element.querySelector("input, textarea")?.setAttribute("aria-invalid", String(element === holder));
    }
    const parent = holder ?? find("#heading");
    if (this.#mistake.parentElement !== parent) {
      parent.append(this.#mistake);
    }
    this.#mistake.hidden = !mistake;
    this.#mistake.children[0].textContent = mistake?.text ?? "";
    this.#mistake.children[1].textContent = mistake?.caret ?? "";
  }

  /** Returns what else changes when a file is opened, or undefined if this view takes none. */
  fileSets() {
    const taker = [...this.#widgets.values()].find(({ control }) => control.kind === "file");
    return taker && { ...taker.control.sets };
  }
}
