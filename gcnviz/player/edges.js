/** A picture's edges. They are slow to draw and seldom move, so they are kept as an image. */

import { edgeStyle } from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** @param {ArrayLike<number>} one @param {ArrayLike<number>} other */
const areEqual = (one = [], other = []) => one.length === other.length && Array.prototype.every.call(one, (value, i) => value === other[i]);

export class Edges {
  image = new OffscreenCanvas(1, 1);
  /** @type {Partial<Scene>} what the image shows */
  scene = {};
  style = "";

  /** In the pen's colour. @param {CanvasRenderingContext2D} pen @param {Scene} scene */
  draw(pen, scene) {
    if (!scene.edges.length) return;
    const { width, height } = pen.canvas;
    const style = `${width} ${height} ${pen.strokeStyle}`;
    const parts = /** @type {const} */ (["at", "edges", "widths"]);
    if (style !== this.style || !parts.every((part) => areEqual(scene[part], this.scene[part]))) {
      Object.assign(this.image, { width, height });
      this.stroke(scene, pen.strokeStyle);
    }
    [this.scene, this.style] = [scene, style];
    pen.drawImage(this.image, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
  }

  /** @param {Scene} scene @param {CanvasRenderingContext2D["strokeStyle"]} colour */
  stroke(scene, colour) {
    const { at, edges, widths } = scene;
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (this.image.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.strokeStyle = colour;
    ({ opacity: pen.globalAlpha, width: pen.lineWidth } = edgeStyle(scene));
    for (let i = 0; i < edges.length; i += 2) {
      if (widths) pen.lineWidth = widths[i / 2];
      pen.beginPath();
      pen.moveTo(at[2 * edges[i]], at[2 * edges[i] + 1]);
      pen.lineTo(at[2 * edges[i + 1]], at[2 * edges[i + 1] + 1]);
      pen.stroke();
    }
  }
}
