// Notes, by the page's own clock, the last input and what the player has drawn since.
const recorder = (window.recorder = { input: 0, states: [], ticks: [], ready: 0 });

for (const type of ["pointerup", "keydown"]) {
  addEventListener(type, () => Object.assign(recorder, { input: performance.now(), states: [], ticks: [], ready: 0, charted: 0 }), true);
}

new MutationObserver(() => {
  const player = document.querySelector("[data-testid=player]");
  if (!player) return;
  const time = performance.now();
  recorder.states.push({ ...player.dataset, pending: player.classList.contains("gv-pending"), time });
  if (!recorder.ready && since().length && player.querySelector(".gv-notes p")) recorder.ready = time;
}).observe(document, { subtree: true, attributeFilter: ["data-at", "data-state"] });

new MutationObserver((changes) => {
  if (since().length && changes.some(({ target }) => target.closest(".barlayer"))) recorder.charted ||= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["d"] }); // Plotly's bars are paths.

(function tick(time) {
  recorder.ticks.push(time);
  requestAnimationFrame(tick);
})(0);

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
  const [start, end] = [states[0].time, states.at(-1).time];
  const waits = states.slice(0, -1).map(({ state, time }, i) => (state === "waiting" ? states[i + 1].time - time : 0));
  return {
    rate: (1000 * recorder.ticks.filter((time) => time > start && time < end).length) / (end - start),
    waiting: waits.reduce((sum, wait) => sum + wait),
    ready: recorder.ready - recorder.input,
  };
};
