import assert from "node:assert/strict";
import { test } from "node:test";

import { THICKEST, along, layOut, leastHeight, sentences } from "../../gcnviz/player/messages_layout.js";

const strip = (label) => ({ label, text: "" });
const sender = (coefficient) => ({ strip: strip("node 12"), coefficient, written: "× 0.125" });
const stage = (sign, given = []) => ({ sign, sentence: sign, result: strip(sign), given });
const PANEL = {
  mixes: [[1], [0.5, -0.25, null]].map((shares) => ({ senders: shares.map(sender), total: strip("Sum") })),
  stages: [stage("W"), stage("+", [strip("skip")])],
  words: { senders: "Inputs", sending: "sending", summing: "summing", finished: "finished" },
};

test("an edge is as thick as its coefficient, and leads to its own sum", () => {
  const layout = layOut(PANEL, 30, 16);
  assert.deepEqual(layout.edges.map(({ thickness }) => thickness / THICKEST), [1, 0.5, 0.25, 0]);
  assert.deepEqual(layout.edges.map(({ to }) => layout.rows.indexOf(to)), [0, 1, 1, 1]);
  for (const edge of layout.edges) {
    for (const [share, { x, y, width }] of [[0, edge.box], [1, edge.to.box]]) {
      const [across, down] = along(layout, edge, share);
      assert.ok(Math.hypot(across - x - width / 2, down - y) < 1e-9);
    }
  }
});

test("each strip appears in the step whose sentence tells of it", () => {
  const told = layOut(PANEL, 30, 16).rows.map(({ step }) => sentences(PANEL)[step]);
  assert.deepEqual(told, ["summing", "summing", "W", "+", "+"]);
});

test("at its least height, no strip overlaps another or leaves the picture", () => {
  const height = leastHeight(PANEL);
  const { edges, rows } = layOut(PANEL, 26, height);
  for (const column of [edges, rows]) {
    const ends = [0, ...column.flatMap(({ box }) => [box.y - box.height / 2, box.y + box.height / 2]), height];
    assert.deepEqual(ends, ends.toSorted((a, b) => a - b));
    assert.ok(column.every(({ box }) => box.x + box.width <= 26));
  }
});
