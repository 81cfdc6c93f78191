import { html } from 'lit';
import { connectionState } from 'connection-state';
import { JsonRpc } from 'jsonrpc';
import { Notification } from '@vaadin/notification';

/** How many seconds the rate chart looks back. */
export const HISTORY = 120;

// Traffic is kept out of the Dev UI's log, which calls each second would flood.
const rpc = new JsonRpc('quarkus-warren', false);
const pages = new Set();
let ticks = null;

/** The latest overview, or why there is none, and each place's earlier counts by its id. */
export const live = { overview: null, problem: null, history: new Map() };

export const idOf = ({ kind, name }) => `${kind}:${name}`;

/** Resolves to the call's value, and rejects with an Error for the user to read. */
export async function call(method, params) {
  const { result } = await rpc[method](params).catch((response) => {
    throw new Error(response.error.message);
  });
  if (result.refusal) {
    throw new Error(result.refusal);
  }
  return result.value;
}

/** Makes a change, says how it went, and shows its effect at once. */
export async function act(method, params, describe) {
  try {
    tell(describe(await call(method, params)), 'contrast');
  } catch (error) {
    tell(error.message, 'error');
  }
  await refresh();
}

// Not the Dev UI's notifier, which would take a name or a failure for HTML.
export function tell(text, theme) {
  Notification.show(html`${text}`, { theme, position: 'bottom-end', duration: 4000 });
}

export async function refresh() {
  try {
    live.overview = await call('overview');
    live.problem = null;
  } catch (error) {
    live.problem = error.message;
  }
  await Promise.all(
    [...pages].map((page) => {
      page.requestUpdate();
      return page.refreshed?.();
    }),
  );
}

function remember() {
  const at = Date.now();
  live.history = new Map(
    live.overview.places.map((place) => {
      const id = idOf(place.destination);
      const earlier = live.history.get(id) ?? [];
      return [id, [...earlier.slice(-HISTORY), { at, ...place.totals }]];
    }),
  );
}

/** Asks only when the server says so: a call in the middle of a live reload is logged as an error. */
function listen() {
  ticks?.cancel();
  ticks = null;
  if (pages.size === 0) {
    return;
  }
  let busy = false;
  ticks = rpc.ticks().onNext(async () => {
    if (!busy) {
      busy = true;
      await refresh();
      busy = false;
      if (!live.problem) {
        remember();
      }
    }
  });
}

connectionState.addObserver(() => connectionState.current.isConnected && listen());

/** Redraws the element, and calls its `refreshed`, each second for as long as it is on show. */
export function follow(element) {
  element.addController({
    hostConnected() {
      pages.add(element);
      if (pages.size === 1) {
        listen();
      }
    },
    hostDisconnected() {
      pages.delete(element);
      if (pages.size === 0) {
        listen();
      }
    },
  });
}
