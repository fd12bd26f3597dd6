/** How a node looks. A class has a shape as well as a colour, so colour is never the only sign. */

import { el } from "./dom.js";

/**
 * @typedef {{shape: number, colour: string, hollow?: boolean, ringed?: boolean, boxed?: boolean, large?: boolean, pale?: boolean, dashes?: string}} Mark
 * @typedef {object} Look what the panels of one player share
 * @property {Record<string, any>} palette
 * @property {string} ink the text's colour
 * @property {string} paper the colour behind it
 * @property {string} source the settings and the moment that are drawn
 * @property {number} font the text's size in pixels
 * @property {string} picture "graph" or "tsne", where there is room for only one
 * @property {number | null} pointed the node under the pointer
 * @property {(node: number | null) => void} point
 * @property {string} colour what the nodes' colours show, if the viewer has chosen
 * @property {boolean} edges
 * @property {[number, number] | null} selected a true and a predicted class
 * @property {Record<string, any> | null} picking the control that waits for a click on a node
 * @property {{share: number}} glide how far the nodes have come. Each glide is a new object.
 * @property {boolean} live whether there is a server to act on clicks
 * @property {boolean} [isRecorded] whether it is a published playground, where no node or layer can be chosen
 * @property {(action: Record<string, any>) => void} act
 * @property {(colour: string) => void} choose sets `colour`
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
export const RING = "M-1.85 0A1.85 1.85 0 1 0 1.85 0A1.85 1.85 0 1 0-1.85 0Z";
export const BOX = "M-1.7-1.7H1.7V1.7H-1.7Z";
export const BOX_COLOUR = "#e0245e";
/** How many times larger a beacon is drawn, and the dark rim around it. */
export const [LARGE, RIM] = [1.8, 2.3];
export const LINE = 0.4;
export const FAINT = 0.17;
export const PALE = 0.5;
export const MOST_CLASSES = 24;
/** With more nodes than this along a side, a lattice is drawn as tiles where shapes would be too small. */
export const LARGE_LATTICE = 32;
/** The number that stands for a distance of 1 in a panel's positions. */
export const UNIT = 16000;
const [MOST_RINGS, MOST_RINGS_BY_BEACONS] = [600, 30];

/** So many rings would hide the colours, or the beacons. @param {Record<string, any>} nodes */
export function hasRings(nodes) {
  const most = nodes.beacons.length ? MOST_RINGS_BY_BEACONS : MOST_RINGS;
  return (nodes.hasRings ??= Boolean(nodes.train) && nodes.train.filter(Boolean).length <= most);
}

/** Only beside a legend, which a picture of a signal or of attention lacks. @param {Record<string, any>} panel */
export function showsBeacons({ nodes, fixed, paint, rgb, widths }) {
  return nodes.beacons.length > 0 && !(fixed || paint || rgb || widths);
}

/** @param {number} label a class, or -1 @param {Look} look @returns {Mark} */
export function classMark(label, { palette }) {
  if (label < 0) return { shape: 0, colour: palette.neutral };
  return { shape: label % SHAPES.length, colour: palette.classes[label % palette.classes.length] };
}

/** For a node whose class scores are all equal. It is paler than one with no label. @param {Look} look @returns {Mark} */
export function noAnswer({ palette }) {
  return { shape: 0, colour: palette.neutral, pale: true };
}

/** Blue through grey to red. @param {number} value from -1 to 1 @param {Look} look */
export function signalColour(value, { palette }) {
  const share = Math.round(24 * Math.min(Math.abs(value), 1)) / 24;
  const end = value < 0 ? palette.negative : palette.positive;
  return `rgb(${channels(end).map((channel) => Math.round(205 + share * (channel - 205)))})`;
}

