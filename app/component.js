/** Mounts the player in Streamlit. It runs again whenever the data or the theme changes. */

/** @type {WeakMap<object, {url: string, ready: Promise<any>}>} */
const mounted = new WeakMap();

/** @param {{data: Record<string, any>, parentElement: Element, setTriggerValue: Function}} component */
export default function mount({ data, parentElement, setTriggerValue }) {
  const load = (/** @type {string} */ name) => import(new URL(data.folder + name, location.href).href);
  const act = (/** @type {object} */ action) => setTriggerValue("action", action);
  const own = mounted.get(parentElement) ?? {
    url: "",
    ready: Promise.all([load("player.js"), load("reel.js")]).then(([{ Player }, { served }]) => {
      return { player: new Player(parentElement, act), served };
    }),
  };
  mounted.set(parentElement, own);
  void own.ready.then(({ player, served }) => {
    if (own.url === data.url) return player.look.redraw();
    if (data.reveal) player.reveal = true;
    void player.follow(served((own.url = data.url)));
  });
  return () => {
    mounted.delete(parentElement);
    void own.ready.then(({ player }) => player.close());
  };
}
