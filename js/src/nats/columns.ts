import type { Batch, StreamEvent } from '../input/batch.js';
import { firstOutOfOrder } from '../input/columns.js';
import type { AnyKey, Key } from '../input/key.js';
import type { Stream } from '../stream/stream.js';
import { badMessage, unpack } from './wire.js';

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
  /** The publisher has given events their time, so a counter's readings of one instant go by arrival. */
  stamps?: boolean;
  /** Only where steps close: whether the publisher is open, and has had events of late. */
  presence?: 'busy' | 'idle' | 'closed';
}

/** A place in a message: how many of its events, and of the numbers in `ticks`, come before it. */
export interface Place {
  event: number;
  tick: number;
}

export const Flag = { lacksValue: 1, isText: 2, lacksY: 4, isAhead: 8 } as const;

export const eventBytes = (pairs: boolean): number => (pairs ? 27 : 19);

/** The events of a message, checked and parsed. */
export class Received {
  readonly header: EventsHeader;
  readonly length: number;
  readonly end: Place;
  /** The publisher's `now` is at least this. */
  readonly newest: number;
  private readonly keys: AnyKey[];
  private readonly values: Float64Array;
  private readonly times: Float64Array;
  private readonly ys: Float64Array | undefined;
  private readonly flags: Uint8Array;

  /** Throws if the message is not one that a publisher with the object's options could have sent. */
  constructor(
    readonly bytes: Uint8Array,
    stream: Stream,
  ) {
    const { header, body } = unpack<EventsHeader>(bytes);
    this.header = header;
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
    let newest = ticks.at(-1) ?? -Infinity;
    this.keys = new Array<AnyKey>(length);
    for (let i = 0; i < length; i++) {
      const isText = flags[i] & Flag.isText;
      expect(keyIndexes[i] < parsed.length && isTime(times[i]) && (!isText || typeof codes[values[i]] === 'number'));
      this.keys[i] = parsed[keyIndexes[i]];
      if (times[i] > newest && !this.isAhead(i)) newest = times[i];
    }
    [this.newest, this.end] = [newest, { event: length, tick: ticks.length }];
  }

  /** To which what comes next may move `now`. */
  timeAt({ event, tick }: Place): number {
    const { ticks } = this.header;
    if (ticks[tick] === event) return ticks[tick + 1];
    return event < this.length && !this.isAhead(event) ? this.times[event] : -Infinity;
  }

  /** The first place from `from` on whose time fails the test, or the end. */
  placeAfter(from: Place, test: (time: number) => boolean): Place {
    const [place, { ticks }] = [{ ...from }, this.header];
    while ((place.event < this.length || place.tick < ticks.length) && test(this.timeAt(place))) {
      if (ticks[place.tick] === place.event) place.tick += 2;
      else place.event++;
    }
    return place;
  }

  /** As the object has them: a code stands for an item only for as long as the object holds it. */
  private valuesFor({ items }: Stream, from: number, to: number): Float64Array {
    const { flags, header } = this;
    const values = this.values.subarray(from, to);
    if (header.texts.length === 0 && !items.isExact) return values;
    return values.map((value, i) => items.parse(flags[from + i] & Flag.isText ? header.texts[value] : value) as number);
  }

  /** Whether the publisher turned the event away, and sends it only to be counted. */
  isAhead(index: number): boolean {
    return (this.flags[index] & Flag.isAhead) !== 0;
  }

  eventAt(stream: Stream, index: number): StreamEvent {
    const flags = this.flags[index];
    const value = flags & Flag.lacksValue ? null : this.valuesFor(stream, index, index + 1)[0];
    return {
      key: this.keys[index],
      value,
      y: this.ys && !(flags & Flag.lacksY) ? this.ys[index] : null,
      time: this.times[index],
    };
  }

  slice(stream: Stream, from: number, to: number): Batch {
    const flags = this.flags.subarray(from, to);
    const column = (numbers: Float64Array, lacks: number): Batch['values'] => ({
      numbers,
      missing: flags.some((it) => it & lacks) ? flags.map((it) => Number((it & lacks) !== 0)) : undefined,
    });
    const times = this.times.subarray(from, to);
    return {
      keys: this.keys.slice(from, to),
      values: column(this.valuesFor(stream, from, to), Flag.lacksValue),
      ys: this.ys && column(this.ys.subarray(from, to), Flag.lacksY),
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
