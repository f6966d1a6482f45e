const shownMs = 8000;

/** @type {Map<HTMLElement, number>} */
const hideTimers = new Map();

/** @param {string} selector */
function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {HTMLElement} toast
 * @param {boolean} stays Whether the toast stays until it is dismissed or replaced.
 */
function show(toast, stays) {
  toast.hidden = false;
  clearTimeout(hideTimers.get(toast));
  if (!stays) hideTimers.set(toast, setTimeout(() => (toast.hidden = true), shownMs));
}

/** @param {string} message */
export function showError(message) {
  find("#problem").textContent = message.charAt(0).toUpperCase() + message.slice(1);
  show(find("#problem"), false);
}

/**
 * @param {string} message
 * @param {string} undoID Set if the action that the message reports can be undone.
 */
export function showNotice(message, undoID = "") {
  find("#notice-text").textContent = message;
  find("#undo [name=id]").setAttribute("value", undoID);
  find("#undo").hidden = !undoID;
  show(find("#notice"), Boolean(undoID));
}

/** Enables Dismiss, and starts the timer of a notice that came with the page. */
export function enableNotices() {
  const notice = find("#notice");
  find("#undo [type=button]").addEventListener("click", () => (notice.hidden = true));
  if (!notice.hidden) show(notice, !find("#undo").hidden);
}
