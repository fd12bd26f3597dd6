/** A picture's edges. They are slow to draw and seldom move, so they are kept as an image. */

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {{ends: ArrayLike<number>, colour: string, opacity: number, width: number, dash: number[], widths?: number[]}} Lines
 */

/** The ends of so few edges that each is drawn in full. */
const FEW = 200;
export const SHORTCUT_DASH = [3, 2];

/** @param {ArrayLike<number>} one @param {ArrayLike<number>} other */
const areEqual = (one = [], other = []) => one.length === other.length && Array.prototype.every.call(one, (value, i) => value === other[i]);

/** @param {Record<string, any>} panel @param {Look} look */
export function showsEdges(panel, look) {
  return Boolean(panel.edges || (look.edges && !panel.fixed));
}

/** Among few edges a bridge is plain to see without a mark. @param {Record<string, any>} nodes @returns {ArrayLike<number>} */
export function markedBridges({ edges, bridges }) {
  return edges.length > FEW ? bridges : [];
}

/** The edges and then the short cuts, each in their style. @param {Scene} scene @param {Look} look @returns {Lines[]} */
export function linesOf({ at, edges, shortcuts, widths }, { palette }) {
  const areFew = edges.length <= FEW;
  const plain = { ends: edges, colour: palette.neutral, dash: [], widths, width: areFew ? 1.6 : 1 };
  const opacity = widths ? 0.4 : areFew ? 1 : opacityFor(at, edges, 0.1, 0.11, 0.55);
  const short = { ends: shortcuts, colour: palette.shortcut, dash: SHORTCUT_DASH, width: areFew ? 1.6 : 1 };
  return [{ ...plain, opacity }, { ...short, opacity: areFew ? 1 : opacityFor(at, shortcuts, 0.1, 0.03, 0.9) }].filter(({ ends }) => ends.length);
}

/**
 * Lines that seldom cross are each meant to be seen, and a tangle only as a haze. So the opacity is
 * that at which they darken the nodes' bounding box by about `shade`.
 * @param {Float32Array} at @param {ArrayLike<number>} ends @param {number} shade @param {number} least @param {number} most
 */
function opacityFor(at, ends, shade, least, most) {
  let length = 0;
  for (let i = 0; i < ends.length; i += 2) {
    const [one, other] = [2 * ends[i], 2 * ends[i + 1]];
    length += Math.sqrt((at[one] - at[other]) ** 2 + (at[one + 1] - at[other + 1]) ** 2);
  }
  const [low, high] = [[Infinity, Infinity], [-Infinity, -Infinity]];
  at.forEach((value, i) => {
    low[i % 2] = Math.min(low[i % 2], value);
    high[i % 2] = Math.max(high[i % 2], value);
  });
  const side = Math.max(high[0] - low[0], high[1] - low[1]);
  // A flat drawing, such as a path, has no area of its own.
  const area = Math.max((high[0] - low[0]) * (high[1] - low[1]), side ** 2 / 4);
  return Math.max(least, Math.min((shade * area) / (length || 1), most));
}

export class Edges {
  image = new OffscreenCanvas(1, 1);
  /** @type {Partial<Scene>} what the image shows */
  scene = {};
  style = "";

  /** @param {CanvasRenderingContext2D} pen @param {Scene} scene @param {Look} look */
  draw(pen, scene, look) {
    if (!scene.edges.length && !scene.shortcuts.length) return;
    const { width, height } = pen.canvas;
    const style = `${width} ${height} ${look.palette.neutral}`;
    const parts = /** @type {const} */ (["at", "edges", "shortcuts", "widths"]);
    if (style !== this.style || !parts.every((part) => areEqual(scene[part], this.scene[part]))) {
      Object.assign(this.image, { width, height });
      for (const lines of linesOf(scene, look)) this.stroke(scene.at, lines);
    }
    [this.scene, this.style] = [scene, style];
    pen.drawImage(this.image, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
  }

  /** @param {Float32Array} at @param {Lines} lines */
  stroke(at, { ends, colour, opacity, width, dash, widths }) {
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (this.image.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [colour, opacity, width];
    pen.setLineDash(dash);
    for (let i = 0; i < ends.length; i += 2) {
      if (widths) pen.lineWidth = widths[i / 2];
      pen.beginPath();
      pen.moveTo(at[2 * ends[i]], at[2 * ends[i] + 1]);
      pen.lineTo(at[2 * ends[i + 1]], at[2 * ends[i + 1] + 1]);
      pen.stroke();
    }
  }
}
