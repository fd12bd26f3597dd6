// One click is one step of history. Streamlit adds a step for the path and another for the query,
// and between them lies a page that nobody visited. So only the first after an input is added, and
// the rest amend it. The player says itself which its inputs are, since a pause only amends.
if (!Object.hasOwn(history, "pushState")) {
  let [hasInput, hasAction] = [false, false];
  for (const type of ["click", "pointerup", "keydown", "change", "drop"]) {
    addEventListener(type, ({ target }) => (hasInput ||= !(target instanceof Element && target.closest(".gv-player"))), true);
  }
  addEventListener("gcnviz-action", () => (hasAction = true));
  addEventListener("gcnviz-amendment", () => (hasInput = false));
  history.pushState = (state, unused, url) => {
    History.prototype[hasInput || hasAction ? "pushState" : "replaceState"].call(history, state, unused, url);
    hasInput = hasAction = false;
  };
}
