import { compareKeys, type DimensionValue, parseDimensionKey, parseDimensionValue } from '../input/key.js';
import { Keys, NO_SLOT } from './keys.js';
import { sparse } from './sparse-map.js';

/** What the values of dimensions are. */
export interface DimensionValues {
  parse: (input: unknown, name: string) => DimensionValue;
  compare: (a: DimensionValue, b: DimensionValue) => number;
}

const STRINGS_AND_NUMBERS = { parse: parseDimensionValue, compare: compareKeys } as DimensionValues;

/** Up to so many keys, a sparse table still fits the cache. */
const FEW_KEYS = 256;

/** The values that one field of the keys has. Each has a small id, and a list of its slots, while any key has it. */
export class Dimension {
  ids = new Map<unknown, number>();
  /** By slot; `NO_SLOT` where there is no key. */
  readonly idOf: number[] = [];
  /** By id. */
  readonly values: DimensionValue[] = [];
  private readonly firstSlot: number[] = [];
  private readonly freeIds: number[] = [];
  /** By slot. */
  private readonly next: number[] = [];
  private readonly previous: number[] = [];

  constructor(
    readonly name: string,
    readonly compare: DimensionValues['compare'],
  ) {}

  /** How many values it has. */
  get size(): number {
    return this.values.length - this.freeIds.length;
  }

  valueOf(slot: number): DimensionValue {
    return this.values[this.idOf[slot]];
  }

  /** Adds to `slots` those that have the value. */
  listSlots(value: DimensionValue, slots: number[]): void {
    const id = this.ids.get(value);
    if (id === undefined) return;
    for (let slot = this.firstSlot[id]; slot !== NO_SLOT; slot = this.next[slot]) slots.push(slot);
  }

  link(value: DimensionValue, slot: number): void {
    let id = this.ids.get(value);
    if (id === undefined) {
      this.ids.set(value, (id = this.freeIds.pop() ?? this.values.length));
      this.values[id] = value;
      this.firstSlot[id] = NO_SLOT;
    }
    const next = this.firstSlot[id];
    this.idOf[slot] = id;
    this.next[slot] = next;
    this.previous[slot] = NO_SLOT;
    if (next !== NO_SLOT) this.previous[next] = slot;
    this.firstSlot[id] = slot;
  }

  unlink(slot: number): void {
    const id = this.idOf[slot];
    const next = this.next[slot];
    const previous = this.previous[slot];
    this.idOf[slot] = NO_SLOT;
    if (next !== NO_SLOT) this.previous[next] = previous;
    if (previous !== NO_SLOT) this.next[previous] = next;
    else this.firstSlot[id] = next;
    if (this.firstSlot[id] !== NO_SLOT) return;
    this.ids.delete(this.values[id]);
    this.values[id] = 0;
    this.freeIds.push(id);
  }
}

export function keyOver(dimensions: readonly Dimension[], slot: number): Record<string, DimensionValue> {
  const key: Record<string, DimensionValue> = {};
  for (let i = 0; i < dimensions.length; i++) key[dimensions[i].name] = dimensions[i].valueOf(slot);
  return key;
}

export function compareOver(dimensions: readonly Dimension[], slotA: number, slotB: number): number {
  for (let i = 0; i < dimensions.length; i++) {
    const dimension = dimensions[i];
    if (dimension.idOf[slotA] !== dimension.idOf[slotB])
      return dimension.compare(dimension.valueOf(slotA), dimension.valueOf(slotB));
  }
  return 0;
}

/** In place of the next slot in its bucket, for one that has no key. */
const UNUSED = -2;

function mix(hash: number, id: number): number {
  const product = Math.imul(hash ^ id, 0x9e3779b1);
  return product ^ (product >>> 15);
}

type Key = Readonly<Record<string, DimensionValue>>;

/** Keys that are objects. One is found by the ids of its values, in a chained hash table, so nothing is built for it. */
export class DimensionKeys extends Keys {
  dimensions: readonly Dimension[];
  readonly parse = (key: unknown): Record<string, DimensionValue> =>
    parseDimensionKey(key, this.names, this.values.parse);
  private buckets = new Int32Array(16).fill(NO_SLOT);
  /** By slot. */
  private nextInBucket: number[] = [];
  /** The ids of the key that is being looked for. */
  private readonly sought: Int32Array;

