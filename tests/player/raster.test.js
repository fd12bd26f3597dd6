import assert from "node:assert/strict";
import { test } from "node:test";
import { stampNodes } from "../../gcnviz/player/raster.js";

/** Every shape covers its whole square by `cover`, so that only the blending is tested. */
function covering(cover) {
  const getImageData = (x, y, width, height) => ({ data: new Uint8ClampedArray(4 * width * height).fill(cover) });
  globalThis.Path2D = class {};
  globalThis.OffscreenCanvas = class {
    getContext = () => ({ setTransform() {}, fill() {}, stroke() {}, getImageData });
  };
}

for (const [radius, cover] of [[1, 255], [2, 128], [3, 30]]) {
  test(`marks that cover ${cover} of 255 blend as Porter and Duff's "over"`, () => {
    covering(cover);
    const colours = [[255, 0, 10], [0, 200, 255], [90, 255, 0]];
    const nodes = colours.map((rgb, index) => ({ index, faint: false, mark: { shape: 0, colour: `rgb(${rgb.join(" ")})` } }));
    const image = { width: 30, height: 30, data: new Uint8ClampedArray(3600).fill(7) };
    stampNodes(image, { nodes, at: new Float32Array(6), radius }, 1, "#000000");
    const over = cover / 255;
    const sums = colours.reduce((under, rgb) => [...rgb, 1].map((value, i) => value * over + under[i] * (1 - over)), [0, 0, 0, 0]);
    const expected = sums.map((sum, i) => (i < 3 ? sum / sums[3] : 255 * sum));
    expected.forEach((value, i) => assert.ok(Math.abs(image.data[i] - value) < 2.5, `${image.data.slice(0, 4)} is not ${expected}`));
    assert.ok(image.data.slice(4 * 20, 4 * 30).every((byte) => byte === 0), "A mark at the left edge wrapped round.");
  });
}
