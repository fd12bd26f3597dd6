/** The words of a saved picture: measured, wrapped, and written as SVG. */

export const INK = "#1c2530";
/** A saved file cannot load the page's font. These have the same widths on most systems. */
export const FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif";
export const SIZE = 13;
/** The file may be opened where the font is wider. */
const SLACK = 1.15;
/** XML has no way to write these, not even as entities. */
const NOT_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** @type {CanvasRenderingContext2D | undefined} */
let pen;

/** @param {string} text */
export function legal(text) {
  return text.replace(NOT_XML, "\ufffd");
}

/** @param {string} text */
export function escaped(text) {
  return text.replace(/[&<>]/g, (sign) => ({ "&": "&amp;", "<": "&lt;" })[sign] ?? "&gt;");
}

/** The room that it needs, in pixels. @param {string} text */
export function widthOf(text, size = SIZE) {
  pen ??= /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  pen.font = `${size}px ${FONT}`;
  return Math.ceil(SLACK * pen.measureText(legal(text)).width);
}

/** Lines that fit in `room` pixels. Only a word that is too long by itself is broken. @param {string} text @param {number} room */
export function wrapped(text, room, size = SIZE) {
  const lines = [""];
  for (const word of text.match(/[^ \t\r\n]+ ?|[ \t\r\n]/g) ?? []) {
    for (const piece of widthOf(word, size) > room ? word : [word]) {
      if (widthOf((lines.at(-1) + piece).trimEnd(), size) > room) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trim());
}

/** @param {number} x @param {number} y @param {string} text @param {string} anchor */
export function words(x, y, text, anchor = "start", size = SIZE, colour = INK) {
  const style = `text-anchor="${anchor}" dominant-baseline="middle" font-size="${size}" fill="${colour}"`;
  return `<text x="${x}" y="${y}" ${style}>${escaped(text)}</text>`;
}
