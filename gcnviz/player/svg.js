/** Saving pictures. They are always dark on white, for slides and papers. */

import { el } from "./dom.js";
import { linesOf } from "./edges.js";
import { edgeLegend, legend } from "./legend.js";
import { FONT, INK, legal, widthOf, words, wrapped } from "./svg_text.js";
import { markAsSvg } from "./marks.js";
import { layOut } from "./scene.js";

const MARGIN = 16;
const LINE = 17;
const TITLE = 18;
/** A longer name in a legend goes on in the next line. */
export const NAME_WIDTH = 340;
/** Browsers refuse a canvas that is longer than about this, or larger than its square. */
const LONGEST_PNG = 16000;

/** @typedef {{svg: string, width: number, height: number}} Drawing */

/**
 * A whole file: the title, the drawing, and the captions under it.
 * @param {string} title @param {Drawing} drawing @param {(string | undefined)[]} captions
 */
export function sheet(title, { svg, width, height }, captions) {
  const heading = wrapped(title, width, TITLE);
  const lines = captions.flatMap((text) => (text ? wrapped(text, width) : []));
  const top = 20 + 24 * heading.length;
  const parts = [
    `<rect width="100%" height="100%" fill="white"/>`,
    ...heading.map((text, i) => words(MARGIN, 22 + 24 * i, text, "start", TITLE)),
    `<g transform="translate(${MARGIN} ${top})">${svg}</g>`,
    ...lines.map((text, i) => words(MARGIN, top + height + 12 + LINE * i, text)),
  ];
  const size = `width="${width + 2 * MARGIN}" height="${top + height + LINE * lines.length + MARGIN}"`;
  return legal(`<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${FONT}">${parts.join("")}</svg>`);
}

/**
 * Pictures of nodes side by side, with a title and a legend.
 * @param {string} title @param {string | undefined} caption
 * @param {Record<string, any>[]} panels @param {import("./marks.js").Look} look
 */
export function toSvg(title, caption, panels, look) {
  const side = panels.length > 1 ? 200 : 640;
  const parts = panels.map((panel, number) => {
    const label = words(side / 2, side + 12, panel.label ?? "", "middle");
    return `<g transform="translate(${number * side} 0)">${nodesAsSvg(panel, look, side)}${label}</g>`;
  });
  const entries = panels[0].paint || panels[0].rgb ? edgeLegend(panels[0], look) : legend(panels[0], look, Infinity);
  const key = inColumns(entries, panels.length * side + 2 * MARGIN);
  const drawing = { svg: parts.join("") + key.svg, width: key.width, height: Math.max(side + 24, key.height) };
  return sheet(title, drawing, [caption, panels[0].source ?? look.source]);
}

/** One picture of nodes, in a square. @param {Record<string, any>} panel @param {import("./marks.js").Look} look @param {number} side */
export function nodesAsSvg(panel, look, side) {
  const scene = layOut(panel, { ...look, font: 17, ink: INK }, side, side);
  const place = (/** @type {number} */ i) => `${scene.at[2 * i].toFixed(1)} ${scene.at[2 * i + 1].toFixed(1)}`;
  const lines = linesOf(scene, look).flatMap(({ ends, colour, opacity, width, dash, widths }) => {
    const steps = Array.from(ends, (end, i) => (i % 2 ? "L" : "M") + place(end));
    const style = `fill="none" stroke="${colour}" stroke-opacity="${opacity.toFixed(2)}" stroke-dasharray="${dash.join(" ") || "none"}"`;
    const paths = widths?.map((own, i) => [steps[2 * i] + steps[2 * i + 1], own]) ?? [[steps.join(""), width]];
    return paths.map(([path, own]) => `<path d="${path}" ${style} stroke-width="${own}"/>`);
  });
  return [
    `<path d="${scene.guides}" fill="none" stroke="${look.palette.neutral}" opacity=".35"/>`,
    ...lines,
    ...scene.accents.map(({ path, colour, width: own, dash }) => {
      return `<path d="${path}" fill="none" stroke="${colour}" stroke-width="${own}" stroke-dasharray="${dash.join(" ") || "none"}"/>`;
    }),
    ...scene.nodes.map(({ index, mark, faint }) => markAsSvg(mark, place(index), scene.radius, INK, faint)),
    ...scene.swatches.map(({ x, y, size, colour }) => markAsSvg({ shape: 1, colour }, `${x} ${y}`, size * 0.6, INK)),
    ...scene.labels.map(({ x, y, text, align, size, colour }) => {
      return words(x, y, text, align === "left" ? "start" : align === "right" ? "end" : "middle", size, colour);
    }),
  ].join("");
}

/**
 * A legend that starts at `left`. A long one grows both down and across.
 * @param {{mark: import("./marks.js").Mark, text: string}[]} entries @param {number} left @returns {Drawing}
 */
function inColumns(entries, left) {
  const names = entries.map(({ text }) => wrapped(text, NAME_WIDTH));
  const room = Math.max(640, Math.sqrt(names.flat().length * LINE * NAME_WIDTH));
  let [svg, x, y, width, height] = ["", left, MARGIN, left, 0];
  names.forEach((lines, i) => {
    if (y > MARGIN && y + LINE * (lines.length - 1) > room) [x, y] = [width + 2 * MARGIN, MARGIN];
    svg += markAsSvg(entries[i].mark, `${x} ${y}`, entries[i].mark.large ? 3.6 : 5, INK) + lines.map((text, n) => words(x + 16, y + LINE * n, text)).join("");
    y += LINE * lines.length + 5;
    [width, height] = [Math.max(width, ...lines.map((text) => x + 16 + widthOf(text))), Math.max(height, y)];
  });
  return { svg, width, height };
}

/** @param {string} svg @param {string} name @param {string} format "svg" or "png" */
export async function save(svg, name, format) {
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  if (format === "png") {
    const image = el("img", { src: href });
    await image.decode();
    const scale = Math.min(2, LONGEST_PNG / Math.max(image.width, image.height));
    const canvas = el("canvas", { width: Math.round(scale * image.width), height: Math.round(scale * image.height) });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  el("a", { href, download: `${name.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/-$/, "")}.${format}` }).click();
}
