// The way in for many events at once, and for any that the gate must judge.
import type { EventColumns } from '../bridge/engine.js';
import type { Ruling } from '../clock/ruling.js';
import { type Batch, batchOf, sliceOf, type StreamEvent } from '../input/batch.js';
import { checkResolution } from '../input/duration.js';
import type { TimeUnit } from '../input/time.js';
import { admitted, callOf } from './admitted.js';
import { checkKeyLimit, forgetLongestIdle } from './key-limit.js';
import { reportDrop } from './news.js';
import type { Stream } from './stream.js';
import type { Watcher } from './watcher.js';

/** Zero between calls. */
let eventsBySlot = new Uint32Array(0);

function roomForKeys({ engine }: Stream, slotCount: number, slots: Uint32Array, ordered: boolean): number {
  const ample = engine.ampleRoomFor(slots.length, ordered);
  if (ample < Infinity) return ample;
  if (eventsBySlot.length < slotCount) eventsBySlot = new Uint32Array(Math.ceil(slotCount * 1.5));
  const counts = eventsBySlot;
  const touched: number[] = [];
  for (let i = 0; i < slots.length; i++) if (counts[slots[i]]++ === 0) touched.push(slots[i]);
  try {
    return touched.reduce((bytes, slot) => bytes + engine.roomFor(slot, counts[slot], ordered), 0);
  } finally {
    for (const slot of touched) counts[slot] = 0;
  }
}

/** Lets the watcher look at what the event at `from` passes, and gives the next event that it must look before. */
function nextStop(watcher: Watcher, times: Float64Array, from: number, length: number): number {
  if (times[from] >= watcher.next) watcher.pass(times[from]);
  const { next } = watcher;
  let stop = from + 1;
  while (stop < length && times[stop] < next) stop++;
  return stop;
}

function send(stream: Stream, events: EventColumns, length: number): void {
  const { engine, epoch, watcher } = stream;
  const { slots, times } = events as Required<EventColumns>;
  for (let end = 0, stop = watcher ? 0 : length, isDone = true; end < length || !isDone;) {
    if (watcher && isDone && end === stop) stop = nextStop(watcher, times, end, length);
    const [from, now] = [end, watcher ? engine.now() : NaN];
    ({ end, isDone } = engine.take(events, from, stop));
    watcher?.note(slots.subarray(from, end), times.subarray(from, end), now);
    stream.deliverSlice();
    if (stream.epoch !== epoch) return;
  }
  stream.horizon = -Infinity;
  stream.drain();
  if (stream.epoch === epoch) forgetLongestIdle(stream);
}

/** For a caller's batch, which may come from a listener. */
export function pushBatch(stream: Stream, batch: Batch, onWritten?: () => void): void {
  stream.change(() => {
    if (batch.length > 0) stream.noteHeard();
    stream.readClock();
    if (batch.times) stream.gate.checkAbsentTimes(batch.times);
    writeBatch(stream, batch, stream.config.options.timeUnit);
    onWritten?.();
  });
}

/**
 * Takes in all of a batch, or throws and changes nothing. It needs no grant, since its keys and times are known. `only`
 * is its one event, if that came alone.
 */
export function writeBatch(stream: Stream, given: Batch, unit: TimeUnit, only?: StreamEvent): void {
  const { gate, keys } = stream;
  if (given.length === 0) return void stream.sync();
  if (stream.diversion) return stream.diversion.writeBatch(given, unit);
  // An event must not wait if it could then be refused, when its push has returned.
  const settles = keys !== undefined && keys.size + gate.waiting.length + given.length > keys.max;
  const needsTimes = stream.engine.handle.takesTimes();
  writeRuling(stream, given, needsTimes ? () => gate.admit(callOf(given, unit, only, settles)) : undefined);
}

/** For a read: writes or drops the events that wait on a jump within the past. */
export function settle(stream: Stream): void {
  if (stream.diversion) stream.diversion.settle();
  else writeRuling(stream, batchOf([]), () => stream.gate.settle());
}

/** A feed hears of a late event from the push, which for one that waited is long over. */
function tellFeedsOfLate(stream: Stream, { parts }: Ruling<StreamEvent>, from: number): void {
  let now = from;
  for (const part of parts) {
    if (Array.isArray(part)) continue;
    if (part.watchDrop && stream.engine.handle.leavesAt(part.time) <= now)
      stream.listeners.add(part.watchDrop(), 'late');
    now = Math.max(now, part.time);
  }
}

/** Without `judge`, the rows need no times. */
export function writeRuling(stream: Stream, given: Batch, judge?: () => Ruling<StreamEvent>): void {
  const engine = stream.sync();
  const { clock, gate, keys, config } = stream;
  const { size, duration } = config.settings;
  const hasCounters = stream.schema.columns.counters.length > 0;
  const before = gate.checkpoint();
  const added: number[] = [];
  let batch = given;
  let ruling: Ruling<StreamEvent> | undefined;
  let slots: Uint32Array | undefined;
  let from = clock.now;
  stream.inbox.close();
  try {
    ruling = judge?.();
    if (ruling) batch = admitted(given, ruling);
    if (ruling?.restarts) from = -Infinity;
    const first = batch.times?.numbers[0] ?? clock.now;
    const ordered = !batch.times || (batch.times.ordered && first >= from);
    checkResolution(duration, clock.now);
    if (gate.isUnsettled) for (const { time } of gate.waiting) checkResolution(duration, time);
    config.zone?.cover(engine, Math.min(Math.max(from, first), clock.now), clock.now);
    if (keys) {
      slots = keys.slotsOf(batch.keys ?? [], added);
      checkKeyLimit(stream, batch, slots, ruling?.restarts ? [...keys.slots()] : added);
      engine.prove(roomForKeys(stream, keys.slotCount, slots, ordered), keys.slotCount);
    } else {
      // What the batch itself would push out again need not go in.
      if (size && batch.length > size && !config.followsTime && !hasCounters)
        batch = sliceOf(batch, batch.length - size);
      engine.prove(engine.roomFor(0, batch.length, ordered), 1);
    }
    if (ruling?.restarts) {
      const late = engine.handle.late();
      engine.rewind();
      engine.handle.setLate(late);
      stream.watcher?.restart();
    }
  } catch (error) {
    gate.rollBack(before);
    for (const slot of added.reverse()) keys?.release(slot);
    throw error;
  }
  if (hasCounters) engine.handle.setTiesGoByArrival(clock.hasStamped);
  if (ruling) {
    for (const event of ruling.dropped) reportDrop(stream, 'ahead', event);
    tellFeedsOfLate(stream, ruling, from);
  }
  send(stream, { columns: batch.columns, times: ruling && batch.times?.numbers, slots }, batch.length);
  if (ruling?.error) throw ruling.error;
}
