import { localiseTimes } from "./times.js";

/**
 * Fetches the result of a slow form into the element that its data-result names. The server may have to
 * read whole files for it. Cancel, or leaving the page, aborts the request and so stops the read.
 * @param {(message: string) => void} onError
 */
export function enableSlowForms(onError) {
  /** @type {WeakMap<Element, AbortController>} */
  const requests = new WeakMap();

  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement && target.matches("[data-cancel]") && target.form) requests.get(target.form)?.abort();
  });
  // A result belongs to the values that it was asked with.
  document.addEventListener("input", ({ target }) => {
    const form = target instanceof Element ? target.closest("form") : null;
    if (!form?.dataset.result) return;
    requests.get(form)?.abort();
    document.getElementById(form.dataset.result)?.replaceChildren();
  });
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.dataset.result) return;
    event.preventDefault();
    const result = /** @type {HTMLElement} */ (document.getElementById(form.dataset.result));
    requests.get(form)?.abort();
    const request = new AbortController();
    requests.set(form, request);
    const timer = showBusy(form, result);
    try {
      const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
      const response = await fetch(`${form.action}?${query}`, { headers: { Accept: "application/json" }, signal: request.signal });
      if (!response.ok) return onError((await response.json()).error);
      result.innerHTML = await response.text();
      localiseTimes(result);
    } catch {
      if (!request.signal.aborted) onError("the server did not answer; check that Weighbridge is running, and try again");
    } finally {
      clearInterval(timer);
      if (requests.get(form) === request) showIdle(form, result);
    }
  });
}

/** Sends each form marked data-at-once, once. A live update leaves such a form alone until its answer would change. */
export function sendFormsAtOnce() {
  for (const form of document.querySelectorAll("form[data-at-once]")) {
    form.removeAttribute("data-at-once");
    if (form instanceof HTMLFormElement) form.requestSubmit();
  }
}

/** @param {HTMLFormElement} form */
function controlsOf(form) {
  const [submit, cancel, status] = /** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll(".actions > *"));
  return { submit, cancel, status };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} result
 */
function showBusy(form, result) {
  const { cancel, status } = controlsOf(form);
  const started = Date.now();
  // CSS draws the elapsed seconds from an attribute, so that a screen reader does not announce each one.
  const tick = () => (status.dataset.elapsed = ` ${Math.round((Date.now() - started) / 1000)} s`);
  tick();
  status.textContent = "Reading";
  cancel.hidden = status.hidden = false;
  result.ariaBusy = "true";
  return setInterval(tick, 1000);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} result
 */
function showIdle(form, result) {
  const { submit, cancel, status } = controlsOf(form);
  if (document.activeElement === cancel) submit.focus();
  cancel.hidden = status.hidden = true;
  result.ariaBusy = null;
}
