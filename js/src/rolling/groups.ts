import { rangeError } from '../errors.js';
import { type Column, firstOutOfOrder, type Numbers } from '../input/columns.js';
import type { Key } from '../input/key.js';

export interface Groups {
  /** The position of each row once they are grouped, or `undefined` if no row moves. */
  positions?: Uint32Array;
  /** The position at which each group ends. */
  ends: number[];
}

/** A stable counting sort of the rows by key. */
export function groupRows(keys: readonly Key[]): Groups {
  const ids = new Map<Key, number>();
  // Each row's group, and then its position.
  const positions = new Uint32Array(keys.length);
  const cursors: number[] = [];
  for (let row = 0; row < keys.length; row++) {
    let id = ids.get(keys[row]);
    if (id === undefined) ids.set(keys[row], (id = cursors.push(0) - 1));
    positions[row] = id;
    cursors[id]++;
  }
  let start = 0;
  cursors.forEach((size, id) => {
    cursors[id] = start;
    start += size;
  });
  for (let row = 0; row < positions.length; row++) positions[row] = cursors[positions[row]]++;
  return { positions, ends: cursors };
}

// Both moves go in the order of the rows, so that memory is touched in one stream for each key.

export function gatherNumbers(numbers: Numbers, { positions }: Groups): Numbers {
  if (!positions) return numbers;
  const gathered = new Float64Array(positions.length);
  for (let row = 0; row < positions.length; row++) gathered[positions[row]] = numbers[row];
  return gathered;
}

/** Puts grouped results back in the order of the rows. `spare` is as long as they are, and is overwritten. */
export function ungroup(results: Float64Array, positions: Uint32Array, spare: Float64Array): void {
  spare.set(results);
  for (let row = 0; row < positions.length; row++) results[row] = spare[positions[row]];
}

export function gather(column: Column, groups: Groups): Column {
  const { positions } = groups;
  if (!positions) return column;
  const missing = column.missing && new Uint8Array(positions.length);
  if (missing) column.missing?.forEach((isMissing, row) => (missing[positions[row]] = isMissing));
  return { numbers: gatherNumbers(column.numbers, groups), missing };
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
