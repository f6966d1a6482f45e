import { enableChartTooltips } from "./charts.js";
import { followView } from "./connection.js";
import { keepFocus } from "./focus.js";
import { enableCopying, ignoreRepeatedPresses, sendFormsInBackground } from "./forms.js";
import { clearSelection, enableListControls, syncSelectAll } from "./list.js";
import { morphChildren } from "./morph.js";
import { followPending } from "./pending.js";
import { enablePreview } from "./preview.js";
import { enableSlowForms, sendFormsAtOnce } from "./slow_forms.js";
import { localiseTimes } from "./times.js";
import { enableNotices, showError, showNotice } from "./toasts.js";
import { enableUploads } from "./upload.js";
import { offerZones } from "./zone.js";

const main = element("main");

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Tells screen readers of the runs that end with this update.
 * @param {ParentNode} wanted
 */
function announceEndings(wanted) {
  const announcements = [...wanted.querySelectorAll("[data-announce]")].flatMap((next) => {
    const before = document.getElementById(next.id)?.getAttribute("data-announce");
    const after = next.getAttribute("data-announce");
    return after && before !== undefined && before !== after ? [after] : [];
  });
  if (announcements.length > 0) element("announcer").textContent = announcements.join(". ");
}

/** @param {import("./connection.js").State} state */
function showState(state) {
  // The server was upgraded, and its new markup needs its new styles and scripts.
  if (!import.meta.url.includes(state.assets)) return location.reload();
  const template = document.createElement("template");
  template.innerHTML = state.html;
  showUpdate(main, template.content);
  syncSelectAll();
  sendFormsAtOnce();
}

/**
 * @param {Element} current
 * @param {DocumentFragment} wanted
 */
function showUpdate(current, wanted) {
  localiseTimes(wanted);
  announceEndings(wanted);
  keepFocus(main, () => morphChildren(current, wanted));
}

/** @param {boolean} reachable */
function showReachable(reachable) {
  element("offline").hidden = reachable;
}

localiseTimes(main);
ignoreRepeatedPresses();
enableNotices();
enableListControls();
enableCopying(showNotice);
enableSlowForms(showError);
sendFormsAtOnce();
enableChartTooltips(element("tip"), element("tip-ring"));
enableUploads(element("uploads"));
followPending(showUpdate, showReachable);
offerZones();
for (const preview of main.querySelectorAll("[data-preview]")) {
  if (preview instanceof HTMLElement) enablePreview(preview, showError);
}
if (main.dataset.view) {
  const refresh = followView(main.dataset.view, {
    onState: showState,
    onReachable: showReachable,
    onSignedOut: () => location.reload(),
  });
  sendFormsInBackground((form, { notice, undo }) => {
    if (form.id === "selection") keepFocus(main, clearSelection);
    if (notice) showNotice(notice, undo);
    return refresh();
  }, showError);
}
