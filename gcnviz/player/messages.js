/** Messages that move: one layer at one node, played once, a step at a time. gcnviz/drawing/messages.py describes them. */

import { el, icon, short } from "./dom.js";
import { Drawing, cellColour } from "./messages_drawing.js";
import { layOut, leastHeight, leastWidth, sentences } from "./messages_layout.js";

/** @typedef {import("./reel.js").Panel} Panel */

const STEP_MS = 2600;
const PAINT_MS = 1000 / 40;
const STILL = matchMedia("(prefers-reduced-motion)");
const ICONS = {
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  Resume: "M8 5v14l11-7z",
  Replay: "M12 5V1L7 6l5 5V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
};

export class Messages {
  /** @param {HTMLElement} body @param {import("./marks.js").Look} look */
  constructor(body, look) {
    this.body = body;
    this.look = look;
    /** @type {Panel | undefined} */
    this.panel = undefined;
    /** @type {Drawing | undefined} */
    this.drawing = undefined;
    /** How far it has played, and where it ends, in steps. */
    this.time = this.end = 0;
    this.request = 0;
    this.drawn = "";
    /** @type {number | null} the step under the pointer or the focus, whose sentence is shown at rest */
    this.asked = null;
    const ask = (/** @type {Event} */ { type, target }) => {
      const step = /over|in/.test(type) ? /** @type {HTMLElement} */ (target).closest("[data-step]")?.getAttribute("data-step") : null;
      this.asked = step && Number(step) >= 0 ? Number(step) : null;
      this.show();
    };
    this.picture = el("div", { class: "gv-flow", onpointerover: ask, onpointerleave: ask, onfocusin: ask, onfocusout: ask });
    this.button = el("button", { onclick: () => (this.request ? this.pause() : this.play()) });
    this.sentences = el("div", { class: "gv-sentences" });
    this.key = el("div", { class: "gv-scale" });
    body.append(this.picture, this.key, el("div", { class: "gv-telling" }, this.button, this.sentences));
    this.resizes = new ResizeObserver(() => this.build());
    this.resizes.observe(this.picture);
  }

  /** While the player's own clock runs, a new story is shown finished. @param {Panel} panel @param {Panel} next */
  draw(panel, next, _ = 0, fresh = true) {
    if (!fresh) return;
    const isNew = panel.story !== this.panel?.story;
    const hasEnded = this.time >= this.end;
    const texts = sentences(panel);
    [this.panel, this.end] = [panel, texts.length - 1];
    const drawn = JSON.stringify([panel.story, panel.mixes, panel.stages, panel.words]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    // All the sentences lie in one place, so the picture keeps its size while they take turns.
    this.sentences.replaceChildren(...texts.map((text) => el("p", {}, text)));
    this.picture.style.minHeight = `${leastHeight(panel)}em`;
    this.drawKey(panel);
    if (isNew) this.pause();
    if (isNew || hasEnded || this.time > this.end) [this.time, this.asked] = [this.end, null];
    this.build();
    if (isNew && this.end && next === panel && !STILL.matches) this.play();
  }

  /** @param {Panel} panel */
  drawKey({ mixes, stages }) {
    const strips = [...mixes.map((/** @type {any} */ mix) => mix.total), ...stages.map((/** @type {any} */ stage) => stage.result)];
    this.key.hidden = !strips.length || Boolean(strips[0].text);
    if (this.key.hidden) return;
    const [{ limit }] = strips;
    const cells = [-1, -0.67, -0.33, 0, 0.33, 0.67, 1].map((value) => el("i", { style: `background: ${cellColour(value, this.look)}` }, value ? "" : "0"));
    const others = strips.some((strip) => strip.limit !== limit) ? ", unless a strip has its own ±" : "";
    this.key.replaceChildren(`A cell is a number: ${short(-limit)}`, el("span", { class: "gv-cells" }, ...cells), short(limit) + others);
  }

  build() {
    const { panel, picture } = this;
    if (!panel || !picture.clientWidth) return;
    const em = Math.min(parseFloat(getComputedStyle(picture).fontSize), picture.clientWidth / leastWidth(panel));
    this.drawing = new Drawing(panel, layOut(panel, picture.clientWidth / em, picture.clientHeight / em), this.look, em);
    picture.replaceChildren(this.drawing.element);
    this.show();
  }

  play() {
    if (this.time >= this.end) this.time = 0;
    let last = performance.now();
    const tick = () => {
      const now = performance.now();
      this.request = requestAnimationFrame(tick);
      if (now - last < PAINT_MS) return;
      // A tab that was hidden goes on from where it was.
      [this.time, last] = [Math.min(this.time + Math.min(now - last, 200) / STEP_MS, this.end), now];
      if (this.time < this.end) this.show();
      else this.pause();
    };
    this.request = requestAnimationFrame(tick);
    this.show();
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = 0;
    this.show();
  }

  show() {
    const { time, end, request, button } = this;
    this.drawing?.pose(time);
    const told = request ? Math.floor(time) : (this.asked ?? Math.floor(time));
    [...this.sentences.children].forEach((sentence, step) => sentence.classList.toggle("gv-told", step === told));
    const does = request ? "Pause" : time < end ? "Resume" : "Replay";
    button.hidden = !end;
    if (this.body.dataset.offers === does) return;
    this.body.dataset.offers = does;
    button.title = button.ariaLabel = `${does} the messages`;
    button.replaceChildren(icon(ICONS[does]));
  }

  close() {
    cancelAnimationFrame(this.request);
    this.resizes.disconnect();
  }
}
