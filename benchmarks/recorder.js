// Notes, by the page's own clock, the last input and what the player has drawn since.
const recorder = (window.recorder = { input: 0, states: [], ready: 0 });

for (const type of ["pointerup", "keydown"]) {
  addEventListener(type, () => Object.assign(recorder, { input: performance.now(), states: [], ready: 0, charted: 0 }), true);
}

new MutationObserver(() => {
  const player = document.querySelector("[data-testid=player]");
  if (!player) return;
  const time = performance.now();
  recorder.states.push({ ...player.dataset, pending: player.classList.contains("gv-pending"), time });
  if (!recorder.ready && since().length && player.querySelector(".gv-notes p")) recorder.ready = time;
}).observe(document, { subtree: true, attributeFilter: ["data-at", "data-state", "data-depths-ready"] });

new MutationObserver((changes) => {
  if (since().length && changes.some(({ target }) => target.matches(".gv-response .gv-plain-chart"))) recorder.charted ||= performance.now();
}).observe(document, { subtree: true, childList: true });

/** The states of the reel that the input asked for. */
function since() {
  const asked = recorder.states.findIndex(({ pending }) => pending);
  return asked < 0 ? [] : recorder.states.slice(asked).filter(({ pending }) => !pending);
}

recorder.answered = () => since().length > 0;

recorder.until = (data) => {
  const matches = (state) => Object.entries(data).every(([name, value]) => state[name] === String(value));
  return since().find(matches).time - recorder.input;
};

recorder.playback = () => {
  const states = since();
  const waits = states.slice(0, -1).map(({ state, time }, i) => (state === "waiting" ? states[i + 1].time - time : 0));
  return {
    waiting: waits.reduce((sum, wait) => sum + wait),
    ready: recorder.ready - recorder.input,
  };
};

/** Milliseconds from the last input until `isThere()`, and the browser has painted that. The player draws within an animation frame. */
recorder.painted = async (isThere) => {
  await new Promise((resolve) => {
    const observer = new MutationObserver(() => isThere() && resolve(observer.disconnect()));
    observer.observe(document, { subtree: true, attributes: true, childList: true });
  });
  await scheduler.postTask(() => {}, { priority: "user-blocking" });
  return performance.now() - recorder.input;
};

const CHARTS = [".gv-response svg", ".gv-curves svg"];

/** Milliseconds from opening the page until both charts are painted. */
recorder.opened = recorder.painted(() => CHARTS.every((chart) => document.querySelector(chart)));

/** The time until the next input has painted another depth's nodes and both of its charts. */
recorder.nextStep = () => {
  const player = document.querySelector("[data-testid=player]");
  const read = () => [player.dataset.depth, ...CHARTS.map((chart) => player.querySelector(chart))];
  const before = read();
  recorder.step = recorder.painted(() => read().every((value, i) => value !== before[i]));
};

/** The time until the next input has brought the trained picture of an edit. */
recorder.nextEdit = () => {
  const player = document.querySelector("[data-testid=player]");
  const isThere = () => player.querySelector(".gv-graph .gv-caption").textContent.includes("changed from") && !player.matches(".gv-pending");
  recorder.step = recorder.painted(isThere);
};
