import { compareKeys, type DimensionValue, parseDimensionKey, parseDimensionValue } from '../input/key.js';
import { Keys, NO_SLOT } from './keys.js';
import { sparse } from './sparse-map.js';

/** What the values of dimensions are. */
export interface DimensionValues {
  parse: (input: unknown, name: string) => DimensionValue;
  compare: (a: DimensionValue, b: DimensionValue) => number;
}

const STRINGS_AND_NUMBERS = { parse: parseDimensionValue, compare: compareKeys } as DimensionValues;

/** `spread` leaves a hash below this as it is. */
const MOST_DIRECT = 2 ** 15;
const spread = (hash: number): number => hash ^ (hash >>> 15);

/** The values that one field of the keys has. Each has a small id, and a list of its slots, while any key has it. */
export class Dimension {
  ids = new Map<unknown, number>();
  /** By slot; `NO_SLOT` where there is no key. */
  readonly idOf: number[] = [];
  /** What a hash is multiplied by before an id is added. */
  factor = 1;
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

const powerOfTwoFrom = (least: number): number => 1 << (32 - Math.clz32(Math.max(least - 1, 0)));

type Key = Readonly<Record<string, DimensionValue>>;

/** Keys that are objects. One is found by the ids of its values, in a chained hash table, so nothing is built for it. */
export class DimensionKeys extends Keys {
  dimensions: readonly Dimension[];
  readonly parse = (key: unknown): Record<string, DimensionValue> =>
    parseDimensionKey(key, this.names, this.values.parse);
  private buckets = Int32Array.of(NO_SLOT);
  private mask = 0;
  /** While the values have few combinations, each has a bucket: its ids are the digits of its hash. */
  private isDirect = true;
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
    let hash = 0;
    for (let i = 0; i < dimensions.length; i++) {
      const { ids, name, factor } = dimensions[i];
      const id = ids.get((key as Record<string, unknown>)[name]);
      if (id === undefined) return NO_SLOT;
      hash = (Math.imul(hash, factor) + (sought[i] = id)) | 0;
    }
    return this.isDirect === true ? this.buckets[hash] : this.findSought(hash);
  }

  /** By the values of a key's dimensions, which lie in order from `at`. */
  findValues(values: readonly unknown[], at: number): number {
    const { dimensions, sought } = this;
    let hash = 0;
    for (let i = 0; i < dimensions.length; i++) {
      const { ids, factor } = dimensions[i];
      const id = ids.get(values[at + i]);
      if (id === undefined) return NO_SLOT;
      hash = (Math.imul(hash, factor) + (sought[i] = id)) | 0;
    }
    return this.isDirect === true ? this.buckets[hash] : this.findSought(hash);
  }

  /** By a record's values, in which a number stands for its text. It finds no null, which a cube must count as absent. */
  findAmong(numbers: Float64Array, others: readonly unknown[], places: readonly number[]): number {
    const { dimensions, sought } = this;
    let hash = 0;
    for (let i = 0; i < dimensions.length; i++) {
      const number = numbers[places[i]];
      const { ids, factor } = dimensions[i];
      const id = ids.get(number === number ? String(number) : (others[places[i]] ?? undefined));
      if (id === undefined) return NO_SLOT;
      hash = (Math.imul(hash, factor) + (sought[i] = id)) | 0;
    }
    return this.isDirect === true ? this.buckets[hash] : this.findSought(hash);
  }

  private findSought(hash: number): number {
    const { dimensions, sought } = this;
    for (let slot = this.buckets[spread(hash) & this.mask]; slot !== NO_SLOT; slot = this.nextInBucket[slot]) {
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
    this.rehash();
  }

  protected makeSparse(): void {
    for (const dimension of this.dimensions) dimension.ids = sparse(dimension.ids, dimension.size);
  }

  protected link(key: Readonly<Record<string, DimensionValue>>, slot: number): void {
    for (const dimension of this.dimensions) dimension.link(key[dimension.name], slot);
    const hasOutgrown = ({ values, factor }: Dimension): boolean => values.length > factor;
    if (this.isDirect ? this.dimensions.some(hasOutgrown) : this.size > this.mask / 2) this.rehash();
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

  private rehash(): void {
    const { dimensions, size } = this;
    let combinations = 1;
    for (const dimension of dimensions) combinations *= dimension.factor = powerOfTwoFrom(dimension.values.length);
    this.isDirect = combinations <= Math.min(16 * (size + 4), MOST_DIRECT);
    if (!this.isDirect) for (const dimension of dimensions) dimension.factor = 0x1e3779b1;
    const buckets = this.isDirect ? combinations : powerOfTwoFrom(2 * size + 4);
    this.buckets = new Int32Array(buckets).fill(NO_SLOT);
    this.mask = buckets - 1;
    for (const slot of this.slots()) this.chain(slot);
  }

  private chain(slot: number): void {
    const bucket = this.bucketOf(slot);
    this.nextInBucket[slot] = this.buckets[bucket];
    this.buckets[bucket] = slot;
  }

  private bucketOf(slot: number): number {
    let hash = 0;
    for (const { idOf, factor } of this.dimensions) hash = (Math.imul(hash, factor) + idOf[slot]) | 0;
    return spread(hash) & this.mask;
  }
}
