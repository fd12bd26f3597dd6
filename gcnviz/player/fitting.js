/** Where a drawing of the graph lies on its canvas. */

import { UNIT } from "./marks.js";

/**
 * @typedef {{reach: number, x: number, y: number, step?: number}} Fit the pixels in a unit, the middle's shift,
 * and for a fine lattice the whole device pixels from node to node
 * @typedef {{left: number, right: number, height: number}} Corners the two top corners' widths, and their height
 */

/** Below this distance between a lattice's nodes, in device pixels, one pixel more or less shows. */
const FINE = 6;
/** How much more one axis of a small graph may be stretched than the other. */
const STRETCH = 1.5;
const ROUNDS = 40;

/**
 * A small graph fills its canvas, and nodes that would touch move apart. Its distances mean nothing exact.
 * @param {ArrayLike<number>} xy @param {number[]} radii the room that each node needs
 * @param {number[]} box left, top, right and bottom @param {Corners} [corners] @returns {Float32Array} pixels
 */
export function spreadOut(xy, radii, box, corners) {
  const most = Math.max(...radii);
  const axes = [0, 1].map((axis) => {
    const values = radii.map((_, i) => (axis ? -1 : 1) * xy[2 * i + axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const scale = Math.max(box[axis + 2] - box[axis] - 2 * most, 0) / Math.max(high - low, 1);
    return { values, middle: (low + high) / 2, scale };
  });
  const longest = STRETCH * Math.min(axes[0].scale, axes[1].scale);
  const at = Float32Array.from(xy, (_, k) => {
    const { values, middle, scale } = axes[k % 2];
    return (box[k % 2] + box[(k % 2) + 2]) / 2 + (values[k >> 1] - middle) * Math.min(scale, longest);
  });
  for (let round = 0; round < ROUNDS && pushedApart(at, radii); round++) {
    at.forEach((value, k) => (at[k] = Math.max(box[k % 2] + radii[k >> 1], Math.min(value, box[(k % 2) + 2] - radii[k >> 1]))));
  }
  if (!corners) return at;
  const isCovered = radii.some((r, i) => at[2 * i + 1] - r < corners.height && (at[2 * i] - r < corners.left || at[2 * i] + r > box[2] - corners.right));
  return isCovered ? spreadOut(xy, radii, box.with(1, corners.height)) : at;
}

/** Whether any two nodes were too close. @param {Float32Array} at @param {number[]} radii */
function pushedApart(at, radii) {
  let hasMoved = false;
  for (let i = 0; i < radii.length; i++) {
    for (let j = 0; j < i; j++) {
      const [x, y] = [at[2 * i] - at[2 * j] || 0.01, at[2 * i + 1] - at[2 * j + 1]];
      const distance = Math.sqrt(x * x + y * y);
      if (distance > radii[i] + radii[j] - 0.1) continue;
      const push = ((radii[i] + radii[j]) / distance - 1) / 2;
      at[2 * i] += push * x;
      at[2 * j] -= push * x;
      at[2 * i + 1] += push * y;
      at[2 * j + 1] -= push * y;
      hasMoved = true;
    }
  }
  return hasMoved;
}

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
