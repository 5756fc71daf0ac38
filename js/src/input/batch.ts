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

/** Gathers up to `most` events into columns, so that none has to be kept as an object. */
export class BatchBuilder {
  private readonly keys: AnyKey[] = [];
  private readonly values: Required<Column>;
  private readonly ys: Required<Column>;
  private readonly times: Float64Array;

  constructor(most: number) {
    this.values = { numbers: new Float64Array(most), missing: new Uint8Array(most) };
    this.ys = { numbers: new Float64Array(most), missing: new Uint8Array(most) };
    this.times = new Float64Array(most);
  }

  add({ key, value, y, time }: StreamEvent): void {
    const i = this.keys.push(key) - 1;
    this.values.numbers[i] = value ?? 0;
    this.values.missing[i] = Number(value === null);
    this.ys.numbers[i] = y ?? 0;
    this.ys.missing[i] = Number(y === null);
    this.times[i] = time;
  }

  build(): Batch {
    const { keys, values, ys, times } = this;
    const used = <T extends { length: number; subarray(from: number, to: number): T }>(array: T): T =>
      array.length === keys.length ? array : array.subarray(0, keys.length);
    const column = ({ numbers, missing }: Required<Column>): Column => ({
      numbers: used(numbers),
      missing: used(missing),
    });
    return { keys, values: column(values), ys: column(ys), times: { numbers: used(times), ordered: false } };
  }
}

export function batchOf(events: readonly StreamEvent[]): Batch {
  const builder = new BatchBuilder(events.length);
  for (const event of events) builder.add(event);
  return builder.build();
}

export function sliceOf({ keys, values, ys, times }: Batch, from: number, to?: number): Batch {
  const slice = ({ numbers, missing }: Column): Column => ({
    numbers: numbers.subarray(from, to),
    missing: missing?.subarray(from, to),
  });
  return {
    keys: keys?.slice(from, to),
    values: slice(values),
    ys: ys && slice(ys),
    times: times && { ...times, ...slice(times) },
  };
}
