const pauseMs = 250;
const retryMs = 2000;

/**
 * Keeps asking for the address in an element's data-pending, until no element has one. The server holds each
 * request until it has news. The answer's first data-part is the new state of the element with the same id.
 * @param {(current: Element, wanted: DocumentFragment) => void} show
 * @param {(reachable: boolean) => void} onReachable
 */
export async function followPending(show, onReachable) {
  for (let url = pendingURL(); url; url = pendingURL()) {
    const html = await fetch(url)
      .then((response) => (response.status >= 502 ? null : response.text()))
      .catch(() => null);
    onReachable(html !== null);
    if (html !== null) {
      const template = document.createElement("template");
      template.innerHTML = html;
      const part = template.content.querySelector("[data-part]");
      const current = part && document.getElementById(part.id);
      // The answer is another page, such as an error or the sign-in, which a reload will show.
      if (!current) return location.reload();
      template.content.replaceChildren(...part.childNodes);
      show(current, template.content);
    }
    await new Promise((resolve) => setTimeout(resolve, html === null ? retryMs : pauseMs));
  }
}

function pendingURL() {
  return document.querySelector("[data-pending]")?.getAttribute("data-pending");
}
