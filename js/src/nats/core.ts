import { KeyedHistory, KeyedWindow, restore } from '../index.js';
import type { Options } from '../input/options.js';
import type { Internals } from '../shard/internals.js';
import { INTERNALS } from '../shard/symbol.js';

/** Reached through the core entry point, so that there is one module and one memory. */
export const core = (restore as unknown as { [INTERNALS]: Internals })[INTERNALS];

export type Kind = 'window' | 'history';
export type Local = KeyedWindow | KeyedHistory;

export function construct(kind: Kind, options: Options): Local {
  return kind === 'window' ? new KeyedWindow(options as never) : new KeyedHistory(options as never);
}

/** Disposes of the object once `use` is done with it. */
export function withObject<T>(object: Local, use: (object: Local) => T): T {
  try {
    return use(object);
  } finally {
    object.dispose();
  }
}

/** Calls a method by its name. */
export function invoke(object: Local, method: string, args: readonly unknown[]): unknown {
  return (object as unknown as Record<string, (...args: unknown[]) => unknown>)[method](...args);
}
