/** A reel on its way from the server. */

import { Reel } from "./reel.js";

const pause = (ms = 1000) => new Promise((resolve) => setTimeout(resolve, ms));

export class Feed {
  /** @param {() => void} changed @param {() => void} lost called until a successor comes, if the server has dropped the work */
  constructor(changed, lost) {
    this.changed = changed;
    this.lost = lost;
    /** It stays until its successor has a frame, so nothing blinks. */
    this.reel = new Reel();
    this.pending = false;
    this.error = this.presence = "";
    /** @type {number | null} how far the work has come, if the server knows */
    this.share = null;
    this.following = new AbortController();
    /** Why the reel does not come, for as long as it does not. */
    this.failure = "";
  }

  /** Whether it got to the reel's end, before another took its place. @param {import("./reel.js").Source} source */
  async follow(source) {
    this.close();
    const { signal } = (this.following = new AbortController());
    const reel = new Reel();
    [this.pending, this.error, this.presence, this.share] = [true, "", "Starting…", null];
    const start = Date.now();
    this.changed();
    for (let cursor = 0, misses = 0, state = "working"; state === "working"; ) {
      const answer = await source(cursor, signal).catch((/** @type {Error} */ error) => error);
      if (signal.aborted) return false;
      misses = answer instanceof Error ? misses + 1 : 0;
      // One lost request is not worth a message that moves the pictures down.
      this.failure = answer instanceof Error && misses > 1 ? `${answer.message} Trying again…` : "";
      if (answer instanceof Error) {
        this.changed();
        await pause();
        continue;
      }
      if (answer.state === "gone") return this.askAgain(signal);
      ({ cursor, state } = answer);
      reel.take(answer);
      this.error = answer.error ?? "";
      const seconds = Math.round((Date.now() - start) / 1000);
      const [doing, share] = answer.progress ?? ["Working…", null];
      const waiting = answer.place ? ` Number ${answer.place} in the server's queue.` : "";
      [this.presence, this.share] = [doing + (share === null && seconds > 2 ? ` ${seconds} s` : "") + waiting, share];
      if (reel.frames.length || state !== "working") [this.reel, this.pending] = [reel, false];
      this.changed();
    }
    return true;
  }

  /**
   * The server has dropped the work, or was restarted. Unless a successor is on its way, ask for it
   * until one comes: a request is lost while the page is still reconnecting.
   * @param {AbortSignal} signal
   */
  async askAgain(signal) {
    for (let asked = 0; ; asked++) {
      await pause(asked ? 4000 : 1000);
      if (signal.aborted) return false;
      if (asked) this.failure = "The server has lost this work, perhaps in a restart. Asking for it again…";
      this.changed();
      this.lost();
    }
  }

  close() {
    this.following.abort();
    this.failure = "";
  }
}
