import { morphChildren } from "./morph.js";

const debounceMs = 150;

/**
 * Keeps a preview in step with the form that holds it. Only the preview is touched, so the focus
 * and what is typed stay as they are.
 * @param {HTMLElement} preview
 * @param {(message: string) => void} onError
 */
export function enablePreview(preview, onError) {
  const form = /** @type {HTMLFormElement} */ (preview.closest("form"));
  let request = new AbortController();
  let debounce = 0;

  async function refresh() {
    request = new AbortController();
    const { signal } = request;
    try {
      const response = await fetch(preview.dataset.preview ?? "", {
        method: "POST",
        headers: { Accept: "application/json" },
        body: new FormData(form),
        signal,
      });
      if (!response.ok) return onError((await response.json()).error);
      const template = document.createElement("template");
      template.innerHTML = await response.text();
      morphChildren(preview, template.content);
      preview.ariaBusy = null;
    } catch {
      if (!signal.aborted) onError("the server did not answer, so the preview is out of date");
    }
  }

  form.addEventListener("input", () => {
    request.abort();
    preview.ariaBusy = "true";
    clearTimeout(debounce);
    debounce = setTimeout(refresh, debounceMs);
  });
  preview.addEventListener("click", ({ target }) => {
    const path = target instanceof Element && target.closest("[data-path]")?.getAttribute("data-path");
    if (path) useDatedPath(form, path);
  });
  if (!preview.hasAttribute("data-current")) refresh();
}

/**
 * Takes a suggestion. A feed is there to be watched, and a delivery is all the files of its date.
 * @param {HTMLFormElement} form
 * @param {string} path
 */
function useDatedPath(form, path) {
  /** @param {string} selector */
  const input = (selector) => /** @type {HTMLInputElement} */ (form.querySelector(selector));
  const field = input('[name="path"]');
  if (!/\{\s*date/i.test(field.value)) input('[name="take"][value="all"]').checked = true;
  input('[name="watch"]').checked = true;
  field.value = path;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
