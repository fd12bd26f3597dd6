/** A reel on its way from the server. */

import { Reel } from "./reel.js";

const pause = () => new Promise((resolve) => setTimeout(resolve, 1000));

export class Feed {
  /** @param {() => void} changed @param {() => void} lost called if the server has dropped the work */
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
      // Unless the work's successor is on its way, the connection was lost.
      if (answer.state === "gone") {
        await pause();
        if (!signal.aborted) this.lost();
        return false;
      }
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

  close() {
    this.following.abort();
    this.failure = "";
  }
}
