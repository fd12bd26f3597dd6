/** A plain chart as SVG, for the page and for a saved picture. */

import { SWATCH } from "./plain_layout.js";
import { words } from "./svg_text.js";

/**
 * @typedef {import("./plain_layout.js").Plot} Plot
 * @typedef {import("./plain_layout.js").Trace} Trace
 */

const GREY = "#8b95a1";

/** @param {ReturnType<typeof import("./plain_layout.js").layOut>} parts @param {string} ink @param {string} paper */
export function drawing({ legend, plots, size }, ink, paper) {
  const entries = legend.map(({ trace, text, x, y, size: own }) => swatch(trace, x, y, own) + words(x + SWATCH * own, y, text, "start", own, ink));
  const pictures = plots.map((plot) => {
    const labels = plot.labels.map(({ x, y, text, anchor, size: own }) => words(x, y, text, anchor, own, ink));
    const marks = plot.traces.map((trace) => (trace.type === "bar" ? bars(trace, plot) : trace.mode === "lines" ? line(trace, plot, size) : dots(trace, plot)));
    const tags = plot.traces.filter((trace) => trace.text).map((trace) => tag(trace, plot, size, ink, paper));
    return `${grid(plot)}<g fill-opacity=".8">${labels.join("")}</g>${marks.join("")}${tags.join("")}`;
  });
  return `<g class="legend">${entries.join("")}</g>${pictures.join("")}`;
}

/** @param {Plot} plot */
function grid({ x, y }) {
  const level = (/** @type {number} */ down) => `M${x.from} ${Math.round(down) + 0.5}H${x.to}`;
  const levels = y.ticks.map(({ value }) => level(y.place(value)));
  const ticks = x.ticks.map(({ value }) => `M${Math.round(x.place(value)) + 0.5} ${y.from}v3`);
  const zero = y.ticks.some(({ value }) => value === 0) ? y.place(0) : y.from;
  return `<path d="${levels.join("")}" stroke="${GREY}" stroke-opacity=".2"/><path d="${level(zero)}${ticks.join("")}" stroke="${GREY}" stroke-opacity=".7"/>`;
}

/** The places of a trace's points. A missing value, or zero on a log axis, has none. @param {Trace} trace @param {Plot} plot */
function places(trace, { x, y }) {
  const all = Array.from(trace.x, (/** @type {number} */ value, i) => [x.place(value), y.place(trace.y[i])]);
  return all.filter((place) => place.every(Number.isFinite)).map((place) => place.map((pixel) => +pixel.toFixed(1)));
}

/** @param {Trace} trace @param {Plot} plot */
function bars(trace, plot) {
  const [first, second] = trace.x;
  const width = Math.max(plot.x.place(first + (trace.width ?? 0.9 * (second - first))) - plot.x.place(first), 1.5);
  const steps = places(trace, plot).map(([x, y]) => `M${x} ${plot.y.place(0).toFixed(1)}V${y}`);
  return `<path class="gv-bars" d="${steps.join("")}" stroke="${trace.marker.color}" stroke-width="${width}"/>`;
}

/** @param {Trace} trace @param {Plot} plot @param {number} size */
function line(trace, plot, size) {
  const style = `fill="none" stroke="${trace.line.color}" stroke-width="${size / 6}" stroke-linejoin="round" stroke-linecap="round"`;
  return `<polyline points="${places(trace, plot).join(" ")}" ${style}/>`;
}

/** @param {Trace} trace @param {Plot} plot */
function dots(trace, plot) {
  const steps = places(trace, plot).map(([x, y]) => `M${x} ${y}h0`);
  return `<path d="${steps.join("")}" stroke="${trace.marker.color}" stroke-width="${trace.marker.size}" stroke-linecap="round"/>`;
}

/** The words of a trace's one dot, under it if there is room, since the training curve is mostly above. @param {Trace} trace @param {Plot} plot @param {number} size @param {string} ink @param {string} paper */
function tag(trace, plot, size, ink, paper) {
  const [[x, y] = []] = places(trace, plot);
  if (x === undefined) return "";
  const share = (x - plot.x.from) / (plot.x.to - plot.x.from);
  const down = plot.y.from - y > 1.7 * size ? 1.15 : -1;
  const text = words(x, y + down * size, trace.text, share < 0.3 ? "start" : share > 0.7 ? "end" : "middle", 1.1 * size, ink);
  return `<g font-weight="700" stroke="${paper}" stroke-width="3" stroke-linejoin="round" paint-order="stroke">${text}</g>`;
}

/** @param {Trace} trace @param {number} x @param {number} y @param {number} size */
function swatch({ type, mode, marker, line }, x, y, size) {
  const stroke = (/** @type {string} */ path, /** @type {number} */ width, cap = "butt") => {
    return `<path d="${path}" stroke="${(line ?? marker).color}" stroke-width="${width * size}" stroke-linecap="${cap}"/>`;
  };
  if (type === "bar") return stroke(`M${x + 0.15 * size} ${y}h${0.75 * size}`, 0.75);
  return mode === "lines" ? stroke(`M${x} ${y}h${0.9 * size}`, 0.2) : stroke(`M${x + 0.55 * size} ${y}h0`, 0.65, "round");
}
