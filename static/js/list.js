/** Makes the list of sources quicker to use. Its forms also work without this. */
export function enableListControls() {
  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement && target.closest("#filter")) target.form?.requestSubmit();
    if (target instanceof HTMLInputElement && target.type === "checkbox") keepTicksInStep(target);
  });
  // Empty fields would only clutter the address.
  document.addEventListener("formdata", ({ target, formData }) => {
    if (!(target instanceof Element && target.matches("#filter"))) return;
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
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
