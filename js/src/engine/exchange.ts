import type { Column, Numbers } from '../input/columns.js';
import { exchange, heap } from './module.js';

/** The halves of `kMissingBits` (cpp/engine/base/events.hpp). An engine may change a NaN that passes as a number. */
const MISSING_LOW = 0x57524f57;
const MISSING_HIGH = 0x7ff80000;

export interface Rows {
  values: Column;
  times?: Numbers;
  ys?: Column;
}

function copyColumn({ numbers, missing }: Column, from: number, to: number, at: number): void {
  heap.f64.set(numbers.subarray(from, to), at);
  if (!missing) return;
  const { u32 } = heap;
  for (let i = from; i < to; i++) {
    if (!missing[i]) continue;
    u32[2 * (at + i - from)] = MISSING_LOW;
    u32[2 * (at + i - from) + 1] = MISSING_HIGH;
  }
}

/** Copies rows into the exchange a piece at a time, and calls `take` for each piece. */
export function sendRows(rows: Rows, take: (from: number, to: number) => void): void {
  const { length } = rows.values.numbers;
  for (let from = 0; from < length; from += exchange.size) {
    const to = Math.min(from + exchange.size, length);
    copyColumn(rows.values, from, to, exchange.values);
    if (rows.ys) copyColumn(rows.ys, from, to, exchange.ys);
    if (rows.times) heap.f64.set(rows.times.subarray(from, to), exchange.times);
    take(from, to);
  }
}
