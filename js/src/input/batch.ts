import type { Column, Times } from './columns.js';
import type { AnyKey } from './key.js';

export type DropReason = 'late' | 'ahead';

/** A parsed event. `time` is in milliseconds, or NaN if it has none. */
export interface StreamEvent {
  key: AnyKey;
  value: number | null;
  y: number | null;
  time: number;
  /** Makes the function that the feed which sent it wants called if it is dropped. */
  watchDrop?: () => (reason: DropReason) => void;
}

/** Parsed events, by column. */
export interface Batch {
  keys?: readonly AnyKey[];
  values: Column;
  ys?: Column;
  times?: Times;
}

export function valueAt(column: Column | undefined, i: number): number | null {
  return !column || column.missing?.[i] ? null : column.numbers[i];
}

export function eventAt(batch: Batch, i: number, time: number): StreamEvent {
  return { key: batch.keys?.[i] ?? 0, value: valueAt(batch.values, i), y: valueAt(batch.ys, i), time };
}

export function batchOf(events: readonly StreamEvent[]): Batch {
  const column = (field: 'value' | 'y'): Column => ({
    numbers: Float64Array.from(events, (event) => event[field] ?? 0),
    missing: Uint8Array.from(events, (event) => Number(event[field] === null)),
  });
  return {
    keys: events.map((event) => event.key),
    values: column('value'),
    ys: column('y'),
    times: { numbers: Float64Array.from(events, (event) => event.time), ordered: false },
  };
}

/** The events from `start` on, of a batch that has no keys. */
export function tailOf({ values, ys, times }: Batch, start: number): Batch {
  const tail = ({ numbers, missing }: Column): Column => ({
    numbers: numbers.subarray(start),
    missing: missing?.subarray(start),
  });
  return { values: tail(values), ys: ys && tail(ys), times: times && { ...times, ...tail(times) } };
}
