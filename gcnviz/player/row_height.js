/** The height of the grid's rows, chosen so that a view fills the window without scrolling. */

/** In em: a row's limits, and the room kept under the grid for notes and buttons, or in a low window for a verdict alone. */
const [LEAST, MOST, BELOW, BELOW_IN_LOW] = [1.95, 3.7, 7, 3.7];
const LEAST_OVER_VERDICT = 1.7;

/** @param {HTMLElement} grid @param {number} em @param {boolean} hasVerdict which must stay in sight */
export function fit(grid, em, hasVerdict) {
  const before = parseFloat(grid.style.getPropertyValue("--row"));
  const least = hasVerdict ? LEAST_OVER_VERDICT : LEAST;
  const [low, high] = [least, MOST].map((row) => {
    grid.style.setProperty("--row", `${row * em}px`);
    return grid.offsetHeight;
  });
  const top = topOf(grid);
  const below = (hasVerdict && innerHeight < 54 * em ? BELOW_IN_LOW : BELOW) * em;
  const room = innerHeight - (top < innerHeight ? top : 0) - below;
  // A view that cannot fit is scrolled anyway, so it need not be cramped.
  const share = low > room + below + (hasVerdict ? 2 * below : 0) ? 0.3 : Math.max(0, Math.min((room - low) / (high - low || 1), 1));
  const row = (least + share * (MOST - least)) * em;
  // A line more or less of text above the grid should not make the pictures jump.
  grid.style.setProperty("--row", `${Math.abs(row / before - 1) < 0.05 ? before : row}px`);
}

/** How far down the window an element starts while nothing is scrolled. @param {Element} element */
export function topOf(element) {
  let top = element.getBoundingClientRect().top;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) top += outer.scrollTop;
  return top;
}
