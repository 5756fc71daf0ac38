import type { Ruling } from '../clock/ruling.js';
import { checkResolution } from '../input/duration.js';
import { admitted, callOf } from './admitted.js';
import { sendRows } from './exchange.js';
import { calls, check, checked, exchange, heap, native, receiveNumbers } from '../engine/module.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { type Batch, batchOf, sliceOf, type StreamEvent } from '../input/batch.js';
import type { TimeUnit } from '../input/time.js';
import { type Keys, tooManyKeys } from './keys.js';
import type { Stream } from './stream.js';

/** Zero between calls. */
let eventsBySlot = new Uint32Array(0);

function roomForKeys({ address }: Stream, keys: Keys, slots: Uint32Array, ordered: number): number {
  const ample = checked(calls._ampleRoomFor(address, slots.length, ordered));
  if (ample < Infinity) return ample;
  if (eventsBySlot.length < keys.slotCount) eventsBySlot = new Uint32Array(Math.ceil(keys.slotCount * 1.5));
  const counts = eventsBySlot;
  const touched: number[] = [];
  for (let i = 0; i < slots.length; i++) if (counts[slots[i]]++ === 0) touched.push(slots[i]);
  let bytes = 0;
  for (const slot of touched) {
    bytes += calls._roomFor(address, slot, counts[slot], ordered);
    counts[slot] = 0;
  }
  return checked(bytes);
}

/** The slots that will have nothing left at `time`, unless events come. */
export function slotsEmptyBy(stream: Stream, time: number): Set<number> {
  return new Set(stream.config.followsTime ? receiveNumbers(() => native().sendEmptyBy(stream.engine, time)) : []);
}

/** Keys that will have expired by the end of the batch do not count toward `maxKeys`. */
function checkKeyCount(stream: Stream, keys: Keys, batch: Batch, slots: Uint32Array, empty: readonly number[]): void {
  if (keys.size <= keys.max) return;
  const { engine, clock, config } = stream;
  const expiring = new Set([...slotsEmptyBy(stream, clock.now), ...empty]);
  const { numbers, missing } = batch.values;
  slots.forEach((slot, i) => {
    if (!expiring.has(slot)) return;
    const hasValue = !missing?.[i] && !(config.options.nan === 'skip' && Number.isNaN(numbers[i]));
    const time = config.followsTime ? batch.times?.numbers[i] : undefined;
    if (time === undefined || native().emptyAfter(engine, time, hasValue) > clock.now) expiring.delete(slot);
  });
  if (keys.size - expiring.size > keys.max) throw tooManyKeys(keys.max);
}

/** Where the run from `from` ends that the module can take with no step closing in it. */
function endBeforeHorizon({ config, horizon, engine }: Stream, times: Float64Array, from: number): number {
  let end = from;
  if (!config.lateMovesHorizon) while (end < times.length && times[end] < horizon) end++;
  else
    for (let now = native().now(engine); end < times.length && times[end] < horizon; now = times[end - 1])
      if (times[end++] < now) break;
  return Math.max(end, from + 1);
}

function send(stream: Stream, batch: Batch, times: Float64Array | undefined, slots: Uint32Array | undefined): void {
  const { address, epoch, config } = stream;
  const rows = { values: batch.values, ys: stream.takesPairs ? batch.ys : undefined, times };
  const { length } = batch.values.numbers;
  for (let from = 0, end = 0; from < length;) {
    if (from === end && config.onStep && times) {
      if (config.lateMovesHorizon) stream.findHorizon();
      stream.reach(times[from]);
      if (stream.epoch !== epoch) return;
      end = endBeforeHorizon(stream, times, from);
    } else if (from === end) end = length;
    const to = Math.min(from + exchange.size, end);
    sendRows(rows, from, to);
    if (slots) heap.u32.set(slots.subarray(from, to), exchange.slots);
    calls._takeExchange(address, to - from);
    check();
    from = to;
    stream.takeDrops();
    stream.deliverSlice();
    if (stream.epoch !== epoch) return;
  }
  stream.findHorizon();
  stream.sync();
}

/**
 * Takes in all of a batch, or throws and changes nothing. It needs no grant, since its keys and times are known. `only`
 * is its one event, if that came alone.
 */
export function writeBatch(stream: Stream, given: Batch, unit: TimeUnit, only?: StreamEvent): void {
  const { gate, keys, config } = stream;
  const { length } = given.values.numbers;
  if (length === 0) return void stream.sync();
  const needsTimes = config.followsTime || config.settings.counter || anyHas(config.stats, Trait.takesTimes);
  // An event must not wait if it could then be refused, when its push has returned.
  const settles = keys !== undefined && keys.size + gate.waiting.length + length > keys.max;
  writeRuling(stream, given, needsTimes ? () => gate.admit(callOf(given, unit, only, settles)) : undefined);
}

/** For a read: writes or drops the events that wait on a jump within the past. */
export function settle(stream: Stream): void {
  writeRuling(stream, batchOf([]), () => stream.gate.settle());
}

/** A feed hears of a late event from the push, which for one that waited is long over. */
function tellFeedsOfLate({ outbox, config }: Stream, { parts }: Ruling<StreamEvent>, from: number): void {
  let now = from;
  for (const part of parts) {
    if (Array.isArray(part)) continue;
    if (part.watchDrop && part.time <= now - config.span) outbox.add(part.watchDrop(), 'late');
    now = Math.max(now, part.time);
  }
}

/** Without `judge`, the rows need no times. */
function writeRuling(stream: Stream, given: Batch, judge?: () => Ruling<StreamEvent>): void {
  const engine = stream.sync();
  const { clock, gate, keys, config, address } = stream;
  const { size, duration, counter } = config.settings;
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
    const { length } = batch.values.numbers;
    const first = batch.times?.numbers[0] ?? clock.now;
    const ordered = Number(!batch.times || (batch.times.ordered && first >= from));
    checkResolution(duration, clock.now);
    if (gate.isUnsettled) for (const { time } of gate.waiting) checkResolution(duration, time);
    config.zone?.cover(engine, Math.min(Math.max(from, first), clock.now), clock.now);
    if (keys) {
      slots = keys.slotsOf(batch.keys ?? [], added);
      checkKeyCount(stream, keys, batch, slots, ruling?.restarts ? [...keys.slots()] : added);
    } else if (size && length > size && !config.followsTime && !counter) {
      // What the batch itself would push out again need not go in.
      batch = sliceOf(batch, length - size);
    }
    const room =
      keys && slots
        ? roomForKeys(stream, keys, slots, ordered)
        : calls._roomFor(address, 0, batch.values.numbers.length, ordered);
    calls._proveRoom(address, checked(room), keys?.slotCount ?? 1);
    check();
    if (ruling?.restarts) {
      const late = native().late(engine);
      checked(native().clear(engine, true));
      stream.lateBefore += late;
    }
  } catch (error) {
    gate.rollBack(before);
    for (const slot of added.reverse()) keys?.release(slot);
    throw error;
  }
  if (counter) native().setTiesGoByArrival(engine, clock.hasStamped);
  if (ruling) {
    if (ruling.restarts) stream.horizon = -Infinity;
    for (const event of ruling.dropped) stream.reportDrop('ahead', event);
    tellFeedsOfLate(stream, ruling, from);
  }
  send(stream, batch, ruling && batch.times?.numbers, slots);
  if (ruling?.error) throw ruling.error;
}
