/** A frame's panels as the viewer has chosen to see them: graph or t-SNE, their colours, and a chosen node. */

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./reel.js").Panel} Panel
 */

/** @type {Record<string, string>} */
export const COLOURS = { predicted: "predicted class", confidence: "confidence", activations: "activations", class: "true class" };

/** @param {Panel[]} panels @param {Look} look @param {Record<string, any>} [chosen] @returns {Panel[]} */
export function depicted(panels, look, chosen) {
  const main = panels.find((panel) => panel.places);
  const onGraph = Boolean(main) && look.picture !== "tsne";
  const offered = ["class", "predicted", ...(main?.confidence ? ["confidence", "activations"] : [])];
  const colouring = offered.includes(look.colour) ? look.colour : onGraph && main?.predicted ? "predicted" : "class";
  const colours = { colouring, offered, confidence: main?.confidence, tones: panels.find((panel) => panel.fixed)?.xy };
  const shown = panels.map((panel) => {
    if (panel.kind !== "points") return panel;
    /** @type {Panel} */
    const own = { ...panel, ...(panel.predicted ? colours : {}) };
    if (panel === main && onGraph) {
      const title = `Coloured by ${COLOURS[colouring]}${colouring === "activations" ? ` (${panel.layerName})` : ""}`;
      Object.assign(own, panel.graph, { title, xy: panel.places, axes: null, edges: true, onGraph });
    }
    if (panel === main && chosen?.hops.length === panel.nodes.ids.length) own.chosen = chosen;
    const thinned = own.edges || (look.edges && !own.fixed) ? panel.nodes.thinned : "";
    own.caption = [own.caption?.trim(), panel.changes, own.chosen && reach(own), thinned].filter(Boolean).join(" ");
    return own;
  });
  const subject = shown.find((panel) => panel.nodes && !panel.paint && !panel.rgb);
  return shown.map((panel) => (panel.kind === "key" ? { ...panel, subject } : panel));
}

/** @param {Panel} panel */
function reach({ chosen: { name, within, of, beyond }, reach, nodes }) {
  if (reach === null) return "";
  const [count, all] = [within[Math.min(reach, within.length - 1)], of].map((number) => number.toLocaleString("en"));
  return `${nodes.names ? name : `Node ${name}`} reaches ${count} of ${all} nodes, itself included. ${beyond}`.trim();
}
