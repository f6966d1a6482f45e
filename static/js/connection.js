/**
 * @typedef {object} State A live update from the server; docs/api.md has all its fields.
 * @property {string} html
 * @property {string} assets
 */

/**
 * @typedef {object} Listener
 * @property {(state: State) => void} onState
 * @property {(reachable: boolean) => void} onReachable
 * @property {() => void} onSignedOut
 */

const pollEveryMs = 1000;
const pollTimeoutMs = 10_000;
const firstRetryMs = 500;
const longestRetryMs = 10_000;
// The server sends a message at least every 20 seconds, so a socket that is silent for this long is dead.
const longestSilenceMs = 50_000;

/**
 * Receives a page's live updates over a websocket, or by polling while no socket works.
 * @param {string} view The query string that names the page's content.
 * @param {Listener} listener
 * @returns {() => Promise<void>} Polls at once, unless the socket works.
 */
export function followView(view, listener) {
  let socketWorks = false;
  let retryMs = firstRetryMs;
  // Updates are numbered, so that a slow response to a poll cannot replace a newer state.
  let latestUpdate = 0;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws?${view}`);
    let silence = setTimeout(reconnect, longestSilenceMs);
    function reconnect() {
      clearTimeout(silence);
      socket.onmessage = socket.onclose = null;
      socket.close();
      socketWorks = false;
      setTimeout(connect, retryMs * (1 + Math.random() / 2));
      retryMs = Math.min(retryMs * 2, longestRetryMs);
    }
    socket.onclose = reconnect;
    socket.onmessage = (event) => {
      clearTimeout(silence);
      silence = setTimeout(reconnect, longestSilenceMs);
      socketWorks = true;
      retryMs = firstRetryMs;
      latestUpdate++;
      listener.onReachable(true);
      listener.onState(JSON.parse(event.data));
    };
  }

  async function poll() {
    if (socketWorks) return;
    const thisUpdate = ++latestUpdate;
    try {
      const response = await fetch(`/api/v1/state?${view}`, { signal: AbortSignal.timeout(pollTimeoutMs) });
      if (response.status === 401) return listener.onSignedOut();
      const state = response.ok ? await response.json() : undefined;
      if (thisUpdate !== latestUpdate) return;
      listener.onReachable(response.ok);
      if (state) listener.onState(state);
    } catch {
      if (thisUpdate === latestUpdate) listener.onReachable(false);
    }
  }

  async function keepPolling() {
    await poll();
    setTimeout(keepPolling, pollEveryMs);
  }

  connect();
  setTimeout(keepPolling, pollEveryMs);
  return poll;
}
