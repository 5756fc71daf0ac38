import type { AnyKey, DimensionValue, Key } from '../input/key.js';
import type { Events, Outline } from '../shard/interface.js';
import { badMessage, unpack } from './wire.js';

// A message of events, by column. Its body has a double for each event in the first column, then for each time, then in
// each further column; then 16 bits for each key, as an index into `keys`; then, for every two columns, a byte of flags
// for each event.

export interface EventsHeader {
  /** With `number`, it tells a message that was stored twice. */
  publisher: string;
  number: number;
  /** With dimensions, each is the list of their values. */
  keys: (Key | DimensionValue[])[];
  /** A cell that is text is an index into these. */
  texts: string[];
  /** Without this the columns of low parts are left out, and are all 0. */
  hasLows?: boolean;
  /** Pairs: before the event with this index, the publisher's `now` had reached this time. */
  ticks: number[];
  /** The earliest time that the publisher has sent to any shard, if that has changed. */
  earliest?: number;
  /** The publisher has given events their time, so a counter's readings of one instant go by arrival. */
  stamps?: boolean;
  /** Only where steps close: whether the publisher is open, and has had events of late. */
  presence?: 'busy' | 'idle' | 'closed';
  /** The publisher's `now` was this only because of a stray, and starts afresh. */
  restartsFrom?: number;
  /** Only to the first shard: what a cube has learnt of absent fields. */
  absence?: unknown;
}

/** A place in a message: how many of its events, and of the numbers in `ticks`, come before it. */
export interface Place {
  event: number;
  tick: number;
}

/** For a column with an even index, and for the next. */
export const [LACKS, IS_TEXT] = [
  [1, 4],
  [2, 16],
] as const;
/** In an event's first byte. */
export const IS_AHEAD = 8;

export const flagBytes = (columns: number): number => Math.max(Math.ceil(columns / 2), 1);
export const eventBytes = (columns: number): number => 8 * columns + 10 + flagBytes(columns);

/** The events of a message, checked and parsed. */
export class Received {
  readonly header: EventsHeader;
  readonly length: number;
  readonly end: Place;
  /** The publisher's `now` is at least this. */
  readonly newest: number;
  private readonly keys: AnyKey[];
  private readonly times: Float64Array;
  private readonly columns: Events['columns'];
  private readonly flags: Uint8Array;

  /** Throws if the message is not one that a publisher with the object's options could have sent. */
  constructor(
    readonly bytes: Uint8Array,
    outline: Outline,
  ) {
    const { header, body } = unpack<EventsHeader>(bytes);
    this.header = header;
    const { keys, texts, ticks, publisher, number, earliest = 0, restartsFrom = 0 } = header;
    const width = outline.columns - (header.hasLows ? 0 : outline.lowColumns);
    const length = (this.length = body.length / eventBytes(width));
    const isTime = (time: unknown): boolean => typeof time === 'number' && Math.abs(time) <= outline.timeLimit;
    const isTick = (it: number, i: number): boolean =>
      i % 2 ? isTime(it) : Number.isInteger(it) && it >= (ticks[i - 2] ?? 0) && it <= length;
    expect(
      Number.isInteger(length) && [keys, texts, ticks].every(Array.isArray) && [earliest, restartsFrom].every(isTime),
    );
    expect(typeof publisher === 'string' && Number.isInteger(number) && ticks.length % 2 === 0 && ticks.every(isTick));

    // A copy, since doubles must be aligned.
    const { buffer } = new Uint8Array(body);
    const doubles = Array.from({ length: width + 1 }, (_, i) => new Float64Array(buffer, 8 * length * i, length));
    const [times] = doubles.splice(Math.min(width, 1), 1);
    const keyIndexes = new Uint16Array(buffer, 8 * length * (width + 1), length);
    const flags = new Uint8Array(buffer, keyIndexes.byteOffset + 2 * length);
    [this.times, this.flags] = [times, flags];
    this.columns = Array.from({ length: outline.columns }, (_, c) => {
      if (c >= width) return { numbers: new Float64Array(length) };
      const own = flags.subarray((c >> 1) * length, ((c >> 1) + 1) * length);
      const [numbers, missing, isText] = [doubles[c], having(own, LACKS[c & 1]), having(own, IS_TEXT[c & 1])];
      expect(!isText || outline.textColumns.includes(c));
      expect(isText?.every((isSo, i) => !isSo || typeof texts[numbers[i]] === 'string') ?? true);
      return { numbers, missing, isText };
    });

    const parsed = keys.map(outline.parseKey) as AnyKey[];
    let newest = ticks.at(-1) ?? -Infinity;
    this.keys = new Array<AnyKey>(length);
    for (let i = 0; i < length; i++) {
      expect(keyIndexes[i] < parsed.length && isTime(times[i]));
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

  /** Whether the publisher turned the event away, and sends it only to be counted. */
  isAhead(index: number): boolean {
    return (this.flags[index] & IS_AHEAD) !== 0;
  }

  slice(from: number, to: number): Events {
    return {
      keys: this.keys.slice(from, to),
      times: this.times.subarray(from, to),
      columns: this.columns.map(({ numbers, missing, isText }) => ({
        numbers: numbers.subarray(from, to),
        missing: missing?.subarray(from, to),
        isText: isText?.subarray(from, to),
      })),
      texts: this.header.texts,
      tiesGoByArrival: this.header.stamps === true,
    };
  }
}

/** Which events have the flag, unless none does. */
function having(flags: Uint8Array, flag: number): Uint8Array | undefined {
  for (let i = 0; i < flags.length; i++) if (flags[i] & flag) return flags.map((it) => Number((it & flag) !== 0));
  return undefined;
}

function expect(isSo: boolean): void {
  if (!isSo) throw badMessage('Its columns do not fit the stored options.');
}
