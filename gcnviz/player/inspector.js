/** The chosen node, beside the picture: what can be done to it, and its sums at the epoch on screen. */

import { Deck } from "./card.js";
import { el, write } from "./dom.js";
import { Feed } from "./feed.js";
import { sourceAt } from "./reel.js";

export class Inspector {
  /** @param {import("./player.js").Player} player */
  constructor({ look }) {
    this.look = look;
    this.url = "";
    this.feed = new Feed(look.redraw, () => look.act({ again: true }));
    /** @type {Record<string, any> | undefined} the header's node that the controls are for */
    this.chosen = undefined;
    this.status = el("b");
    this.hint = el("p", { role: "status" });
    this.controls = el("div", { class: "gv-controls" });
    this.deck = new Deck(el("div", { class: "gv-sheets", tabindex: 0 }), look);
    const words = "Close the inspector";
    const close = el("button", { "aria-label": words, title: words, onclick: () => look.act({ set: { node: "", worked: "", head: "" } }) }, "✕");
    const facts = { class: "gv-inspector", "data-testid": "inspector", "aria-label": "Inspector", hidden: "" };
    this.element = el("aside", facts, el("div", { class: "gv-head" }, this.status, close), this.controls, this.hint, this.deck.element);
  }

  /** @param {string} url of its reel, or "" to close it */
  open(url) {
    if (url === this.url) return;
    [this.url, this.look.picking, this.element.hidden] = [url, null, !url];
    if (url) void this.feed.follow(sourceAt(url, "The node's sums"));
    else this.feed.close();
  }

  /** What the main picture marks. Reach depends on the edges, so it holds at every depth. */
  get marked() {
    return this.url ? this.feed.reel.header.chosen : undefined;
  }

  /** Sums of another run or epoch than the picture's are never shown. @param {string} story @param {number} at */
  draw(story, at) {
    if (!this.url) return;
    const { reel, error, failure } = this.feed;
    const { frame } = reel.nearest(at);
    const sheet = reel.header.story === story && frame?.at === at && !error ? frame : undefined;
    if (reel.header.chosen !== this.chosen) {
      this.chosen = reel.header.chosen;
      this.controls.replaceChildren(...(this.chosen?.controls ?? []).map((/** @type {any} */ control) => this.control(control)));
    }
    write(this.status, sheet?.status ?? (error || failure || "Working out its sums…"));
    write(this.hint, this.look.picking?.hint ?? "");
    this.controls.querySelector("[aria-pressed]")?.setAttribute("aria-pressed", String(Boolean(this.look.picking)));
    this.element.dataset.epoch = sheet ? String(at) : "";
    if (!sheet) return;
    this.deck.arrange(sheet.panels);
    this.deck.draw(sheet.panels);
  }

  /** @param {Record<string, any>} control from gcnviz/views/chosen_node.py */
  control(control) {
    const { look } = this;
    const { text, action, picks, options, value } = control;
    if (action) return el("button", { onclick: () => look.act(action) }, text);
    if (picks) {
      return el("button", { "aria-pressed": false, onclick: () => ((look.picking = look.picking ? null : control), look.redraw()) }, text);
    }
    const entries = options.map((/** @type {any} */ option, /** @type {number} */ i) => el("option", { value: i }, option.text));
    const prompt = value === undefined ? [el("option", { value: "", hidden: "" }, `${text}…`)] : [];
    const menu = el("select", { "aria-label": text, onchange: () => look.act(options[menu.value].action) }, ...prompt, ...entries);
    menu.value = String(value ?? "");
    return menu;
  }

  close() {
    this.feed.close();
    this.deck.arrange([]);
  }
}
