import { rangeError } from '../errors.js';
import { type Column, firstOutOfOrder, type Numbers } from '../input/columns.js';
import type { Key } from '../input/key.js';

export interface Groups {
  /** The original row at each position, or `undefined` if no row moves. */
  rows?: Uint32Array;
  /** The position at which each group ends. */
  ends: number[];
}

/** A stable counting sort of the rows by key. */
export function groupRows(keys: readonly Key[]): Groups {
  const ids = new Map<Key, number>();
  const groupOf = new Uint32Array(keys.length);
  const cursors: number[] = [];
  keys.forEach((key, row) => {
    let id = ids.get(key);
    if (id === undefined) ids.set(key, (id = cursors.push(0) - 1));
    groupOf[row] = id;
    cursors[id]++;
  });
  let start = 0;
  cursors.forEach((size, id) => {
    cursors[id] = start;
    start += size;
  });
  const rows = new Uint32Array(keys.length);
  for (let row = 0; row < rows.length; row++) rows[cursors[groupOf[row]]++] = row;
  return { rows, ends: cursors };
}

export function gatherNumbers(numbers: Numbers, { rows }: Groups): Numbers {
  if (!rows) return numbers;
  const gathered = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) gathered[i] = numbers[rows[i]];
  return gathered;
}

export function gather({ numbers, missing }: Column, groups: Groups): Column {
  const { rows } = groups;
  return {
    numbers: gatherNumbers(numbers, groups),
    missing: (rows && missing?.map((_, i) => missing[rows[i]])) || missing,
  };
}

/** `times` must have been gathered. */
export function checkOrder(times: Numbers, { rows, ends }: Groups): void {
  let first: { row: number; at: number } | undefined;
  ends.forEach((end, group) => {
    const at = firstOutOfOrder(times, group > 0 ? ends[group - 1] : 0, end);
    const row = rows?.[at] ?? at;
    if (at < end && row < (first?.row ?? Infinity)) first = { row, at };
  });
  if (!first) return;
  throw rangeError(
    'WINDROW_INVALID_TIME',
    `times go backwards at row ${first.row}, from ${times[first.at - 1]} to ${times[first.at]} ms` +
      `${rows ? ' within its key' : ''}. Sort the rows by time, or push them into a SlidingWindow, which takes late events.`,
  );
}
