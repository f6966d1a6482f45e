import { showChartValues } from "./charts.js";
import { follow } from "./connection.js";
import { enableCopying, ignoreRepeatedPresses, sendFormsInBackground } from "./forms.js";
import { answerInquiries } from "./inquiry.js";
import { enableListControls } from "./list.js";
import { morphChildren } from "./morph.js";
import { followForm } from "./preview.js";
import { takeFiles } from "./upload.js";

const toastShownMs = 8000;
const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

const main = element("main");

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {ParentNode} root */
function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    if (time.closest(".report")) continue; // A report reads the same everywhere, in UTC.
    time.title = time.textContent ?? "";
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

/**
 * Tells screen readers of the runs that end with this update.
 * @param {ParentNode} wanted
 */
function announceEndings(wanted) {
  const news = [...wanted.querySelectorAll("[data-announce]")].flatMap((next) => {
    const before = document.getElementById(next.id)?.getAttribute("data-announce");
    const after = next.getAttribute("data-announce");
    return after && before !== undefined && before !== after ? [after] : [];
  });
  if (news.length > 0) element("announcer").textContent = news.join(". ");
}

/** @param {import("./connection.js").State} state */
function show(state) {
  // After an upgrade of the server, its markup needs its own styles and scripts.
  if (!import.meta.url.includes(state.assets)) return location.reload();
  const template = document.createElement("template");
  template.innerHTML = state.html;
  localiseTimes(template.content);
  announceEndings(template.content);
  morphChildren(main, template.content);
}

/**
 * @param {string} id
 * @returns {(message: string) => void} Shows the message for a while.
 */
function toast(id) {
  let timer = 0;
  return (message) => {
    element(id).textContent = message.charAt(0).toUpperCase() + message.slice(1);
    element(id).hidden = false;
    clearTimeout(timer);
    timer = setTimeout(() => (element(id).hidden = true), toastShownMs);
  };
}

const showProblem = toast("problem");
const showNotice = toast("notice");

localiseTimes(main);
ignoreRepeatedPresses();
enableListControls();
enableCopying(showNotice);
answerInquiries(showProblem);
showChartValues(element("tip"), element("tip-ring"));
takeFiles(element("uploads"));
const preview = main.querySelector("[data-preview]");
if (preview instanceof HTMLElement) followForm(preview, showProblem);
if (main.dataset.view) {
  const refresh = follow(main.dataset.view, {
    onState: show,
    onReachable: (reachable) => (element("offline").hidden = reachable),
    onSignedOut: () => location.reload(),
  });
  sendFormsInBackground((notice) => {
    if (notice) showNotice(notice);
    return refresh();
  }, showProblem);
}
