// One click is one step of history. Streamlit adds a step for the path and another for the query,
// and between them lies a page that nobody visited. So only the first after an input is added, and
// the rest amend it. An action of the player says itself which it is, since a pause only amends.
if (!Object.hasOwn(history, "pushState")) {
  let mayAdd = false;
  for (const type of ["click", "pointerup", "keydown", "change", "drop"]) {
    addEventListener(type, () => (mayAdd = true), true);
  }
  addEventListener("gcnviz-action", (event) => (mayAdd = !(/** @type {CustomEvent} */ (event).detail.amends)));
  history.pushState = (state, unused, url) => {
    History.prototype[mayAdd ? "pushState" : "replaceState"].call(history, state, unused, url);
    mayAdd = false;
  };
}
