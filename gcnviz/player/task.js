/** The playground's heading: the task, what to try, and the one score. */

import { el, write } from "./dom.js";

const FIRST_LESSON = { page: "lessons", set: { lesson: "first-hop" } };

export class Task {
  /** @param {import("./marks.js").Look} look */
  constructor(look) {
    this.question = el("h2");
    this.about = el("span");
    this.advice = el("b");
    const onclick = () => look.act(FIRST_LESSON);
    const lesson = look.live ? [el("button", { class: "gv-link", onclick }, "New to this? Start small")] : [];
    const words = el("div", {}, this.question, el("p", {}, this.about, " ", this.advice, " ", ...lesson));
    this.name = el("span");
    this.measured = el("small");
    this.number = el("b");
    const meaning = el("span", {}, this.name, this.measured);
    this.score = el("div", { class: "gv-score", "data-testid": "score" }, this.number, meaning);
    this.element = el("header", { class: "gv-task", hidden: "" }, words, this.score);
  }

  /**
   * Beside a depth slider it keeps its room while it waits, so that the slider stays where it is.
   * @param {Record<string, string> | undefined} task @param {{text: string} | undefined} score @param {boolean} hasSlider
   */
  draw(task, score, hasSlider) {
    if (this.element.hidden !== !(task || hasSlider)) this.element.hidden = !this.element.hidden;
    this.element.classList.toggle("gv-blank", !task);
    if (!task) return;
    write(this.question, task.question);
    write(this.about, task.about);
    write(this.advice, hasSlider ? task.advice : "");
    write(this.name, task.score);
    write(this.measured, task.measured);
    write(this.number, score?.text ?? "…");
  }
}
