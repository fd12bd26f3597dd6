/** The confusion matrix. A click on a cell picks out its nodes in the pictures. */

import { el } from "./dom.js";
import { MOST_CLASSES, classMark, glyph } from "./marks.js";

export class Confusion {
  /** @param {import("./marks.js").Look} look */
  constructor(look) {
    this.look = look;
    this.element = el("div", { class: "gv-over", hidden: "" });
    this.caption = el("caption");
    this.tabled = "";
  }

  /** Cells are kept between frames, so that one can be clicked while the run plays. @param {import("./reel.js").Panel} subject */
  draw({ nodes, predicted, epoch }) {
    const { look } = this;
    const classes = Array.from(nodes.classes.slice(0, MOST_CLASSES).keys());
    if (this.tabled !== String(nodes.classes)) {
      this.tabled = String(nodes.classes);
      const head = (/** @type {number} */ i, /** @type {Node[]} */ ...more) => {
        return el("th", { title: nodes.classes[i] }, el("div", {}, ...more, glyph(classMark(i, look), look.ink)));
      };
      const cell = (/** @type {number} */ truth, /** @type {number} */ guess) => {
        const onclick = () => {
          look.selected = String(look.selected) === String([truth, guess]) ? null : [truth, guess];
          look.redraw();
        };
        const title = `${nodes.classes[truth]}, predicted as ${nodes.classes[guess]}`;
        return el("td", {}, el("button", { title, onclick }));
      };
      const rows = classes.map((truth) => {
        return el("tr", {}, head(truth, el("span", {}, nodes.classes[truth])), ...classes.map((guess) => cell(truth, guess)));
      });
      const top = el("tr", {}, el("th"), ...classes.map((guess) => head(guess)));
      const title = "Counts of the drawn nodes, without the training nodes. Click a cell.";
      this.element.replaceChildren(el("table", { class: "gv-confusion", title }, this.caption, top, ...rows));
    }
    const answered = predicted.includes(-1) ? ", only those with an answer" : "";
    this.caption.textContent = `Epoch ${epoch}, no training nodes${answered}. True ↓, predicted →`;
    const counts = classes.map(() => classes.map(() => 0));
    nodes.labels.forEach((/** @type {number} */ truth, /** @type {number} */ i) => {
      if (counts[truth]?.[predicted[i]] !== undefined && !nodes.train?.[i]) counts[truth][predicted[i]]++;
    });
    this.element.querySelectorAll("button").forEach((button, i) => {
      const [truth, guess] = [Math.floor(i / classes.length), i % classes.length];
      const share = counts[truth][guess] / (counts[truth].reduce((sum, count) => sum + count) || 1);
      button.textContent = String(counts[truth][guess]);
      button.style.setProperty("--share", `${Math.round(45 * Math.sqrt(share))}%`);
      button.setAttribute("aria-pressed", String(String(look.selected) === String([truth, guess])));
    });
  }
}
