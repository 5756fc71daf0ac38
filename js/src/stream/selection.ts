import { exchange, heap, withBuffer } from '../engine/module.js';
import { rangeError, show, typeError } from '../errors.js';
import { type AnyKey, type Key, type KeyOf, parseDimensionValue } from '../input/key.js';
import { type Options, parseInteger } from '../input/options.js';
import { didYouMean } from '../input/suggest.js';
import { largest } from '../stats/largest.js';
import { compareOver, type Dimension, DimensionKeys, keyOver } from './dimension-keys.js';
import type { Keys } from './keys.js';
import type { Stream } from './stream.js';

/** Which keys a question is about: those with one of these values in each field, or those that a function passes. */
export type Where<D extends string = never> =
  ([D] extends [never] ? never : { readonly [Name in D]?: Key | readonly Key[] }) | ((key: KeyOf<D>) => unknown);

export interface WhereOptions<D extends string = never> {
  where?: Where<D>;
}

export interface GroupOptions<D extends string = never, B extends D = D> extends WhereOptions<D> {
  /** Keys with the same values of these dimensions are taken together. Without it, each key is a group. */
  by?: readonly B[];
}

export interface Ranked<K = Key> {
  key: K;
  value: number;
}

/** Keys in the groups that each get an answer (cpp/engine/stream/groups.hpp). */
export class Selection {
  /** With no `ends`, each slot is a group. */
  constructor(
    readonly slots: ArrayLike<number>,
    readonly ends: readonly number[] = [],
    private readonly keys?: Keys,
    private readonly by?: readonly Dimension[],
  ) {}

  get size(): number {
    return this.ends.length || this.slots.length;
  }

  private firstSlotOf(group: number): number {
    return this.slots[this.ends.length > 0 && group > 0 ? this.ends[group - 1] : group];
  }

  keyOf(group: number): AnyKey {
    const slot = this.firstSlotOf(group);
    return this.by ? keyOver(this.by, slot) : (this.keys as Keys).keyOf(slot);
  }

  /** The `n` groups with the largest scores, without NaNs, ties by key. */
  top(n: number, scoreOf: (group: number) => number): Ranked<AnyKey>[] {
    // Groups are in the order of their keys already.
    const order = (a: number, b: number): number =>
      this.by ? a - b : (this.keys as Keys).compare(this.slots[a], this.slots[b]);
    return largest(this.size, n, scoreOf, order).map((group) => ({ key: this.keyOf(group), value: scoreOf(group) }));
  }

  /** `use` gets their address, which is good while it runs. */
  inModule<T>(use: (groups: number) => T): T {
    const { slots, ends } = this;
    const write = (at: number): T => {
      const { u32 } = heap;
      [u32[at], u32[at + 1]] = [slots.length, ends.length];
      u32.set(slots, at + 2);
      u32.set(ends, at + 2 + slots.length);
      return use(4 * at);
    };
    const words = 2 + slots.length + ends.length;
    return words <= exchange.size ? write(exchange.slots) : withBuffer(4 * words, (bytes) => write(bytes >>> 2));
  }
}

export function parseTopCount(n: unknown): number {
  return n === Infinity ? n : parseInteger(n, 'n', 0, Number.MAX_SAFE_INTEGER);
}

function dimensionNamed(keys: Keys, name: unknown, option: string): Dimension {
  if (!(keys instanceof DimensionKeys)) {
    const advice = option === 'where' ? 'Give a function of the key, or' : 'Leave it out, or';
    throw rangeError(
      'WINDROW_INVALID_ARGUMENT',
      `${option} names dimensions, and there are none. ${advice} set dimensions.`,
    );
  }
  const dimension = keys.dimensions.find((it) => it.name === name);
  if (dimension) return dimension;
  const advice = typeof name === 'string' ? didYouMean(name, keys.names) : '';
  throw rangeError(
    'WINDROW_INVALID_ARGUMENT',
    `${option} has ${show(name)}, which is not among the dimensions: ${keys.names.join(', ')}.${advice}`,
  );
}

function slotsPassing(keys: Keys, passes: (key: AnyKey) => unknown): Uint32Array {
  const { version } = keys;
  return keys.slots().filter((slot) => {
    const isIn = passes(keys.keyOf(slot));
    if (isIn instanceof Promise) {
      throw typeError('WINDROW_INVALID_ARGUMENT', 'where must answer at once, and this one gave a promise.');
    }
    if (keys.version === version) return isIn;
    throw typeError('WINDROW_INVALID_ARGUMENT', 'A key came or went while where ran. It must not use the object.');
  });
}

