/** The network's diagram as SVG, for the screen and for a saved picture. The layers' pictures go on top. */

import { MOST_CLASSES, classMark, markAsSvg } from "./marks.js";
import { LINE, PAD, ends, thickness } from "./network_layout.js";
import { words } from "./svg_text.js";

/**
 * @typedef {import("./marks.js").Look} Look
 * @typedef {import("./network_layout.js").Layout} Layout
 * @typedef {import("./network_layout.js").Part} Part
 * @typedef {import("./reel.js").Panel} Panel
 * @typedef {{panel: Panel, layout: Layout, look: Look, font: number}} Sheet
 */

const DEAD = "#e03131";
/** A wider layer's units are drawn as one bar. */
const MOST_DOTS = 32;

/** @param {Sheet} sheet */
export function diagram(sheet) {
  const parts = sheet.layout.parts.map((part) => ({ layer: block, entry, fold, classes })[part.kind](sheet, part));
  return band(sheet) + arcs(sheet) + parts.join("");
}

/** The signal, behind the blocks, with an arrow in each gap. @param {Sheet} sheet */
function band({ panel, layout, look, font }) {
  const { parts, top, bottom } = layout;
  const middle = (top + bottom) / 2;
  const half = (/** @type {number} */ layer) => Math.max(0.15 * (bottom - top) * thickness(panel.signal, layer), panel.signal[layer] === 0 ? 0 : 0.3);
  const last = /** @type {Part} */ (parts.at(-1));
  const outline = panel.layers.flatMap((/** @type {Panel} */ _, /** @type {number} */ layer) => {
    const [start, end] = ends(layout, layer);
    return [...(layer && start < end ? [[start, half(layer - 1)]] : []), [end, half(layer)]];
  });
  if (last.kind === "classes") outline.push([last.x - 0.3 * font, outline.at(-1)[1]]);
  const edge = (/** @type {number} */ sign) => outline.map((/** @type {number[]} */ [x, y]) => `${x},${middle + sign * y}`);
  const arrows = parts.slice(1).map(({ x }, i) => `M${(parts[i].x + parts[i].width + x) / 2 - 0.2 * font} ${middle - 0.35 * font}l${0.35 * font} ${0.35 * font}l${-0.35 * font} ${0.35 * font}`);
  const shape = `<polygon data-part="signal" points="${[...edge(-1), ...edge(1).reverse()].join(" ")}" fill="${look.palette.accent}" opacity=".4"/>`;
  return `${shape}<path d="${arrows.join("")}" fill="none" stroke="${look.ink}" stroke-width="1.4" opacity=".7"/>`;
}

/** An arc leaves where an earlier output does, and ends on the layer that takes it. @param {Sheet} sheet */
function arcs({ panel, layout, look, font }) {
  const { parts, top } = layout;
  const first = parts[panel.entry ? 1 : 0];
  const paths = panel.layers.flatMap((/** @type {Panel} */ { skips }, /** @type {number} */ layer) => {
    const [start, end] = ends(layout, layer);
    return skips.map((/** @type {number} */ source) => {
      const [left, right] = source ? ends(layout, source) : [first.x, first.x + first.width];
      const [from, to] = [right - 0.12 * (right - left), end - 0.25 * (end - start)];
      const peak = top - 4 / 3 * Math.min(top - 1, 2 + (to - from) / 2);
      const head = start < end ? `m${-0.3 * font} ${-0.35 * font}L${to} ${top}l${0.2 * font} ${-0.45 * font}` : "";
      return `<path data-skip="${source},${layer}" d="M${from} ${top}C${from} ${peak} ${to} ${peak} ${to} ${top}${head}" stroke-width="${start < end ? 1.5 : 0.5}"/>`;
    });
  });
  return `<g fill="none" stroke="${look.palette.accent}">${paths.join("")}</g>`;
}

/** @param {Sheet} sheet @param {Part} part @param {boolean} isChosen */
function box({ layout: { top, bottom }, look, font }, { x, width }, isChosen = false) {
  const stroke = isChosen ? `stroke="${look.palette.accent}" stroke-width="2"` : `stroke="${look.palette.neutral}" stroke-opacity=".6"`;
  return `<rect x="${x}" y="${top}" width="${width}" height="${bottom - top}" rx="${0.5 * font}" fill="${look.paper}" ${stroke}/>`;
}

/** @param {Sheet} sheet @param {Part} part */
function inside({ font }, { x, width }) {
  return [x + 0.7 * PAD * font, x + width - 0.7 * PAD * font];
}

/** A layer's steps from top to bottom, centred in their room. @param {Sheet} sheet @param {string[]} steps @param {number[]} across @param {number[]} down */
function stacked({ look, font }, steps, [left, right], [from, to]) {
  const height = Math.min(1.45 * font, (to - from) / steps.length);
  const drawn = steps.map((text, i) => {
    const y = (from + to) / 2 + height * (i + 0.5 - steps.length / 2);
    const pill = `<rect x="${left}" y="${y - 0.45 * height}" width="${right - left}" height="${0.9 * height}" rx="${0.3 * font}" fill="${look.palette.accent}" opacity=".14"/>`;
    return pill + words((left + right) / 2, y, text, "middle", Math.min(font, 0.92 * height), look.ink);
  });
  return drawn.join("");
}

