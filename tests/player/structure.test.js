import assert from "node:assert/strict";
import { test } from "node:test";
import { linesOf } from "../../gcnviz/player/edges.js";
import { legend } from "../../gcnviz/player/legend.js";
import { UNIT, markOf } from "../../gcnviz/player/marks.js";
import { depicted } from "../../gcnviz/player/picture.js";
import { stampNodes } from "../../gcnviz/player/raster.js";
import { layOut } from "../../gcnviz/player/scene.js";

const palette = { classes: ["#0000ff", "#ff8800"], neutral: "#888888", shortcut: "#9256e8", accent: "#6600cc" };
const look = { palette, ink: "#000000", font: 15, glide: { share: 1 }, picture: "graph" };

/** A square lattice of class 0, whose edges are left out but for one. */
function lattice(side, nodes = {}, more = {}) {
  const ids = Array.from({ length: side ** 2 }, (_, i) => i);
  const xy = ids.flatMap((i) => [i % side, Math.floor(i / side)].map((step) => Math.round(UNIT * ((2 * step) / (side - 1) - 1))));
  const none = { shortcuts: [], cut: [], joined: [], beacons: [], bridges: [] };
  const described = { ids, labels: ids.map(() => 0), classes: ["A", "B"], edges: [0, 1], lattice: side, ...none, ...nodes };
  return { kind: "points", nodes: described, xy, edges: true, onGraph: true, colouring: "predicted", ...more };
}

const words = (panel) => legend(panel, look).map(({ text }) => text);

test("short cuts are dashed in their own colour, and a legend or a caption names them", () => {
  const panel = lattice(3, { shortcuts: [0, 8] });
  const [plain, short] = linesOf(layOut(panel, look, 300, 300), look);
  assert.deepEqual([plain.ends, plain.dash, short.ends, short.colour], [[0, 1], [], [0, 8], palette.shortcut]);
  assert.ok(short.dash.length && words(panel).includes("short cut") && !words(lattice(3)).includes("short cut"));
  assert.match(depicted([panel], look)[0].caption, /short cuts/);
  assert.equal(depicted([panel, { kind: "key" }], look)[0].caption, "");
});

test("a node with no answer has no class's colour, and is not shown as right", () => {
  const panel = lattice(2, {}, { predicted: [-1, 0, 0, 0], confidence: [125, 250, 250, 250] });
  for (const colouring of ["predicted", "confidence"]) {
    assert.equal(markOf({ ...panel, colouring }, 0, look).colour, palette.neutral);
    assert.ok(words({ ...panel, colouring }).includes("no answer"));
  }
  assert.ok(markOf({ ...panel, colouring: "class" }, 0, look).hollow);
});

test("no node of a lattice lies under the picture's tools", () => {
  const corners = { left: 110, right: 30, height: 32 };
  for (const [width, height] of [[540, 380], [330, 250], [300, 500]]) {
    const { at } = layOut(lattice(28), look, width, height, { corners });
    for (let i = 0; i < at.length; i += 2) assert.ok(at[i + 1] > corners.height || (at[i] > corners.left && at[i] < width - corners.right));
  }
});

test("a fine lattice is tiled with no gap or overlap, and its mistakes are pale", () => {
  for (const [side, tile] of [[251, 2], [380, 3], [421, 4]]) {
    const predicted = Array.from({ length: 10_000 }, (_, i) => Number(i % 5 === 0));
    const image = { width: side, height: side, data: new Uint8ClampedArray(4 * side ** 2) };
    stampNodes(image, layOut(lattice(100, {}, { predicted }), look, side, side, { ratio: 1 }), 1, look.ink);
    const counts = new Map();
    for (let i = 3; i < image.data.length; i += 4) if (image.data[i]) counts.set(image.data[i], (counts.get(image.data[i]) ?? 0) + 1);
    const [[pale, wrong], [full, right], ...others] = [...counts].sort(([one], [other]) => one - other);
    assert.deepEqual([wrong, right, others], [2000 * tile ** 2, 8000 * tile ** 2, []]);
    assert.ok(pale < full / 2);
  }
});
