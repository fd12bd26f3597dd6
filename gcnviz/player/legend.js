/** The key: the legend, and the switches for colour, edges and the confusion matrix. */

import { Confusion } from "./confusion.js";
import { el } from "./dom.js";
import { markedBridges, showsEdges } from "./edges.js";
import { BOX_COLOUR, LARGE_LATTICE, MOST_CLASSES, classMark, glyph, hasRings, noAnswer, showsBeacons } from "./marks.js";
import { COLOURS } from "./picture.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./reel.js").Panel} Panel
 */

/** It names the first `most` classes. @param {Panel} panel @param {Look} look @returns {{mark: Mark, text: string}[]} */
export function legend(panel, look, most = MOST_CLASSES) {
  const { nodes, predicted, colouring = "class", changed, chosen, reach } = panel;
  const lacksAnswers = predicted?.includes(-1);
  const pale = panel.onGraph && nodes.lattice > LARGE_LATTICE ? " (pale, where nodes are tiny)" : "";
  const mistake = `a mistake${lacksAnswers && colouring === "class" ? ", or no answer" : ""}${pale}`;
  const grey = classMark(-1, look);
  const blank = { shape: 0, colour: "transparent" };
  const classes = colouring === "activations" ? [] : nodes.classes;
  const entries = classes.slice(0, most).map((/** @type {string} */ text, /** @type {number} */ i) => {
    return { mark: classMark(i, look), text };
  });
  /** @type {[unknown, Mark, string][]} */
  const others = [
    [classes.length > most, blank, `and ${classes.length - most} more`],
    [new Set(entries.map((/** @type {{mark: Mark}} */ { mark }) => mark.shape + mark.colour)).size < entries.length, blank, "some classes share a mark"],
    [colouring === "activations", grey, "the average node; alike activations have alike colours"],
    [colouring === "confidence", grey, `a guess: the greyer, the nearer to ${Math.round(100 / classes.length)}%`],
    [predicted && ["class", "predicted"].includes(colouring), { ...grey, hollow: true }, mistake],
    [lacksAnswers && ["predicted", "confidence"].includes(colouring), noAnswer(look), "no answer"],
    [(colouring === "class" || panel.isPaired) && nodes.labels.includes(-1), grey, "no label"],
    [showsBeacons(panel), { ...grey, large: true }, "beacon"],
    [hasRings(nodes), { ...grey, ringed: true }, "training node"],
    [changed, { ...grey, boxed: true }, "changed by the edits"],
    [chosen && reach !== null, { shape: 0, colour: `${grey.colour}40` }, "out of reach"],
  ];
  return [...entries, ...others.filter(([applies]) => applies).map(([, mark, text]) => ({ mark, text })), ...edgeLegend(panel, look)];
}

/** The kinds of edge that have a style of their own. @param {Panel} panel @param {Look} look @returns {{mark: Mark, text: string}[]} */
export function edgeLegend(panel, look) {
  const { nodes } = panel;
  const kinds = [
    { ends: markedBridges(nodes), text: "bridge", mark: { shape: 0, colour: look.ink, dashes: "none" } },
    { ends: nodes.shortcuts, text: `short cut${panel.onGraph && nodes.lattice > LARGE_LATTICE ? " (zoom in to see)" : ""}`, mark: { shape: 0, colour: look.palette.shortcut, dashes: "0.45 0.3" } },
    { ends: nodes.cut, text: "cut edge", mark: { shape: 0, colour: BOX_COLOUR, dashes: "0.7 0.45" } },
    { ends: nodes.joined, text: "added edge", mark: { shape: 0, colour: BOX_COLOUR, dashes: "none" } },
  ];
  return showsEdges(panel, look) && !panel.widths ? kinds.filter(({ ends }) => ends.length) : [];
}

export class Key {
  /** @param {HTMLElement} body @param {Look} look */
  constructor(body, look) {
    this.look = look;
    this.drawn = "";
    this.content = el("ul", { class: "gv-legend" });
    this.confusion = new Confusion(look);
    this.showsMatrix = false;
    const options = Object.entries(COLOURS).map(([value, words]) => el("option", { value }, words));
    const both = el("option", { value: "" }, "automatic");
    this.colour = el("select", { "aria-label": "Colour", onchange: () => look.choose(this.colour.value) }, both, ...options);
    this.edges = this.switch("Edges", look.edges, (on) => (look.edges = on));
    const matrix = this.switch("Confusion matrix", false, (on) => ([this.showsMatrix, look.selected] = [on, null]));
    this.switches = el("div", { class: "gv-switches" }, this.edges, el("label", {}, "Colour", this.colour), matrix);
    body.append(this.content, this.switches, this.confusion.element);
  }

  /** @param {string} words @param {boolean} checked @param {(on: boolean) => unknown} set */
  switch(words, checked, set) {
    const box = el("input", { type: "checkbox", onchange: () => (set(box.checked), this.look.redraw()) });
    box.checked = checked;
    return el("label", {}, box, words);
  }

  /** The key's height decides how much room the pictures have, so it is drawn before them. @param {Panel} panel */
  label({ subject }) {
    if (!subject) return;
    [this.switches.hidden, this.edges.hidden] = [!subject.predicted, Boolean(subject.edges)];
    for (const option of this.colour.options) option.hidden = !(option.value ? subject.offered?.includes(option.value) : subject.isPaired);
    const colour = subject.isPaired && !this.look.colour ? "" : subject.colouring;
    if (this.colour.value !== colour) this.colour.value = colour;
    this.confusion.element.hidden = !(this.showsMatrix && subject.predicted);
    if (!this.confusion.element.hidden) this.confusion.draw(subject);
    const entries = legend(subject, this.look);
    const drawn = JSON.stringify([entries, this.look.ink]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.content.replaceChildren(...entries.map(({ mark, text }) => el("li", { title: text }, glyph(mark, this.look.ink), el("span", {}, text))));
  }
}
