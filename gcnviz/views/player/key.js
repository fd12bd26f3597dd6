/** The key: the legend, the switches for fill and edges, and the confusion matrix. */

import { el } from "./dom.js";
import { classMark, markAsSvg } from "./marks.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./reel.js").Panel} Panel
 */

const MOST_CLASSES = 24;

/** @param {Panel} panel @param {Look} look @returns {{mark: Mark, text: string}[]} */
export function legend({ nodes, predicted }, look) {
  const grey = classMark(-1, look);
  const entries = nodes.classes.slice(0, MOST_CLASSES).map((/** @type {string} */ text, /** @type {number} */ i) => {
    return { mark: classMark(i, look), text };
  });
  if (nodes.classes.length > MOST_CLASSES) {
    entries.push({ mark: { shape: 0, colour: "transparent" }, text: `and ${nodes.classes.length - MOST_CLASSES} more` });
  }
  if (predicted) entries.push({ mark: { ...grey, hollow: true }, text: "a mistake" });
  if (!(predicted && look.predicted) && nodes.labels.includes(-1)) entries.push({ mark: grey, text: "no label" });
  if (nodes.train) entries.push({ mark: { ...grey, ringed: true }, text: "training node" });
  return entries;
}

export class Key {
  /** @param {HTMLElement} body @param {Look} look */
  constructor(body, look) {
    this.look = look;
    this.confusion = false;
    this.drawn = "";
    this.content = el("div");
    this.matrix = el("div");
    this.caption = el("caption");
    this.tabled = "";
    this.switches = el(
      "div",
      { class: "gv-switches" },
      this.switch("Edges", look.edges, (on) => (look.edges = on)),
      this.switch("Predicted class", look.predicted, (on) => (look.predicted = on)),
      this.switch("Confusion matrix", false, (on) => ([this.confusion, look.selected] = [on, null])),
    );
    body.append(el("div", {}, this.matrix, this.content), this.switches);
  }

  /** @param {string} words @param {boolean} checked @param {(on: boolean) => unknown} set */
  switch(words, checked, set) {
    const box = el("input", { type: "checkbox", onchange: () => (set(box.checked), this.look.redraw()) });
    box.checked = checked;
    return el("label", {}, box, words);
  }

  /** @param {Panel} panel @param {Panel} next @param {number} share @param {boolean} fresh */
  draw({ subject }, next, share, fresh) {
    if (!fresh || !subject) return;
    this.switches.hidden = !subject.predicted;
    this.matrix.hidden = !(this.confusion && subject.predicted);
    if (!this.matrix.hidden) this.drawConfusion(subject);
    const entries = legend(subject, this.look);
    const drawn = JSON.stringify([entries, this.look.ink, this.look.font]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const items = entries.map(({ mark, text }) => el("li", { title: text }, this.glyph(mark), el("span", {}, text)));
    this.content.replaceChildren(el("ul", { class: "gv-legend" }, ...items));
  }

  /** Cells are kept between frames, so that one can be clicked while the run plays. @param {Panel} subject */
  drawConfusion({ nodes, predicted, epoch }) {
    const { look } = this;
    const classes = Array.from(nodes.classes.slice(0, MOST_CLASSES).keys());
    if (this.tabled !== String(nodes.classes)) {
      this.tabled = String(nodes.classes);
      const head = (/** @type {number} */ i) => el("th", { title: nodes.classes[i] }, this.glyph(classMark(i, look)));
      const cell = (/** @type {number} */ truth, /** @type {number} */ guess) => {
        const onclick = () => {
          look.selected = String(look.selected) === String([truth, guess]) ? null : [truth, guess];
          look.redraw();
        };
        const title = `${nodes.classes[truth]}, predicted as ${nodes.classes[guess]}`;
        return el("td", {}, el("button", { title, onclick }));
      };
      const rows = classes.map((truth) => el("tr", {}, head(truth), ...classes.map((guess) => cell(truth, guess))));
      const top = el("tr", {}, el("th"), ...classes.map(head));
      this.matrix.replaceChildren(el("table", { class: "gv-confusion", title: "Counts of the drawn nodes, without the training nodes. Click a cell." }, this.caption, top, ...rows));
    }
    this.caption.textContent = `Epoch ${epoch}, no training nodes. True ↓, predicted →`;
    const counts = classes.map(() => classes.map(() => 0));
    nodes.labels.forEach((/** @type {number} */ truth, /** @type {number} */ i) => {
      if (counts[truth]?.[predicted[i]] !== undefined && !nodes.train?.[i]) counts[truth][predicted[i]]++;
    });
    this.matrix.querySelectorAll("button").forEach((button, i) => {
      const [truth, guess] = [Math.floor(i / classes.length), i % classes.length];
      const share = counts[truth][guess] / (counts[truth].reduce((sum, count) => sum + count) || 1);
      button.textContent = String(counts[truth][guess]);
      button.style.setProperty("--share", `${Math.round(45 * Math.sqrt(share))}%`);
      button.setAttribute("aria-pressed", String(String(look.selected) === String([truth, guess])));
    });
  }

  /** @param {Mark} mark */
  glyph(mark) {
    const shape = markAsSvg(mark, "17 17", mark.ringed ? 8 : 11, this.look.ink);
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 34 34">${shape}</svg>`;
    return el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: "" });
  }
}
