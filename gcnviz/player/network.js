/** The network's diagram as a card: its drawing, a picture in each layer, and a button on each. */

import { el, short, write } from "./dom.js";
import { diagram } from "./network_drawing.js";
import { arranged, pictureCorner } from "./network_layout.js";
import { Points } from "./points.js";
import { nodesAsSvg, sheet } from "./svg.js";
import { FONT, INK, legal, widthOf } from "./svg_text.js";

/**
 * @typedef {import("./network_layout.js").Part} Part
 * @typedef {import("./reel.js").Panel} Panel
 */

export class Network {
  /** @param {HTMLElement} body @param {import("./marks.js").Look} look */
  constructor(body, look) {
    this.body = body;
    this.look = look;
    /** @type {Panel} */
    this.panel = {};
    this.chosen = "";
    this.drawing = body.appendChild(el("div", { class: "gv-drawing", "aria-hidden": true }));
    // Folded layers are too thin to be sure of a click, so they are in a menu too.
    this.menu = body.appendChild(el("select", { "aria-label": "Layer", onchange: () => this.show(Number(this.menu.value)) }));
    /** @type {{button: HTMLButtonElement, box: HTMLElement, word: HTMLElement, points: Points, part: Part, picture: Panel}[]} */
    this.slots = [];
  }

  /** @param {Panel} panel @param {Panel} next @param {number} share @param {boolean} fresh @param {boolean} isGliding */
  draw(panel, next, share, fresh, isGliding) {
    if (fresh) this.arrange(panel);
    for (const { points, part, picture } of this.slots) {
      if (picture.xy.length) points.draw(picture, pictureOf(next, part), share, fresh, isGliding);
    }
  }

  /** @param {Panel} panel */
  arrange(panel) {
    const [{ look, slots }, { clientWidth: width, clientHeight: height }] = [this, this.body];
    const font = 0.8 * look.font;
    const layout = arranged((this.panel = panel), width, height, font, (text) => widthOf(text, 0.9 * font));
    this.drawing.innerHTML = `<svg width="${width}" height="${height}">${diagram({ panel, layout, look, font })}</svg>`;
    const parts = layout.parts.filter(({ layers }) => layers.length);
    this.offer(look.live && !look.isRecorded && parts.some(({ kind }) => kind === "fold"));
    while (slots.length > parts.length) slots.pop()?.button.remove();
    parts.forEach((part, i) => {
      const slot = Object.assign((slots[i] ??= this.slot(part)), { part, picture: pictureOf(panel, part) });
      const [x, y] = pictureCorner(layout, part, font);
      const { button, box, word } = slot;
      button.style.cssText = place(part.x, layout.top, part.width, layout.bottom - layout.top);
      box.style.cssText = place(x - part.x, y - layout.top, layout.side, layout.side);
      box.hidden = !slot.picture.xy.length;
      write(word, part.kind === "layer" && box.hidden ? "overflow" : "");
      button.setAttribute("aria-label", (button.title = described(panel, part)));
      button.setAttribute("aria-pressed", String(part.layers.includes(panel.chosen)));
    });
  }

  /** @param {boolean} isNeeded */
  offer(isNeeded) {
    const { menu, panel: { layers, chosen } } = this;
    const names = layers.map((/** @type {Panel} */ { name }) => `Show ${name.toLowerCase()}`);
    menu.hidden = !isNeeded;
    if (menu.textContent !== names.join("")) menu.replaceChildren(...names.map((/** @type {string} */ name, /** @type {number} */ value) => el("option", { value }, name)));
    // Frames that pass while the menu is in use must not undo a choice.
    if (this.chosen !== `${chosen} of ${names}`) [menu.value, this.chosen] = [String(chosen), `${chosen} of ${names}`];
  }

  /** @param {number} layer */
  show(layer) {
    this.look.act({ set: { layer: String(layer), ...(this.panel.isInspected ? { worked: "" } : {}) } });
  }

  /** In a fold, a click chooses the layer under it, and a key the middle one. @param {Part} part */
  slot(part) {
    const onclick = (/** @type {MouseEvent} */ { detail, clientX }) => {
      const [{ layers }, { left, width }] = [slot.part, button.getBoundingClientRect()];
      const index = Math.floor(layers.length * (detail ? (clientX - left) / width : 0.5));
      this.show(layers[Math.max(0, Math.min(index, layers.length - 1))]);
    };
    const [box, word] = [el("div"), el("span")];
    const button = this.body.appendChild(el("button", { onclick, ...(this.look.live ? {} : { disabled: "" }) }, box, word));
    const slot = { button, box, word, points: new Points(box, this.look), part, picture: {} };
    return slot;
  }

  async svg() {
    const [{ panel }, look, width, height, font] = [this, { ...this.look, ink: INK, paper: "white" }, 1300, 150, 14];
    const layout = arranged(panel, width, height, font, (text) => widthOf(text, font));
    const pictures = layout.parts.filter((part) => pictureOf(panel, part).xy.length).map((part) => {
      return `<g transform="translate(${pictureCorner(layout, part, font)})">${nodesAsSvg(pictureOf(panel, part), look, layout.side)}</g>`;
    });
    const svg = legal(`<g font-family="${FONT}">${diagram({ panel, layout, look, font })}${pictures.join("")}</g>`);
    return sheet(panel.title, { svg, width, height }, [panel.caption, look.source]);
  }
}

/** @param {Panel} panel @param {Part} part @returns {Panel} */
function pictureOf({ nodes, views }, { kind, layers }) {
  const view = kind === "layer" ? views?.find((/** @type {Panel} */ { layer }) => layer === layers[0]) : null;
  return { nodes, xy: view?.xy ?? [], fixed: true };
}

/** What a block or a fold shows, in words. @param {Panel} panel @param {Part} part */
function described({ layers: all, signal, dead, noun }, { kind, layers }) {
  const last = layers[layers.length - 1];
  const { name, holds, steps = [], skips } = all[last];
  const deaths = layers.reduce((sum, layer) => sum + dead[layer], 0);
  const subject = kind === "fold" && layers.length > 1 ? `${all[layers[0]].name} to ${noun} ${last}, each` : name;
  const facts = [holds, steps.join(", then "), skips.length && "with a skip connection"].filter(Boolean).join("; ");
  const size = signal[last] === null ? "The signal has overflowed." : `The signal leaves with size ${short(signal[last])}.`;
  return `${subject}: ${facts}. ${size}${deaths ? ` Dead units: ${deaths}.` : ""}`;
}

/** @param {...number} sides the left, the top, the width and the height */
function place(...sides) {
  return ["left", "top", "width", "height"].map((name, i) => `${name}: ${Math.round(sides[i])}px;`).join(" ");
}
