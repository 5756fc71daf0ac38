import { calls, check, checked, exchange, heap } from '../engine/module.js';

/**
 * Where a push writes its event without calling the module (cpp/engine/stream/inbox.hpp). The module takes the events
 * when it is full, or at a read. Their memory is reserved beforehand, so that cannot fail.
 */
export class Inbox {
  /** Where the next value goes in `heap.f64`, and where the room for them starts and ends. */
  cursor = 0;
  start = 0;
  limit = 0;
  /** From a value to its time and its y in `heap.f64`, and to its slot in `heap.u32`; 0 for what is not read. */
  timeOffset = 0;
  yOffset = 0;
  slotOffset = 0;
  /** The module is ready for the slots below this. */
  slotCount = 0;
  /** Whether the room is enough for late events too. They need more, so it is asked for once there has been one. */
  takesLate = false;
  /** Whether the room is for one event, that must be drained at once. */
  isForOne = false;

  constructor(private readonly address: number) {}

  /** Has the module take what was written, and move on to `now`. */
  drain(now = -Infinity): void {
    calls._drainInbox(this.address, this.cursor, now);
    check();
  }

  /** Gives up the room, which any change but the inbox's own events may use. It must be drained. */
  close(): void {
    this.limit = 0;
  }

  /** Makes room for at least one event for `slot`, or throws. It must be drained. */
  reopen(slot: number): void {
    this.close();
    const events = calls._grantEvents(this.address, slot, Number(!this.takesLate));
    const { f64 } = heap;
    const at = exchange.results;
    // The module has started afresh even if it then found no room.
    this.cursor = this.start = f64[at] >>> 3;
    checked(events);
    this.limit = this.cursor + events;
    this.isForOne = events === 1;
    this.timeOffset = f64[at + 1] | 0;
    this.yOffset = f64[at + 2] | 0;
    this.slotOffset = f64[at + 3] === 0 ? 0 : (f64[at + 3] >>> 2) - this.cursor;
    this.slotCount = f64[at + 4] | 0;
  }
}
