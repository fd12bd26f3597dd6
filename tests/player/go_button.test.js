import assert from "node:assert/strict";
import { test } from "node:test";

import { GoButton } from "../../gcnviz/player/go_button.js";

const start = (name) => ({ action: { set: { pressed: name } }, starts: true });
const cancel = { action: { set: { pressed: "" } }, starts: false };

/** What is sent when the `first` button is pressed, and the others then come, each in a new reel. */
function sent(first, others, between = () => {}) {
  const names = [];
  const go = new GoButton((action) => names.push(action.set.pressed));
  go.show({}, first);
  go.press();
  between(go);
  for (const button of others) go.show({}, button);
  return names;
}

test("Start also counts for the runs that were typed just before it, and for no later ones", () => {
  assert.deepEqual(sent(start("old"), [start("typed"), start("later")]), ["old", "typed"]);
  assert.deepEqual(sent(start("old"), [cancel, start("later")]), ["old"]);
  assert.deepEqual(sent(start("old"), [start("later")], (go) => go.forget()), ["old"]);
  assert.deepEqual(sent(cancel, [start("typed")]), [""]);
});
