/** Reading a reel, from the server or from an exported page. gcnviz/views/reel.py writes it. */

/**
 * @typedef {Record<string, any>} Panel
 * @typedef {Record<string, any>} Action
 * @typedef {{at: number, status: string, progress: number | null, button: any, landmark: string, panels: Panel[]}} Frame
 * @typedef {{items: any[], cursor: number, state: string, place?: number, error?: string}} Answer
 * @typedef {(cursor: number, signal: AbortSignal) => Promise<Answer>} Source
 */

/** @type {Record<string, any>} */
const ARRAYS = {
  i1: Int8Array, u1: Uint8Array, i2: Int16Array, u2: Uint16Array,
  i4: Int32Array, u4: Uint32Array, f4: Float32Array, f8: Float64Array,
};

/** The server holds each request until it has news. @param {string} url @returns {Source} */
export function served(url) {
  return async (cursor, signal) => (await fetch(`${url}&cursor=${cursor}`, { signal })).json();
}

/** @param {any[]} items @returns {Source} */
export function embedded(items) {
  return async () => ({ items, cursor: items.length, state: "done" });
}

export class Reel {
  /** @type {Record<string, any>} */
  header = {};
  /** @type {Frame[]} */
  frames = [];
  /** @type {Frame | null} a frame that is no stop of the clock */
  landmark = null;
  /** @type {Record<string, any>} */
  notes = {};
  complete = false;

  /** @param {Answer} answer */
  take(answer) {
    for (const item of answer.items) {
      if (item.header) this.header = item.header;
      if (item.notes) [this.notes, this.complete] = [item, true];
      if (!item.frame) continue;
      if (!this.header.clock) this.frames = [];
      const before = this.frames.at(-1)?.panels ?? [];
      const panels = item.panels.map((/** @type {Panel} */ changes, /** @type {number} */ i) => {
        // Plotly decodes a chart's arrays itself.
        const kind = changes.kind ?? before[i].kind;
        return { ...before[i], ...(kind === "chart" ? changes : decoded(changes)) };
      });
      if (item.frame.landmark) this.landmark = { ...item.frame, panels };
      else this.frames.push({ ...item.frame, panels });
    }
    this.complete ||= answer.state !== "working";
  }

  /** Where the landmark lies among the frames. It is a whole number if one of them shows it too. */
  get landmarkPlace() {
    const at = this.landmark?.at ?? 0;
    const next = this.frames.findIndex((frame) => frame.at >= at);
    if (next <= 0) return next ? this.frames.length - 1 : 0;
    return next - (this.frames[next].at - at) / (this.frames[next].at - this.frames[next - 1].at);
  }

  /** The index of the last frame that there will be. */
  get last() {
    return (this.complete ? this.frames.length : this.header.stops.length) - 1;
  }
}

/** @param {any} value @returns {any} */
function decoded(value) {
  if (Array.isArray(value)) return value.map(decoded);
  if (value === null || typeof value !== "object") return value;
  if (!("bdata" in value)) {
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, decoded(part)]));
  }
  const text = atob(value.bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new ARRAYS[value.dtype](bytes.buffer);
}
