import type { Column, Times } from './columns.js';
import type { AnyKey } from './key.js';

export type DropReason = 'late' | 'ahead';

/** A parsed event. */
export interface StreamEvent {
  key: AnyKey;
  /** `null` is missing. A class of one value has that, then any y, then the low part of a counter's reading. */
  fields: readonly (number | null)[];
  /** In milliseconds, or NaN if it has none. */
  time: number;
  /** Makes the function that the feed which sent it wants called if it is dropped. */
  watchDrop?: () => (reason: DropReason) => void;
}

/** The keys of a batch: an array, or else a list that has `slotAt`. */
export interface KeyList {
  readonly length: number;
  at(index: number): AnyKey | undefined;
  slice(from: number, to?: number): KeyList;
  /** Gives the slot of a key that has one, without making the key. */
  slotAt?(index: number): number;
}

/** Parsed events, with a column for each field. */
export interface Batch {
  length: number;
  keys?: KeyList;
  columns: readonly Column[];
  times?: Times;
}

export function eventAt({ keys, columns }: Batch, i: number, time: number): StreamEvent {
  return {
    key: keys?.at(i) ?? 0,
    fields: columns.map(({ numbers, missing }) => (missing?.[i] ? null : numbers[i])),
    time,
  };
}

/** Gathers `length` events into columns, so that none has to be kept as an object. */
export class BatchBuilder {
  private readonly keys: AnyKey[] = [];
  private readonly columns: Column[] = [];
  private readonly times: Float64Array;

  constructor(private readonly length: number) {
    this.times = new Float64Array(length);
  }

  add({ key, fields, time }: StreamEvent): void {
    const i = this.keys.push(key) - 1;
    fields.forEach((value, field) => {
      const column = (this.columns[field] ??= { numbers: new Float64Array(this.length) });
      if (value !== null) column.numbers[i] = value;
      else (column.missing ??= new Uint8Array(this.length))[i] = 1;
    });
    this.times[i] = time;
  }

  build(): Batch {
    const { length, keys, columns, times } = this;
    return { length, keys, columns, times: { numbers: times, ordered: false } };
  }
}

export function batchOf(events: readonly StreamEvent[]): Batch {
  const builder = new BatchBuilder(events.length);
  for (const event of events) builder.add(event);
  return builder.build();
}

export function sliceOf({ length, keys, columns, times }: Batch, from: number, to = length): Batch {
  const slice = ({ numbers, missing }: Column): Column => ({
    numbers: numbers.subarray(from, to),
    missing: missing?.subarray(from, to),
  });
  return {
    length: to - from,
    keys: keys?.slice(from, to),
    columns: columns.map(slice),
    times: times && { ...times, ...slice(times) },
  };
}
