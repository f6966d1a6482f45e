/** Makes the list of sources quicker to use. Its forms also work without this. */
export function enableListControls() {
  // Each arrow key changes a closed list, so with the keyboard a choice waits for Enter.
  let byKeyboard = false;
  document.addEventListener("pointerdown", () => (byKeyboard = false));
  document.addEventListener("keydown", (event) => {
    byKeyboard = event.key !== "Enter";
    if (!byKeyboard && submitFilter(event.target)) event.preventDefault();
  });
  document.addEventListener("change", ({ target }) => {
    if (!byKeyboard) submitFilter(target);
    if (target instanceof HTMLInputElement && target.type === "checkbox") keepTicksInStep(target);
  });
  // Empty fields would only clutter the address.
  document.addEventListener("formdata", ({ target, formData }) => {
    if (!(target instanceof Element && target.matches("#filter"))) return;
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
}

/**
 * @param {EventTarget | null} target
 * @returns {boolean} Whether it is one of the filter's lists.
 */
function submitFilter(target) {
  if (!(target instanceof HTMLSelectElement && target.closest("#filter"))) return false;
  target.form?.requestSubmit();
  return true;
}

/** @param {string} selector */
function boxes(selector) {
  return [...document.querySelectorAll(selector)].filter((box) => box instanceof HTMLInputElement);
}

/** @param {HTMLInputElement} changed */
function keepTicksInStep(changed) {
  const rows = boxes("[form=selection]");
  if (changed.matches("#select-page, #select-all :checked")) for (const row of rows) row.checked = changed.checked;
  const ticked = rows.filter((row) => row.checked).length;
  for (const page of boxes("#select-page")) {
    page.checked = ticked === rows.length;
    page.indeterminate = ticked > 0 && !page.checked;
  }
  // A row that was unticked must not be acted on as one of "all".
  if (ticked < rows.length) for (const all of boxes("#select-all input")) all.checked = false;
}
