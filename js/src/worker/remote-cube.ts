import { show, typeError } from '../errors.js';
import { checkFunction, checkOptions, type Options } from '../input/options.js';
import type { RemoteCube } from './cube-types.js';
import type { Definition } from './host.js';
import { connectTo } from './links.js';
import type { Listeners, WorkerLike } from './types.js';

/** Parts options into the listeners that stay on the page, and the data that goes to the worker. */
function split(input: unknown, owner: string, relayed: string[], advice: string): [Listeners, Options] {
  if (typeof input !== 'object' || input === null)
    throw typeError('WINDROW_INVALID_OPTION', `${owner} must be an object of options; got ${show(input)}.`);
  const entries = Object.entries(input).filter(([, value]) => value !== undefined);
  const [listeners, data] = [true, false].map((stays) => entries.filter(([name]) => relayed.includes(name) === stays));
  for (const [name, listener] of listeners) checkFunction(listener, name);
  for (const [name, value] of data) {
    if (typeof value !== 'function' && !Object.values(Object(value)).some((part) => typeof part === 'function'))
      continue;
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `${owner}.${name} has a function, which cannot go to a worker. ${advice}`,
    );
  }
  // A URL cannot be copied.
  const plain = data.map(([name, value]) => [name, value instanceof URL ? value.href : value]);
  return [Object.fromEntries(listeners), Object.fromEntries(plain)];
}

export function openRemoteCube(worker: WorkerLike, input: unknown): RemoteCube {
  const options = checkOptions(input, ['cube', 'feed', 'store', 'onError'], 'openCube');
  const [ofCube, cube] = split(options.cube, 'cube', ['onAlert', 'onStep', 'onDrop'], 'Use plain data.');
  const [ofFeed, feed] = split(options.feed ?? {}, 'feed', ['onStatus'], 'Add it there, in serveCube.');
  const onError = options.onError === undefined ? undefined : checkFunction(options.onError, 'onError');
  const connection = connectTo(worker, { ...ofCube, ...ofFeed, onError } as Listeners);
  const { store } = options;
  const listeners = { cube: Object.keys(ofCube), feed: Object.keys(ofFeed) };
  const definition = { cube, feed: options.feed && feed, store, listeners } as Definition;
  connection.call('open', definition).catch((error) => {
    // The worker's death has been reported.
    if (error.code !== 'WINDROW_WORKER' && error.code !== 'WINDROW_DISPOSED') connection.report(error);
  });

  // A worker can neither ask for lasting storage nor see that the page is hidden. The store tells of a failed save.
  const page = store === undefined ? undefined : (globalThis.document as Document | undefined);
  const saveIfHidden = (): unknown => page?.hidden && connection.call('save').catch(() => {});
  page?.addEventListener('visibilitychange', saveIfHidden);
  if (page) navigator.storage?.persist?.().catch(() => {});

  const caller =
    (...method: [string, ...string[]]) =>
    (...args: unknown[]) =>
      connection.call(...method, ...args) as never;
  return {
    rows: caller('read', 'rows'),
    total: caller('read', 'total'),
    alerts: caller('read', 'alerts'),
    subscribe: (question, listener, watching) => connection.watch('read', ['rows', question], listener, watching),
    push: caller('write', 'push'),
    pushMany: caller('write', 'pushMany'),
    advance: caller('write', 'advance'),
    send: caller('send'),
    info: caller('info'),
    save: caller('save'),
    reset: caller('reset'),
    dispose() {
      page?.removeEventListener('visibilitychange', saveIfHidden);
      return connection.close();
    },
  };
}
