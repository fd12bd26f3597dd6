/** The confusion matrix. A click on a cell picks out its nodes in the pictures. */

import { el } from "./dom.js";
import { MOST_CLASSES, classMark, glyph } from "./marks.js";

const NO_ANSWER = -1;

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
    const guesses = predicted.includes(NO_ANSWER) ? [...classes, NO_ANSWER] : classes;
    if (this.tabled !== String([nodes.classes, guesses])) {
      this.tabled = String([nodes.classes, guesses]);
      const head = (/** @type {number} */ i, /** @type {Node[]} */ ...more) => {
        if (i === NO_ANSWER) return el("th", { title: "All class scores are equal. Accuracy counts that as a guess of the first class." }, "no answer");
        return el("th", { title: nodes.classes[i] }, el("div", {}, ...more, glyph(classMark(i, look), look.ink)));
      };
      const cell = (/** @type {number} */ truth, /** @type {number} */ guess) => {
        const onclick = () => {
          look.selected = String(look.selected) === String([truth, guess]) ? null : [truth, guess];
          look.redraw();
        };
        const title = `${nodes.classes[truth]}, ${guess === NO_ANSWER ? "with no answer" : `predicted as ${nodes.classes[guess]}`}`;
        return el("td", {}, el("button", { title, onclick }));
      };
      const rows = classes.map((truth) => {
        return el("tr", {}, head(truth, el("span", {}, nodes.classes[truth])), ...guesses.map((guess) => cell(truth, guess)));
      });
      const top = el("tr", {}, el("th"), ...guesses.map((guess) => head(guess)));
      const title = "Counts of the drawn nodes, without the training nodes. Click a cell.";
      this.element.replaceChildren(el("table", { class: "gv-confusion", title }, this.caption, top, ...rows));
    }
    this.caption.textContent = `Epoch ${epoch}, without the training nodes. True ↓, predicted →`;
    const counts = classes.map(() => guesses.map(() => 0));
    nodes.labels.forEach((/** @type {number} */ truth, /** @type {number} */ i) => {
      const column = guesses.indexOf(predicted[i]);
      if (counts[truth] && column >= 0 && !nodes.train?.[i]) counts[truth][column]++;
    });
    this.element.querySelectorAll("button").forEach((button, i) => {
      const [truth, column] = [Math.floor(i / guesses.length), i % guesses.length];
      const share = counts[truth][column] / (counts[truth].reduce((sum, count) => sum + count) || 1);
      button.textContent = String(counts[truth][column]);
      button.style.setProperty("--share", `${Math.round(45 * Math.sqrt(share))}%`);
      button.setAttribute("aria-pressed", String(String(look.selected) === String([truth, guesses[column]])));
    });
  }
}
