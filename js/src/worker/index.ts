import type { Endpoint } from 'comlink';
import { connectTo } from './links.js';
import { serveOn } from './service.js';
import type { Emit, Listeners, Remote, WorkerLike } from './types.js';

export type * from './types.js';

/** In a worker: answers the page with the methods of an object of your own. */
export function serve(open: (emit: Emit) => object): void {
  serveOn(globalThis as unknown as Endpoint, open);
}

/** On the page: the object that a worker gave to `serve`. */
export function remote<T>(worker: WorkerLike, listeners: Listeners = {}): Remote<T> {
  return connectTo(worker, listeners) as unknown as Remote<T>;
}
