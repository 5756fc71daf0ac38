import type { AnyKey, Key } from '../input/key.js';
import type { Item } from '../stats/items.js';
import { eventBytes, type EventsHeader, Flag } from './columns.js';
import { KeyNumbers } from './placement.js';
import { LongList, pack } from './wire.js';

/** Few enough that each shard hears from a publisher every few seconds, even on a slow link. */
const MOST_EVENTS = 2 ** 13;

// No less than these take in the header.
const [FIXED_BYTES, NUMBER_BYTES, TICK_BYTES] = [256, 28, 36];
export const mostBytesOf = (value: unknown): number =>
  typeof value === 'string' ? 6 * value.length + 10 : NUMBER_BYTES;

/** What one event may add to a message beyond its key and its text, and still fit. */
export const OVERHEAD = FIXED_BYTES + 2 * TICK_BYTES + eventBytes(true);

function grown<T extends Float64Array | Uint16Array | Uint8Array>(column: T): T {
  const longer = new (column.constructor as new (length: number) => T)(4 * column.length);
  longer.set(column);
  return longer;
}

/** Collects the events of one message. */
export class Draft {
  length = 0;
  /** Whether it has only what the publisher says of its own accord, which no flush waits for. */
  isHeartbeat = false;
  /** No less than it will take. */
  bytes = FIXED_BYTES + TICK_BYTES;
  private readonly keyNumbers: KeyNumbers;
  private readonly keys = new LongList();
  private readonly indexOfText = new Map<string, number>();
  private readonly ticks: number[] = [];
  private values = new Float64Array(8);
  private times = new Float64Array(8);
  private ys: Float64Array;
  private keyIndexes = new Uint16Array(8);
  private flags = new Uint8Array(8);

  constructor(
    private readonly pairs: boolean,
    private readonly dimensions: readonly string[] | undefined,
  ) {
    this.keyNumbers = new KeyNumbers(dimensions);
    this.ys = new Float64Array(pairs ? 8 : 0);
  }

  /** Whether an event is sure to fit, if its key and text take at most `bytes`: in base 64 too, as a server reads it back. */
  hasRoom(bytes: number, room: number): boolean {
    return this.length < MOST_EVENTS && this.bytes + bytes + OVERHEAD <= 0.7 * room;
  }

  /** Adds the key if it is new. */
  indexOf(key: AnyKey, hash: number): number {
    const index = this.keyNumbers.numberOf(key, hash);
    if (index < this.keys.escaped.length) return index;
    const values = this.dimensions?.map((name) => (key as Record<string, Key>)[name]);
    this.bytes += values?.reduce<number>((total, value) => total + mostBytesOf(value), 3) ?? mostBytesOf(key);
    this.keys.add(values ?? key);
    return index;
  }

  add(keyIndex: number, item: Item | null, y: number | null, time: number, isAhead: boolean): void {
    const i = this.length++;
    if (i === this.flags.length) this.grow();
    let flags = isAhead ? Flag.isAhead : 0;
    if (typeof item === 'number') this.values[i] = item;
    else if (item === null) flags |= Flag.lacksValue;
    else {
      flags |= Flag.isText;
      this.values[i] = this.indexOfText.get(item) ?? this.addText(item);
    }
    if (this.pairs && y === null) flags |= Flag.lacksY;
    else if (this.pairs) this.ys[i] = y as number;
    this.times[i] = time;
    this.keyIndexes[i] = keyIndex;
    this.flags[i] = flags;
    this.bytes += eventBytes(this.pairs);
  }

  private grow(): void {
    this.values = grown(this.values);
    this.times = grown(this.times);
    this.ys = grown(this.ys);
    this.keyIndexes = grown(this.keyIndexes);
    this.flags = grown(this.flags);
  }

  private addText(text: string): number {
    this.bytes += mostBytesOf(text);
    return this.indexOfText.set(text, this.indexOfText.size).size - 1;
  }

  tick(now: number): void {
    const { ticks, length } = this;
    if (ticks.at(-2) === length) ticks.length -= 2;
    else this.bytes += TICK_BYTES;
    ticks.push(length, now);
  }

  seal(origin: Omit<EventsHeader, 'keys' | 'texts' | 'ticks'>): Uint8Array {
    const header = { ...origin, keys: this.keys, texts: [...this.indexOfText.keys()], ticks: this.ticks };
    const columns = [this.values, this.times, this.ys, this.keyIndexes, this.flags];
    return pack(
      header,
      columns.map((column) => column.subarray(0, this.length)),
    );
  }
}