/** Rising, so that sums are added in one order however the keys were found. */
function slotsWhere(keys: Keys, where: unknown): Uint32Array {
  if (where === undefined) return keys.slots();
  if (typeof where === 'function') return slotsPassing(keys, where as (key: AnyKey) => unknown);
  // A Map or the like has no fields, and would match every key.
  if (typeof where !== 'object' || where === null || Symbol.iterator in where) {
    throw typeError(
      'WINDROW_INVALID_ARGUMENT',
      `where must be like { status: 500 }, or a function of the key; got ${show(where)}.`,
    );
  }
  const conditions = Object.entries(where as Options).flatMap(([name, wanted]) => {
    const dimension = dimensionNamed(keys, name, 'where');
    if (wanted === undefined) return [];
    const values = Array.from(Array.isArray(wanted) ? wanted : [wanted], (value) => parseDimensionValue(value, name));
    return [{ dimension, values: new Set(values) }];
  });
  if (conditions.length === 0) return keys.slots();
  // The condition that leaves the smallest share of its dimension's values most likely leaves the fewest keys.
  const [first, ...others] = conditions.sort(
    (a, b) => a.values.size * b.dimension.ids.size - b.values.size * a.dimension.ids.size,
  );
  const slots: number[] = [];
  for (const value of first.values) first.dimension.listSlots(value, slots);
  return Uint32Array.from(
    slots.filter((slot) => others.every((it) => it.values.has(it.dimension.valueOf(slot)))),
  ).sort();
}

/** Numbers the distinct combinations of the dimensions' values among the slots, from 0. */
function numberGroups(slots: Uint32Array, by: readonly Dimension[]): { groupOf: Int32Array; firstSlots: number[] } {
  const groupOf = new Int32Array(slots.length);
  let firstSlots = slots.length > 0 ? [slots[0]] : [];
  for (const { idOf, values } of by) {
    const combinations = firstSlots.length * values.length;
    // A table is quicker, while it is not much larger than the keys are many.
    const table = combinations <= 4 * slots.length ? new Int32Array(combinations) : undefined;
    const map = new Map<number, number>();
    firstSlots = [];
    for (let i = 0; i < slots.length; i++) {
      const combination = groupOf[i] * values.length + idOf[slots[i]];
      let next = table ? table[combination] : (map.get(combination) ?? 0);
      if (next === 0) {
        next = firstSlots.push(slots[i]);
        if (table) table[combination] = next;
        else map.set(combination, next);
      }
      groupOf[i] = next - 1;
    }
  }
  return { groupOf, firstSlots };
}

function grouped(keys: Keys, slots: Uint32Array, by: readonly Dimension[]): Selection {
  const { groupOf, firstSlots } = numberGroups(slots, by);
  const cursors = new Uint32Array(firstSlots.length);
  for (let i = 0; i < slots.length; i++) cursors[groupOf[i]]++;
  let end = 0;
  const inOrder = firstSlots.map((_, group) => group).sort((a, b) => compareOver(by, firstSlots[a], firstSlots[b]));
  const ends = inOrder.map((group) => {
    const size = cursors[group];
    cursors[group] = end;
    return (end += size);
  });
  const placed = new Uint32Array(slots.length);
  for (let i = 0; i < slots.length; i++) placed[cursors[groupOf[i]]++] = slots[i];
  return new Selection(placed, ends, keys, by);
}

/** The matching keys as one group. This and the next catch up with the clock. */
export function selectTogether(stream: Stream, { where }: Options): Selection {
  stream.current();
  const slots = slotsWhere(stream.keys as Keys, where);
  return new Selection(slots, [slots.length]);
}

/** A group for each value of the dimensions in `by`, in order; or else each key, in order if `isSorted`. */
export function selectGroups(stream: Stream, { where, by }: Options, isSorted: boolean): Selection {
  const keys = stream.keys as Keys;
  stream.current();
  if (by !== undefined) {
    if (!Array.isArray(by)) {
      throw typeError(
        'WINDROW_INVALID_ARGUMENT',
        `by must be an array of dimensions, like ['route']; got ${show(by)}.`,
      );
    }
    const dimensions = [...new Set<unknown>(by)].map((name) => dimensionNamed(keys, name, 'by'));
    return grouped(keys, slotsWhere(keys, where), dimensions);
  }
  if (!isSorted) return new Selection(slotsWhere(keys, where), [], keys);
  const sorted =
    where === undefined ? keys.sortedSlots() : Array.from(slotsWhere(keys, where)).sort((a, b) => keys.compare(a, b));
  return new Selection(sorted, [], keys);
}
