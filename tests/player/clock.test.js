import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock, END, Pacer } from "../../gcnviz/player/clock.js";
import { Reel } from "../../gcnviz/player/reel.js";

function reelOf(epochs, state = "done") {
  const reel = new Reel();
  const frames = epochs.map((at) => ({ frame: { at }, panels: [] }));
  reel.take({ items: [{ header: { clock: "epoch", stops: [0, 10, 20, 40] } }, ...frames], state });
  return reel;
}

function played(reel, ms) {
  const clock = new Clock();
  clock.play(0);
  for (let time = 1; time <= ms + 1; time += 10) clock.advance(reel, time);
  return clock;
}

test("playing tweens between frames, and pauses at the end", () => {
  const reel = reelOf([0, 10, 20, 40]);
  const { frame, next, share } = played(reel, 570).moment(reel);
  assert.deepEqual([frame.at, next.at, share.toFixed(2)], [10, 20, "0.50"]);
  assert.equal(played(reel, 2000).at, END);
});

test("it waits at the newest frame of a reel that is still coming", () => {
  const reel = reelOf([0, 10], "working");
  const clock = played(reel, 2000);
  assert.deepEqual([clock.playing, clock.moment(reel).frame.at, clock.moment(reel).late], [true, 10, true]);
});

test("a tab that was hidden does not jump ahead", () => {
  const reel = reelOf([0, 10, 20, 40]);
  const clock = played(reel, 0);
  clock.advance(reel, 60_000);
  assert.equal(clock.moment(reel).frame.at, 0);
});

test("a run that stopped early has no stops after its last epoch", () => {
  const reel = reelOf([0, 10, 14]);
  assert.deepEqual([reel.times, reel.place(12), reel.nearest(40).frame.at], [[0, 10, 14], 1.5, 14]);
});

test("a frame holds only what changed, and its arrays are decoded", () => {
  const reel = reelOf([]);
  const xy = { dtype: "i2", bdata: Buffer.from(Int16Array.of(-3, 300).buffer).toString("base64") };
  const changes = [{ kind: "points", title: "One", xy }, { title: "Two" }];
  reel.take({ items: changes.map((panel, at) => ({ frame: { at }, panels: [panel] })), state: "done" });
  assert.deepEqual(reel.frames[1].panels, [{ kind: "points", title: "Two", xy: Int16Array.of(-3, 300) }]);
});

for (const [rate, stall] of [[60, 0], [144, 0], [60, 60]]) {
  test(`on a screen of ${rate} Hz with stalls of ${stall} ms, it paints just over 30 times a second`, () => {
    const [pacer, refresh] = [new Pacer(), 1000 / rate];
    let count = 0;
    for (let time = 0; time < 10_000; count++) {
      const wait = Math.max(pacer.rest(time), count % 12 ? 0 : stall);
      time += (Math.floor(wait / refresh) + 1) * refresh;
    }
    assert.ok(count >= 300 && count <= 330, `${count}`);
  });
}
