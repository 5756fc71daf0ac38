import type { Batch, StreamEvent } from '../input/batch.js';
import { firstOutOfOrder } from '../input/columns.js';
import type { AnyKey, Key } from '../input/key.js';
import type { Stream } from '../stream/stream.js';
import { badMessage, type Frame } from './wire.js';

// A message of events, by column. Its body has a double for each value, then for each time, then for each y if the
// statistics take pairs; then 16 bits for each key, as an index into `keys`; then a byte of flags for each event.

export interface EventsHeader {
  /** With `number`, it tells a message that was stored twice. */
  publisher: string;
  number: number;
  /** With dimensions, each is the list of their values. */
  keys: (Key | Key[])[];
  /** The value of an event that is text is an index into these. */
  texts: string[];
  /** Pairs: before the event with this index, the publisher's `now` had reached this time. */
  ticks: number[];
  /** The earliest time that the publisher has sent to any shard, if that has changed. */
  earliest?: number;
}

export const Flag = { lacksValue: 1, isText: 2, lacksY: 4, isAhead: 8 } as const;

export const eventBytes = (pairs: boolean): number => (pairs ? 27 : 19);

/** The events of a message, checked and parsed for one object. */
export class Received {
  readonly length: number;
  private readonly keys: AnyKey[];
  private readonly values: Float64Array;
  private readonly times: Float64Array;
  private readonly ys: Float64Array | undefined;
  private readonly flags: Uint8Array;

  /** Throws if the message is not one that a publisher with the object's options could have sent. */
  constructor({ header, body }: Frame<EventsHeader>, stream: Stream) {
    const { config, items, takesPairs } = stream;
    const { keys, texts, ticks, publisher, number, earliest = 0 } = header;
    const length = (this.length = body.length / eventBytes(takesPairs));
    const isTime = (time: unknown): boolean => typeof time === 'number' && Math.abs(time) <= config.timeLimit;
    const isTick = (it: number, i: number): boolean =>
      i % 2 ? isTime(it) : Number.isInteger(it) && it >= (ticks[i - 2] ?? 0) && it <= length;
    expect(Number.isInteger(length) && [keys, texts, ticks].every(Array.isArray) && isTime(earliest));
    expect(typeof publisher === 'string' && Number.isInteger(number) && ticks.length % 2 === 0 && ticks.every(isTick));

    // A copy, since doubles must be aligned.
    const { buffer } = new Uint8Array(body);
    [this.values, this.times] = [0, 1].map((column) => new Float64Array(buffer, 8 * length * column, length));
    this.ys = takesPairs ? new Float64Array(buffer, 16 * length, length) : undefined;
    const keyIndexes = new Uint16Array(buffer, body.length - 3 * length, length);
    this.flags = new Uint8Array(buffer, body.length - length);

    const { dimensions } = config;
    const parsed = keys.map(
      (key) => stream.keys?.parse(dimensions ? keyFrom(dimensions, key as Key[]) : key) as AnyKey,
    );
    const codes = texts.map((text) => items.parse(text));
    const { values, times, flags } = this;
    this.keys = new Array<AnyKey>(length);
    for (let i = 0; i < length; i++) {
      const isText = flags[i] & Flag.isText;
      expect(keyIndexes[i] < parsed.length && isTime(times[i]) && (!isText || typeof codes[values[i]] === 'number'));
      this.keys[i] = parsed[keyIndexes[i]];
      if (isText || items.isExact) values[i] = (isText ? codes[values[i]] : items.parse(values[i])) as number;
    }
  }

  /** Whether the publisher turned the event away, and sends it only to be counted. */
  isAhead(index: number): boolean {
    return (this.flags[index] & Flag.isAhead) !== 0;
  }

  eventAt(index: number): StreamEvent {
    const flags = this.flags[index];
    const value = flags & Flag.lacksValue ? null : this.values[index];
    return {
      key: this.keys[index],
      value,
      y: this.ys && !(flags & Flag.lacksY) ? this.ys[index] : null,
      time: this.times[index],
    };
  }

  slice(from: number, to: number): Batch {
    const flags = this.flags.subarray(from, to);
    const column = (numbers: Float64Array, lacks: number): Batch['values'] => ({
      numbers: numbers.subarray(from, to),
      missing: flags.some((it) => it & lacks) ? flags.map((it) => Number((it & lacks) !== 0)) : undefined,
    });
    const times = this.times.subarray(from, to);
    return {
      keys: this.keys.slice(from, to),
      values: column(this.values, Flag.lacksValue),
      ys: this.ys && column(this.ys, Flag.lacksY),
      times: { numbers: times, ordered: firstOutOfOrder(times) === times.length },
    };
  }
}

function keyFrom(dimensions: readonly string[], values: readonly Key[]): AnyKey {
  const key: Record<string, Key> = {};
  for (let i = 0; i < dimensions.length; i++) key[dimensions[i]] = values[i];
  return key;
}

function expect(isSo: boolean): void {
  if (!isSo) throw badMessage('Its columns do not fit the stored options.');
}
