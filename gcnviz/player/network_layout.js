/** Where the parts of the network's diagram go. gcnviz/drawing/diagram.py describes them. */

/**
 * @typedef {import("./reel.js").Panel} Panel
 * @typedef {object} Part
 * @property {"layer" | "entry" | "fold" | "classes"} kind
 * @property {number[]} layers those that it stands for, where 0 is the input
 * @property {number} x its left edge
 * @property {number} width
 * @typedef {object} Layout
 * @property {Part[]} parts from left to right
 * @property {number} top of the blocks, which leave room above them for arcs
 * @property {number} bottom
 * @property {number} side of a layer's picture
 * @property {boolean} isNarrow whether a block's steps stand under its picture, and not beside it
 */

/** In units of the type's size. */
export const [PAD, LINE] = [0.45, 1.2];
const [LEAST_GAP, MOST_GAP, ARCS, NARROW] = [1.2, 6, 1.1, 42];

/**
 * As many layers as fit are drawn in full, in the order of the panel's `views`, and the others are folded.
 * @param {Panel} panel @param {number} width @param {number} height
 * @param {number} font @param {(text: string) => number} measure a text's width
 * @returns {Layout}
 */
export function arranged({ layers, views, entry }, width, height, font, measure) {
  const isNarrow = width < NARROW * font;
  const top = layers.some((/** @type {Panel} */ { skips }) => skips.length) ? ARCS * font : 1;
  const inside = height - 1 - top - (2 * LINE + PAD) * font;
  const mostSteps = Math.max(...layers.map((/** @type {Panel} */ { steps = [] }) => steps.length));
  const side = Math.max(isNarrow ? Math.min(inside - mostSteps * LINE * font, 3.6 * font) : inside, font);
  const widest = (/** @type {string[]} */ texts) => Math.max(0, ...texts.map(measure));

  /** @param {number} layer @returns {Part} */
  function block(layer) {
    const { name, holds, steps = [] } = layers[layer];
    const needs = isNarrow || !layer ? [side, widest([name, holds, ...steps])] : [side + widest(steps) + 3 * PAD * font, measure(`${name} · ${holds}`)];
    return { kind: "layer", layers: [layer], x: 0, width: Math.max(...needs) + 2 * PAD * font };
  }

  /** @param {number} count of the views that are drawn @returns {Part[]} */
  function partsWith(count) {
    const shown = new Set(views.slice(0, count).map((/** @type {Panel} */ { layer }) => layer));
    /** @type {Part[]} */
    const parts = [];
    for (let layer = 0; layer < layers.length; layer++) {
      const last = parts.at(-1);
      if (shown.has(layer)) parts.push(block(layer));
      else if (last?.kind === "fold") last.layers.push(layer);
      else parts.push({ kind: "fold", layers: [layer], x: 0, width: 0 });
      if (!layer && entry) parts.push({ kind: "entry", layers: [], x: 0, width: widest([...entry.steps, entry.holds]) + 2 * PAD * font });
    }
    for (const part of parts) if (part.kind === "fold") part.width = font * (isNarrow ? 2.4 : 2.2 + 0.75 * Math.sqrt(part.layers.length));
    return isNarrow ? parts : [...parts, { kind: "classes", layers: [], x: 0, width: measure("Prediction") + PAD * font }];
  }

  const spare = (/** @type {Part[]} */ parts) => (width - 2 - parts.reduce((sum, part) => sum + part.width, 0)) / (parts.length - 1);
  let count = views.length;
  while (count > 3 && spare(partsWith(count)) < (isNarrow ? 0.5 : LEAST_GAP) * font) count--;
  const parts = partsWith(count);
  const gap = Math.max(Math.min(spare(parts), MOST_GAP * font), 2);
  let x = 1 + Math.max(((spare(parts) - gap) * (parts.length - 1)) / 2, 0);
  for (const part of parts) [part.x, x] = [x, x + part.width + gap];
  return { parts, top, bottom: height - 1, side, isNarrow };
}

/** Where a layer takes its input and gives its output. In a fold that is one place. @param {Layout} layout @param {number} layer */
export function ends({ parts }, layer) {
  const { kind, layers, x, width } = /** @type {Part} */ (parts.find(({ layers }) => layers.includes(layer)));
  const middle = x + (width * (layer - layers[0] + 0.5)) / layers.length;
  return kind === "fold" ? [middle, middle] : [x, x + width];
}

/** The top left corner of a block's picture. @param {Layout} layout @param {Part} part @param {number} font */
export function pictureCorner({ top, side, isNarrow }, { layers, x, width }, font) {
  const isCentred = isNarrow || !layers[0];
  return [isCentred ? x + (width - side) / 2 : x + width - side - PAD * font, top + (LINE + PAD / 2) * font];
}

/** The band's thickness as a share of that after the first layer. It halves when the signal shrinks 16-fold.
 * @param {(number | null)[]} signal with null where a layer overflowed @param {number} layer */
export function thickness(signal, layer) {
  const [size, first] = [signal[layer] ?? Infinity, signal[1] || signal[0] || 1];
  return Math.min((size / first) ** 0.25, 3);
}
