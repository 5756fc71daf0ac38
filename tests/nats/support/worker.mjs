import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { serve } from 'windrow/nats';
import { connectTo } from './server.mjs';

const SELF = fileURLToPath(import.meta.url);

/** A worker in a process of its own. `ready` gives the milliseconds that `serve` took. */
export function forkWorker(servers, options) {
  const child = fork(SELF, [JSON.stringify({ servers, options })], { execArgv: [] });
  const closed = once(child, 'close');
  const ready = new Promise((resolve, reject) => {
    child.once('message', resolve);
    closed.then(([code, signal]) => reject(new Error(`The worker ended with ${signal ?? code}.`)));
  });
  ready.catch(() => {});
  return { ready, kill: () => (child.kill('SIGKILL'), closed) };
}

if (process.argv[1] === SELF) {
  process.on('disconnect', () => process.exit());
  const { servers, options } = JSON.parse(process.argv[2]);
  const nats = await connectTo(servers);
  const started = performance.now();
  await serve(nats, { ...options, onError() {} });
  process.send(performance.now() - started);
}
