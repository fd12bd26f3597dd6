/** Where the parts of a plain chart go. `charts.plain`, in gcnviz/drawing/charts.py, says what its figure may hold. */

import { decoded } from "./reel.js";

/**
 * @typedef {Record<string, any>} Trace
 * @typedef {(text: string) => number} Measure a text's width, at the chart's size of type
 * @typedef {{value: number, text: string}} Tick
 * @typedef {object} Scale an axis, which runs between the pixels `from` and `to`
 * @property {number} from
 * @property {number} to
 * @property {(value: number) => number} place
 * @property {Tick[]} ticks
 * @property {string} name
 * @property {string} [format] of a value in the readout
 * @typedef {{text: string, x: number, y: number, anchor: string, size: number}} Label
 * @typedef {{x: Scale, y: Scale, traces: Trace[], labels: Label[]}} Plot
 * @typedef {{trace: Trace, text: string, x: number, y: number, size: number}} Entry
 */

/** In em: a line of words, a legend's swatch with its gap, and the space between entries. */
export const [LINE, SWATCH, SPACE] = [1.2, 1.2, 0.7];
/** A chart that is lower than this many em puts the x axis's title between its first and last ticks. */
const LOW = 11;
/** Words may shrink to this share of their size, where that makes them fit. */
const SQUEEZE = 0.85;

/**
 * @param {import("./reel.js").Panel} panel @param {{width: number, height: number, size: number}} room @param {Measure} measure
 * @returns {{legend: Entry[], plots: Plot[], size: number}}
 */
export function layOut({ data, layout }, { width, height, size }, measure) {
  /** @type {Trace[]} */
  const traces = decoded(data).map((/** @type {Trace} */ trace) => ({ ...trace, name: unescaped(trace.name) }));
  const legend = legendOf(layout.showlegend ? traces.filter((trace) => trace.showlegend !== false) : [], width, size, measure);
  const suffixes = layout.xaxis2 ? ["", "2"] : [""];
  const [line, isLow] = [LINE * size, height < LOW * size];
  // Two plots need their headings to be told apart. One can do without.
  const hasHeadings = suffixes.length > 1 || height >= 18 * size;
  const top = (legend.length ? legend[legend.length - 1].y + line / 2 : 0) + (hasHeadings ? line : 0) + 0.45 * size;
  const bottom = height - (isLow ? 1 : 2) * line - 0.2 * size;
  const plots = suffixes.map((suffix, i) => {
    const [across, up] = [layout[`xaxis${suffix}`], layout[`yaxis${suffix}`]];
    const own = traces.filter(({ xaxis = "x" }) => xaxis === `x${suffix}`);
    const [start, end] = [i, i + 1].map((edge) => (edge * (width + 0.4 * size)) / suffixes.length);
    const y = scale(up, bottom, top, Math.min(1.9 * size + height / 20, 5 * size));
    const left = start + Math.max(size, ...y.ticks.map(({ text }) => measure(text))) + 0.4 * size;
    const isWhole = own.every(({ x }) => x.every(Number.isInteger));
    const x = scale(across, left, end - 0.9 * size, isLow ? 1.2 * size : 3.6 * size, isWhole);
    if (isLow) x.ticks.splice(1, x.ticks.length - 2);
    const labels = [...y.ticks.map(({ value, text }) => ({ text, x: left - 0.4 * size, y: y.place(value), anchor: "end", size })), ...under(x, bottom + 0.75 * size, isLow, size, measure)];
    if (hasHeadings) labels.push({ text: titleOf(up), x: (x.from + x.to) / 2, y: top - 0.85 * size, anchor: "middle", size });
    return { x, y, traces: own, labels };
  });
  return { legend, plots, size };
}

/** The x axis's ticks and title. @param {Scale} x @param {number} y @param {boolean} isLow @param {number} size @param {Measure} measure @returns {Label[]} */
function under(x, y, isLow, size, measure) {
  const labels = x.ticks.map(({ value, text }) => {
    return { text, x: Math.min(x.place(value), x.to + 0.45 * size - measure(text) / 2), y, anchor: "middle", size };
  });
  const [first, last] = [labels[0], labels[labels.length - 1]];
  const [from, to] = isLow ? [first.x + measure(first.text) / 2, last.x - measure(last.text) / 2] : [x.from, x.to];
  const share = Math.min(1, (to - from - 0.5 * size) / measure(x.name));
  const title = { text: x.name, x: (from + to) / 2, y: isLow ? y : y + LINE * size, anchor: "middle", size: share * size };
  return share < 0.7 ? labels : [...labels, title];
}

