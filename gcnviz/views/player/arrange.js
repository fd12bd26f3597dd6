/** Where a slide's pictures go: in rows or in columns, whichever lets the smallest be largest. */

/**
 * @typedef {import("./reel.js").Panel} Panel
 * @typedef {[number, number]} Shape a width and a height, in em
 */

/** The room in which a picture is easy to read. @param {Panel} panel @returns {Shape} */
export function shapeOf({ kind, fixed, edges, xy, matrix, rows, columns }) {
  if (kind === "chart") return [17, 12];
  if (kind === "strip") return [30, 8];
  if (kind === "table") return matrix ? [19, 17] : [6 * columns.length + 2, 1.3 * rows.length + 5];
  if (fixed) return [10, 11];
  const extent = (/** @type {number} */ axis) => xy.reduce((/** @type {number} */ most, /** @type {number} */ value, /** @type {number} */ i) => (i % 2 === axis ? Math.max(most, Math.abs(value)) : most), 1);
  // A drawing of the graph keeps its outline. An embedding changes as it trains.
  const stretch = Math.sqrt(edges ? Math.max(1, Math.min(extent(0) / extent(1), 3)) : 1);
  return [14 * stretch, 14 / stretch + 3.5];
}

/**
 * The axis along which the panes lie, and that along which each one's pictures do. 0 is across, and 1 down.
 * @param {Shape[][]} panes @param {Shape} room @returns {[number, number]}
 */
export function bestAxes(panes, room) {
  /** @param {Shape[]} shapes @param {number} axis @returns {Shape} */
  function joined(shapes, axis) {
    const side = (/** @type {number} */ along) => shapes.reduce((all, shape) => (along === axis ? all + shape[along] : Math.max(all, shape[along])), 0);
    return [side(0), side(1)];
  }
  /** @param {[number, number]} axes */
  function scale([outer, inner]) {
    const [width, height] = joined(panes.map((shapes) => joined([joined(shapes, inner), [0, 1.6]], 1)), outer);
    return Math.min(room[0] / width, room[1] / height);
  }
  /** @type {[number, number][]} */
  const ways = [[0, 1], [1, 0], [0, 0], [1, 1]];
  return ways.reduce((best, way) => (scale(way) > scale(best) ? way : best));
}

/** Make an element's type smaller, down to the share `least`, until nothing overflows it. @param {HTMLElement} element @param {number} least */
export function shrinkToFit(element, least) {
  for (let share = 1; share >= least - 1e-9; share -= 0.025) {
    element.style.setProperty("--fit", String(share));
    if (element.scrollHeight <= element.clientHeight + 1 && element.scrollWidth <= element.clientWidth + 1) return;
  }
}
