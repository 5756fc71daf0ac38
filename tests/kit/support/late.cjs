// A Web Worker drops the messages that come before it listens. This makes a thread do the same.
require('node:worker_threads').parentPort.once('message', () => setTimeout(() => require('./cube.cjs'), 20));
