// The matrix is one stop for Tab, with the arrow keys inside it. Tab never leaves an open panel.
const ARROWS = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]};
const shownRows = () => [...matrix.rows].filter(row => !row.hidden);
const shownCells = row => [...row.cells].filter(cell => !cell.hidden);
let tabStop = null;

function keepOneTabStop(link = tabStop) {
  if (tabStop) tabStop.tabIndex = -1;
  const first = shownRows()[1] ?? matrix.rows[0];
  tabStop = link && !link.closest("[hidden]") ? link : first.querySelector("th:not([hidden]) a");
  tabStop.tabIndex = 0;
}

function focusInView(cell) {
  cell.querySelector("a").focus({preventScroll: true});
  cell.querySelector("a").scrollIntoView({block: "nearest", inline: "nearest"});
  // The first column stays put while the rest scrolls, so it may lie over this cell.
  const covered = cell.parentElement.cells[0].getBoundingClientRect().right - cell.getBoundingClientRect().left;
  if (cell.cellIndex && covered > 0) matrix.parentElement.scrollLeft -= covered;
}

// Firefox would also stop on the box that scrolls.
for (const stop of [matrix.parentElement, ...matrix.querySelectorAll("a")]) stop.tabIndex = -1;
matrix.addEventListener("focusin", event => keepOneTabStop(event.target.closest("a")));
matrix.addEventListener("keydown", event => {
  if (!(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey) return;
  const [down, across] = ARROWS[event.key];
  const grid = shownRows();
  const from = event.target.closest("th, td");
  let row = grid.indexOf(from.parentElement);
  let column = shownCells(from.parentElement).indexOf(from);
  let cell;
  do {
    row += down;
    column += across;
    cell = grid[row] && shownCells(grid[row])[column];
  } while (cell && !cell.querySelector("a"));
  if (cell) focusInView(cell);
  event.preventDefault();
});
// With signs alone, a cell far from its headings needs a reminder of what it is.
matrix.addEventListener("mouseover", ({target}) => {
  if (target.matches("td a")) target.title = `${fromAddress(target.hash).tool}: ${target.textContent}`;
});

dialog.addEventListener("keydown", event => {
  const stops = [...dialog.querySelectorAll("button, #panel-body, a")];
  const [edge, next] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (event.key === "Tab" && document.activeElement === edge) {
    event.preventDefault();
    next.focus();
  }
});
