const dateAndTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const dayAndMonth = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

/**
 * Rewrites the server's times, which are in UTC, in the browser's zone.
 * @param {ParentNode} root
 */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    if (time.closest(".report")) continue; // A report stays in UTC, so that all its readers see the same text.
    time.title = time.textContent ?? "";
    time.textContent = dateAndTime.format(new Date(time.dateTime));
  }
  // A chart or an option cannot hold a time element. Its text or its tooltip starts with the time instead.
  for (const element of /** @type {NodeListOf<HTMLElement | SVGElement>} */ (root.querySelectorAll("[data-time], [data-day]"))) {
    const { time, day, tip } = element.dataset;
    const local = (day ? dayAndMonth : dateAndTime).format(new Date(day ?? time ?? ""));
    const text = (tip ?? element.textContent ?? "").replace(/^.*? UTC/, local);
    if (tip) element.dataset.tip = text;
    else element.textContent = text;
  }
}
