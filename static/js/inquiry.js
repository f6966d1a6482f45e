/**
 * Fetches the answer to a form marked data-answer, which may take a read of whole files. Cancel, or
 * leaving the page, drops the request, and the server stops reading.
 * @param {(message: string) => void} onRefused
 */
export function answerInquiries(onRefused) {
  /** @type {WeakMap<Element, AbortController>} */
  const asking = new WeakMap();

  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement && target.matches("[data-cancel]") && target.form) asking.get(target.form)?.abort();
  });
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.dataset.answer) return;
    event.preventDefault();
    const answer = /** @type {HTMLElement} */ (document.getElementById(form.dataset.answer));
    asking.get(form)?.abort();
    const mine = new AbortController();
    asking.set(form, mine);
    const clock = showWorking(form, answer);
    try {
      const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
      const response = await fetch(`${form.action}?${query}`, { headers: { Accept: "application/json" }, signal: mine.signal });
      if (response.ok) answer.innerHTML = await response.text();
      else onRefused((await response.json()).error);
    } catch {
      if (!mine.signal.aborted) onRefused("the server did not answer; check that Weighbridge is running, and try again");
    } finally {
      clearInterval(clock);
      if (asking.get(form) === mine) showIdle(form, answer);
    }
  });
}

/** @param {HTMLFormElement} form */
function controlsOf(form) {
  const [ask, cancel, working] = /** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll(".actions > *"));
  return { ask, cancel, working };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} answer
 */
function showWorking(form, answer) {
  const { cancel, working } = controlsOf(form);
  const started = Date.now();
  // The seconds are drawn by the style sheet, so that a screen reader is told only once.
  const tick = () => (working.dataset.working = ` ${Math.round((Date.now() - started) / 1000)} s`);
  tick();
  working.textContent = "Reading";
  cancel.hidden = working.hidden = false;
  answer.ariaBusy = "true";
  return setInterval(tick, 1000);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} answer
 */
function showIdle(form, answer) {
  const { ask, cancel, working } = controlsOf(form);
  if (document.activeElement === cancel) ask.focus();
  cancel.hidden = working.hidden = true;
  answer.ariaBusy = null;
}
