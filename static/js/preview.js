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
  if (!preview.hasAttribute("data-current")) refresh();
}
