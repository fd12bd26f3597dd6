/** Tables and small matrices. */

import { el } from "./dom.js";

/** @typedef {import("./reel.js").Panel} Panel */

export class Table {
  /** @param {HTMLElement} body @param {import("./marks.js").Look} look */
  constructor(body, look) {
    this.body = body;
    this.look = look;
    this.drawn = "";
    body.tabIndex = 0;
  }

  /** @param {Panel} panel @param {Panel} next @param {number} share @param {boolean} fresh */
  draw({ columns, rows, matrix }, next, share, fresh) {
    const drawn = fresh ? JSON.stringify([columns, rows]) : this.drawn;
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const head = el("tr", {}, ...columns.map((/** @type {string} */ name) => el("th", {}, name)));
    const lines = rows.map((/** @type {any[]} */ row) => el("tr", {}, ...row.map((cell) => this.cell(cell))));
    const attributes = matrix ? { class: "gv-matrix", style: `--size: ${columns.length}` } : { class: "gv-table" };
    this.body.replaceChildren(el("table", attributes, ...(columns.length ? [head] : []), ...lines));
  }

  /** @param {any} cell */
  cell(cell) {
    const { text, shade = 0, action = null } = typeof cell === "object" ? cell : { text: String(cell) };
    const content = action && this.look.live ? el("button", { onclick: () => this.look.act(action) }, text) : text;
    const element = el("td", {}, content);
    const colour = this.look.palette[shade < 0 ? "negative" : "positive"];
    const share = Math.round(55 * Math.min(Math.abs(shade), 1));
    if (share) element.style.background = `color-mix(in srgb, ${colour} ${share}%, transparent)`;
    return element;
  }
}
