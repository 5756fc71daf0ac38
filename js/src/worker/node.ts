// The entry point for Node.js, where a worker thread hears its parent on a port.
import { parentPort } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import { CubeHost } from './host.js';
import type * as anywhere from './index.js';
import { serveOn } from './service.js';

export { openCube, remote } from './index.js';

// Deno and Bun have Web Workers too.
const port = (parentPort ?? globalThis) as unknown as Endpoint;

export const serve: typeof anywhere.serve = (open) => serveOn(port, open);
export const serveCube: typeof anywhere.serveCube = (amendFeed) => serve((emit) => new CubeHost(emit, amendFeed));
