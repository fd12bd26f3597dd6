/** A lesson's controls, as the browser's own inputs. gcnviz/lessons/controls.py describes them. */

import { el } from "./dom.js";

/**
 * @typedef {Record<string, any>} Control
 * @typedef {(value: string) => void} Change
 */

/** @type {Record<string, (control: Control, change: Change) => HTMLElement[]>} */
const KINDS = {
  menu({ label, options, value }, change) {
    const menu = el("select", { "aria-label": label, onchange: () => change(menu.value) }, ...entries(options));
    menu.value = value;
    return [menu];
  },
  several({ label, options, value }, change) {
    const chosen = new Set(value.split(",").filter(Boolean));
    const lines = options.map((/** @type {string[]} */ [name, words]) => {
      const onchange = () => (box.checked ? chosen.add(name) : chosen.delete(name), change([...chosen].join()));
      const box = el("input", { type: "checkbox", onchange });
      box.checked = chosen.has(name);
      return el("label", {}, box, words);
    });
    return [el("div", { role: "group", "aria-label": label }, ...lines)];
  },
  slider({ label, options, value }, change) {
    const reading = el("output");
    const oninput = () => slider.setAttribute("aria-valuetext", (reading.value = options[slider.valueAsNumber]));
    const facts = { type: "range", min: 0, max: options.length - 1, value: options.indexOf(value), "aria-label": label };
    const slider = el("input", { ...facts, oninput, onchange: () => change(reading.value) });
    oninput();
    return [slider, reading];
  },
  switch({ label, value }, change) {
    const box = el("input", { type: "checkbox", "aria-label": label, onchange: () => change(String(box.checked)) });
    box.checked = value === "true";
    return [box];
  },
  number({ label, value, min, max, step }, change) {
    const onchange = () => field.reportValidity() && change(field.value);
    const field = el("input", { type: "number", required: "", min, max, step, value, "aria-label": label, onchange });
    return [field];
  },
  text({ label, value }, change) {
    const field = el("input", { type: "text", value, "aria-label": label, onchange: () => change(field.value) });
    return [field];
  },
};

/** @param {[string, string][]} options each value with its words */
export function entries(options) {
  return options.map(([value, words]) => el("option", { value }, words));
}

export class Controls {
  /** @param {(name: string, value: string) => void} change */
  constructor(change) {
    this.change = change;
    this.element = el("div", { class: "gv-knobs" });
    /** @type {Control[]} what each row shows, with any change that was made in it */
    this.shown = [];
  }

  /** A row that is already right stays, and so keeps the focus or a drag. @param {Control[]} controls */
  draw(controls) {
    const rows = [...this.element.children];
    controls.forEach((given, i) => {
      if (JSON.stringify(given) === JSON.stringify(this.shown[i])) return;
      const control = (this.shown[i] = { ...given });
      const change = (/** @type {string} */ value) => this.shown.includes(control) && this.change(control.name, (control.value = value));
      const row = el(control.kind === "several" ? "div" : "label", { title: control.help }, el("span", {}, control.label), ...KINDS[control.kind](control, change));
      if (rows[i]) rows[i].replaceWith(row);
      else this.element.append(row);
    });
    this.shown.length = controls.length;
    for (const row of rows.slice(controls.length)) row.remove();
  }

  /** What was typed and not entered is dropped too. */
  clear() {
    this.draw([]);
  }
}
