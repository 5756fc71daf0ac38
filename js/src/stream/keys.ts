import { rangeError } from '../errors.js';
import type { Key } from '../input/key.js';

/** A slot that no key ever has, and that reads as empty. */
export const NO_SLOT = 2 ** 31 - 1;

/** A `Map` holds a little more than this. */
const MOST_AT_ONCE = 16_000_000;

export function tooManyKeys(maxKeys: number): Error {
  return rangeError(
    'WINDROW_LIMIT',
    `A new key would make more than maxKeys (${maxKeys}). Raise maxKeys, or delete keys that are no longer needed.`,
  );
}

/** Gives each key a slot, the small number by which the module knows it. */
export class Keys {
  private slots = new Map<Key, number>();
  private names: (Key | undefined)[] = [];
  private free: number[] = [];

  constructor(readonly max: number) {}

  get size(): number {
    return this.slots.size;
  }

  /** Every slot in use is below this. */
  get slotCount(): number {
    return this.names.length;
  }

  /** The slot that `add` will give next. */
  get nextSlot(): number {
    return this.free.length > 0 ? this.free[this.free.length - 1] : this.names.length;
  }

  slotOf(key: Key): number {
    return this.slots.get(key) ?? NO_SLOT;
  }

  keyOf(slot: number): Key {
    return this.names[slot] as Key;
  }

  add(key: Key): number {
    const slot = this.free.pop() ?? this.names.length;
    this.slots.set(key, slot);
    this.names[slot] = key;
    return slot;
  }

  /** Adds the keys that are new, and lists their slots in `added`. */
  slotsOf(keys: readonly (Key | undefined)[], added: number[]): Uint32Array {
    const slots = new Uint32Array(keys.length);
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i];
      if (key === undefined) continue;
      let slot = this.slots.get(key);
      if (slot === undefined) {
        if (this.size >= MOST_AT_ONCE) throw tooManyKeys(this.max);
        added.push((slot = this.add(key)));
      }
      slots[i] = slot;
    }
    return slots;
  }

  release(slot: number): void {
    this.slots.delete(this.keyOf(slot));
    this.names[slot] = undefined;
    this.free.push(slot);
  }

  /** In order of arrival. */
  list(): Key[] {
    return [...this.slots.keys()];
  }

  /** The key of each slot, with gaps. */
  bySlot(): readonly (Key | undefined)[] {
    return this.names;
  }

  clear(): void {
    this.slots = new Map();
    this.names = [];
    this.free = [];
  }
}
