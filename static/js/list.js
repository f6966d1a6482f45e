/** Submits the source list's filter on change, and syncs its checkboxes. Its forms also work without JavaScript. */
export function enableListControls() {
  // An arrow key fires "change" on a closed select, so a choice made by keyboard is submitted only on Enter.
  let byKeyboard = false;
  document.addEventListener("pointerdown", () => (byKeyboard = false));
  document.addEventListener("keydown", (event) => {
    byKeyboard = event.key !== "Enter";
    if (!byKeyboard && submitFilter(event.target)) event.preventDefault();
    if (event.key === "Enter" && !event.isComposing) submitMove(event.target);
  });
  // The list's buttons act on the filter in the URL, so the filter must not go on showing an unsent choice or search.
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches("main :not(#filter *)")) resetForm("filter");
  });
  // Back can bring a page from the browser's cache, with the choice that led away from it.
  window.addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    resetForm("filter");
    clearSelection();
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

/** Unticks every source, so that none joins the next action unseen. */
export function clearSelection() {
  resetForm("selection");
  for (const page of checkboxes("#select-page")) page.checked = page.indeterminate = false;
}

/** @param {string} id */
function resetForm(id) {
  document.forms.namedItem(id)?.reset();
}

/**
 * Presses Move if the target is the field beside it and names a group.
 * @param {EventTarget | null} target
 */
function submitMove(target) {
  if (!(target instanceof HTMLInputElement && target.matches("#regroup input") && target.value.trim())) return;
  target.form?.requestSubmit(document.getElementById("move"));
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
  if (changed.matches("#select-page, #select-all :checked")) {
    for (const row of checkboxes("[form=selection]")) row.checked = changed.checked;
  }
  syncSelectAll();
}

/** Makes the boxes for a whole page and for all pages agree with the rows, which a live update may add or remove. */
export function syncSelectAll() {
  const rows = checkboxes("[form=selection]");
  const checkedCount = rows.filter((row) => row.checked).length;
  for (const page of checkboxes("#select-page")) {
    page.checked = checkedCount === rows.length;
    page.indeterminate = checkedCount > 0 && !page.checked;
  }
  // Any unticked row clears "All, on every page", or the action would still include that row.
  if (checkedCount < rows.length) for (const all of checkboxes("#select-all input")) all.checked = false;
}
