import assert from "node:assert/strict";
import { test } from "node:test";
import { drawing } from "../../gcnviz/player/plain_drawing.js";
import { layOut, readout, roundValues } from "../../gcnviz/player/plain_layout.js";

const SIZE = 11;
const measure = (text) => 0.46 * SIZE * text.length;
const axis = (text, range, more) => ({ title: { text }, range, ...more });
const line = (name, x, y, more) => ({ type: "scatter", mode: "lines", name, x, y, line: { color: "red" }, ...more });
const laidOut = (panel, width = 210, height = 100) => layOut(panel, { width, height, size: SIZE }, measure);

const SECOND = { xaxis: "x2", showlegend: false };
const CURVES = {
  data: [
    line("train", [0, 1, 2], [1000, 10, 0]),
    line("validation", [0, 1, 2], [100, NaN, 1]),
    line("validation", [0, 1, 2], [0.2, 0.5, 0.4], SECOND),
    { mode: "markers+text", name: "best epoch", meta: { full: "best epoch: 1" }, x: [1], y: [0.5], text: "50%", marker: {}, xaxis: "x2", hoverinfo: "skip" },
  ],
  layout: {
    showlegend: true,
    xaxis: axis("epoch", [0, 200]),
    yaxis: axis("loss", [0, 3], { type: "log" }),
    xaxis2: axis("epoch", [0, 200]),
    yaxis2: axis("accuracy", [0, 1.03], { tickformat: ".0%" }),
  },
};
const RESPONSE = {
  data: [{ type: "bar", name: "&lt;b&gt;", x: [0, 0.5, 1, 1.5], y: [1, 0.5, 0.25, 0], marker: {} }, line("response", [0, 1.25], [1, -0.25])],
  layout: { showlegend: true, xaxis: axis("smooth ← λ → rough", [-0.04, 2.04]), yaxis: axis("relative size", [-1.05, 1.05]) },
};

test("ticks are round, at least two, and whole where the data are", () => {
  assert.deepEqual(roundValues(0, 1.03, 3, false), [0, 0.5, 1]);
  assert.deepEqual(roundValues(-0.04, 0.35, 4, false), [0, 0.1, 0.2, 0.3]);
  assert.deepEqual(roundValues(0, 1.7, 0.5, false), [0, 1]);
  assert.deepEqual(roundValues(0, 1, 10, true), [0, 1]);
});

test("no words overlap or leave the chart, from the smallest card to a slide", () => {
  for (const panel of [CURVES, RESPONSE]) {
    for (const [width, height] of [[190, 80], [210, 100], [350, 150], [900, 500]]) {
      const { legend, plots } = laidOut(panel, width, height);
      assert.equal(new Set(legend.map(({ y }) => y)).size, 1);
      const boxes = [...legend, ...plots.flatMap(({ labels }) => labels)].map(({ text, x, y, size, anchor }) => {
        const across = (measure(text) * size) / SIZE;
        const left = x - across * ({ middle: 0.5, end: 1 }[anchor] ?? 0);
        return { text, left, right: left + across, top: y - 0.35 * size, bottom: y + 0.35 * size };
      });
      boxes.forEach((box, i) => {
        assert.ok(box.left >= -0.01 && box.right <= width && box.top >= 0 && box.bottom <= height, box.text);
        const hit = boxes.slice(0, i).find((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom);
        assert.equal(hit, undefined, box.text);
      });
    }
  }
});

test("a point lies at its tick, on a log axis too, and one without a place is left out", () => {
  const parts = laidOut(CURVES, 900, 500);
  const { x, y } = parts.plots[0];
  assert.deepEqual(y.ticks.map(({ text }) => text), ["1", "10", "100", "10³"]);
  const [train, validation] = [...drawing(parts, "black", "white").matchAll(/points="(.*?)"/g)].map(([, points]) => points.split(" "));
  assert.deepEqual([train.length, validation.length], [2, 2]);
  assert.ok(Math.abs(train[0].split(",")[0] - x.from) < 0.1 && Math.abs(train[0].split(",")[1] - y.to) < 0.1);
  assert.ok(Math.abs(train[1].split(",")[1] - (2 * y.from + y.to) / 3) < 0.1);
});

test("the readout has each trace's value at the nearest x, and nothing beyond a line's end", () => {
  const at = (panel, plot, value) => {
    const { plots } = laidOut(panel);
    return readout(plots, plots[plot].x.place(value)).values.map(({ name, value }) => [name, value]);
  };
  assert.deepEqual(at(RESPONSE, 0, 0.6), [["<b>", 0.5], ["response", 0.5]]);
  assert.deepEqual(at(RESPONSE, 0, 2), [["<b>", 0]]);
  assert.deepEqual(at(CURVES, 1, 1), [["validation", 0.5]]);
});

test("a name stays text, and is given in full where there is room", () => {
  assert.match(drawing(laidOut(RESPONSE), "black", "white"), />&lt;b&gt;</);
  assert.deepEqual([190, 350].map((width) => laidOut(CURVES, width).legend.at(-1).text), ["best epoch", "best epoch: 1"]);
});
