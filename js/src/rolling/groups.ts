import { atIndex, rangeError } from '../errors.js';
import { firstOutOfOrder, type Numbers } from '../input/columns.js';
import { type Key, parseKey } from '../input/key.js';
import { paddedMap } from '../keys/sparse-map.js';

export interface Groups {
  /** The position of each row once they are grouped, or `undefined` if no row moves. */
  positions?: Uint32Array;
  /** The position at which each group ends. */
  ends: number[];
}

/** Keys that are whole numbers below this are looked up in an array, which is several times quicker than a Map. */
const SMALL_KEYS = 2 ** 20;

/** For some hundreds of keys. */
const PADDING = 2100;

/** Rows whose grouped results fit the cache together. */
const BLOCK = 2048;

/** Writes the number of each row's group, and gives how many there are. A key is checked when it is first seen. */
function numberGroups(keys: ArrayLike<unknown>, groupOf: Uint32Array): number {
  const { length } = groupOf;
  const groups = paddedMap(length > 20 * PADDING ? PADDING : 0);
  const smallKeys = typeof keys[0] === 'number' ? Math.min(16 * length, SMALL_KEYS) : 0;
  // A group's number plus one.
  const ofSmallKeys = new Uint32Array(smallKeys);
  let count = 0;
  for (let row = 0; row < length; row++) {
    const key = keys[row];
    if (typeof key === 'number' && key >>> 0 === key && key < smallKeys) {
      groupOf[row] = (ofSmallKeys[key] ||= ++count) - 1;
      continue;
    }
    let group = groups.get(key);
    if (group === undefined) groups.set(checkKey(key, row), (group = count++));
    groupOf[row] = group;
  }
  return count;
}

function checkKey(key: unknown, row: number): Key {
  try {
    return parseKey(key);
  } catch (error) {
    throw atIndex(error, 'by', row);
  }
}

// Each long loop has a function of its own, since code after a loop that is compiled while it runs starts out slow.
// They read four rows before they write any: a read may have to wait until earlier writes know their addresses.

function countRows(groupOf: Uint32Array, sizes: Uint32Array): void {
  let row = 0;
  for (const last = groupOf.length - 4; row <= last; row += 4) {
    const a = groupOf[row],
      b = groupOf[row + 1],
      c = groupOf[row + 2],
      d = groupOf[row + 3];
    sizes[a]++;
    sizes[b]++;
    sizes[c]++;
    sizes[d]++;
  }
  for (; row < groupOf.length; row++) sizes[groupOf[row]]++;
}

function placeRows(groupOf: Uint32Array, cursors: Uint32Array): void {
  let row = 0;
  for (const last = groupOf.length - 4; row <= last; row += 4) {
    const a = groupOf[row],
      b = groupOf[row + 1],
      c = groupOf[row + 2],
      d = groupOf[row + 3];
    groupOf[row] = cursors[a]++;
    groupOf[row + 1] = cursors[b]++;
    groupOf[row + 2] = cursors[c]++;
    groupOf[row + 3] = cursors[d]++;
  }
  for (; row < groupOf.length; row++) groupOf[row] = cursors[groupOf[row]]++;
}

/** A stable counting sort of the rows by key. */
export function groupRows(keys: ArrayLike<unknown>): Groups {
  // Each row's group, and then its position.
  const positions = new Uint32Array(keys.length);
  const cursors = new Uint32Array(numberGroups(keys, positions));
  countRows(positions, cursors);
  let start = 0;
  cursors.forEach((size, group) => {
    cursors[group] = start;
    start += size;
  });
  placeRows(positions, cursors);
  return { positions, ends: Array.from(cursors) };
}

// Both moves go by row, so that memory is touched in one stream for each key.

export function gatherInto(gathered: Float64Array, numbers: Numbers, { positions }: Groups): void {
  if (!positions) return gathered.set(numbers);
  let row = positions.length - 1;
  for (; row >= 3; row -= 4) {
    const a = positions[row],
      b = positions[row - 1],
      c = positions[row - 2],
      d = positions[row - 3];
    const w = numbers[row],
      x = numbers[row - 1],
      y = numbers[row - 2],
      z = numbers[row - 3];
    gathered[a] = w;
    gathered[b] = x;
    gathered[c] = y;
    gathered[d] = z;
  }
  for (; row >= 0; row--) gathered[positions[row]] = numbers[row];
}

export function gather(numbers: Numbers, groups: Groups): Numbers {
  if (!groups.positions) return numbers;
  const gathered = new Float64Array(numbers.length);
  gatherInto(gathered, numbers, groups);
  return gathered;
}

export function scatterInto(results: Float64Array, grouped: Float64Array, positions: Uint32Array): void {
  for (let from = 0; from < positions.length; from += BLOCK) scatterBlock(results, grouped, positions, from);
}

function scatterBlock(results: Float64Array, grouped: Float64Array, positions: Uint32Array, from: number): void {
  const to = Math.min(from + BLOCK, positions.length);
  // This only fills the cache: in a loop so short, the waits for memory overlap. Storing the sum keeps it from being dropped.
  let sum = 0;
  for (let row = from; row < to; row += 4) sum += grouped[positions[row]];
  results[from] = sum;
  let row = from;
  for (const last = to - 4; row <= last; row += 4) {
    const a = grouped[positions[row]],
      b = grouped[positions[row + 1]],
      c = grouped[positions[row + 2]],
      d = grouped[positions[row + 3]];
    results[row] = a;
    results[row + 1] = b;
    results[row + 2] = c;
    results[row + 3] = d;
  }
  for (; row < to; row++) results[row] = grouped[positions[row]];
}

/** Puts grouped results back in the order of the rows. `spare` has a place for each position, and is overwritten. */
export function ungroup(results: Float64Array, positions: Uint32Array, spare: Float64Array): void {
  spare.set(results.subarray(0, spare.length));
  scatterInto(results, spare, positions);
}

/** `times` must have been gathered. */
export function checkOrder(times: Numbers, { positions, ends }: Groups): void {
  const backwards = new Set<number>();
  ends.forEach((end, group) => {
    const at = firstOutOfOrder(times, group > 0 ? ends[group - 1] : 0, end);
    if (at < end) backwards.add(at);
  });
  if (backwards.size === 0) return;
  const row = positions ? positions.findIndex((position) => backwards.has(position)) : [...backwards][0];
  const at = positions ? positions[row] : row;
  throw rangeError(
    'WINDROW_INVALID_TIME',
    `times go backwards at row ${row}, from ${times[at - 1]} to ${times[at]} ms` +
      `${positions ? ' within its key' : ''}. Sort the rows by time, or push them into a SlidingWindow, which takes late events.`,
  );
}
