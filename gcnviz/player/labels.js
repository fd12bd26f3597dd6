/** The words on nodes: their names, and their values where a picture has them. */

import { channels } from "./marks.js";
import { widthOf } from "./svg_text.js";

/** @typedef {import("./scene.js").Label} Label */

const NAMED = 70;

/**
 * Every node is named once few are in sight, and the chosen one always. A name that would cover another is left out.
 * @param {Record<string, any>} panel @param {import("./scene.js").Scene} scene
 * @param {number} font @param {number} width @param {number} height
 * @returns {Label[]}
 */
export function nodeLabels(panel, { at, radius, nodes }, font, width, height) {
  const { names, ids } = panel.nodes;
  const chosen = panel.chosen ? ids.indexOf(panel.chosen.id) : -1;
  if (chosen < 0 && !panel.edges && !panel.places) return [];
  const inSight = nodes.filter(({ index: i }) => Math.abs(at[2 * i] - width / 2) < width / 2 && Math.abs(at[2 * i + 1] - height / 2) < height / 2);
  const named = inSight.length <= NAMED ? inSight : inSight.filter(({ index }) => index === chosen);
  /** @type {Label[]} */
  const labels = [];
  /** @type {number[][]} the middle and the half width of each name */
  const taken = [];
  for (const { index: i, mark, faint } of named.toSorted((one, other) => Number(other.index === chosen) - Number(one.index === chosen))) {
    const [x, y] = [at[2 * i], at[2 * i + 1]];
    const letters = [...(names?.[i] ?? String(ids[i]))]; // An emoji is two of a string's units.
    const name = letters.length > 16 ? `${letters.slice(0, 15).join("")}…` : letters.join("");
    const size = panel.values ? radius * Math.min(0.75, 2.9 / panel.values[i].length) : Math.min(font, (name.length > 2 ? 0.8 : 1.6) * radius);
    const inside = panel.values?.[i] ?? (name.length <= 3 && size >= 0.75 * font ? name : null);
    const colour = mark.hollow || faint ? undefined : contrasting(mark.colour);
    if (inside) labels.push({ x, y: y + 1, text: inside, colour, size });
    if (!name || (inside && !panel.values)) continue;
    const gap = (mark.ringed || i === chosen ? 2 : 1) * radius + (i === chosen ? 1.2 : 0.8) * font;
    // A name keeps clear of its edge's label, and of the picture's lower edge.
    const away = (panel.edgeLabels && y < height / 2 - 1) || y + gap + font / 2 > height ? -1 : 1;
    const half = widthOf(name, font) / 2 + 2;
    const [left, below] = [Math.max(half, Math.min(x, width - half)), y + away * gap];
    if (taken.some(([u, v, other]) => Math.abs(u - left) < half + other && Math.abs(v - below) < font)) continue;
    taken.push([left, below, half]);
    labels.push({ x: left, y: below, text: name });
  }
  return labels;
}

/** @param {string} colour */
function contrasting(colour) {
  const [red, green, blue] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? "#ffffff" : "#101418";
}
