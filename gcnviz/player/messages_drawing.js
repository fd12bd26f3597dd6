/** The parts of the moving messages as elements, and how each stands at any moment. */

import { el, shape, short } from "./dom.js";
import { signalColour } from "./marks.js";
import { SENDING, SUMMING, along, eased, pathOf } from "./messages_layout.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./messages_layout.js").Box} Box
 * @typedef {import("./messages_layout.js").Layout} Layout
 * @typedef {import("./messages_layout.js").Part} Part
 * @typedef {import("./reel.js").Panel} Panel
 * @typedef {(time: number) => void} Pose puts a part where it is at a time, which is counted in steps
 */

/** Every value but 0 has at least this much colour. */
const PALEST = 0.12;
const HAIRLINE = 0.05;
/** The part of a step in which things move. The rest is for reading. */
const MOVING = 0.55;

/** @param {number} value from -1 to 1 @param {Look} look */
export function cellColour(value, { palette }) {
  const share = value && PALEST + (1 - PALEST) * Math.min(Math.abs(value), 1);
  return `color-mix(in srgb, ${value < 0 ? palette.negative : palette.positive} ${Math.round(100 * share)}%, transparent)`;
}

export class Drawing {
  /** @param {Panel} panel @param {Layout} layout @param {Look} look @param {number} em in pixels */
  constructor(panel, layout, look, em) {
    this.layout = layout;
    this.look = look;
    this.em = em;
    /** @type {Pose[]} */
    this.poses = [];
    this.lines = shape("g", { transform: `scale(${em})` });
    this.element = el("div", { style: `font-size: ${em}px` }, shape("svg", { "aria-hidden": true }, this.lines));
    const [first] = layout.edges;
    if (first && panel.words.senders) this.headings(panel, first.box);
    for (const edge of layout.edges) this.sender(edge);
    const limit = (first?.sender ?? layout.rows[0])?.strip.limit;
    for (const row of layout.rows) this.row(row, row.strip.limit !== limit);
    layout.edges.forEach((edge, i) => this.message(edge, i / layout.edges.length));
  }

  /** @param {number} time */
  pose(time) {
    for (const pose of this.poses) pose(time);
  }

  /** @template {HTMLElement} E @param {E} element @param {Box} box */
  place(element, { x, y, width, height }) {
    const sides = { left: x, top: y - height / 2, width, height };
    for (const [name, length] of Object.entries(sides)) element.style.setProperty(name, `${length * this.em}px`);
    return this.element.appendChild(element);
  }

  /** @param {Part} strip @param {Box} box @param {number} factor by which its values are multiplied */
  strip({ values, limit, names, text }, box, factor = 1) {
    if (text) {
      const disc = el("div", { class: "gv-disc" }, text);
      disc.style.background = signalColour(values[0] / limit, this.look);
      disc.style.color = Math.abs(values[0] / limit) > 0.75 ? "white" : "#111";
      return this.place(disc, box);
    }
    const room = box.width / values.length;
    const cells = Array.from(values, (/** @type {number} */ value, i) => {
      const number = short(factor * value);
      const fitting = [`${names[i]}: ${number}`, number].find((words) => room > Math.max(3.8, 0.5 * words.length) && box.height > 1);
      const cell = el("i", { title: `${names[i]}: ${number}` }, fitting ?? "");
      cell.style.background = cellColour((factor * value) / limit, this.look);
      if (fitting && Math.abs(factor * value) > 0.75 * limit) cell.style.color = "white";
      return cell;
    });
    return this.place(el("div", { class: room > 0.4 ? "gv-cells gv-apart" : "gv-cells" }, ...cells), box);
  }

  /** @param {Panel} panel @param {Box} box of the first sender */
  headings({ words, mixes }, box) {
    const [y, end] = [box.y - box.height / 2 - 0.95, box.x + box.width];
    const { holds } = mixes[0].total;
    const what = holds.includes("feature") ? [el("b", {}, holds)] : [el("b", {}, words.senders), el("small", {}, holds)];
    this.place(el("div", { class: "gv-label", "data-step": SENDING, tabindex: 0 }, ...what), { x: 0, y, width: end, height: 1.2 });
    this.place(el("div", { class: "gv-label" }, el("b", {}, words.edges)), { x: end + 0.3, y, width: this.layout.spine - end - 0.6, height: 1.2 });
  }

  /** @param {import("./messages_layout.js").Edge} edge */
  sender(edge) {
    const { layout, look } = this;
    const { sender: { strip, coefficient, written, action }, box, thickness } = edge;
    const isBundle = coefficient === null;
    for (const offset of isBundle ? [-0.25, 0, 0.25] : [0]) {
      const facts = isBundle ? {} : { "data-coefficient": coefficient, "stroke-dasharray": coefficient < 0 ? "0.45 0.2" : "none" };
      this.lines.append(shape("path", { class: "gv-edge", d: pathOf(layout, edge, offset), "stroke-width": Math.max(thickness, HAIRLINE), ...facts }));
    }
    const name = action && look.live ? el("button", { onclick: () => look.act(action) }, strip.label) : el("span", {}, strip.label);
    this.place(el("div", { class: "gv-sender", title: strip.label }, name), { x: 0, y: box.y, width: layout.names - 0.3, height: 1.3 });
    this.strip(strip, box).dataset.step = String(SENDING);
    const end = box.x + box.width + 0.25;
    this.place(el("div", { class: "gv-factor", "data-step": SENDING }, el("span", {}, written)), { x: end, y: box.y, width: layout.bend - end, height: 1.15 });
  }

