/**
 * @typedef {object} State What the server sends; docs/api.md has all its fields.
 * @property {string} html
 * @property {string} assets
 */

/**
 * @typedef {object} Watcher
 * @property {(state: State) => void} onState
 * @property {(reachable: boolean) => void} onReachable
 * @property {() => void} onSignedOut
 */

const pollEveryMs = 1000;
const pollTimeoutMs = 10_000;
const firstRetryMs = 500;
const longestRetryMs = 10_000;
// The server speaks at least every 20 seconds, so a socket this quiet is dead.
const longestSilenceMs = 50_000;

/**
 * Follows a view over a websocket, and by polling whenever there is no working socket.
 * @param {string} view
 * @param {Watcher} watcher
 * @returns {() => Promise<void>} Fetches the state now, unless the socket is bringing it.
 */
export function follow(view, watcher) {
  let socketWorks = false;
  let retryMs = firstRetryMs;
  // A slow answer to a poll must not replace a newer state.
  let newest = 0;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws?${view}`);
    let silence = setTimeout(giveUp, longestSilenceMs);
    function giveUp() {
      clearTimeout(silence);
      socket.onmessage = socket.onclose = null;
      socket.close();
      socketWorks = false;
      setTimeout(connect, retryMs * (1 + Math.random() / 2));
      retryMs = Math.min(retryMs * 2, longestRetryMs);
    }
    socket.onclose = giveUp;
    socket.onmessage = (event) => {
      clearTimeout(silence);
      silence = setTimeout(giveUp, longestSilenceMs);
      socketWorks = true;
      retryMs = firstRetryMs;
      newest++;
      watcher.onReachable(true);
      watcher.onState(JSON.parse(event.data));
    };
  }

  async function poll() {
    if (socketWorks) return;
    const mine = ++newest;
    try {
      const response = await fetch(`/api/v1/state?${view}`, { signal: AbortSignal.timeout(pollTimeoutMs) });
      if (response.status === 401) return watcher.onSignedOut();
      const state = response.ok ? await response.json() : undefined;
      if (mine !== newest) return;
      watcher.onReachable(response.ok);
      if (state) watcher.onState(state);
    } catch {
      if (mine === newest) watcher.onReachable(false);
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
