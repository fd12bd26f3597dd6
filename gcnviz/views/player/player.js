/** The player: it follows a reel, keeps the clock, and tells the cards what to draw. */

import { Card } from "./card.js";
import { el, write } from "./dom.js";
import { fit } from "./fit.js";
import { Notes } from "./notes.js";
import { Reel } from "./reel.js";
import { Toolbar } from "./toolbar.js";

/** @typedef {import("./reel.js").Action} Action */

const FRAME_MS = 380;
const PLACE = "gcnviz-place";
/** The controls that have their own use for the arrow keys. */
const KEYED = `input, select, textarea, canvas:has([role=grid]), [role=slider], [role=radiogroup],
  [role=toolbar], [role=tablist], [role=menu], [role=listbox], [role=dialog]`;

const pause = () => new Promise((resolve) => setTimeout(resolve, 1000));

export class Player {
  /** @param {Element | ShadowRoot} parent @param {((action: Action) => void) | null} act */
  constructor(parent, act) {
    /** What is drawn. It stays until its successor has a frame, so nothing blinks. */
    this.reel = new Reel();
    /** @type {Card[]} */
    this.cards = [];
    this.position = this.time = this.request = 0;
    this.speed = 1;
    this.playing = this.pending = this.atLandmark = false;
    /** Whether to scroll the next picture into view. */
    this.reveal = false;
    this.stale = true;
    this.error = this.presence = "";
    /** @type {unknown[]} the frame and the notes that are drawn */
    this.shown = [];
    /** @type {unknown[]} the layout and the reel for which the grid was fitted */
    this.fitted = [];
    this.following = new AbortController();
    /** @type {import("./marks.js").Look} */
    this.look = {
      palette: {}, ink: "", source: "", font: 16, predicted: false, edges: false, selected: null,
      live: Boolean(act),
      act: (action) => act?.({ ...action, epoch: this.root.dataset.epoch }),
      redraw: () => this.wake(true),
    };
    this.toolbar = new Toolbar(this);
    this.message = el("div", { class: "gv-message", role: "status" });
    this.grid = el("div", { class: "gv-grid" });
    this.notes = new Notes(this.look);
    const parts = [this.toolbar.element, this.message, this.grid, this.notes.element];
    this.root = el("div", { class: "gv-player", "data-testid": "player", "data-state": "waiting" }, ...parts);
    parent.append(this.root);
    this.resizes = new ResizeObserver(() => this.wake(true));
    this.resizes.observe(this.grid);
    this.closed = new AbortController();
    // The page's own controls stop their events from bubbling, so these are caught on the way down.
    const early = { signal: this.closed.signal, capture: true };
    document.addEventListener("keydown", (event) => this.key(event), early);
    /** Whether the focus came by a click. A clicked button then leaves Space to the player. */
    this.clicked = false;
    document.addEventListener("pointerdown", () => (this.clicked = true), early);
    window.addEventListener("resize", () => this.wake(true), { signal: this.closed.signal });
  }

  /** Show the reel from `source` in place of the present one. @param {import("./reel.js").Source} source */
  async follow(source) {
    this.following.abort();
    const { signal } = (this.following = new AbortController());
    const reel = new Reel();
    [this.pending, this.error, this.presence] = [true, "", "Starting…"];
    this.wake();
    for (let cursor = 0, state = "working"; state === "working"; ) {
      const answer = await source(cursor, signal).catch(() => null);
      if (signal.aborted) return;
      if (!answer) {
        this.presence = "The server is not answering. Trying again…";
        this.wake();
        await pause();
        continue;
      }
      // The work was dropped. Unless its successor is on its way, the connection was lost: ask again.
      if (answer.state === "gone") return pause().then(() => signal.aborted || this.look.act({ again: true }));
      ({ cursor, state } = answer);
      reel.take(answer);
      this.error = answer.error ?? "";
      this.presence = answer.place ? `Waiting for the server: number ${answer.place} in the queue…` : "Working…";
      if (this.pending && (reel.frames.length || state !== "working")) this.adopt(reel);
      this.wake();
    }
  }

  /** @param {Reel} reel */
  adopt(reel) {
    const { story, start, clock } = reel.header;
    const continues = story && story === this.reel.header.story;
    [this.reel, this.pending, this.look.palette] = [reel, false, reel.header];
    this.toolbar.set(reel.header, this.look.live);
    this.stale = true;
    if (continues) return;
    const [lastStory, place, atLandmark] = this.look.live ? JSON.parse(sessionStorage.getItem(PLACE) ?? "[]") : [];
    const rest = story && story === lastStory ? place : start;
    [this.position, this.playing, this.look.selected] = [rest ?? 0, Boolean(clock) && rest == null, null];
    this.atLandmark = Boolean(story && story === lastStory && atLandmark);
  }

  toggle() {
    if (this.playing) return this.seek(Math.floor(this.position));
    if (this.position >= this.reel.last) this.position = 0;
    if (this.look.live) sessionStorage.removeItem(PLACE);
    [this.playing, this.time, this.atLandmark] = [true, 0, false];
    this.wake(true);
  }

  /** @param {number} by */
  step(by) {
    this.seek(Math.floor(this.position) + (this.atLandmark ? Math.max(by, 0) : by));
  }

  showLandmark() {
    const place = this.reel.landmarkPlace;
    this.seek(Math.floor(place), !Number.isInteger(place));
  }

