import { follow } from "./connection.js";
import { ignoreRepeatedPresses, sendFormsInBackground } from "./forms.js";
import { morphChildren } from "./morph.js";
import { followForm } from "./preview.js";

const problemShownMs = 8000;
const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

const main = element("main");
let problemTimer = 0;

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {ParentNode} root */
function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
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

/** @param {string} message */
function showProblem(message) {
  const problem = element("problem");
  problem.textContent = message.charAt(0).toUpperCase() + message.slice(1);
  problem.hidden = false;
  clearTimeout(problemTimer);
  problemTimer = setTimeout(() => (problem.hidden = true), problemShownMs);
}

localiseTimes(main);
ignoreRepeatedPresses();
const preview = main.querySelector("[data-preview]");
if (preview instanceof HTMLElement) followForm(preview, showProblem);
if (main.dataset.view) {
  const refresh = follow(main.dataset.view, {
    onState: show,
    onReachable: (reachable) => (element("offline").hidden = reachable),
    onSignedOut: () => location.reload(),
  });
  sendFormsInBackground(refresh, showProblem);
}
