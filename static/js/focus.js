/**
 * Runs an update of `root`. If that removes or hides the focused control, the focus goes to the first link of its
 * row, or else of the nearest row that is left, or else to `root`. A link is chosen because a second Enter on
 * it changes no data.
 * @param {HTMLElement} root
 * @param {() => void} update
 */
export function keepFocus(root, update) {
  const focused = document.activeElement;
  if (!focused || !root.contains(focused)) return update();
  const rows = rowsFrom(rowOf(focused));
  update();
  if (root.contains(document.activeElement) && document.activeElement?.checkVisibility()) return;
  const link = rows.find((row) => row.isConnected)?.querySelector("a");
  (link ?? root).focus({ preventScroll: true });
}

/**
 * A control in the selection's bar belongs to the last ticked row.
 * @param {Element} control
 */
function rowOf(control) {
  const inRow = control.closest("#selection") ? [...document.querySelectorAll("[form=selection]:checked")].at(-1) : control;
  return inRow?.closest("tbody[id]");
}

/**
 * @param {Element | null | undefined} row
 * @returns {Element[]} The row, then those below it, then those above it, nearest first.
 */
function rowsFrom(row) {
  if (!row) return [];
  const rows = [...(row.parentElement?.children ?? [])];
  const at = rows.indexOf(row);
  return [...rows.slice(at), ...rows.slice(0, at).reverse()];
}
