const doneShownMs = 10_000;

let unfinished = 0;
// Files upload one at a time, which leaves the browser's other connections free for the page.
let queue = Promise.resolve();

/**
 * Uploads the files that are dropped on a page with a drop target, or chosen in its picker. On a page
 * with a field marked data-takes-drop, a dropped file goes into that field instead.
 * @param {HTMLElement} list Where progress is shown.
 */
export function enableUploads(list) {
  const field = document.querySelector("[data-takes-drop]");
  const target = document.getElementById("drop");
  if (!field && !target) return;
  /** @param {boolean} on */
  const showTarget = (on) => document.body.classList.toggle("dragging", on);
  /** @param {File} file @param {string} [rejection] */
  const upload = (file, rejection) => {
    const tooLarge = file.size > Number(target?.dataset.maxBytes);
    enqueue(file, list, rejection ?? (tooLarge ? `It is larger than the limit of ${target?.dataset.maxSize}.` : ""));
  };

  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
  document.addEventListener("drop", (event) => {
    showTarget(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (field instanceof HTMLInputElement) {
      field.files = event.dataTransfer.files;
      field.dispatchEvent(new Event("input", { bubbles: true }));
      return;
    }
    for (const item of event.dataTransfer.items) {
      const file = item.getAsFile();
      const isFolder = item.webkitGetAsEntry()?.isDirectory;
      if (file) upload(file, isFolder ? "It is a folder. Drop its files, or a zip of it." : undefined);
    }
  });
  document.getElementById("upload")?.addEventListener("change", ({ target: picker }) => {
    if (!(picker instanceof HTMLInputElement)) return;
    for (const file of picker.files ?? []) upload(file);
    picker.value = "";
  });
  addEventListener("beforeunload", (event) => unfinished > 0 && event.preventDefault());
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @param {File} file
 * @param {HTMLElement} list
 * @param {string} rejection Why the file cannot be uploaded, or "" to upload it.
 */
function enqueue(file, list, rejection) {
  const card = make("div", { className: "toast plain upload" });
  const name = make("strong", { textContent: file.name });
  const bar = make("progress", { max: 1, value: 0, ariaLabel: `Uploading ${file.name}` });
  const note = make("span", { className: "note", textContent: "In line" });
  const button = make("button", { className: "link", textContent: "Cancel" });
  const cancel = new AbortController();
  button.onclick = () => {
    cancel.abort();
    card.remove();
  };
  card.append(name, bar, note, button);
  list.append(card);

  /** @param {string} tone @param {Node | string} outcome */
  function finish(tone, outcome) {
    bar.remove();
    card.classList.add(tone);
    note.role = "status";
    note.replaceChildren(outcome);
    button.textContent = "Close";
  }
  if (rejection) return finish("bad", rejection);

  unfinished++;
  queue = queue.then(async () => {
    try {
      const source = await send(file, cancel.signal, (fraction) => {
        bar.value = fraction;
        note.textContent = `${Math.floor(fraction * 100)}%`;
      });
      const textContent = source.last_run_id ? "Uploaded. See its weight" : "Uploaded, but its run could not start. Weigh it";
      finish("done", make("a", { href: `/sources/${source.id}`, textContent }));
      // A live page already lists the new source, so the card can go.
      if (document.querySelector("[data-view]")) setTimeout(() => card.remove(), doneShownMs);
    } catch (error) {
      finish("bad", `Not uploaded: ${error instanceof Error ? error.message : error}.`);
    } finally {
      unfinished--;
    }
  });
}

/**
 * Uses XMLHttpRequest, as fetch cannot tell how much it has sent.
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(fraction: number) => void} onProgress
 * @returns {Promise<{id: number, last_run_id?: number}>} The new source.
 */
function send(file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    signal.onabort = () => request.abort();
    request.open("POST", `/api/v1/uploads?${new URLSearchParams({ name: file.name, weigh: "true" })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else if (request.status === 0) reject(new Error("the connection broke, or the file could not be read"));
      else reject(new Error(request.response?.error ?? `the server answered ${request.status}`));
    };
    request.send(file);
  });
}
