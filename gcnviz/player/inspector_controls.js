/** The inspector's controls, from gcnviz/views/chosen_node.py. They are made once, so they keep the focus. */

import { el } from "./dom.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {Record<string, any>} Control
 */

/** One of several layers or heads: a menu between a step back and a step forward. */
export class Stepper {
  /** @param {string} knob @param {Look} look */
  constructor(knob, look) {
    const choose = (/** @type {number} */ by) => {
      const { menu } = this;
      if (!menu.options[menu.selectedIndex + by]) return;
      menu.selectedIndex += by;
      this.markEnds();
      look.act({ set: { [knob]: menu.value } });
    };
    this.menu = el("select", { onchange: () => choose(0) });
    this.back = el("button", { onclick: () => choose(-1) }, "‹");
    this.forward = el("button", { onclick: () => choose(1) }, "›");
    this.element = el("div", { class: "gv-stepper", hidden: "" }, this.back, this.menu, this.forward);
  }

  /** @param {Control} stepper */
  draw({ noun, value, count }) {
    const { menu, back, forward } = this;
    const name = noun[0].toUpperCase() + noun.slice(1);
    this.element.hidden = count < 2;
    if (menu.ariaLabel !== `${name} shown` || menu.length !== count) {
      menu.ariaLabel = `${name} shown`;
      menu.replaceChildren(...Array.from({ length: count }, (_, i) => el("option", { value: i + 1 }, `${name} ${i + 1} of ${count}`)));
      back.title = back.ariaLabel = `Previous ${noun}`;
      forward.title = forward.ariaLabel = `Next ${noun}`;
    }
    menu.value = String(value);
    this.markEnds();
  }

  /** A button that was really disabled would drop the focus. */
  markEnds() {
    const { selectedIndex, length } = this.menu;
    this.back.ariaDisabled = String(selectedIndex === 0);
    this.forward.ariaDisabled = String(selectedIndex === length - 1);
  }
}

/** What can be done to the node. Each edit is a button, so moving among them changes nothing. */
export class EditMenu {
  /** @param {Look} look */
  constructor(look) {
    this.look = look;
    /** @type {Map<number, import("./reel.js").Action>} for each node, what takes back the class that it was given here */
    this.undos = new Map();
    this.drawn = "";
    this.summary = el("summary", {}, "Edit");
    this.list = el("div", { tabindex: -1 });
    const onfocusout = (/** @type {FocusEvent} */ { relatedTarget }) => {
      if (!this.element.contains(/** @type {Node} */ (relatedTarget))) this.element.open = false;
    };
    const facts = { class: "gv-edits", hidden: "", onfocusout, onkeydown: (/** @type {KeyboardEvent} */ event) => this.press(event) };
    /** @type {HTMLDetailsElement} */
    this.element = el("details", facts, this.summary, this.list);
  }

  /** @param {number} node @param {Control[]} edits */
  draw(node, edits) {
    const drawn = JSON.stringify(edits);
    if (drawn === this.drawn) return;
    [this.drawn, this.element.hidden] = [drawn, false];
    if (this.list.contains(document.activeElement)) this.summary.focus();
    this.list.replaceChildren(...edits.map((edit) => el("button", { onclick: () => this.make(node, edit) }, edit.text)));
  }

  /** @param {number} node @param {Control} edit */
  make(node, edit) {
    const { look, undos } = this;
    this.shut();
    look.picking = edit.picks && !look.picking ? edit : null;
    look.redraw();
    if (edit.undo) undos.set(node, edit.undo);
    if (edit.action) look.act((edit.undoes && undos.get(node)) || edit.action);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Escape") return this.shut();
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    this.element.open = true;
    const stops = [this.summary, ...this.list.querySelectorAll("button")];
    stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + by]?.focus();
  }

  shut() {
    this.summary.focus();
    this.element.open = false;
  }
}
