/** Moving about in the graph or the t-SNE: zoom, pan, and finding a node by its name. */

import { el } from "./dom.js";

/** @typedef {{scale: number, x: number, y: number}} Zoom x and y are the middle's shift in pixels */

/** @type {Zoom} */
export const WHOLE = { scale: 1, x: 0, y: 0 };
const MOST = 24;
let lists = 0;

export class Explorer {
  /** @param {import("./points.js").Points} points */
  constructor(points) {
    const { look, canvas } = (this.points = points);
    this.zoom = WHOLE;
    /** How far the pointer has moved since it went down. A drag is no click. */
    this.dragged = 0;
    /** @type {unknown} the nodes whose names are suggested */
    this.named = null;
    /** Whether the next chosen node was typed, and so may lie outside the zoomed picture. */
    this.seeking = false;
    this.names = el("datalist", { id: `gv-names-${lists++}` });
    const facts = { type: "search", placeholder: "Find a node", "aria-label": "Find a node", list: this.names.id };
    this.search = el("input", { ...facts, onfocus: () => this.suggest(), onchange: () => this.find() });
    const button = (/** @type {string} */ name, /** @type {string} */ sign, /** @type {number} */ factor) => {
      return el("button", { "aria-label": name, title: name, onclick: () => this.scale(factor) }, sign);
    };
    this.outwards = [button("Zoom out", "−", 1 / 2), button("Show all", "⤢", 0)];
    this.inwards = button("Zoom in", "+", 2);
    const zooms = el("span", {}, this.inwards, ...this.outwards);
    this.tools = el("div", { class: "gv-tools" }, ...(look.live ? [this.search, this.names] : []), zooms);
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", () => (this.dragged = 0));
    canvas.addEventListener("pointermove", (event) => this.drag(event));
  }

  /** @param {import("./reel.js").Panel} panel */
  draw({ places, onGraph, nodes, chosen }) {
    [this.tools.hidden, this.search.hidden] = [!places, !onGraph];
    if (!places) this.zoom = WHOLE;
    const index = this.seeking && chosen !== this.chosen ? nodes.ids.indexOf(chosen?.id) : -1;
    if (index >= 0 && this.points.scene) {
      const [{ at }, { clientWidth, clientHeight }] = [this.points.scene, this.points.canvas];
      this.seeking = false;
      this.place(this.zoom.scale, this.zoom.x + clientWidth / 2 - at[2 * index], this.zoom.y + clientHeight / 2 - at[2 * index + 1]);
    }
    /** @type {unknown} */
    this.chosen = chosen;
    for (const button of this.outwards) button.hidden = this.zoom.scale === 1;
    this.points.canvas.style.touchAction = this.zoom.scale === 1 ? "" : "none";
  }

  /** What the tools cover before any zoom. @returns {import("./fitting.js").Corners} */
  get corners() {
    return { left: this.search.offsetWidth, right: this.inwards.offsetWidth, height: this.tools.offsetTop + this.inwards.offsetHeight };
  }

  suggest() {
    const { names } = this.points.panel.nodes;
    if (names !== this.named) this.names.replaceChildren(...(names ?? []).map((/** @type {string} */ value) => el("option", { value })));
    this.named = names;
  }

  /** The server looks the name up, since it also knows the nodes that are not drawn. */
  find() {
    const name = this.search.value.trim();
    if (!name) return;
    [this.search.value, this.seeking] = ["", true];
    this.points.choose(name);
  }

  /** Scrolling down over the whole picture scrolls the page. @param {WheelEvent} event */
  wheel(event) {
    if (this.tools.hidden || (this.zoom.scale === 1 && event.deltaY >= 0)) return;
    event.preventDefault();
    const { clientWidth, clientHeight } = this.points.canvas;
    this.scale(Math.exp(-Math.max(-150, Math.min(event.deltaY, 150)) / 300), event.offsetX - clientWidth / 2, event.offsetY - clientHeight / 2);
  }

  /** @param {PointerEvent} event */
  drag({ buttons, clientX, clientY }) {
    const [x, y] = this.pointer ?? [clientX, clientY];
    /** @type {number[] | undefined} */
    this.pointer = buttons ? [clientX, clientY] : undefined;
    if (!buttons || this.zoom.scale === 1 || !this.dragged++) return;
    this.place(this.zoom.scale, this.zoom.x + clientX - x, this.zoom.y + clientY - y);
    this.points.look.redraw();
  }

  /** About a point that is given from the middle, and stays where it is. @param {number} factor */
  scale(factor, x = 0, y = 0) {
    const scale = Math.max(1, Math.min(this.zoom.scale * factor, MOST));
    const growth = scale / this.zoom.scale;
    this.place(scale, x + growth * (this.zoom.x - x), y + growth * (this.zoom.y - y));
    this.points.look.redraw();
  }

  /** The picture cannot be pushed out of sight. @param {number} scale @param {number} x @param {number} y */
  place(scale, x, y) {
    const { clientWidth, clientHeight } = this.points.canvas;
    const within = (/** @type {number} */ shift, /** @type {number} */ side) => Math.max((-scale * side) / 2, Math.min(shift, (scale * side) / 2));
    this.zoom = scale === 1 ? WHOLE : { scale, x: within(x, clientWidth), y: within(y, clientHeight) };
  }
}
