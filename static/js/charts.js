const marginPx = 8;

/**
 * Shows a tooltip for the chart mark (data-tip) under the pointer, or for the mark that the arrow keys
 * have reached in the focused chart.
 * @param {HTMLElement} tip
 * @param {HTMLElement} ring Outlines the mark. It is outside the chart, so live updates do not remove it.
 */
export function enableChartTooltips(tip, ring) {
  /** @type {Element | undefined} */
  let shown;

  /** @param {Element | null | undefined} mark */
  function show(mark) {
    shown = mark ?? undefined;
    tip.hidden = ring.hidden = !mark;
    if (!mark) return;
    const text = mark.getAttribute("data-tip");
    if (tip.textContent !== text) tip.textContent = text;
    const { left, top, width, height, bottom } = mark.getBoundingClientRect();
    Object.assign(ring.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    const maxLeft = document.documentElement.clientWidth - tip.offsetWidth - marginPx;
    const above = top - tip.offsetHeight - marginPx;
    tip.style.left = `${Math.max(marginPx, Math.min(left + (width - tip.offsetWidth) / 2, maxLeft))}px`;
    tip.style.top = `${above < 0 ? bottom + marginPx : above}px`;
  }

  /** @param {EventTarget | null} target */
  const marksOf = (target) => (target instanceof SVGElement ? [...target.querySelectorAll("[data-tip]")] : []);

  document.addEventListener("pointerover", ({ target }) => {
    if (target instanceof Element) show(target.closest("[data-tip]"));
  });
  document.addEventListener("focusin", ({ target }) => {
    const marks = marksOf(target);
    show(marks.find((mark) => mark === shown) ?? marks[0]);
  });
  document.addEventListener("focusout", () => show(null));
  document.addEventListener("scroll", () => show(shown?.isConnected ? shown : null), { capture: true, passive: true });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return show(null);
    const marks = marksOf(event.target);
    const index = marks.findIndex((mark) => mark === shown);
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: marks.length - 1 };
    if (marks.length === 0 || !(event.key in moves)) return;
    event.preventDefault();
    show(marks[Math.max(0, Math.min(moves[event.key], marks.length - 1))]);
  });
}
