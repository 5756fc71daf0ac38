import type { Stream as Handle } from '../generated/module.js';
import { setCell } from './cells.js';
import type { Question, Settings } from './messages.js';
import {
  calls,
  check,
  checked,
  enums,
  exchange,
  heap,
  join,
  native,
  news,
  own,
  receiveNumbers,
  receivePieces,
  release,
} from './module.js';

/** Past this, the buffer that a burst of news has grown is let go. */
const MOST_NEWS_KEPT = 1 << 16;

export interface NewsReader {
  /** The numbers are good only during the call, which must not reach the module. */
  readNews(numbers: Float64Array, length: number): void;
}

/** Events by column. */
export interface EventColumns {
  columns: readonly { numbers: Float64Array; missing?: Uint8Array }[];
  times?: Float64Array;
  slots?: Uint32Array;
}

/** Rows as cpp/engine/query/row_format.hpp has them. */
export interface Reply {
  numbers: Float64Array;
  /** Whether all groups and spans were exact, those with no rows included. */
  isExact: boolean;
}

export interface Drawer {
  from: number;
  to: number;
  level: number;
  /** Events from before this may have been discarded. */
  lostBefore: number;
}

function copy(numbers: Float64Array, from: number, to: number, at: number): void {
  heap.f64.set(to - from === numbers.length ? numbers : numbers.subarray(from, to), at);
}

function reply(send: () => boolean): Reply {
  let isExact = false;
  const numbers = receiveNumbers(() => (isExact = send()));
  return { numbers, isExact };
}

/** One statistic of the last read. */
export function resultAt(index: number): number {
  return heap.f64[(exchange.results + index) | 0];
}

/** All of them. */
export function resultsAs<T>(shape: { from(numbers: Float64Array, at: number): T }): T {
  return shape.from(heap.f64, exchange.results);
}

/** The module's half of a window, history or cube: `Stream` in cpp/engine/stream/stream.hpp, which describes the calls. */
export class Engine {
  /** For the calls that cannot fail, and tell no news. */
  readonly handle: Handle;
  readonly address: number;

  constructor(
    settings: Settings,
    private readonly reader: NewsReader,
  ) {
    this.handle = own(this, native().makeStream(settings));
    this.address = this.handle.address();
  }

  dispose(): void {
    release(this, this.handle);
  }

  /** After a call that may have had news, or failed. */
  private end<T>(result: T): T {
    if (news.length !== 0) {
      const { numbers, length } = news;
      news.length = 0;
      if (numbers.length > MOST_NEWS_KEPT) news.numbers = new Float64Array(0);
      this.reader.readNews(numbers, length);
    }
    return checked(result);
  }

  // Events and time. Those that give false have stopped early, and `drain` carries on.

  drain(cursor: number, now: number): boolean {
    return this.end(calls._drainInbox(this.address, cursor, now) !== 0);
  }

  advance(time: number): boolean {
    return this.end(this.handle.advance(time));
  }

  /** Gives it some of the events from `from` on, and says where those end that it took. */
  take({ columns, times, slots }: EventColumns, from: number, to: number): { end: number; isDone: boolean } {
    const count = Math.min(to - from, this.handle.eventsAtOnce());
    let at = exchange.cells;
    for (const { numbers, missing } of columns) {
      copy(numbers, from, from + count, at);
      if (missing) for (let i = 0; i < count; i++) if (missing[from + i]) setCell(at + i, null);
      at += count;
    }
    if (times) copy(times, from, from + count, at);
    if (slots) heap.u32.set(slots.subarray(from, from + count), exchange.slots);
    const isDone = this.end(calls._takeExchange(this.address, count) !== 0);
    return { end: from + heap.f64[exchange.status + enums.Status.taken], isDone };
  }

  horizon(): number {
    return calls._horizonOf(this.address);
  }

  now(): number {
    return this.handle.now();
  }