  /** A copy of a sender's strip travels to the sum, and is multiplied on the way. @param {import("./messages_layout.js").Edge} edge @param {number} delay from 0 to 1 */
  message(edge, delay) {
    const { sender, box, to } = edge;
    const { bend, spine, isNumbers, edges } = this.layout;
    // Products that had to be rounded might not add up as printed, so such numbers travel as they are.
    const isRounded = isNumbers && edges.some(({ sender: { coefficient, strip } }) => !Number.isInteger(+(100 * coefficient * strip.values[0]).toFixed(6)));
    const copies = [1, isRounded ? 1 : (sender.coefficient ?? 1)].map((factor) => this.copy(sender.strip, box, factor));
    const [from, end] = [box.x + box.width / 2, to.box.x + to.box.width / 2];
    const shrunk = isNumbers ? 0.75 : 0.45;
    // Messages wait in a fan before the sum, so that each can still be seen.
    const waits = (Math.min(spine - 0.7 - (shrunk * box.width) / 2, (bend + spine) / 2) - from) / (end - from);
    this.poses.push((time) => {
      const sent = eased((time - SENDING - 0.1 - 0.3 * delay) / 0.6);
      const summed = eased((time - SUMMING - 0.2 * delay) / (MOVING - 0.2));
      const [x, y] = along(this.layout, edge, waits * sent + (1 - waits) * summed);
      const small = 1 - (1 - shrunk) * eased(2 * sent);
      const [across, down] = [[small, to.box.width / box.width], [Math.max(small, 0.75), to.box.height / box.height]].map(([before, after]) => before + summed * (after - before));
      const seen = sent && 1 - eased((summed - 0.7) / 0.3);
      copies.forEach((copy, i) => {
        const opacity = seen * (i ? eased(sent) : Number(sent < 1));
        move(copy, opacity, [(x - from) * this.em, (y - box.y) * this.em], [across, down]);
        copy.classList.toggle("gv-clear", summed > 0.5);
      });
    });
  }

  /** @param {Part} strip @param {Box} box */
  copy(strip, box, factor = 1) {
    const { text, values } = strip;
    const scaled = text && factor !== 1 ? { ...strip, values: [factor * values[0]], text: String(+(factor * values[0]).toFixed(2)).replace("-", "−") } : strip;
    const copy = this.strip(scaled, box, factor);
    copy.classList.add("gv-moving");
    copy.ariaHidden = "true";
    return copy;
  }

  /** A strip on the right. Those that it is made from slide into its place. @param {import("./messages_layout.js").Row} row @param {boolean} hasOwnScale */
  row(row, hasOwnScale) {
    const { rows, spine, isNumbers } = this.layout;
    const { strip, sign, step, box } = row;
    const above = rows.slice(0, rows.indexOf(row));
    const before = above.filter((other) => other.sign && other.step === step - 1);
    const remark = hasOwnScale ? `±${short(strip.limit)}` : "";
    const holds = sign === "W" || strip === rows.at(-1)?.strip ? strip.holds : "";
    const hasRoom = 0.5 * (strip.label + holds + remark).length + 0.8 < box.width;
    const words = [el("b", {}, strip.label), el("small", {}, hasRoom ? holds : ""), el("small", {}, remark)].slice(0, isNumbers ? 1 : 3);
    const facts = { class: isNumbers ? "gv-label gv-over-disc" : "gv-label", "data-step": step, title: strip.label, ...(sign && !isNumbers ? { tabindex: 0 } : {}) };
    const label = this.place(el("div", facts, ...words), { ...box, y: box.y - box.height / 2 - 0.6, height: 1.2 });
    this.place(el("div", { class: isNumbers ? "gv-disc gv-empty" : "gv-empty" }), box);
    const result = this.strip(strip, box);
    Object.assign(result.dataset, { step, result: strip.label });
    const size = Math.min(1.6, 1.7 * box.height);
    const disc = sign && this.place(el("div", { class: "gv-sign", "data-step": step }, sign), { x: spine - size / 2, y: box.y, width: size, height: size });
    const line = sign && before.length ? this.lines.appendChild(shape("path", { class: "gv-spine", d: `M${spine} ${before[0].box.y}V${box.y}` })) : null;
    const sources = sign && step > SUMMING ? [...before, ...above.filter((other) => other.step === step)] : [];
    const copies = sources.map((source) => this.copy(source.strip, source.box));
    this.poses.push((time) => {
      const share = (time - step) / MOVING;
      const shown = sign ? eased((share - 0.6) / 0.4) : eased(4 * share);
      result.style.opacity = String(shown);
      for (const part of [label, line]) part?.classList.toggle("gv-later", time < step);
      if (disc) disc.dataset.state = time < step ? "later" : time < step + 1 ? "now" : "done";
      copies.forEach((copy, i) => move(copy, share > 0 ? 1 - shown : 0, [0, eased(share / 0.7) * (box.y - sources[i].box.y) * this.em], [1, 1]));
    });
  }
}

/** @param {HTMLElement} element @param {number} opacity @param {number[]} by @param {number[]} scale */
function move(element, opacity, [x, y], scale) {
  element.hidden = !opacity;
  if (opacity) Object.assign(element.style, { opacity, transform: `translate(${x}px, ${y}px) scale(${scale})` });
}
