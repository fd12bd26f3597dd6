/** How a node looks. A class has a shape as well as a colour, so colour is never the only sign. */

/**
 * @typedef {{shape: number, colour: string, hollow?: boolean, ringed?: boolean}} Mark
 * @typedef {object} Look what the panels of one player share
 * @property {Record<string, any>} palette
 * @property {string} ink the text's colour
 * @property {string} source the settings and the moment that are drawn
 * @property {number} font the text's size in pixels
 * @property {boolean} predicted whether fill shows the predicted class
 * @property {boolean} edges
 * @property {[number, number] | null} selected a true and a predicted class
 * @property {boolean} live whether there is a server to act on clicks
 * @property {(action: Record<string, any>) => void} act
 * @property {() => void} redraw
 */

/** SVG paths of about the unit circle's area. */
export const SHAPES = [
  "M-1 0A1 1 0 1 0 1 0A1 1 0 1 0-1 0Z",
  "M-.88-.88H.88V.88H-.88Z",
  "M0-1.3L1.2.85H-1.2Z",
  "M0-1.25L1.25 0L0 1.25L-1.25 0Z",
  "M0 1.3L1.2-.85H-1.2Z",
  "M-.42-1.2H.42V-.42H1.2V.42H.42V1.2H-.42V.42H-1.2V-.42H-.42Z",
  "M0-1.45L.43-.55L1.4-.42L.68.26L.86 1.2L0 .75L-.86 1.2L-.68.26L-1.4-.42L-.43-.55Z",
  "M0-.6L.6-1.15L1.15-.6L.6 0L1.15.6L.6 1.15L0 .6L-.6 1.15L-1.15.6L-.6 0L-1.15-.6L-.6-1.15Z",
];
export const RING = 1.85;
export const LINE = 0.4;

/** @param {number} label a class, or -1 @param {Look} look @returns {Mark} */
export function classMark(label, { palette }) {
  if (label < 0) return { shape: 0, colour: palette.neutral };
  return { shape: label % SHAPES.length, colour: palette.classes[label % palette.classes.length] };
}

/** Blue through grey to red. @param {number} value from -1 to 1 @param {Look} look */
export function signalColour(value, { palette }) {
  const share = Math.round(24 * Math.min(Math.abs(value), 1)) / 24;
  const end = value < 0 ? palette.negative : palette.positive;
  return `rgb(${channels(end).map((channel) => Math.round(205 + share * (channel - 205)))})`;
}

/** @param {Record<string, any>} panel @param {number} i @param {Look} look @returns {Mark} */
export function markOf(panel, i, look) {
  const ringed = Boolean(panel.rings ? panel.rings.includes(i) : panel.nodes.train?.[i]);
  if (panel.paint) {
    const value = panel.paint[i];
    const shown = panel.tint ? Math.sign(value) * Math.max(Math.abs(value), 0.3) : value;
    return { shape: 0, colour: signalColour(shown, look), ringed };
  }
  const label = panel.nodes.labels[i];
  if (panel.rgb) {
    const colour = `rgb(${panel.rgb.subarray(3 * i, 3 * i + 3).map((/** @type {number} */ c) => c & 248)})`;
    return { ...classMark(label, look), colour, ringed };
  }
  const guess = panel.predicted?.[i] ?? label;
  const shown = look.predicted ? guess : label;
  return { ...classMark(shown, look), hollow: label >= 0 && guess !== label, ringed };
}

/** Red, green and blue. @param {string} colour as #rrggbb or rgb(…) */
export function channels(colour) {
  if (colour[0] !== "#") return (colour.match(/[\d.]+/g) ?? []).map(Number);
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** @param {Mark} mark @param {string} place "x y" @param {number} radius @param {string} ink */
export function markAsSvg({ shape, colour, hollow, ringed }, place, radius, ink, faint = false) {
  const paint = hollow ? `fill="none" stroke="${colour}"` : `fill="${colour}"`;
  const ring = ringed ? `<circle r="${RING}" fill="none" stroke="${ink}"/>` : "";
  const group = `transform="translate(${place}) scale(${radius})" stroke-width="${LINE}" opacity="${faint ? 0.08 : 0.9}"`;
  return `<g ${group}><path d="${SHAPES[shape]}" ${paint}/>${ring}</g>`;
}
