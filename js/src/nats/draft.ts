import type { AnyKey, Key } from '../input/key.js';
import type { Cell, Outline } from '../shard/interface.js';
import { eventBytes, type EventsHeader, flagBytes, IS_AHEAD, IS_TEXT, LACKS } from './columns.js';
import { KeyNumbers } from './placement.js';
import { LongList, pack } from './wire.js';

/** Few enough that each shard hears from a publisher every few seconds, even on a slow link. */
const MOST_EVENTS = 2 ** 13;

// No less than these take in the header.
const [FIXED_BYTES, NUMBER_BYTES, TICK_BYTES] = [256, 28, 36];
export const mostBytesOf = (value: unknown): number =>
  typeof value === 'string' ? 6 * value.length + 10 : NUMBER_BYTES;

/** What one event may add to a message beyond its key and its text, and still fit. */
export const overheadOf = (columns: number): number => FIXED_BYTES + 2 * TICK_BYTES + eventBytes(columns);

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
  private readonly dimensions: readonly string[] | undefined;
  private readonly eventBytes: number;
  private columns: Float64Array[];
  private times = new Float64Array(8);
  private keyIndexes = new Uint16Array(8);
  private flags: Uint8Array[];

  constructor(private readonly outline: Outline) {
    this.dimensions = outline.dimensions;
    this.eventBytes = eventBytes(outline.columns);
    this.keyNumbers = new KeyNumbers(outline.dimensions);
    this.columns = Array.from({ length: outline.columns }, () => new Float64Array(8));
    this.flags = Array.from({ length: flagBytes(outline.columns) }, () => new Uint8Array(8));
  }

  /** Whether so many more bytes are sure to fit: in base 64 too, as a server reads a message back. */
  hasRoom(bytes: number, room: number): boolean {
    return this.length < MOST_EVENTS && this.bytes + bytes <= 0.7 * room;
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

  add(keyIndex: number, cells: readonly Cell[], time: number, isAhead: boolean): void {
    const i = this.length++;
    if (i === this.times.length) this.grow();
    const { columns, flags } = this;
    if (isAhead) flags[0][i] = IS_AHEAD;
    for (let c = 0; c < columns.length; c++) {
      const cell = cells[c];
      if (typeof cell === 'number') columns[c][i] = cell;
      else {
        flags[c >> 1][i] |= (cell === null ? LACKS : IS_TEXT)[c & 1];
        if (cell !== null) columns[c][i] = this.indexOfText.get(cell) ?? this.addText(cell);
      }
    }
    this.times[i] = time;
    this.keyIndexes[i] = keyIndex;
    this.bytes += this.eventBytes;
  }

  private grow(): void {
    this.columns = this.columns.map(grown);
    this.times = grown(this.times);
    this.keyIndexes = grown(this.keyIndexes);
    this.flags = this.flags.map(grown);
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
    const { length, outline } = this;
    const width = outline.columns - outline.lowColumns;
    const hasLows = this.columns.slice(width).some((column) => column.some((it) => it !== 0));
    const columns = hasLows ? this.columns : this.columns.slice(0, width);
    const texts = [...this.indexOfText.keys()];
    const flags = this.flags.slice(0, flagBytes(columns.length));
    return pack(
      { ...origin, ...(hasLows && { hasLows }), keys: this.keys, texts, ticks: this.ticks },
      [...columns.slice(0, 1), this.times, ...columns.slice(1), this.keyIndexes, ...flags].map((it) =>
        it.subarray(0, length),
      ),
    );
  }
}
