import { LIMITS } from '../limits.js';
import { setCell } from './cells.js';
import { calls, check, enums, exchange, heap } from './module.js';

/** Whether it is a possible one in any unit. */
const isSurelyATime = (times: Float64Array, at: number): boolean => Math.abs(times[at]) < LIMITS.time / 1000;

export interface InboxClock<Unit> {
  readonly now: number;
  /** Whether `now` can move between calls. */
  readonly runs: boolean;
  tryAccept(times: Float64Array, at: number, unit: Unit | 'ms'): boolean;
  tryStamp(times: Float64Array, at: number): boolean;
}

/** How `tryWrite` fills the fields of an event. */
export interface ValueRule {
  /** The least value that it takes. With NaN it takes none. */
  least: number;
  /** Whether the second field is y. */
  hasY: boolean;
  /** A field that it leaves 0, or -1. */
  zeroField: number;
}

/**
 * Where a push writes its event without calling the module (cpp/engine/ingest/inbox.hpp). The module takes the events
 * when it is full, or at a read. Their memory is reserved beforehand, so that cannot fail.
 */
export class Inbox<Unit = unknown> {
  /** Where the next event's first field goes in `heap.f64`, and where the room for them ends. */
  cursor = 0;
  limit = 0;
  /** The module is ready for the slots below this. */
  slotCount = 0;
  /** Whether the room is enough for late events too. They need more, so it is asked for once there has been one. */
  takesLate = false;
  /** Whether the room is for one event, that must be drained at once. */
  isForOne = false;
  /** Whether a read may have listeners to run. */
  mayOweNews = false;
  private start = 0;
  /** Where the events start that `takeWritten` has not given. */
  private unseen = 0;
  /** From one field to the next. */
  private stride = 0;
  /** From the first field to the time and y in `heap.f64`, and to the slot in `heap.u32`; 0 for what is not read. */
  private timeOffset = 0;
  private yOffset = 0;
  private slotOffset = 0;
  private readonly least: number;

  constructor(
    private readonly address: number,
    private readonly clock: InboxClock<Unit>,
    private readonly unit: Unit,
    private readonly rule: ValueRule,
  ) {
    this.least = rule.least;
  }

  /**
   * Writes a value whose key has a slot, if nothing about it needs parsing or thought; `y` is NaN if there is none. It
   * is small enough to be inlined, so that the numbers are never boxed.
   */
  tryWrite(slot: number, value: unknown, y: number, time: unknown, unit: Unit = this.unit): boolean {
    const { cursor, yOffset } = this;
    if (cursor >= this.limit || typeof value !== 'number' || !(value >= this.least)) return false;
    const { f64 } = heap;
    if (yOffset !== 0) {
      if (y !== y) return false;
      f64[(cursor + yOffset) | 0] = y;
    }
    const at = (cursor + this.timeOffset) | 0;
    if (typeof time === 'number') {
      f64[at] = time;
      if (!(at === cursor ? isSurelyATime(f64, at) : this.clock.tryAccept(f64, at, unit))) return false;
    } else if (time !== undefined || (at !== cursor && !this.clock.tryStamp(f64, at))) return false;
    f64[cursor] = value;
    if (this.slotOffset !== 0) heap.u32[(cursor + this.slotOffset) | 0] = slot;
    this.cursor = (cursor + 1) | 0;
    return true;
  }

  /** Puts the numbers at some `places` in a row where the next event's fields go. NaN is a missing value. */
  tryStage(row: Float64Array, places: readonly number[], mayLack: boolean): boolean {
    const { cursor, stride } = this;
    if (cursor >= this.limit) return false;
    const { f64 } = heap;
    for (let i = 0, at = cursor; i < places.length; i++, at = (at + stride) | 0) {
      const number = (f64[at] = row[places[i]]);
      if (number !== number && mayLack === false) return false;
    }
    return true;
  }

  /** Makes an event of what has just been staged. Its time is in milliseconds, or NaN if it has none. */
  tryFinish(slot: number, time: number): boolean {
    const { cursor, timeOffset, clock } = this;
    const { f64 } = heap;
    if (timeOffset !== 0) {
      const at = (cursor + timeOffset) | 0;
      f64[at] = time;
      if (!(time === time ? clock.tryAccept(f64, at, 'ms') : clock.tryStamp(f64, at))) return false;
    }
    heap.u32[(cursor + this.slotOffset) | 0] = slot;
    this.cursor = (cursor + 1) | 0;
    return true;
  }

  /** For an event that the clock has accepted, once there is room. */
  write(slot: number, fields: readonly (number | null)[], time: number): void {
    const cursor = this.cursor++;
    if (this.timeOffset !== 0) heap.f64[cursor + this.timeOffset] = time;
    if (this.slotOffset !== 0) heap.u32[cursor + this.slotOffset] = slot;
    for (let i = 0; i < fields.length; i++) setCell(cursor + i * this.stride, fields[i]);
  }

  /** The events since the last call, of a stream with keys and times. */
  takeWritten(): { slots: Uint32Array; times: Float64Array } {
    const { unseen, cursor, slotOffset, timeOffset } = this;
    this.unseen = cursor;
    return {
      slots: heap.u32.slice(unseen + slotOffset, cursor + slotOffset),
      times: heap.f64.slice(unseen + timeOffset, cursor + timeOffset),
    };
  }

  /** Drains it and reads a window, if that is quick. `only` is the index of one statistic, or -1 for all. */
  tryRead(slot: number, only: number): boolean {
    return calls._tryReadResults(this.address, this.cursor, slot, this.clock.now, only) !== 0;
  }

  /** The same with no look at the clock, if nothing but its own events can have happened since it was reopened. */
  tryReadAsItIs(slot: number, only: number): boolean {
    const { clock } = this;
    return (
      this.limit !== 0 &&
      this.mayOweNews === false &&
      clock.runs !== true &&
      calls._tryReadResults(this.address, this.cursor, slot, clock.now, only) !== 0
    );
  }

  /** How many events it has had since it was reopened. */
  get written(): number {
    return this.cursor - this.start;
  }

  /** Gives up the room, which any change but the inbox's own events may use. */
  close(): void {
    this.limit = 0;
  }

  /** Makes room for at least one event for `slot`, or throws. It must be drained. */
  reopen(slot: number): void {
    this.close();
    const events = calls._grantEvents(this.address, slot, Number(!this.takesLate));
    const [{ f64 }, { status }, { Status }] = [heap, exchange, enums];
    // The module has started afresh even if it then found no room.
    const cursor = (this.cursor = this.unseen = f64[status + Status.cursor] | 0);
    this.start = cursor;
    check();
    const stride = (this.stride = f64[status + Status.stride] | 0);
    const slots = f64[status + Status.slots] | 0;
    const { hasY, zeroField } = this.rule;
    this.limit = cursor + events;
    this.isForOne = events === 1;
    this.timeOffset = f64[status + Status.timeOffset] | 0;
    this.yOffset = hasY ? stride : 0;
    this.slotOffset = slots === 0 ? 0 : slots - cursor;
    this.slotCount = f64[status + Status.slotCount] | 0;
    if (zeroField >= 0) f64.fill(0, cursor + zeroField * stride, cursor + zeroField * stride + events);
  }
}
