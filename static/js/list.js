/** Submits the source list's filter on change, and syncs its checkboxes. Its forms also work without JavaScript. */
export function enableListControls() {
  // An arrow key fires "change" on a closed select, so a choice made by keyboard is submitted only on Enter.
  let byKeyboard = false;
  document.addEventListener("pointerdown", () => (byKeyboard = false));
  document.addEventListener("keydown", (event) => {
    byKeyboard = event.key !== "Enter";
    if (!byKeyboard && submitFilter(event.target)) event.preventDefault();
  });
  document.addEventListener("change", ({ target }) => {
    if (!byKeyboard) submitFilter(target);
    if (target instanceof HTMLInputElement && target.type === "checkbox") syncCheckboxes(target);
  });
  // Leave the filter's empty fields out of the URL.
  document.addEventListener("formdata", ({ target, formData }) => {
    if (!(target instanceof Element && target.matches("#filter"))) return;
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
}

/**
 * @param {EventTarget | null} target
 * @returns {boolean} Whether the target is one of the filter's selects.
 */
function submitFilter(target) {
  if (!(target instanceof HTMLSelectElement && target.closest("#filter"))) return false;
  target.form?.requestSubmit();
  return true;
}

/** @param {string} selector */
function checkboxes(selector) {
  return [...document.querySelectorAll(selector)].filter((box) => box instanceof HTMLInputElement);
}

/** @param {HTMLInputElement} changed */
function syncCheckboxes(changed) {
  const rows = checkboxes("[form=selection]");
  if (changed.matches("#select-page, #select-all :checked")) for (const row of rows) row.checked = changed.checked;
  const checkedCount = rows.filter((row) => row.checked).length;
  for (const page of checkboxes("#select-page")) {
    page.checked = checkedCount === rows.length;
    page.indeterminate = checkedCount > 0 && !page.checked;
  }
  // Unchecking any row clears "All, on every page", or the action would still include that row.
  if (checkedCount < rows.length) for (const all of checkboxes("#select-all input")) all.checked = false;
}
