import { createStore, del, get, set, type UseStore } from 'idb-keyval';
import type { Place } from './place.js';
import { holdWebLock, LEASE } from './web-lock.js';

let opened: UseStore | undefined;
const table = (): UseStore => (opened ??= createStore('windrow-store', 'objects'));

/** A record in IndexedDB, under a Web Lock. */
export function inIndexedDb(name: string): Place {
  // Workers have no `persist`. A refusal leaves the storage as it would have been.
  globalThis.navigator?.storage?.persist?.().catch(() => {});
  return {
    patience: 500,
    lease: globalThis.navigator?.locks ? LEASE : Infinity,
    async read() {
      const saved = await get(name, table());
      // Anything else that is found here is for `open` to refuse.
      return saved === undefined || saved?.snapshot !== undefined ? saved : { snapshot: saved };
    },
    write: async (saved) => set(name, saved, table()),
    async rename(to) {
      await set(to, await get(name, table()), table());
      await del(name, table());
    },
    remove: async () => del(name, table()),
    lock: (request) => holdWebLock(`windrow ${name}`, request),
    onLeaving(save) {
      const page = globalThis.document as Document | undefined;
      const saveIfHidden = (): unknown => page?.hidden && save();
      page?.addEventListener('visibilitychange', saveIfHidden);
      return () => page?.removeEventListener('visibilitychange', saveIfHidden);
    },
  };
}
