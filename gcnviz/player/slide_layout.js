/** Where a slide's pictures go: in rows or in columns, whichever lets them be largest. */

/**
 * @typedef {import("./reel.js").Panel} Panel
 * @typedef {[number, number]} Size a width and a height, in em
 * @typedef {{drawing: Size, words: Size}} Shape the part of a card that can grow, and what its words take
 */

/** The room in which a picture is easy to read. @param {Panel} panel @returns {Shape} */
export function shapeOf({ kind, fixed, edges, xy, paint, caption, layout, matrix, rows, columns }) {
  const lines = 3 + (caption ? 1.5 : 0) + (paint ? 1.3 : 0);
  if (kind === "chart") return { drawing: [layout.xaxis2 ? 20 : 13, 6], words: [5, lines + 3] };
  if (kind === "strip") return { drawing: [30, 4], words: [1, lines + 1] };
  if (kind === "network") return { drawing: [34, 5], words: [1, lines] };
  if (kind === "messages") return { drawing: [7, 10], words: [7, lines + 3] };
  if (kind === "table") return { drawing: matrix ? [17, 12] : [6 * columns.length, 1.3 * (rows.length + 1)], words: [1, lines] };
  // A drawing of the graph keeps its outline. An embedding changes as it trains.
  const [across, down] = [0, 1].map((axis) => Math.max(1, ...xy.filter((/** @type {number} */ _, /** @type {number} */ i) => i % 2 === axis).map(Math.abs)));
  const [side, stretch] = [fixed ? 7 : 12, Math.sqrt(edges ? Math.max(1, Math.min(across / down, 4)) : 1)];
  return { drawing: [side * stretch, side / stretch], words: [2, lines] };
}

/**
 * The axis along which the panes lie, that along which each one's pictures do, and the pictures' scale.
 * Axis 0 runs across, and 1 down.
 * @param {Shape[][]} panes @param {Size} room
 */
export function bestLayout(panes, room) {
  /** @param {number} outer @param {number} inner */
  function layout(outer, inner) {
    const scales = panes.flatMap((shapes) =>
      [0, 1].flatMap((axis) => {
        const length = room[axis] / (axis === outer ? panes.length : 1) - (axis ? 1.6 : 0);
        const lines = axis === inner ? [shapes] : shapes.map((shape) => [shape]);
        const total = (/** @type {Shape[]} */ line, /** @type {keyof Shape} */ part) => line.reduce((sum, shape) => sum + shape[part][axis], 0);
        return lines.map((line) => (length - total(line, "words")) / (total(line, "drawing") || 1));
      }),
    );
    return { outer, inner, scale: Math.min(...scales) };
  }
  return [layout(0, 1), layout(1, 0), layout(0, 0), layout(1, 1)].reduce((best, other) => (other.scale > best.scale ? other : best));
}

/** Make an element's type smaller, down to the share `least`, until nothing overflows it. @param {HTMLElement} element @param {number} least */
export function shrinkToFit(element, least) {
  for (let share = 1; share >= least - 1e-9; share -= 0.025) {
    element.style.setProperty("--fit", String(share));
    if (element.scrollHeight <= element.clientHeight + 1 && element.scrollWidth <= element.clientWidth + 1) return;
  }
}
