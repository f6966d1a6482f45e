/**
 * Sends the forms marked data-background without leaving the page, unless the button is marked
 * data-navigates. These forms also work without JavaScript.
 * @param {(form: HTMLFormElement, answer: {notice?: string, undo?: string}) => Promise<void>} onSent
 * @param {(message: string) => void} onError
 */
export function sendFormsInBackground(onSent, onError) {
  /** @type {WeakSet<HTMLFormElement>} */
  const sending = new WeakSet();

  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (!(form instanceof HTMLFormElement) || !form.hasAttribute("data-background")) return;
    if (submitter?.matches("[data-navigates], [formmethod=dialog]")) return;
    event.preventDefault();
    if (sending.has(form)) return;
    sending.add(form);
    form.ariaBusy = "true";
    try {
      const response = await fetch(submitter?.getAttribute("formaction") ?? form.action, {
        method: "POST",
        headers: { Accept: "application/json" },
        body: new FormData(form, submitter),
      });
      if (response.ok) await onSent(form, response.status === 200 ? await response.json() : {});
      else onError((await response.json()).error);
    } catch {
      onError("the server did not answer; check that Weighbridge is running, and try again");
    } finally {
      sending.delete(form);
      form.ariaBusy = null;
    }
  });
}

/**
 * Ignores presses on an aria-disabled button, and repeated presses. Otherwise the second click of a
 * double click on Weigh would land on Cancel.
 */
export function ignoreRepeatedPresses() {
  /** @param {Event} event */
  const buttonOf = (event) => (event.target instanceof Element ? event.target.closest("button") : null);

  document.addEventListener("click", (event) => {
    const button = buttonOf(event);
    if (button && (event.detail > 1 || button.ariaDisabled === "true")) event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (buttonOf(event) && event.repeat && event.key === "Enter") event.preventDefault();
  });
}

/**
 * Makes each button marked data-copy copy the field that it names.
 * @param {(message: string) => void} onNotice
 */
export function enableCopying(onNotice) {
  document.addEventListener("click", async ({ target }) => {
    const field = target instanceof HTMLElement && target.dataset.copy && document.getElementById(target.dataset.copy);
    if (!(field instanceof HTMLInputElement)) return;
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      onNotice("Copied.");
    } catch {
      // A page that is not on HTTPS or localhost has no clipboard.
      onNotice("The link is selected; copy it with your keyboard or menu.");
    }
  });
}
