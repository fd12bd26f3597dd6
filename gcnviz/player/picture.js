/** A frame's panels as the viewer has chosen to see them: graph or t-SNE, their colours, and a chosen node. */

import { showsEdges } from "./edges.js";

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
      Object.assign(own, panel.graph, { title, nodes: panel.allNodes ?? panel.nodes, xy: panel.places, axes: null, edges: true, onGraph });
    }
    if (panel === main && chosen && chosen.hops.length === (panel.allNodes ?? panel.nodes).ids.length) {
      const isSample = panel.allNodes && !onGraph;
      own.chosen = isSample ? { ...chosen, hops: Array.from(panel.nodes.ids, (id) => chosen.hops[id]) } : chosen;
    }
    const thinned = showsEdges(own, look) ? own.nodes.thinned : "";
    own.caption = [own.caption?.trim(), panel.changes, own.chosen && reach(own), thinned].filter(Boolean).join(" ");
    return own;
  });
  const subject = shown.find((panel) => panel.nodes && !panel.paint && !panel.rgb);
  const hasLegend = subject && showsEdges(subject, look) && shown.some((panel) => panel.kind === "key");
  const first = shown.find((panel) => panel.kind === "points" && showsEdges(panel, look) && panel.nodes.shortcuts.length);
  if (first && !hasLegend) first.caption = `${first.caption} Dashed violet lines are short cuts.`.trim();
  return shown.map((panel) => (panel.kind === "key" ? { ...panel, subject } : panel));
}

/** @param {Panel} panel */
function reach({ chosen: { name, within, of, beyond }, reach, nodes }) {
  if (reach === null) return "";
  const [count, all] = [within[Math.min(reach, within.length - 1)], of].map((number) => number.toLocaleString("en"));
  return `${nodes.names ? name : `Node ${name}`} reaches ${count} of ${all} nodes, itself included. ${beyond}`.trim();
}
