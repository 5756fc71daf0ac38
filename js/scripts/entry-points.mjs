/**
 * @typedef {object} EntryPoint
 * @property {string} name What its files in dist/ are called. Each also has a place in package.json's `exports`.
 * @property {string} source Under js/src, with no extension.
 * @property {string} [nodeSource] Takes the place of `source` in Node.js.
 */

/** @type {EntryPoint} */
export const CORE = { name: 'windrow', source: 'index' };

/**
 * Only Node.js needs ws.
 * @type {EntryPoint}
 */
export const FEED = { name: 'feed', source: 'feed/index', nodeSource: 'feed/node' };

/**
 * Beside the core, an import of js/src/index.ts becomes an import of 'windrow', so there is one module and one memory.
 * Likewise for another entry point's index.ts.
 * @type {EntryPoint[]}
 */
export const ENTRY_POINTS = [
  CORE,
  FEED,
  { name: 'files', source: 'cli/files' },
  { name: 'prometheus', source: 'prometheus/index' },
  // Only a worker needs the object store.
  { name: 'nats', source: 'nats/index', nodeSource: 'nats/node' },
  { name: 'store', source: 'store/index', nodeSource: 'store/node' },
  { name: 'worker', source: 'worker/index', nodeSource: 'worker/node' },
  { name: 'react', source: 'react/index' },
];
