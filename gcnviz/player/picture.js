/** A frame's panels as the viewer sees them: the graph and the t-SNE, their colours, and a chosen node. */

import { showsEdges } from "./edges.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./reel.js").Panel} Panel
 */

/** @type {Record<string, string>} */
export const COLOURS = { predicted: "predicted class", confidence: "confidence", activations: "activations", class: "true class" };

/**
 * A panel with `places` holds both the graph and the t-SNE. A slide shows one of them, and the playground the pair.
 * @param {Panel[]} panels @param {Look} look @param {Record<string, any>} [chosen] @returns {Panel[]}
 */
export function depicted(panels, look, chosen) {
  const main = panels.find((panel) => panel.places);
  const offered = ["class", "predicted", ...(main?.confidence ? ["confidence", "activations"] : [])];
  const tones = panels.find((panel) => panel.fixed)?.xy;
  const isPair = main?.size === "pair";

  /** @param {Panel} panel @param {boolean} onGraph */
  function picture(panel, onGraph) {
    const usual = onGraph && main?.predicted ? "predicted" : "class";
    const colouring = offered.includes(look.colour) ? look.colour : usual;
    /** @type {Panel} */
    const own = { ...panel, ...(panel.predicted ? { colouring, offered, confidence: main?.confidence, tones } : {}) };
    if (panel === main && onGraph) {
      Object.assign(own, panel.graph, { title: "The graph", nodes: panel.allNodes ?? panel.nodes, xy: panel.places, axes: null, edges: true, onGraph });
    }
    if (panel === main && isPair) Object.assign(own, panel.pair[onGraph ? "graph" : "tsne"], { isPaired: true });
    if (panel === main && (onGraph || isPair)) {
      own.title += `, by ${COLOURS[colouring]}${onGraph && colouring === "activations" ? ` (${panel.layerName})` : ""}`;
    }
    if (panel === main && chosen && chosen.hops.length === (panel.allNodes ?? panel.nodes).ids.length) {
      const isSample = panel.allNodes && !onGraph;
      own.chosen = isSample ? { ...chosen, hops: Array.from(panel.nodes.ids, (id) => chosen.hops[id]) } : chosen;
    }
    const thinned = showsEdges(own, look) ? own.nodes.thinned : "";
    const remarks = isPair && !onGraph ? [] : [panel.changes, own.chosen && reach(own), thinned];
    const invitation = isPair && onGraph && !chosen ? `${own.count ?? ""}${look.live && !look.isRecorded ? " Click one to see its messages." : ""}`.trim() : "";
    return Object.assign(own, { caption: [own.caption?.trim(), ...remarks, invitation].filter(Boolean).join(" ") });
  }

  const shown = panels.flatMap((panel) => {
    // The inspector hides the t-SNE, so the diagram then marks the layer that is worked out.
    if (panel.kind === "network" && chosen) return [inspected(panel, chosen.steppers.worked.value)];
    if (panel.kind !== "points") return [panel];
    if (isPair) return panel === main ? [picture(panel, true), picture(panel, false)] : [{ ...picture(panel, false), ...panel.pair }];
    return [picture(panel, Boolean(main) && look.picture !== "tsne")];
  });
  const subject = shown.find((panel) => panel.nodes && !panel.paint && !panel.rgb);
  const hasLegend = subject && showsEdges(subject, look) && shown.some((panel) => panel.kind === "key");
  const first = shown.find((panel) => panel.kind === "points" && showsEdges(panel, look) && panel.nodes.shortcuts.length);
  if (first && !hasLegend) first.caption = `${first.caption} Dashed violet lines are short cuts.`.trim();
  return shown.map((panel) => (panel.kind === "key" ? { ...panel, subject } : panel));
}

/** The diagram unfolds its views in their order, after the input and the output. @param {Panel} panel @param {number} chosen */
function inspected(panel, chosen) {
  const [input, output, ...others] = panel.views;
  others.sort((/** @type {Panel} */ one, /** @type {Panel} */ other) => Number(other.layer === chosen) - Number(one.layer === chosen));
  return { ...panel, chosen, views: [input, output, ...others], isInspected: true };
}

/** @param {Panel} panel */
function reach({ chosen: { name, within, of, beyond }, reach, nodes }) {
  if (reach === null) return "";
  const [count, all] = [within[Math.min(reach, within.length - 1)], of].map((number) => number.toLocaleString("en"));
  return `${nodes.names ? name : `Node ${name}`} reaches ${count} of ${all} nodes, itself included. ${beyond}`.trim();
}
