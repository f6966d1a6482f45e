/**
 * Suggests time zones in each input marked data-zone, with the browser's own first. If data-zone names the input of
 * a new schedule, typing there fills in the browser's zone, since "by 06:00" seldom means UTC.
 * Nothing is filled in below an element marked data-keep-zone.
 */
export function offerZones() {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const zone of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input[data-zone]"))) {
    zone.list?.replaceChildren(...[...new Set([own, "UTC", ...Intl.supportedValuesOf("timeZone")])].map((name) => new Option("", name)));
    const schedule = document.getElementById(zone.dataset.zone ?? "");
    if (!(schedule instanceof HTMLInputElement) || schedule.defaultValue || zone.defaultValue || zone.closest("[data-keep-zone]")) continue;
    const fill = () => {
      const namesZone = /[a-z]{4}\/[a-z]|\butc\b|tz=/i.test(schedule.value);
      zone.value = schedule.value && !namesZone ? own : "";
    };
    schedule.addEventListener("input", fill);
    zone.addEventListener("input", () => schedule.removeEventListener("input", fill));
  }
}
