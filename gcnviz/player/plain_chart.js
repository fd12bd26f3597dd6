/** A plain chart on the page: its drawing, the readout under the pointer, and its saved picture. */

import { el, short, write } from "./dom.js";
import { drawing } from "./plain_drawing.js";
import { layOut, readout, shown } from "./plain_layout.js";
import { sheet } from "./svg.js";
import { INK, widthOf } from "./svg_text.js";

/** The size of its words, in em, and the least that a small card may bring them to, in pixels. */
const [TYPE, LEAST_TYPE] = [0.78, 11];
const SAVED = { width: 800, height: 440, size: 14 };

/** @type {CanvasRenderingContext2D | undefined} */
let pen;

export class PlainChart {
  /** @param {HTMLElement} body @param {import("./marks.js").Look} look */
  constructor(body, look) {
    this.look = look;
    /** @type {import("./reel.js").Panel} */
    this.panel = {};
    /** @type {import("./plain_layout.js").Plot[]} */
    this.plots = [];
    /** @type {number | null} how far across the pointer is */
    this.pointer = null;
    const onpointermove = (/** @type {PointerEvent} */ { clientX }) => this.point(clientX - body.getBoundingClientRect().left);
    const listeners = { onpointermove, onpointerdown: onpointermove, onpointerleave: () => this.point(null) };
    this.picture = el("div", { class: "gv-plain-chart", role: "img", ...listeners });
    this.rule = el("div", { class: "gv-rule", hidden: "" });
    this.tip = el("div", { class: "gv-tip gv-readout", hidden: "" });
    body.append(this.picture, this.rule, this.tip);
  }

  /** @param {import("./reel.js").Panel} panel */
  draw(panel) {
    this.panel = panel;
    const { picture, look } = this;
    const { clientWidth: width, clientHeight: height } = picture;
    if (!width || !height) return;
    const context = (pen ??= /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d")));
    const size = width < 16 * look.font && look.font <= 16 ? LEAST_TYPE : TYPE * look.font;
    context.font = `${size}px ${getComputedStyle(picture).fontFamily}`;
    const parts = layOut(panel, { width, height, size }, (text) => context.measureText(text).width);
    // `words` escapes all text.
    picture.innerHTML = `<svg width="${width}" height="${height}">${drawing(parts, look.ink, look.paper)}</svg>`;
    picture.ariaLabel = `${panel.title}: ${parts.legend.map(({ text }) => text).join(", ")}`;
    this.plots = parts.plots;
    this.point(this.pointer);
  }

  /** @param {number | null} across */
  point(across) {
    const { rule, tip, picture } = this;
    this.pointer = across;
    const found = across === null ? null : readout(this.plots, across);
    rule.hidden = tip.hidden = !found;
    if (!found) return;
    const { plot, at, values } = found;
    const lines = values.map(({ name, value }) => `${name}: ${plot.y.format ? shown(value, plot.y.format) : short(value)}`);
    write(tip, [`${this.panel.variable} ${short(at)}`, ...lines].join("\n"));
    const x = plot.x.place(at);
    Object.assign(rule.style, { left: `${x}px`, top: `${plot.y.to}px`, height: `${plot.y.from - plot.y.to}px` });
    const left = x < picture.clientWidth / 2 ? x + 8 : x - 8 - tip.offsetWidth;
    tip.style.translate = `${left}px ${Math.min(plot.y.to, picture.clientHeight - tip.offsetHeight)}px`;
  }

  svg() {
    const { panel } = this;
    const svg = drawing(layOut(panel, SAVED, (text) => widthOf(text, SAVED.size)), INK, "white");
    return sheet(panel.title, { ...SAVED, svg }, [panel.caption, panel.source ?? this.look.source]);
  }

  close() {}
}