/** @param {Record<string, any>} panel @param {number} i @param {Look} look @returns {Mark} */
export function markOf(panel, i, look) {
  const ringed = Boolean(panel.rings ? panel.rings.includes(i) : hasRings(panel.nodes) && panel.nodes.train[i]);
  if (panel.paint) {
    const value = panel.paint[i];
    const shown = panel.tint ? Math.sign(value) * Math.max(Math.abs(value), 0.3) : value;
    return { shape: panel.tiles ? 1 : 0, colour: signalColour(shown, look), ringed };
  }
  const label = panel.nodes.labels[i];
  if (panel.rgb) {
    const colour = `rgb(${panel.rgb.subarray(3 * i, 3 * i + 3).map((/** @type {number} */ c) => c & 248)})`;
    return { ...classMark(label, look), colour, ringed };
  }
  if (panel.colouring === "activations") {
    return { shape: 0, colour: toneColour(panel.tones[2 * i] / UNIT, panel.tones[2 * i + 1] / UNIT, look), ringed };
  }
  const guess = panel.predicted?.[i] ?? label;
  if (panel.predicted?.[i] < 0 && panel.colouring !== "class") return { ...noAnswer(look), ringed };
  if (panel.colouring === "confidence") {
    const [{ shape, colour }, chance] = [classMark(guess, look), 1 / panel.nodes.classes.length];
    const [share, grey] = [Math.max(panel.confidence[i] / 250 - chance, 0) / (1 - chance), channels(look.palette.neutral)];
    return { shape, colour: `rgb(${channels(colour).map((channel, k) => Math.round(grey[k] + share * (channel - grey[k])))})`, ringed };
  }
  return { ...classMark(panel.colouring === "predicted" ? guess : label, look), hollow: label >= 0 && guess !== label, ringed };
}

/** A place in the fixed-scale view: its direction is a hue, and its middle is grey. @param {number} x @param {number} y @param {Look} look */
function toneColour(x, y, { palette }) {
  const strength = 125 * Math.min(1.8, 1 / Math.hypot(x, y));
  const parts = channels(palette.neutral).map((grey, k) => {
    const angle = (2 * Math.PI * k) / 3;
    return Math.round(Math.max(0, Math.min(grey + strength * (x * Math.cos(angle) + y * Math.sin(angle)), 255)));
  });
  return `rgb(${parts})`;
}

/** Red, green and blue. @param {string} colour as #rrggbb or rgb(…) */
export function channels(colour) {
  if (colour[0] !== "#") return (colour.match(/[\d.]+/g) ?? []).map(Number);
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** @param {Mark} mark @param {string} place "x y" @param {number} radius @param {string} ink */
export function markAsSvg({ shape, colour, hollow, ringed, boxed, large, pale, dashes }, place, radius, ink, faint = false) {
  const paint = hollow ? `fill="none" stroke="${colour}"` : `fill="${colour}"`;
  const ring = ringed ? `<path d="${RING}" fill="none" stroke="${ink}"/>` : "";
  const box = boxed ? `<path d="${BOX}" fill="none" stroke="${BOX_COLOUR}"/>` : "";
  const group = `transform="translate(${place}) scale(${radius})" stroke-width="${LINE}" opacity="${faint ? FAINT : pale ? PALE : 0.9}"`;
  const rim = large ? `<path d="${SHAPES[shape]}" transform="scale(${RIM / LARGE})" fill="none" stroke="${ink}"/>` : "";
  const size = large ? ` transform="scale(${LARGE})" stroke-width="${LINE / LARGE}"` : "";
  if (dashes) return `<g ${group}><path d="M-1.5 0h3" stroke="${colour}" stroke-dasharray="${dashes}"/></g>`;
  return `<g ${group}><g${size}><path d="${SHAPES[shape]}" ${paint}/>${rim}${ring}${box}</g></g>`;
}

/** A mark as a small image, for a legend. @param {Mark} mark @param {string} ink */
export function glyph(mark, ink) {
  const shape = markAsSvg(mark, "17 17", mark.large ? 6.2 : mark.ringed || mark.boxed ? 7.4 : 11, ink);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 34 34">${shape}</svg>`;
  return el("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: "" });
}