/** @param {Sheet} sheet @param {Part} part @param {string} name */
function heading({ layout, look, font }, { x, width }, name, more = "") {
  const y = layout.top + (LINE / 2 + PAD / 2) * font;
  const bold = `<g font-weight="600">${words(more ? x + PAD * font : x + width / 2, y, name, more ? "start" : "middle", font, look.ink)}</g>`;
  return bold + (more ? words(x + width - PAD * font, y, more, "end", font, look.ink) : "");
}

/** @param {Sheet} sheet @param {Part} part @param {string} text */
function footing({ layout, look, font }, { x, width }, text) {
  return words(x + width / 2, layout.bottom - 0.7 * font, text, "middle", font, look.ink);
}

/** @param {Sheet} sheet @param {Part} part */
function block(sheet, part) {
  const { panel, layout: { top, bottom, side, isNarrow }, font } = sheet;
  const [layer] = part.layers;
  const { name, holds, steps = [] } = panel.layers[layer];
  const [upper, lower] = [top + (LINE + PAD / 2) * font, bottom - (LINE + PAD / 2) * font];
  const frame = box(sheet, part, layer === panel.chosen);
  if (isNarrow || !layer) {
    return frame + heading(sheet, part, name) + stacked(sheet, steps, inside(sheet, part), [upper + side, lower]) + footing(sheet, part, holds);
  }
  const beside = stacked(sheet, steps, inside(sheet, { ...part, width: part.width - side - (PAD * font) / 2 }), [upper, lower + 0.3 * font]);
  return frame + heading(sheet, part, name, holds) + beside + units(sheet, part);
}

/** A dot for each unit, with the dead ones last. @param {Sheet} sheet @param {Part} part */
function units({ panel, layout, look, font }, { layers: [layer], x, width }) {
  const [count, dead] = [panel.layers[layer].width, panel.dead[layer]];
  const [room, y] = [width - 2 * PAD * font, layout.bottom - 0.65 * font];
  if (count > MOST_DOTS) {
    const bar = (/** @type {number} */ share, /** @type {string} */ colour) => {
      return `<rect x="${x + PAD * font + room * (1 - share)}" y="${y - 0.2 * font}" width="${room * share}" height="${0.4 * font}" fill="${colour}"/>`;
    };
    return bar(1, look.palette.neutral) + bar(dead / count, DEAD);
  }
  const step = Math.min(room / count, 0.75 * font);
  const dots = Array.from({ length: count }, (_, i) => {
    const place = `cx="${x + width / 2 + step * (i + 0.5 - count / 2)}" cy="${y}" r="${0.36 * step}"`;
    return i < count - dead ? `<circle ${place} fill="${look.palette.neutral}"/>` : `<circle data-dead="" ${place} fill="none" stroke="${DEAD}" stroke-width="1.3"/>`;
  });
  return dots.join("");
}

/** What comes before the first layer. @param {Sheet} sheet @param {Part} part */
function entry(sheet, part) {
  const { panel, layout: { top, bottom } } = sheet;
  return box(sheet, part) + stacked(sheet, panel.entry.steps, inside(sheet, part), [top, bottom - sheet.font]) + footing(sheet, part, panel.entry.holds);
}

/** A slab for each folded layer, as red as its share of dead units. @param {Sheet} sheet @param {Part} part */
function fold(sheet, part) {
  const { panel, layout, look, font } = sheet;
  const [top, height] = [layout.top, layout.bottom - layout.top - (LINE + PAD / 2) * font];
  const width = Math.min((0.55 * part.width) / part.layers.length, 0.45 * font);
  const slabs = part.layers.map((layer) => {
    const [x, dead] = [ends(layout, layer)[0] - width / 2, (height * panel.dead[layer]) / panel.layers[layer].width];
    const living = `<rect x="${x}" y="${top}" width="${width}" height="${height - dead}" fill="${look.palette.neutral}" opacity=".45"/>`;
    return `${living}<rect x="${x}" y="${top + height - dead}" width="${width}" height="${dead}" fill="${DEAD}" opacity=".85"/>`;
  });
  return `${slabs.join("")}<g font-weight="600">${footing(sheet, part, part.width > 4.6 * font ? `${part.layers.length} ${panel.noun}${part.layers.length > 1 ? "s" : ""}` : `+${part.layers.length}`)}</g>`;
}

/** @param {Sheet} sheet @param {Part} part */
function classes(sheet, part) {
  const { panel, layout: { top, bottom }, look, font } = sheet;
  const all = panel.nodes.classes.length;
  const count = Math.min(all, MOST_CLASSES / 2);
  const across = Math.ceil(count / Math.ceil(count / 4));
  const marks = Array.from({ length: count }, (_, i) => {
    const [column, row] = [(i % across) + 0.5 - across / 2, Math.floor(i / across) + 0.5 - Math.ceil(count / across) / 2];
    return markAsSvg(classMark(i, look), `${part.x + part.width / 2 + 1.2 * font * column} ${(top + bottom) / 2 + 1.2 * font * row}`, 0.4 * font, look.ink);
  });
  return heading(sheet, part, "Prediction") + marks.join("") + footing(sheet, part, `${all} classes`);
}
