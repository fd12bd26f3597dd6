/**
 * Thousands of marks, blended straight into pixels. Without a graphics card, a canvas call for each
 * mark cannot keep up with the animation.
 */

import { BOX, BOX_COLOUR, FAINT, LINE, RING, SHAPES, channels } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{half: number, cover: Uint8ClampedArray}} Mask how much a shape covers each pixel of a square
 * @typedef {{index: number, mask: Mask, colour: number[], opacity: number}} Stamp
 */

/** @type {Map<string, Mask>} */
const masks = new Map();
/** @type {WeakMap<object, {key: string, stamps: Stamp[]}>} */
const prepared = new WeakMap();

/** @param {ImageData} image @param {Scene} scene @param {number} ratio device pixels in a pixel @param {string} ink */
export function stampNodes(image, { nodes, at, radius }, ratio, ink) {
  const key = `${radius * ratio} ${ink}`;
  if (prepared.get(nodes)?.key !== key) prepared.set(nodes, { key, stamps: stampsOf(nodes, radius * ratio, ink) });
  image.data.fill(0);
  for (const stamp of prepared.get(nodes)?.stamps ?? []) {
    blend(image, stamp, Math.round(at[2 * stamp.index] * ratio), Math.round(at[2 * stamp.index + 1] * ratio));
  }
}

/** @param {Scene["nodes"]} nodes @param {number} radius @param {string} ink */
function stampsOf(nodes, radius, ink) {
  return nodes.flatMap(({ index, mark, faint }) => {
    const opacity = faint ? FAINT : nodes.length > 200 ? 0.88 : 1;
    const stamps = [{ index, opacity, mask: mask(SHAPES[mark.shape], Boolean(mark.hollow), radius), colour: channels(mark.colour) }];
    if (mark.ringed) stamps.push({ index, opacity, mask: mask(RING, true, radius), colour: channels(ink) });
    if (mark.boxed) stamps.push({ index, opacity: 1, mask: mask(BOX, true, radius), colour: channels(BOX_COLOUR) });
    return stamps;
  });
}

/** @param {string} shape an SVG path @param {boolean} hollow @param {number} radius @returns {Mask} */
function mask(shape, hollow, radius) {
  const key = `${shape} ${hollow} ${radius}`;
  const known = masks.get(key);
  if (known) return known;
  const half = Math.ceil(radius * ((SHAPES.includes(shape) ? 1.45 : 2) + LINE / 2));
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(2 * half, 2 * half).getContext("2d", { willReadFrequently: true })
  );
  pen.setTransform(radius, 0, 0, radius, half, half);
  pen.lineWidth = Math.min(Math.max(LINE, (shape === BOX ? 1.6 : 0.9) / radius) * (shape === RING ? 0.85 : 1), 2.4 / radius);
  pen[hollow ? "stroke" : "fill"](new Path2D(shape));
  const made = { half, cover: pen.getImageData(0, 0, 2 * half, 2 * half).data.filter((_, i) => i % 4 === 3) };
  masks.set(key, made);
  return made;
}

/** Porter and Duff's "over", centred on (x, y). @param {ImageData} image @param {Stamp} stamp @param {number} x @param {number} y */
function blend({ data, width, height }, { mask: { half, cover }, colour, opacity }, x, y) {
  const [left, right] = [Math.max(x - half, 0), Math.min(x + half, width)];
  for (let row = Math.max(y - half, 0); row < Math.min(y + half, height); row++) {
    let from = 2 * half * (row - y + half) + left - x + half;
    for (let to = 4 * (row * width + left); to < 4 * (row * width + right); to += 4) {
      const over = cover[from++] * opacity;
      if (!over) continue;
      const both = over + data[to + 3] * (1 - over / 255);
      const share = over / both;
      data[to] += (colour[0] - data[to]) * share;
      data[to + 1] += (colour[1] - data[to + 1]) * share;
      data[to + 2] += (colour[2] - data[to + 2]) * share;
      data[to + 3] = both;
    }
  }
}
