import assert from "node:assert/strict";
import { test } from "node:test";
import { UNIT } from "../../gcnviz/player/marks.js";
import { layOut } from "../../gcnviz/player/scene.js";

const LETTER = 0.6;
const pen = { font: "", measureText: (text) => ({ width: LETTER * parseFloat(pen.font) * text.length }) };
globalThis.document = { createElement: () => ({ getContext: () => pen }) };

const look = { palette: { classes: ["#0000ff"], neutral: "#888888" }, ink: "#000000", font: 15, glide: { share: 1 } };
const corners = { left: 100, right: 26, height: 30 };
const CARDS = [[210, 185], [350, 320], [540, 400]];

/** 34 nodes on a flat spiral, which is crowded in its middle. */
function spiral(names, more = { edges: true }) {
  const ids = Array.from({ length: 34 }, (_, i) => i);
  const xy = ids.flatMap((i) => [Math.cos(2.4 * i), 0.7 * Math.sin(2.4 * i)].map((value) => Math.round((UNIT * value * i) / 33)));
  const none = { edges: [], shortcuts: [], cut: [], joined: [], beacons: [], bridges: [], lattice: 0 };
  return { nodes: { ids, names: names && ids.map(names), labels: ids.map(() => 0), train: ids.map((i) => i === 2), ...none }, xy, places: xy, ...more };
}

function assertApart(labels) {
  const halves = ({ text, size = 0.78 * look.font }) => [(LETTER * size * text.length) / 2, 0.38 * size];
  labels.forEach((one, i) => {
    for (const other of labels.slice(0, i)) {
      const [own, its] = [one, other].map(halves);
      assert.ok(Math.abs(one.x - other.x) >= own[0] + its[0] || Math.abs(one.y - other.y) >= own[1] + its[1], `${one.text} and ${other.text}`);
    }
  });
}

test("a small graph has room for every node's number, in a small card too", () => {
  for (const [width, height] of CARDS) {
    const { labels } = layOut(spiral(), look, width, height, { corners });
    assert.equal(labels.length, 34);
    assertApart(labels);
  }
});

test("long names, and numbers in a t-SNE, are left out where they would overlap", () => {
  for (const panel of [spiral((i) => `Member ${i}`), spiral(null, {})]) {
    for (const [width, height] of CARDS) {
      const { labels } = layOut(panel, look, width, height, { corners });
      assert.ok(labels.length > 3);
      assertApart(labels);
    }
  }
});

test("the chosen node is named, however crowded its place", () => {
  const panel = spiral((i) => `Member ${i}`, { edges: true, chosen: { id: 0, hops: [] } });
  assert.equal(layOut(panel, look, 210, 185).labels[0].text, "Member 0");
});

test("a small graph uses the width and the height of its card", () => {
  for (const card of CARDS) {
    const { at, radius } = layOut(spiral(), look, ...card);
    card.forEach((side, axis) => {
      const values = at.filter((_, k) => k % 2 === axis);
      assert.ok(Math.max(...values) - Math.min(...values) + 2 * radius > 0.85 * side);
    });
  }
});
