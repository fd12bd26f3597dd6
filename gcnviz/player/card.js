/** What surrounds every panel: its title, its help, its caption and the buttons that save it. */

import { Chart } from "./chart.js";
import { el, write } from "./dom.js";
import { Key } from "./legend.js";
import { Messages } from "./messages.js";
import { Network } from "./network.js";
import { Points, Strip } from "./points.js";
import { save } from "./svg.js";
import { Table } from "./table.js";

/** @typedef {import("./reel.js").Panel} Panel */

/** @type {Record<string, any>} */
const KINDS = { points: Points, strip: Strip, network: Network, chart: Chart, key: Key, messages: Messages, table: Table };

/** A row of cards. They are kept while their kind stays, so a new reel remounts nothing. */
export class Deck {
  /** @param {HTMLElement} element @param {import("./marks.js").Look} look */
  constructor(element, look) {
    this.element = element;
    this.look = look;
    /** @type {Card[]} */
    this.cards = [];
    /** What the element held before stays after the cards. */
    this.end = element.firstChild;
  }

  /** @param {Panel[]} panels */
  arrange(panels) {
    const { cards } = this;
    const kept = cards.findIndex((card, i) => card.kind !== panels[i]?.kind);
    if (kept >= 0) cards.splice(kept).forEach((card) => card.close());
    for (const { kind } of panels.slice(cards.length)) {
      cards.push(new Card(kind, this.look));
      this.element.insertBefore(cards[cards.length - 1].element, this.end);
    }
    panels.forEach((panel, i) => cards[i].label(panel));
  }

  /**
   * @param {Panel[]} panels @param {Panel[]} next those of the next frame @param {number} share of the way to it
   * @param {boolean} fresh whether they have changed @param {boolean} isGliding whether their nodes are on the move
   */
  draw(panels, next = [], share = 0, fresh = true, isGliding = false) {
    panels.forEach((panel, i) => this.cards[i].content.draw?.(panel, next[i] ?? panel, share, fresh, isGliding));
  }
}

class Card {
  /** @param {string} kind @param {import("./marks.js").Look} look */
  constructor(kind, look) {
    this.kind = kind;
    const body = el("div", { class: "gv-body" });
    this.content = new KINDS[kind](body, look);
    this.title = el("span", { class: "gv-title" });
    this.help = el("p");
    this.caption = el("div", { class: "gv-caption" });
    const saves = (this.content.svg ? ["png", "svg"] : []).map((format) => {
      const onclick = async () => save(await this.content.svg(), this.title.textContent ?? "", format);
      return el("button", { onclick }, `Save ${format.toUpperCase()}`);
    });
    const words = this.content.svg ? "What this shows, and saving it" : "What this shows";
    const summary = el("summary", { "aria-label": words, title: words }, "?");
    const popup = el("div", { tabindex: -1 }, this.help, ...saves);
    const onfocusout = (/** @type {FocusEvent} */ { relatedTarget }) => {
      if (!this.more.contains(/** @type {Node} */ (relatedTarget))) this.more.open = false;
    };
    /** @type {HTMLDetailsElement} */
    this.more = el("details", { onfocusout }, summary, popup);
    this.head = el("div", { class: "gv-head" }, this.title, this.more);
    this.element = el("section", { "data-kind": kind }, this.head, body, this.caption);
  }

  /** Words first, for every card: they decide how much room the pictures have. @param {Panel} panel */
  label(panel) {
    const name = `gv-card gv-${panel.size}`;
    if (this.element.className !== name) this.element.className = name;
    write(this.title, panel.title ?? "");
    write(this.help, panel.help ?? "");
    write(this.caption, panel.caption ?? "");
    this.head.hidden = !panel.title;
    this.more.hidden = !panel.help;
    if (panel.testid) this.element.dataset.testid = panel.testid;
    else delete this.element.dataset.testid;
    this.content.label?.(panel);
  }

  close() {
    this.content.close?.();
    this.element.remove();
  }
}
