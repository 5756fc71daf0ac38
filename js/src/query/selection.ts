import { rangeError, show, typeError } from '../errors.js';
import type { AnyKey, Key, KeyOf } from '../input/key.js';
import type { Options } from '../input/options.js';
import { didYouMean } from '../input/suggest.js';
import { compareOver, type Dimension, DimensionKeys, keyOver } from '../keys/dimension-keys.js';
import type { Keys } from '../keys/keys.js';
import { currentSlot } from '../stream/key-changes.js';
import type { Stream } from '../stream/stream.js';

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

/** Keys in the groups that each get an answer, in the order of those groups' keys. */
export class Selection {
  /** With no `ends`, each slot is a group. */
  constructor(
    readonly slots: Uint32Array,
    readonly ends: Uint32Array | undefined,
    private readonly keys?: Keys,
    private readonly by?: readonly Dimension[],
  ) {}

  get size(): number {
    return (this.ends ?? this.slots).length;
  }

  keyOf(group: number): AnyKey {
    const slot = this.slots[this.ends && group > 0 ? this.ends[group - 1] : group];
    return this.by ? keyOver(this.by, slot) : (this.keys as Keys).keyOf(slot);
  }

  /** The same keys of groups, for some of its slots. */
  with(slots: Uint32Array, ends?: Uint32Array): Selection {
    return new Selection(slots, ends, this.keys, this.by);
  }
}

/** How a question chooses keys and puts them in groups. */
export interface Grouping {
  /** The dimensions that tell its groups apart. If absent, each key is its own. */
  by?: readonly string[];
  /** Whether there is one group, even if it has no keys. */
  isTotal: boolean;
  /** Whether no group can have more than one key. */
  hasOneKeyEach: boolean;
  /** Catches up with the clock, unless it is to take the keys as they are. */
  select: (asTheyAre?: boolean) => Selection;
}

/** For a `where` that its caller reads itself: gives those of the slots that it passes, in their order. */
export class SlotFilter {
  constructor(readonly filter: (slots: Uint32Array) => number[]) {}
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
  if (where instanceof SlotFilter) return Uint32Array.from(where.filter(keys.slots()));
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
    const values = Array.from(Array.isArray(wanted) ? wanted : [wanted], (value) =>
      (keys as DimensionKeys).values.parse(value, name),
    );
    return [{ dimension, values: new Set(values) }];
  });
  if (conditions.length === 0) return keys.slots();
  // The condition that leaves the smallest share of its dimension's values most likely leaves the fewest keys.
  const [first, ...others] = conditions.sort(
    (a, b) => a.values.size * b.dimension.size - b.values.size * a.dimension.size,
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
    for (let i = 0, { length } = slots; i < length; i++) {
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
  for (let i = 0, { length } = slots; i < length; i++) cursors[groupOf[i]]++;
  let end = 0;
  const inOrder = firstSlots.map((_, group) => group).sort((a, b) => compareOver(by, firstSlots[a], firstSlots[b]));
  const ends = inOrder.map((group) => {
    const size = cursors[group];
    cursors[group] = end;
    return (end += size);
  });
  const placed = new Uint32Array(slots.length);
  for (let i = 0, { length } = slots; i < length; i++) placed[cursors[groupOf[i]]++] = slots[i];
  return new Selection(placed, Uint32Array.from(ends), keys, by);
}

function inKeyOrder(keys: Keys, slots: Uint32Array): Uint32Array {
  if (slots.length < keys.size / 8) return Uint32Array.from(Array.from(slots).sort((a, b) => keys.compare(a, b)));
  const isChosen = new Uint8Array(keys.slotCount);
  for (let i = 0, { length } = slots; i < length; i++) isChosen[slots[i]] = 1;
  return keys.sortedSlots().filter((slot) => isChosen[slot]);
}

/** The latest selections of all of a stream's keys, which hold until a key comes or goes. */
const recent = new WeakMap<Keys, { version: number; byName: Map<string, Selection> }>();
const MOST_RECENT = 8;

function remembered(keys: Keys, name: string, select: () => Selection): Selection {
  let known = recent.get(keys);
  if (known?.version !== keys.version || known.byName.size > MOST_RECENT) {
    recent.set(keys, (known = { version: keys.version, byName: new Map() }));
  }
  const selection = known.byName.get(name) ?? select();
  known.byName.set(name, selection);
  return selection;
}

function selecting(stream: Stream, select: () => Selection): Grouping['select'] {
  return (asTheyAre) => {
    if (!asTheyAre) stream.current();
    return select();
  };
}

export function oneKey(stream: Stream, key: unknown): Grouping {
  return {
    isTotal: true,
    hasOneKeyEach: true,
    select: () => new Selection(Uint32Array.of(currentSlot(stream, key)), undefined),
  };
}

/** The matching keys as one group. */
export function together(stream: Stream, { where }: Options): Grouping {
  const keys = stream.keys as Keys;
  const select = (): Selection => {
    const slots = slotsWhere(keys, where);
    return new Selection(slots, Uint32Array.of(slots.length), keys, []);
  };
  return {
    by: [],
    isTotal: true,
    hasOneKeyEach: false,
    select: selecting(stream, () => (where === undefined ? remembered(keys, '', select) : select())),
  };
}

/** A group for each value of the dimensions in `by`, or else for each key. */
export function groupingOf(stream: Stream, { where, by }: Options): Grouping {
  const keys = stream.keys as Keys;
  if (by === undefined) {
    const slots = (): Uint32Array =>
      where === undefined ? keys.sortedSlots() : inKeyOrder(keys, slotsWhere(keys, where));
    return {
      isTotal: false,
      hasOneKeyEach: true,
      select: selecting(stream, () => new Selection(slots(), undefined, keys)),
    };
  }
  if (!Array.isArray(by)) {
    throw typeError('WINDROW_INVALID_ARGUMENT', `by must be an array of dimensions, like ['route']; got ${show(by)}.`);
  }
  const names = [...new Set<unknown>(by)].map((name) => dimensionNamed(keys, name, 'by').name);
  const select = (): Selection =>
    grouped(
      keys,
      slotsWhere(keys, where),
      names.map((name) => dimensionNamed(keys, name, 'by')),
    );
  return {
    by: names,
    isTotal: false,
    hasOneKeyEach: keys instanceof DimensionKeys && names.length === keys.names.length,
    select: selecting(stream, () => (where === undefined ? remembered(keys, JSON.stringify(names), select) : select())),
  };
}
