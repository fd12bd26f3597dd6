/** The chosen node, beside the picture: its messages at the epoch on screen, its exact sums, and what can be done to it. */

import { Deck } from "./card.js";
import { el, write } from "./dom.js";
import { Feed } from "./feed.js";
import { EditMenu, Stepper } from "./inspector_controls.js";
import { sourceAt } from "./reel.js";

export class Inspector {
  /** @param {import("./player.js").Player} player */
  constructor({ look, link }) {
    this.look = look;
    this.link = link;
    this.url = "";
    this.feed = new Feed(look.redraw, () => look.act({ again: true }));
    /** @type {Record<string, any> | undefined} the header's node that the controls are for */
    this.chosen = undefined;
    this.status = el("b");
    this.hint = el("p", { role: "status" });
    this.steppers = { worked: new Stepper("worked", look), head: new Stepper("head", look) };
    this.edits = new EditMenu(look);
    const controls = el("div", { class: "gv-controls" }, ...[...Object.values(this.steppers), this.edits].map(({ element }) => element));
    this.messages = new Deck(el("div", { class: "gv-moved" }), look);
    this.tables = new Deck(el("div"), look);
    const summary = el("summary", {}, "The exact numbers");
    this.folded = el("details", { ontoggle: () => this.unfold() }, summary, this.tables.element);
    this.sheets = el("div", { class: "gv-sheets" }, this.messages.element, this.folded);
    /** @type {import("./reel.js").Panel[]} */
    this.sums = [];
    const words = "Close the inspector";
    const close = el("button", { "aria-label": words, title: words, onclick: () => look.act({ set: { node: "", worked: "", head: "" } }) }, "✕");
    const facts = { class: "gv-inspector", "data-testid": "inspector", "aria-label": "Inspector", hidden: "" };
    this.element = el("aside", facts, el("div", { class: "gv-head" }, this.status, close), controls, this.hint, this.sheets);
  }

  /** @param {string} url of its reel, or "" to close it */
  open(url) {
    if (url === this.url) return;
    [this.url, this.look.picking, this.element.hidden] = [url, null, !url];
    if (url) void this.feed.follow(sourceAt(url, "The node's sums"));
    else this.close();
  }

  /** What the main picture marks. Reach depends on the edges, so it holds at every depth. */
  get marked() {
    return this.url ? this.feed.reel.header.chosen : undefined;
  }

  /** Sums of another run or epoch than the picture's are never shown. @param {string} story @param {number} at */
  draw(story, at) {
    if (!this.url) return;
    const { reel, error, failure, pending } = this.feed;
    const { frame } = reel.nearest(at);
    const sheet = reel.header.story === story && frame?.at === at && !error && !(pending && !this.chosen) ? frame : undefined;
    // An answer that a later choice has overtaken would put the menus back.
    if (reel.header.chosen && !pending && !this.link?.awaiting) this.describe(reel.header.chosen);
    write(this.status, sheet?.status ?? (error || failure || "Working out its sums…"));
    write(this.hint, this.look.picking?.hint ?? "");
    this.element.dataset.epoch = sheet ? String(at) : "";
    if (!sheet) return;
    const [messages, ...sums] = sheet.panels;
    this.sums = sums;
    this.messages.arrange([messages]);
    this.messages.draw([messages]);
    this.drawTables();
  }

  /** @param {Record<string, any>} chosen */
  describe(chosen) {
    if (chosen === this.chosen) return;
    if (chosen.id !== this.chosen?.id) requestAnimationFrame(() => this.comeIntoView());
    this.chosen = chosen;
    for (const [knob, stepper] of Object.entries(this.steppers)) stepper.draw(chosen.steppers[knob]);
    this.edits.draw(chosen.id, chosen.edits);
  }

  /** On a phone it opens under the graph. Where most of it is in sight, the page stays as it is. */
  comeIntoView() {
    const { top, height } = this.element.getBoundingClientRect();
    if (top + 0.7 * height > innerHeight) this.element.scrollIntoView({ block: "nearest" });
  }

  drawTables() {
    if (!this.folded.open) return;
    this.tables.arrange(this.sums);
    this.tables.draw(this.sums);
  }

  unfold() {
    this.drawTables();
    if (this.folded.open) this.sheets.scrollTop = this.messages.element.offsetHeight;
  }

  close() {
    this.feed.close();
    [this.chosen, this.folded.open] = [undefined, false];
    for (const deck of [this.messages, this.tables]) deck.arrange([]);
  }
}
