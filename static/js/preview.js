import { morphChildren } from "./morph.js";

const pauseMs = 150;

/**
 * Keeps a preview in step with the form that holds it. Only the preview is touched, so the focus
 * and what is typed stay as they are.
 * @param {HTMLElement} preview
 * @param {(message: string) => void} onRefused
 */
export function followForm(preview, onRefused) {
  const form = /** @type {HTMLFormElement} */ (preview.closest("form"));
  let asking = new AbortController();
  let pause = 0;

  async function refresh() {
    const { signal } = (asking = new AbortController());
    try {
      const response = await fetch(preview.dataset.preview ?? "", {
        method: "POST",
        headers: { Accept: "application/json" },
        body: new FormData(form),
        signal,
      });
      if (!response.ok) return onRefused((await response.json()).error);
      const template = document.createElement("template");
      template.innerHTML = await response.text();
      morphChildren(preview, template.content);
      preview.ariaBusy = null;
    } catch {
      if (!signal.aborted) onRefused("the server did not answer, so the preview is out of date");
    }
  }

  form.addEventListener("input", () => {
    asking.abort();
    preview.ariaBusy = "true";
    clearTimeout(pause);
    pause = setTimeout(refresh, pauseMs);
  });
  if (!preview.hasAttribute("data-current")) refresh();
}
