import { type Keys, NO_SLOT } from '../keys/keys.js';
import type { Stream } from './stream.js';

/** Catches up with the clock, and gives the key's slot: 0 if there are no keys. */
export function currentSlot(stream: Stream, key: unknown): number {
  stream.checkAlive();
  const parsed = stream.keys?.parse(key);
  stream.current();
  return stream.keys?.find(parsed) ?? 0;
}

/** Says whether it was there. */
export function deleteKey(stream: Stream, key: unknown): boolean {
  const keys = stream.keys as Keys;
  let wasThere = currentSlot(stream, key) !== NO_SLOT;
  const parsed = keys.parse(key);
  stream.change(() => {
    const engine = stream.sync();
    const slot = keys.find(parsed);
    if (stream.watcher?.delete(parsed)) wasThere = true;
    if (slot === NO_SLOT) return;
    stream.gate.forgetFirstEvents();
    engine.handle.remove(slot);
    stream.sync();
  });
  return wasThere;
}
