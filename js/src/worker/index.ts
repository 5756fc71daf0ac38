import type { Endpoint } from 'comlink';
import type { Measures } from '../cube/types.js';
import { refuseExtra } from '../input/options.js';
import type { AmendFeed, OpenCubeOptions, RemoteCube } from './cube-types.js';
import { CubeHost } from './host.js';
import { connectTo } from './links.js';
import { openRemoteCube } from './remote-cube.js';
import { serveOn } from './service.js';
import type { Emit, Listeners, Remote, WorkerLike } from './types.js';

export type * from './cube-types.js';
export type * from './types.js';

/** In a worker: runs the cube that the page gives to `openCube`. */
export function serveCube(amendFeed?: AmendFeed): void {
  serve((emit) => new CubeHost(emit, amendFeed));
}

/** On the page: makes a cube, and its feed, in a worker that calls `serveCube`. */
export function openCube<const M extends Measures, const D extends string = never, H = never>(
  worker: WorkerLike,
  options: OpenCubeOptions<M, D, H>,
  ...extra: []
): RemoteCube<M, D, H> {
  refuseExtra(extra, 'openCube(worker, options)', 'Give the feed in the options.');
  return openRemoteCube(worker, options) as unknown as RemoteCube<M, D, H>;
}

/** In a worker: answers the page with the methods of an object of your own. */
export function serve(open: (emit: Emit) => object): void {
  serveOn(globalThis as unknown as Endpoint, open);
}

/** On the page: the object that a worker gave to `serve`. */
export function remote<T>(worker: WorkerLike, listeners: Listeners = {}): Remote<T> {
  return connectTo(worker, listeners) as unknown as Remote<T>;
}
