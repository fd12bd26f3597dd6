/** Small corrections to where a drawing of the graph lies on its canvas. */

import { UNIT } from "./marks.js";

/**
 * @typedef {{reach: number, x: number, y: number, step?: number}} Fit the pixels in a unit, the middle's shift,
 * and for a fine lattice the whole device pixels from node to node
 * @typedef {{left: number, right: number, height: number}} Corners the two top corners' widths, and their height
 */

/** Below this distance between a lattice's nodes, in device pixels, one pixel more or less shows. */
const FINE = 6;

/**
 * A drawing with nodes under the tools moves between them if it fits there, and otherwise below them.
 * @param {Corners} corners @param {Fit} fit @param {ArrayLike<number>} xy
 * @param {number[]} middle of the canvas @param {number} margin around the nodes @returns {Fit}
 */
export function clearOf({ left, right, height }, fit, xy, [x0, y0], margin) {
  let [isCovered, wide, tall] = [false, 0, 0];
  for (let i = 0; i < xy.length; i += 2) {
    const [x, y] = [(xy[i] * fit.reach) / UNIT, (xy[i + 1] * fit.reach) / UNIT];
    isCovered ||= y0 - y < height && (x0 + x < left || x0 - x < right);
    [wide, tall] = [Math.max(wide, Math.abs(x)), Math.max(tall, Math.abs(y))];
  }
  if (!isCovered) return fit;
  const [between, below] = [(x0 - margin - (left + right) / 2) / wide, (y0 - margin - height / 2) / tall];
  if (between > below) return { reach: fit.reach * Math.min(between, 1), x: (left - right) / 2, y: 0 };
  return { reach: fit.reach * Math.min(below, 1), x: 0, y: height / 2 };
}

/**
 * Marks are stamped on whole pixels. At any other distance, a fine lattice would show stripes that it does not have.
 * @param {Fit} fit @param {number} count of the nodes along its longer side
 * @param {number[]} middle of the canvas @param {number} ratio device pixels in a pixel @returns {Fit}
 */
export function onPixels(fit, count, [x0, y0], ratio) {
  const step = (2 * fit.reach * ratio) / (count - 1);
  if (step < 2 || step > FINE) return fit;
  // A node lies a whole or a half pixel from the middle. From a quarter, neither is a tie to round.
  const shift = (/** @type {number} */ from, /** @type {number} */ by) => (Math.floor((from + by) * ratio) + 0.25) / ratio - from;
  return { reach: (fit.reach * Math.floor(step)) / step, x: shift(x0, fit.x), y: shift(y0, fit.y), step: Math.floor(step) };
}