  /** Pause at a frame, or at the landmark that follows it. A reload comes back there. @param {number} index */
  seek(index, atLandmark = false) {
    [this.position, this.playing, this.atLandmark] = [Math.max(0, Math.min(index, this.reel.last)), false, atLandmark];
    if (this.look.live) sessionStorage.setItem(PLACE, JSON.stringify([this.reel.header.story, this.position, atLandmark]));
    this.wake(true);
  }

  /** Space and the arrows drive the page's first player, unless a control has a use for them. @param {KeyboardEvent} event */
  key(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Tab") this.clicked = false;
    const first = document.querySelector(".gv-player") === this.root;
    if (!first || !this.reel.header.clock || event.altKey || event.ctrlKey || event.metaKey) return;
    const pressable = target.closest("button, summary, a, [type=checkbox]");
    const taken = target.closest(KEYED);
    if (event.key === " " && (pressable ? this.clicked : !taken || target.matches("[type=range]"))) {
      if (pressable) target.blur();
      this.toggle();
    } else if (/^Arrow(Left|Right)$/.test(event.key) && (!taken || target.matches("[type=checkbox]"))) {
      this.step(event.key === "ArrowLeft" ? -1 : 1);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {boolean} [stale] whether even an unchanged frame must be drawn again */
  wake(stale = false) {
    this.stale ||= stale;
    this.request ||= requestAnimationFrame((time) => this.tick(time));
  }

  /** @param {number} time */
  tick(time) {
    this.request = 0;
    const { reel } = this;
    const newest = reel.frames.length - 1;
    if (reel.complete) this.position = Math.max(Math.min(this.position, newest), 0);
    if (this.playing && !this.pending && this.position < newest) {
      const passed = this.time ? Math.min(time - this.time, 100) : 0;
      this.position = Math.min(this.position + (passed * this.speed) / FRAME_MS, newest);
      this.time = time;
      this.wake();
    } else this.time = 0;
    if (reel.complete && this.position >= newest) this.playing = false;
    const starved = this.position > newest || (this.playing && this.position === newest);
    const waiting = this.pending || starved;
    const state = this.error ? "error" : waiting ? "waiting" : this.playing ? "playing" : "paused";
    if (this.root.dataset.state !== state) this.root.dataset.state = state;
    this.root.classList.toggle("gv-pending", this.pending);
    write(this.message, this.error || (waiting ? this.presence : ""));
    this.draw(Math.min(Math.floor(this.position), newest));
  }

  /** @param {number} index */
  draw(index) {
    const { reel, cards } = this;
    const [frame, next] = this.atLandmark && reel.landmark ? [reel.landmark] : reel.frames.slice(index, index + 2);
    const fresh = this.stale || frame !== this.shown[0] || reel.notes !== this.shown[1];
    if (reel.notes !== this.shown[1]) this.notes.draw(reel.notes, reel.header.story);
    [this.shown, this.stale] = [[frame, reel.notes], false];
    if (!frame) {
      cards.splice(0).forEach((card) => card.close());
      this.toolbar.element.hidden = true;
      delete this.root.dataset.epoch;
      delete this.root.dataset.depth;
      return;
    }
    if (fresh || !this.time || !next) this.toolbar.show(reel, frame, index, this.playing);
    if (fresh) this.arrange(frame.panels);
    const share = next ? this.position - index : 0;
    const subject = frame.panels.find((panel) => panel.nodes && !panel.paint && !panel.rgb);
    frame.panels.forEach((panel, i) => {
      const own = panel.kind === "key" ? { subject } : panel;
      cards[i].content.draw(own, next?.panels[i] ?? panel, share, fresh);
    });
    if (!fresh) return;
    if (this.reveal && !this.pending) {
      this.reveal = false;
      this.root.scrollIntoView({ behavior: "smooth", block: "start" });
    }
    this.look.source = reel.header.source + (reel.header.clock ? `, ${reel.header.clock} ${frame.at}` : "");
    this.root.dataset.depth = String(reel.header.depth);
    if (reel.header.clock === "epoch") this.root.dataset.epoch = String(frame.at);
    else delete this.root.dataset.epoch;
    this.root.dataset.at = String(frame.at);
  }

  /** Cards are kept while their kind stays, so a new reel remounts nothing. @param {import("./reel.js").Panel[]} panels */
  arrange(panels) {
    const { cards, look } = this;
    const style = getComputedStyle(this.root);
    [look.ink, look.font] = [style.color, parseFloat(style.fontSize)];
    const kept = cards.findIndex((card, i) => card.kind !== panels[i]?.kind);
    if (kept >= 0) cards.splice(kept).forEach((card) => card.close());
    for (const { kind } of panels.slice(cards.length)) {
      const card = new Card(kind, look);
      cards.push(card);
      this.grid.append(card.element);
    }
    panels.forEach((panel, i) => cards[i].label(panel));
    const hasScores = Boolean(this.reel.notes.scores);
    const shape = [this.grid.clientWidth, innerHeight, look.font, hasScores, ...panels.map(({ size }) => size)].join();
    if (this.fitted[0] !== shape || this.fitted[1] !== this.reel) fit(this.grid, look.font, hasScores);
    this.fitted = [shape, this.reel];
  }

  close() {
    this.following.abort();
    this.closed.abort();
    this.resizes.disconnect();
    cancelAnimationFrame(this.request);
    this.cards.forEach((card) => card.close());
    this.root.remove();
  }
}
