/** Mounts the player in Streamlit. It runs again whenever the data or the theme changes. */

/** @type {WeakMap<object, Promise<any>>} */
const mounted = new WeakMap();

/**
 * `data` is a Showing, from player.js, or a lesson's `slide`, and the `folder` that the player's modules are in.
 * @param {{data: Record<string, any>, parentElement: Element, setTriggerValue: Function}} component
 */
export default function mount({ data, parentElement, setTriggerValue }) {
  const send = (/** @type {object} */ action) => setTriggerValue("action", action);
  const [file, name] = data.slide ? ["slide.js", "Slide"] : ["player.js", "Player"];
  const load = () => import(new URL(data.folder + file, location.href).href);
  const ready = mounted.get(parentElement) ?? load().then((module) => new module[name](parentElement, send));
  mounted.set(parentElement, ready);
  void ready.then((player) => player.show(data));
  return () => {
    mounted.delete(parentElement);
    void ready.then((player) => player.close());
  };
}
