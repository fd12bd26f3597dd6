/** Saving pictures. They are always dark on white, for slides and papers. */

import { el } from "./dom.js";
import { legend } from "./key.js";
import { markAsSvg } from "./marks.js";
import { edgeStyle, layOut } from "./scene.js";

export const INK = "#1c2530";

/** @param {string} text */
export function escaped(text) {
  return text.replace(/[&<>]/g, (sign) => ({ "&": "&amp;", "<": "&lt;" })[sign] ?? "&gt;");
}

/**
 * Pictures of nodes side by side, with a title and a legend.
 * @param {string} title @param {string | undefined} caption
 * @param {Record<string, any>[]} panels @param {import("./marks.js").Look} look
 */
export function toSvg(title, caption, panels, look) {
  const side = panels.length > 1 ? 200 : 640;
  const entries = panels[0].paint || panels[0].rgb ? [] : legend(panels[0], look);
  const parts = [words(16, 22, title, "start", 18), words(16, side + 80, caption ?? "", "start"), words(16, side + 100, look.source, "start")];
  panels.forEach((panel, number) => {
    const scene = layOut(panel, { ...look, font: 17, ink: INK }, side, side);
    const place = (/** @type {number} */ i) => `${scene.at[2 * i].toFixed(1)} ${scene.at[2 * i + 1].toFixed(1)}`;
    const ends = Array.from(scene.edges, (end, i) => (i % 2 ? "L" : "M") + place(end));
    const stroke = `fill="none" stroke="${look.palette.neutral}"`;
    const { opacity, width } = edgeStyle(scene);
    const lines = scene.widths?.map((own, i) => [ends[2 * i] + ends[2 * i + 1], own]) ?? [[ends.join(""), width]];
    parts.push(
      `<g transform="translate(${16 + number * side} 44)">`,
      `<path d="${scene.guides}" ${stroke} opacity=".35"/>`,
      ...lines.map(([path, own]) => `<path d="${path}" ${stroke} stroke-opacity="${opacity}" stroke-width="${own}"/>`),
      ...scene.accents.map(({ path, colour, width: own, dash }) => {
        return `<path d="${path}" fill="none" stroke="${colour}" stroke-width="${own}" stroke-dasharray="${dash.join(" ") || "none"}"/>`;
      }),
      ...scene.nodes.map(({ index, mark, faint }) => markAsSvg(mark, place(index), scene.radius, INK, faint)),
      ...scene.swatches.map(({ x, y, size, colour }) => markAsSvg({ shape: 1, colour }, `${x} ${y}`, size * 0.6, INK)),
      ...scene.labels.map(({ x, y, text, align, size, colour }) => {
        return words(x, y, text, align === "left" ? "start" : align === "right" ? "end" : "middle", size, colour);
      }),
      words(side / 2, side + 12, panel.label ?? "", "middle"),
      "</g>",
    );
  });
  const left = 48 + panels.length * side;
  entries.forEach(({ mark, text }, i) => {
    parts.push(markAsSvg(mark, `${left} ${60 + 22 * i}`, 5, INK), words(left + 16, 60 + 22 * i, text, "start"));
  });
  const size = `width="${left + Math.max(0, ...entries.map(({ text }) => 30 + 7 * text.length))}" height="${Math.max(side + 116, 70 + 22 * entries.length)}"`;
  const paper = `<rect width="100%" height="100%" fill="white"/>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif">${paper}${parts.join("")}</svg>`;
}

/** @param {string} svg @param {string} name @param {string} format "svg" or "png" */
export async function save(svg, name, format) {
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  if (format === "png") {
    const image = el("img", { src: href });
    await image.decode();
    const canvas = el("canvas", { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  el("a", { href, download: `${name.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/-$/, "")}.${format}` }).click();
}

/** @param {number} x @param {number} y @param {string} text @param {string} anchor */
function words(x, y, text, anchor, size = 13, colour = INK) {
  const style = `text-anchor="${anchor}" dominant-baseline="middle" font-size="${size}" fill="${colour}"`;
  return `<text x="${x}" y="${y}" ${style}>${escaped(text)}</text>`;
}
