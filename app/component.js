/** Mounts the player in Streamlit. It runs again whenever the data or the theme changes. */

// playback.py puts the module's text in place of this line, so that it is there when nothing can be fetched.
import { Failure, checkScript } from "../gcnviz/player/failure.js";

/** @type {WeakMap<object, Promise<any>>} */
const mounted = new WeakMap();

/**
 * `data` is a Showing, from player.js, or a lesson's `slide`, and the `folder` that the player's modules are in.
 * @param {{data: Record<string, any>, parentElement: Element, setTriggerValue: Function}} component
 */
export default function mount({ data, parentElement, setTriggerValue }) {
  const send = (/** @type {object} */ action) => setTriggerValue("action", action);
  const [file, name] = data.slide ? ["slide.js", "Slide"] : ["player.js", "Player"];
  const load = () => imported(new URL(data.folder + file, location.href).href);
  const ready = mounted.get(parentElement) ?? load().then((module) => new module[name](parentElement, send));
  mounted.set(parentElement, ready);
  ready.then((player) => player.show(data)).catch((error) => complain(parentElement, error));
  return () => {
    mounted.delete(parentElement);
    void ready.then((player) => player.close(), () => {});
  };
}

/** @param {string} url */
function imported(url) {
  return import(url).catch(async (error) => {
    await checkScript("The player", url);
    throw error;
  });
}

/** @param {Element} parent @param {Error} error */
function complain(parent, error) {
  const line = parent.querySelector(":scope > .gv-failure") ?? parent.appendChild(document.createElement("p"));
  const unforeseen = `The player could not start (${error}). Reload the page. If that does not help, update your browser.`;
  Object.assign(line, { className: "gv-failure", role: "alert", textContent: error instanceof Failure ? error.message : unforeseen });
}