/** One line, with the traces' full names if they fit. It wraps only as a last resort. @param {Trace[]} traces @param {number} width @param {number} size @param {Measure} measure */
function legendOf(traces, width, size, measure) {
  const needed = (/** @type {string[]} */ texts) => texts.reduce((sum, text) => sum + measure(text) + (SWATCH + SPACE) * size, -SPACE * size);
  const full = traces.map(({ name, meta }) => meta?.full ?? name);
  const names = needed(full) <= width ? full : traces.map(({ name }) => name);
  const fit = Math.min(1, (width - 1) / needed(names));
  const share = fit < SQUEEZE ? 1 : fit;
  let [x, y] = [0, (LINE * size) / 2];
  return traces.map((trace, i) => {
    const own = share * needed([names[i]]);
    if (x && x + own > width) [x, y] = [0, y + LINE * size];
    const entry = { trace, text: names[i], x, y, size: share * size };
    x += own + share * SPACE * size;
    return entry;
  });
}

/** @param {Record<string, any>} axis @param {number} from @param {number} to @param {number} gap the least between ticks @returns {Scale} */
function scale(axis, from, to, gap, isWhole = false) {
  const [[low, high], isLog, format] = [axis.range, axis.type === "log", axis.tickformat];
  const place = (/** @type {number} */ value) => from + (((isLog ? Math.log10(value) : value) - low) / (high - low)) * (to - from);
  const ticks = roundValues(low, high, Math.abs(to - from) / gap, isWhole || isLog).map((value) => {
    return isLog ? { value: 10 ** value, text: power(value) } : { value, text: shown(value, format) };
  });
  return { from, to, place, ticks, name: titleOf(axis), format: axis.hoverformat ?? format };
}

/**
 * Multiples of 1, 2 or 5 times a power of ten, in at most `most` steps, unless that would leave fewer than two.
 * @param {number} low @param {number} high @param {number} most @param {boolean} isWhole
 */
export function roundValues(low, high, most, isWhole) {
  const unit = 10 ** Math.floor(Math.log10(high - low));
  const steps = [10, 5, 2, 1, 0.5, 0.2, 0.1].map((factor) => factor * unit).filter((step) => step >= 1 || !isWhole);
  let values = [low];
  for (const step of steps) {
    if (values.length > 1 && (high - low) / step > most) break;
    const first = Math.ceil(low / step - 1e-9);
    values = Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => +((first + i) * step).toPrecision(12));
  }
  return values;
}

/** @param {number} value @param {string} [format] one of Plotly's, such as ".0%" or ".2f" */
export function shown(value, format) {
  const digits = Number(format?.[1]);
  const text = !format ? String(value) : format.endsWith("%") ? `${(100 * value).toFixed(digits)}%` : value.toFixed(digits);
  return text.replace("-", "−");
}

/** @param {number} exponent */
function power(exponent) {
  if (Math.abs(exponent) < 3) return String(1 / 10 ** -exponent);
  return `10${String(exponent).replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[+sign] ?? "⁻")}`;
}

/** The data's nearest x to a pixel, and each trace's value there. @param {Plot[]} plots @param {number} across */
export function readout(plots, across) {
  const plot = plots.find(({ x }) => across >= x.from - 8 && across <= x.to + 8);
  const traces = plot?.traces.filter(({ x, hoverinfo }) => x.length && hoverinfo !== "skip");
  if (!plot || !traces?.length) return null;
  const distance = (/** @type {number} */ x) => Math.abs(plot.x.place(x) - across);
  /** @type {number} */
  const at = traces[0].x.reduce((/** @type {number} */ best, /** @type {number} */ x) => (distance(x) < distance(best) ? x : best));
  const values = traces.map((trace) => ({ name: trace.name, value: valueAt(trace, at) }));
  return { plot, at, values: values.filter(({ value }) => Number.isFinite(value)) };
}

/** Only a line has values between its points. @param {Trace} trace @param {number} at */
function valueAt({ x, y, mode }, at) {
  const i = x.findIndex((/** @type {number} */ value) => value > at - 1e-9);
  if (Math.abs(x[i] - at) < 1e-9) return y[i];
  return mode === "lines" ? y[i - 1] + ((at - x[i - 1]) / (x[i] - x[i - 1])) * (y[i] - y[i - 1]) : NaN;
}

/** @param {Record<string, any>} axis */
function titleOf(axis) {
  return unescaped(axis.title.text);
}

/** A label as it was before `charts.text`. @param {string} text */
export function unescaped(text) {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}