  constructor(
    max: number,
    readonly names: readonly string[],
    readonly values = STRINGS_AND_NUMBERS,
  ) {
    super(max);
    this.dimensions = names.map((name) => new Dimension(name, this.values.compare));
    this.sought = new Int32Array(names.length);
  }

  find(key: unknown): number {
    if (typeof key !== 'object' || key === null) return NO_SLOT;
    const { dimensions, sought } = this;
    let hash = 1;
    for (let i = 0; i < dimensions.length; i++) {
      const id = dimensions[i].ids.get((key as Record<string, unknown>)[dimensions[i].name]);
      if (id === undefined) return NO_SLOT;
      hash = mix(hash, (sought[i] = id));
    }
    return this.findSought(hash);
  }

  /** By the values of a key's dimensions, which lie in order from `at`. */
  findValues(values: readonly unknown[], at: number): number {
    const { dimensions, sought } = this;
    let hash = 1;
    for (let i = 0; i < dimensions.length; i++) {
      const id = dimensions[i].ids.get(values[at + i]);
      if (id === undefined) return NO_SLOT;
      hash = mix(hash, (sought[i] = id));
    }
    return this.findSought(hash);
  }

  private findSought(hash: number): number {
    const { dimensions, sought } = this;
    for (let slot = this.buckets[hash & (this.buckets.length - 1)]; slot !== NO_SLOT; slot = this.nextInBucket[slot]) {
      let i = 0;
      while (i < dimensions.length && dimensions[i].idOf[slot] === sought[i]) i++;
      if (i === dimensions.length) return slot;
    }
    return NO_SLOT;
  }

  has(slot: number): boolean {
    return this.nextInBucket[slot] > UNUSED;
  }

  keyOf(slot: number): Record<string, DimensionValue> {
    return keyOver(this.dimensions, slot);
  }

  compare(slotA: number, slotB: number): number {
    return compareOver(this.dimensions, slotA, slotB);
  }

  compareKeys(a: Key, b: Key, by = this.names): number {
    for (const name of by) if (a[name] !== b[name]) return this.values.compare(a[name], b[name]);
    return 0;
  }

  override clear(): void {
    super.clear();
    this.dimensions = this.names.map((name) => new Dimension(name, this.values.compare));
    this.nextInBucket = [];
    this.rehash(16);
  }

  protected makeSparse(): void {
    for (const dimension of this.dimensions) dimension.ids = sparse(dimension.ids, dimension.size);
    if (this.size <= FEW_KEYS && this.buckets.length < 8 * this.size) this.rehash(4 * this.buckets.length);
  }

  protected link(key: Readonly<Record<string, DimensionValue>>, slot: number): void {
    if (this.size >= this.buckets.length / 2) this.rehash(2 * this.buckets.length);
    for (const dimension of this.dimensions) dimension.link(key[dimension.name], slot);
    this.chain(slot);
  }

  protected unlink(slot: number): void {
    const { buckets, nextInBucket } = this;
    const bucket = this.bucketOf(slot);
    let previous = buckets[bucket];
    if (previous === slot) buckets[bucket] = nextInBucket[slot];
    else {
      while (nextInBucket[previous] !== slot) previous = nextInBucket[previous];
      nextInBucket[previous] = nextInBucket[slot];
    }
    nextInBucket[slot] = UNUSED;
    for (const dimension of this.dimensions) dimension.unlink(slot);
  }

  private rehash(buckets: number): void {
    this.buckets = new Int32Array(buckets).fill(NO_SLOT);
    for (const slot of this.slots()) this.chain(slot);
  }

  private chain(slot: number): void {
    const bucket = this.bucketOf(slot);
    this.nextInBucket[slot] = this.buckets[bucket];
    this.buckets[bucket] = slot;
  }

  private bucketOf(slot: number): number {
    let hash = 1;
    for (const { idOf } of this.dimensions) hash = mix(hash, idOf[slot]);
    return hash & (this.buckets.length - 1);
  }
}