  setTransitions(pairs: readonly number[]): void {
    checked(this.handle.setTransitions(pairs));
  }

  // Memory.

  roomFor(slot: number, events: number, ordered: boolean): number {
    return checked(calls._roomFor(this.address, slot, events, +ordered));
  }

  ampleRoomFor(events: number, ordered: boolean): number {
    return checked(this.handle.ampleRoomFor(events, ordered));
  }

  prove(bytes: number, slots: number): void {
    checked(this.handle.prove(bytes, slots));
  }

  // Other changes.

  replaceLast(slot: number, value: number | null): boolean {
    return checked(this.handle.replaceLast(slot >>> 0, value ?? 0, value === null));
  }

  clear(cursor: number): void {
    checked(this.handle.clear(cursor));
  }

  rewind(): void {
    checked(this.handle.rewind());
  }

  merge(other: Engine, slots: Uint32Array, codes: readonly number[], now: number, trial: boolean): void {
    this.end(this.handle.merge(other.handle, slots, codes, now, trial));
  }

  // Questions.

  /** Drains the inbox and reads one window, into where `resultAt` looks. */
  read(cursor: number, slot: number, now: number, only: number, last: number): void {
    this.end(calls._readResults(this.address, cursor, slot, now, only, last));
  }

  ask(question: Question, slots: ArrayLike<number>): Reply {
    return reply(() => this.handle.sendAnswer(question, slots));
  }

  /** See cpp/engine/query/partials.hpp. */
  pieces(question: Question, slots: ArrayLike<number>, areWhole: boolean): { group: number; bytes: Uint8Array }[] {
    const all = join(receivePieces(() => this.handle.sendPieces(question, slots, areWhole)));
    const view = new DataView(all.buffer);
    const count = view.getUint32(all.length - 4, true);
    const word = (i: number): number => (i < 0 ? 0 : view.getUint32(all.length - 4 - 8 * count + 4 * i, true));
    return Array.from({ length: count }, (_, i) => ({
      group: word(2 * i),
      bytes: all.subarray(word(2 * i - 1), word(2 * i + 1)),
    }));
  }

  askPieces(question: Question, pieces: readonly Uint8Array[]): Reply {
    return reply(() => this.handle.sendAnswerOfPieces(question, join(pieces)));
  }

  /** A `from` of NaN stands for the default. */
  rangeOf(question: Question): [from: number, to: number] {
    const [from, to] = receiveNumbers(() => this.handle.sendRange(question));
    return [from, to];
  }

  /** The drawer nearest to a time. */
  drawerAt(now: number, time: number): Drawer {
    const [from, to, level, lostBefore] = receiveNumbers(() => this.handle.sendDrawer(now, time));
    return { from, to, level, lostBefore };
  }

  forgottenBy(time: number): Float64Array {
    return receiveNumbers(() => this.handle.sendForgottenBy(time));
  }

  /** Two times for each slot: of its events from `time` on, none is before the first, or after the second. */
  extents(slots: ArrayLike<number>, time: number): Float64Array {
    return receiveNumbers(() => this.handle.sendExtents(slots, time));
  }

  longestIdle(time: number, most: number): Float64Array {
    return receiveNumbers(() => this.handle.sendLongestIdle(time, most));
  }

  itemCodes(): Float64Array {
    return receiveNumbers(() => this.handle.sendItems());
  }

  // Snapshots.

  liveSlots(): Float64Array {
    return receiveNumbers(() => this.handle.sendSlots());
  }

  inherited(): Float64Array {
    return receiveNumbers(() => this.handle.sendInherited());
  }

  stateSize(): number {
    return checked(this.handle.stateSize());
  }

  save(): Uint8Array[] {
    return receivePieces(() => this.handle.sendState());
  }

  load(state: Uint8Array, version: number, seriesCount: number): void {
    this.handle.load(state, version, seriesCount);
    check();
  }
}
