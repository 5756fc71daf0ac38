import type { FeedState } from '../feed/types.js';
import { inIndexedDb } from './browser.js';
import { forgetIn, keepIn } from './keeper.js';
import type { Keepable, KeepOptions, Kept, Source } from './types.js';

export type * from './types.js';

/** Keeps an object saved under a name: in IndexedDB, or in Node.js, Deno and Bun in the file of that name. */
export function keep<T extends Keepable, S extends Source | void = void, Snapshot = Uint8Array, State = FeedState>(
  name: string,
  options: KeepOptions<T, S, Snapshot, State>,
  ...extra: []
): Promise<Kept<T, S>> {
  return keepIn(inIndexedDb, name, options, extra) as Promise<Kept<T, S>>;
}

/** Deletes what is saved under a name. It rejects while that is open anywhere. */
export function forget(name: string, ...extra: []): Promise<void> {
  return forgetIn(inIndexedDb, name, extra);
}
