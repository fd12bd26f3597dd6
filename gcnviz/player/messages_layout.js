/** Where the parts of the moving messages go: senders on the left, and the node's stages down the right. Lengths are in em. */

/**
 * @typedef {import("./reel.js").Panel} Panel
 * @typedef {Record<string, any>} Part a Strip, Sender, Mix or Stage of gcnviz/drawing/messages.py
 * @typedef {{x: number, y: number, width: number, height: number}} Box `y` is that of its middle
 * @typedef {{strip: Part, sign: string, step: number, box: Box}} Row a strip on the right, which appears in its `step`
 * @typedef {{sender: Part, box: Box, to: Row, thickness: number}} Edge
 * @typedef {{edges: Edge[], rows: Row[], names: number, bend: number, spine: number, isNumbers: boolean}} Layout
 */

export const [SENDING, SUMMING] = [0, 1];
const [HEADING, SENDER, ROW] = [1.3, 1.3, 2.15];
export const THICKEST = 0.8;

/** The sentence of each step, and last that of the finished picture. @param {Panel} panel @returns {string[]} */
export function sentences({ mixes, stages, words }) {
  return mixes.length ? [words.sending, words.summing, ...stages.map((/** @type {Part} */ stage) => stage.sentence), words.finished] : [words.finished];
}

/** @param {Panel} panel */
function stripsOf({ mixes, stages }) {
  const sums = mixes.map((/** @type {Part} */ mix) => ({ strip: mix.total, sign: "Σ", step: SUMMING }));
  const later = stages.flatMap((/** @type {Part} */ { given, result, sign }, /** @type {number} */ i) => {
    const step = mixes.length ? SUMMING + 1 + i : -1;
    return [...given.map((/** @type {Part} */ strip) => ({ strip, sign: "", step })), { strip: result, sign, step }];
  });
  return /** @type {Omit<Row, "box">[]} */ ([...sums, ...later]);
}

/** @param {Panel} panel @returns {Part[]} */
function sendersOf({ mixes }) {
  return mixes.flatMap((/** @type {Part} */ mix) => mix.senders);
}

/** Below this height its parts would overlap. @param {Panel} panel */
export function leastHeight(panel) {
  return Math.max(HEADING + SENDER * sendersOf(panel).length, ROW * stripsOf(panel).length);
}

/** The room for the longest name, single number and edge's label. @param {Panel} panel */
function widthsOf(panel) {
  const senders = sendersOf(panel);
  const longest = (/** @type {string[]} */ texts) => Math.max(0, ...texts.map((text) => text.length));
  return {
    name: 0.46 * longest(senders.map(({ strip }) => strip.label)) + 0.7,
    digits: 0.52 * longest([...senders, ...stripsOf(panel)].map(({ strip }) => strip.text)) + 0.35,
    label: 0.47 * longest(senders.map(({ written }) => written)) + 0.7,
  };
}

/** Strips can narrow, but printed numbers cannot. @param {Panel} panel */
export function leastWidth(panel) {
  const { name, digits, label } = widthsOf(panel);
  return stripsOf(panel)[0]?.strip.text ? name + 2.15 * digits + label + 4 : 0;
}

/** @param {Panel} panel @param {number} width @param {number} height @returns {Layout} */
export function layOut(panel, width, height) {
  const [senders, strips] = [sendersOf(panel), stripsOf(panel)];
  const isNumbers = Boolean(strips[0]?.strip.text);
  const { name, digits, label } = widthsOf(panel);
  const names = isNumbers ? name : Math.min(name, 0.2 * width);
  const top = panel.words.senders ? HEADING : 0;
  const pitch = Math.min((height - top) / senders.length, isNumbers ? 4.2 : 4);
  const disc = Math.min(0.88 * pitch, 2.9, 0.15 * width);
  const sent = isNumbers ? { width: Math.max(disc, digits), height: disc } : { width: 0.31 * width - 0.6 * names, height: Math.min(0.66 * pitch, 1.7) };
  const spine = isNumbers ? width - 1.15 * sent.width - 1.2 : panel.mixes.length ? 0.6 * width : 0.25 * width;

  const step = Math.min(height / strips.length, 5.4);
  const rows = strips.map((row, i) => {
    const size = isNumbers ? { width: 1.15 * sent.width, height: 1.15 * disc } : { width: Math.min(width - spine - 1.15, 24), height: Math.min(0.44 * step, 1.9) };
    const y = height / 2 + step * (i + 0.5 - strips.length / 2) + (isNumbers ? 0 : 0.55);
    return { ...row, box: { x: spine + 1.1, y, ...size } };
  });

  const largest = Math.max(...senders.map(({ coefficient }) => Math.abs(coefficient ?? 0)));
  const edges = senders.map((sender, i) => ({
    sender,
    box: { x: names, y: (top + height) / 2 + pitch * (i + 0.5 - senders.length / 2), ...sent },
    to: rows[panel.mixes.findIndex((/** @type {Part} */ mix) => mix.senders.includes(sender))],
    thickness: (THICKEST * Math.abs(sender.coefficient ?? 0)) / largest,
  }));
  // An edge runs straight for as long as its label, and then bends to its sum.
  const bend = Math.min(names + sent.width + label, spine - 1.6);
  return { edges, rows, names, bend, spine, isNumbers };
}

/** The point that lies this share of the way along an edge. @param {Layout} layout @param {Edge} edge @param {number} share */
export function along({ bend, spine }, { box, to }, share) {
  const [from, end] = [box.x + box.width / 2, to.box.x + to.box.width / 2];
  const x = from + share * (end - from);
  const turn = Math.max(0, Math.min((x - bend) / (spine - bend), 1));
  return [x, box.y + eased(turn) * (to.box.y - box.y)];
}

/** The same curve as `along` follows, as an SVG path. @param {Layout} layout @param {Edge} edge */
export function pathOf({ bend, spine }, { box, to }, offset = 0) {
  const [third, y] = [(spine - bend) / 3, box.y + offset];
  return `M${box.x + box.width} ${y}H${bend}C${bend + third} ${y} ${spine - third} ${to.box.y} ${spine} ${to.box.y}`;
}

/** A slow start and a slow end. @param {number} share which is first kept from 0 to 1 */
export function eased(share) {
  const t = Math.max(0, Math.min(share, 1));
  return t * t * (3 - 2 * t);
}
