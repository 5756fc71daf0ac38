import { type Endpoint, expose } from 'comlink';
import { show, typeError } from '../errors.js';
import { fingerprint } from './fingerprint.js';
import { failureOf, LISTENING, type News, type Outcome, type Service } from './messages.js';
import type { Emit } from './types.js';

/** A browser tells no page that its worker has ended, but it does let go of the worker's locks. */
function holdLockForLife(): Promise<string | undefined> {
  const name = `windrow worker ${Math.random()}`;
  return new Promise((resolve) => {
    const held = globalThis.navigator?.locks?.request(name, () => new Promise(() => resolve(name)));
    if (held) held.catch(() => resolve(undefined));
    else resolve(undefined);
  });
}

/** Answers the page's calls with the methods of what `open` gives. */
export function serveOn(port: Endpoint, open: (emit: Emit) => object): void {
  if (typeof port.postMessage !== 'function' || 'document' in port)
    throw typeError('WINDROW_UNSUPPORTED', "This is not a worker. Call serve or serveCube in the worker's own script.");
  const emit: Emit = (listener, value) =>
    port.postMessage({
      listener,
      outcome: value instanceof Error ? { failure: failureOf(value) } : { value },
    } satisfies News);
  const object = open(emit) as Record<string, unknown>;
  const lastSeen = new Map<number, string>();

  async function call(method: string, args: unknown[]): Promise<Outcome> {
    try {
      const member = object[method];
      if (typeof member === 'function') return { value: await member.apply(object, args) };
      throw typeError('WINDROW_INVALID_ARGUMENT', `What the worker serves has no method ${show(method)}.`);
    } catch (error) {
      return { failure: failureOf(error) };
    }
  }

  const service: Service = {
    greet: holdLockForLife,
    call,
    async poll(watcher, method, args) {
      const outcome = await call(method, args);
      const seen = fingerprint(outcome);
      if (seen === lastSeen.get(watcher)) return undefined;
      lastSeen.set(watcher, seen);
      return outcome;
    },
    forget: (watcher) => void lastSeen.delete(watcher),
  };
  expose(service, port);
  port.postMessage(LISTENING);
}
