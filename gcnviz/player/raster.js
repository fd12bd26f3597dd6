/**
 * Thousands of marks, blended straight into pixels. Without a graphics card, a canvas call for each
 * mark cannot keep up with the animation.
 */

import { BOX, BOX_COLOUR, FAINT, LARGE, LINE, PALE, RIM, RING, SHAPES, channels } from "./marks.js";

/**
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{half: number, covered: Int16Array}} Mask for each pixel that a shape touches: x, y, and how much it covers
 * @typedef {{index: number, mask: Mask, colour: number, opacity: number}} Stamp
 */

/** 65,536 over each opacity, which spares a division for every pixel. */
const SHARES = Int32Array.from({ length: 256 }, (_, opacity) => Math.ceil(65536 / (opacity || 1)));
/** A tile has no room for a hole, so a hollow one is pale: it covers this much of 255. */
const HOLLOW_TILE = 90;
/** @type {Map<string, Mask>} */
const masks = new Map();
/** @type {WeakMap<object, {key: string, stamps: Stamp[]}>} */
const prepared = new WeakMap();

/** @param {ImageData} image @param {Scene} scene @param {number} ratio device pixels in a pixel @param {string} ink */
export function stampNodes(image, { nodes, at, radius, tile }, ratio, ink) {
  const key = `${radius * ratio} ${tile} ${ink}`;
  if (prepared.get(nodes)?.key !== key) prepared.set(nodes, { key, stamps: stampsOf(nodes, radius * ratio, ink, tile) });
  const { width, height, data } = image;
  const pixels = new Int32Array(data.buffer).fill(0);
  for (const stamp of prepared.get(nodes)?.stamps ?? []) {
    blend(pixels, width, height, stamp, Math.round(at[2 * stamp.index] * ratio), Math.round(at[2 * stamp.index + 1] * ratio));
  }
}

/** @param {Scene["nodes"]} nodes @param {number} radius @param {string} ink @param {number} [tile] */
function stampsOf(nodes, radius, ink, tile) {
  const squares = tile ? [square(tile, 255), square(tile, HOLLOW_TILE)] : null;
  const [shaped, coloured] = [remembering((/** @type {number} */ kind) => mask(SHAPES[kind >> 1], Boolean(kind & 1), radius)), remembering(packed)];
  return nodes.flatMap(({ index, mark, faint }) => {
    const opacity = faint ? FAINT : mark.pale ? PALE : nodes.length > 200 ? 0.88 : 1;
    const size = mark.large ? LARGE * radius : radius;
    const hollow = Boolean(mark.hollow);
    const own = mark.large ? mask(SHAPES[mark.shape], hollow, size) : squares?.[Number(hollow)] ?? shaped(2 * mark.shape + Number(hollow));
    const stamps = [{ index, opacity, mask: own, colour: coloured(mark.colour) }];
    if (mark.large) stamps.push({ index, opacity, mask: mask(SHAPES[mark.shape], true, RIM * radius), colour: packed(ink) });
    if (mark.ringed) stamps.push({ index, opacity, mask: mask(RING, true, size), colour: packed(ink) });
    if (mark.boxed) stamps.push({ index, opacity: 1, mask: mask(BOX, true, size), colour: packed(BOX_COLOUR) });
    return stamps;
  });
}

/** @template K, V @param {(key: K) => V} make @returns {(key: K) => V} */
function remembering(make) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, make(key)).get(key);
}

/** @param {number} side @param {number} cover @returns {Mask} */
function square(side, cover) {
  const steps = Array.from({ length: side }, (_, i) => i - (side >> 1));
  return { half: side, covered: Int16Array.from(steps.flatMap((x) => steps.flatMap((y) => [x, y, cover]))) };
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
  const cover = [...pen.getImageData(0, 0, 2 * half, 2 * half).data.filter((_, i) => i % 4 === 3)];
  const covered = cover.flatMap((amount, i) => (amount ? [(i % (2 * half)) - half, Math.floor(i / (2 * half)) - half, amount] : []));
  const made = { half, covered: Int16Array.from(covered) };
  masks.set(key, made);
  return made;
}

/** Porter and Duff's "over", centred on (x, y). A pixel is one number, with red in its lowest byte.
 * @param {Int32Array} pixels @param {number} width @param {number} height @param {Stamp} stamp @param {number} x @param {number} y */
function blend(pixels, width, height, { mask: { half, covered }, colour, opacity }, x, y) {
  const isInside = x >= half && y >= half && x + half <= width && y + half <= height;
  const [redBlue, green, strength] = [colour & 0xff00ff, colour & 0xff00, Math.round(256 * opacity)];
  for (let i = 0; i < covered.length; i += 3) {
    const across = x + covered[i];
    const down = y + covered[i + 1];
    if (!isInside && (across < 0 || down < 0 || across >= width || down >= height)) continue;
    const place = down * width + across;
    const over = (covered[i + 2] * strength) >> 8;
    const under = pixels[place];
    if (under === 0) {
      pixels[place] = (over << 24) | colour;
      continue;
    }
    const both = over + (((under >>> 24) * (255 - over) * 257 + 32768) >> 16);
    const share = (over * SHARES[both]) >> 8;
    const mixed = (Math.imul(redBlue, share) + Math.imul(under & 0xff00ff, 256 - share) + 0x800080) >>> 8;
    pixels[place] = (both << 24) | (mixed & 0xff00ff) | (((green * share + (under & 0xff00) * (256 - share) + 0x8000) >> 8) & 0xff00);
  }
}

/** @param {string} colour */
function packed(colour) {
  const [red, green, blue] = channels(colour);
  return red | (green << 8) | (blue << 16);
}
