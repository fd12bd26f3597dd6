/** The height of the grid's rows, chosen so that a view fills the window without scrolling. */

/** In em: a row's limits, and the room kept under the grid for notes and buttons. */
const [LEAST, MOST, BELOW, BELOW_SCORES] = [1.95, 3.7, 7, 10];

/** @param {HTMLElement} grid @param {number} em @param {boolean} hasScores whether the notes have a picture @param {boolean} hasNotes whether any will come */
export function fit(grid, em, hasScores, hasNotes) {
  const before = parseFloat(grid.style.getPropertyValue("--row"));
  const [low, high] = [LEAST, MOST].map((row) => {
    grid.style.setProperty("--row", `${row * em}px`);
    return grid.offsetHeight;
  });
  const top = topOf(grid);
  const below = (hasNotes ? (hasScores ? BELOW_SCORES : BELOW) : 1) * em;
  const room = innerHeight - (top < innerHeight ? top : 0) - below;
  // A view that cannot fit is scrolled anyway, so it need not be cramped.
  const share = low > room + below + (hasScores ? below : 0) ? 0.3 : Math.max(0, Math.min((room - low) / (high - low || 1), 1));
  const row = (LEAST + share * (MOST - LEAST)) * em;
  // A line more or less of text above the grid should not make the pictures jump.
  grid.style.setProperty("--row", `${Math.abs(row / before - 1) < 0.05 ? before : row}px`);
}

/** How far down the window an element starts while nothing is scrolled. @param {Element} element */
export function topOf(element) {
  let top = element.getBoundingClientRect().top;
  for (let outer = element.parentElement; outer; outer = outer.parentElement) top += outer.scrollTop;
  return top;
}
