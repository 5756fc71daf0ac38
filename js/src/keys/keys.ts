import { rangeError } from '../errors.js';
import { type AnyKey, compareKeys, type Key, parseKey } from '../input/key.js';
import type { KeyList } from '../input/batch.js';
import { SortedSlots } from './sorted-slots.js';
import { lookupsToRepay, sparse } from './sparse-map.js';

/** What `find` gives for a key that has no slot. To the module, it is one that reads as empty. */
export const NO_SLOT = -1;

/** A `Map` holds a little more than this. */
const MOST_AT_ONCE = 16_000_000;

export function tooManyKeys(maxKeys: number): Error {
  return rangeError(
    'WINDROW_LIMIT',
    `A new key would make more than maxKeys (${maxKeys}). Raise maxKeys, or delete keys that are no longer needed.`,
  );
}

/** Gives each key a slot, the small number by which the module knows it. */
export abstract class Keys {
  size = 0;
  /** Every slot in use is below this. */
  slotCount = 0;
  /** Changes whenever a key comes or goes. */
  version = 0;
  private free: number[] = [];
  private lookups = 0;
  private sorted: SortedSlots | undefined = undefined;

  constructor(readonly max: number) {}

  /** Takes anything. What is not a key has no slot. */
  abstract find(key: unknown): number;
  abstract readonly parse: (key: unknown) => AnyKey;
  abstract has(slot: number): boolean;
  abstract keyOf(slot: number): AnyKey;
  abstract compare(slotA: number, slotB: number): number;
  /** The same order, of keys that need have no slots. With `by`, they have only those dimensions. */
  abstract compareKeys(a: AnyKey, b: AnyKey, by?: readonly string[]): number;
  protected abstract link(key: AnyKey, slot: number): void;
  protected abstract unlink(slot: number): void;
  protected abstract makeSparse(): void;

  /** Keys that are looked up often get quicker maps. */
  noteLookups(count: number): void {
    if ((this.lookups += count) < lookupsToRepay(this.size)) return;
    this.lookups = 0;
    this.makeSparse();
  }

  /** The slot that `add` will give next. */
  get nextSlot(): number {
    return this.free.length > 0 ? this.free[this.free.length - 1] : this.slotCount;
  }

  add(key: AnyKey): number {
    if (this.size >= MOST_AT_ONCE) throw tooManyKeys(this.max);
    const slot = this.free.pop() ?? this.slotCount++;
    this.link(key, slot);
    this.noteChange(slot, 1);
    return slot;
  }

  release(slot: number): void {
    this.unlink(slot);
    this.free.push(slot);
    this.noteChange(slot, -1);
  }

  clear(): void {
    this.free = [];
    this.slotCount = 0;
    this.size = 0;
    this.version++;
    this.sorted = undefined;
  }

  private noteChange(slot: number, by: number): void {
    this.size += by;
    this.version++;
    this.sorted?.noteChange(slot);
  }

  /** Adds the keys that are new, and lists their slots in `added`. */
  slotsOf(keys: KeyList, added: number[]): Uint32Array {
    const { length } = keys;
    const slots = new Uint32Array(length);
    this.noteLookups(length);
    for (let i = 0; i < length; i++) {
      let slot = keys.slotAt ? keys.slotAt(i) : this.find((keys as AnyKey[])[i]);
      if (slot === NO_SLOT) added.push((slot = this.add(keys.at(i) as AnyKey)));
      slots[i] = slot;
    }
    return slots;
  }

  /** Rising. */
  slots(): Uint32Array {
    const slots = new Uint32Array(this.size);
    for (let slot = 0, i = 0; i < slots.length; slot++) if (this.has(slot)) slots[i++] = slot;
    return slots;
  }

  /** In the order of their keys. It must not be changed. */
  sortedSlots(): Uint32Array {
    return (this.sorted ??= new SortedSlots()).list(this);
  }

  list(): AnyKey[] {
    return Array.from(this.slots(), (slot) => this.keyOf(slot));
  }
}

/** Keys that are strings or numbers. */
export class SimpleKeys extends Keys {
  readonly parse = parseKey;
  private slotsByKey = new Map<unknown, number>();
  private keys: (Key | undefined)[] = [];

  find(key: unknown): number {
    return this.slotsByKey.get(key) ?? NO_SLOT;
  }

  has(slot: number): boolean {
    return this.keys[slot] !== undefined;
  }

  keyOf(slot: number): Key {
    return this.keys[slot] as Key;
  }

  compare(slotA: number, slotB: number): number {
    return compareKeys(this.keyOf(slotA), this.keyOf(slotB));
  }

  compareKeys(a: Key, b: Key): number {
    return compareKeys(a, b);
  }

  /** In order of arrival. */
  override list(): Key[] {
    return [...this.slotsByKey.keys()].filter((key) => typeof key !== 'symbol') as Key[];
  }

  override clear(): void {
    super.clear();
    this.slotsByKey = new Map();
    this.keys = [];
  }

  protected makeSparse(): void {
    this.slotsByKey = sparse(this.slotsByKey, this.size);
  }

  protected link(key: Key, slot: number): void {
    this.slotsByKey.set(key, slot);
    this.keys[slot] = key;
  }

  protected unlink(slot: number): void {
    this.slotsByKey.delete(this.keys[slot]);
    this.keys[slot] = undefined;
  }
}
