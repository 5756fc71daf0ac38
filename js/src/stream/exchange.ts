import type { Column, Numbers } from '../input/columns.js';
import { exchange, heap } from '../engine/module.js';

/** The halves of `kMissingBits` (cpp/engine/base/events.hpp). An engine may change a NaN that passes as a number. */
const MISSING_LOW = 0x57524f57;
const MISSING_HIGH = 0x7ff80000;

export interface Rows {
  values: Column;
  times?: Numbers;
  ys?: Column;
}

/** Writes a value to `heap.f64`. A caller's NaN could have the very bits that mark a missing one, so it is replaced. */
export function setValue(at: number, value: number | null): void {
  if (value !== null) {
    heap.f64[at] = value === value ? value : NaN;
    return;
  }
  heap.u32[2 * at] = MISSING_LOW;
  heap.u32[2 * at + 1] = MISSING_HIGH;
}

function copy(numbers: Numbers, from: number, to: number, at: number): void {
  heap.f64.set(to - from === numbers.length ? numbers : numbers.subarray(from, to), at);
}

function copyColumn({ numbers, missing }: Column, from: number, to: number, at: number): void {
  copy(numbers, from, to, at);
  if (missing) for (let i = from; i < to; i++) if (missing[i]) setValue(at + i - from, null);
}

/** Copies the rows [from, to) into the exchange, which they must fit. */
export function sendRows({ values, ys, times }: Rows, from: number, to: number): void {
  copyColumn(values, from, to, exchange.values);
  if (ys) copyColumn(ys, from, to, exchange.ys);
  if (times) copy(times, from, to, exchange.times);
}
