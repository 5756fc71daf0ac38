import { typeError } from '../errors.js';
import type { serve as serveOnServer } from './serve.js';

export { publisher } from './publisher.js';
export { remote } from './remote.js';

export type { ShardError } from './failures.js';
export type {
  CubePublisher,
  CubePublisherOptions,
  CubeServeOptions,
  Publisher,
  PublisherOptions,
  Remote,
  RemoteCube,
  RemoteHistory,
  RemoteOptions,
  RemoteWindow,
  ServeOptions,
  ShardWorker,
  WorkerCounts,
} from './types.js';

// NATS's object store imports node:crypto, which stops a bundler that builds for browsers. So node.ts has the real one.

/** Keeps shards in this thread, and answers questions about them. It resolves once they have caught up. */
export const serve: typeof serveOnServer = () =>
  Promise.reject(
    typeError(
      'WINDROW_UNSUPPORTED',
      "serve does not run in a browser. For a server, bundle with the 'node' condition.",
    ),
  );
