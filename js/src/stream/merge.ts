import { calls, check, native, withCopyInModule } from '../engine/module.js';
import { batchOf } from '../input/batch.js';
import { settle, slotsEmptyBy, writeBatch } from './batch-writer.js';
import { type Keys, tooManyKeys } from './keys.js';
import type { Stream } from './stream.js';

/** Where each slot of the other goes. Keys that will have expired by `now` do not count toward `maxKeys`. */
function slotsFor(stream: Stream, other: Stream, now: number, added: number[]): Uint32Array {
  const { keys } = stream;
  if (!keys) return Uint32Array.of(0);
  const theirKeys = other.keys as Keys;
  const theirs = theirKeys.slots();
  const ours = keys.slotsOf(
    Array.from(theirs, (slot) => theirKeys.keyOf(slot)),
    added,
  );
  const slots = new Uint32Array(theirKeys.slotCount);
  theirs.forEach((slot, i) => (slots[slot] = ours[i]));
  if (keys.size > keys.max) {
    const [expiring, expiringThere] = [new Set([...slotsEmptyBy(stream, now), ...added]), slotsEmptyBy(other, now)];
    for (const slot of theirs) if (!expiringThere.has(slot)) expiring.delete(slots[slot]);
    if (keys.size - expiring.size > keys.max) throw tooManyKeys(keys.max);
  }
  return slots;
}

/** The other's codes for items that have other codes here, each followed by that. */
function recode({ items }: Stream, other: Stream): Float64Array {
  const pairs = items.isExact ? other.items.entries().map(([code, item]) => [code, items.intern(item)]) : [];
  return Float64Array.from(pairs.filter(([theirs, ours]) => theirs !== ours).flat());
}

/** Adds the other's series and moves the module on to `now`, or throws and changes nothing. A `trial` only checks. */
export function absorb(stream: Stream, other: Stream, now: number, trial = false): void {
  const [theirs, ours] = [other.engine, stream.engine];
  const added: number[] = [];
  const releaseAdded = (): void => added.reverse().forEach((slot) => stream.keys?.release(slot));
  stream.inbox.close();
  stream.config.zone?.cover(ours, now);
  try {
    withCopyInModule(slotsFor(stream, other, now, added), (slots) => {
      withCopyInModule(recode(stream, other), (codes) => {
        const room = native().roomToMerge(ours, theirs, slots);
        check();
        calls._proveRoom(stream.address, room, stream.keys?.slotCount ?? 1);
        check();
        if (trial) return releaseAdded();
        added.length = 0;
        stream.inbox.drain(now);
        native().merge(ours, theirs, slots, codes);
      });
    });
  } catch (error) {
    releaseAdded();
    throw error;
  }
  stream.findHorizon();
}

/** As if `stream` had seen the events of both. Their options must agree. */
export function merge(stream: Stream, other: Stream): void {
  const { clock, gate, epoch } = stream;
  stream.noteHeard();
  stream.current();
  if (other.gate.isUnsettled && !other.isPaused) settle(other);
  const now = Math.max(clock.now, native().now(other.sync()));
  if (stream.config.onStep && now >= stream.horizon) {
    // The other has reported its own share of the steps that this closes.
    absorb(stream, other, now, true);
    stream.reach(now);
    if (stream.epoch !== epoch) return;
    clock.reach(now);
    // The keys whose last step that closed must give up their places.
    stream.sync();
    other.sync();
  }
  absorb(stream, other, Math.max(now, native().now(other.engine)));
  const { waiting } = other.gate;
  gate.forgetFirstEvents();
  gate.countDropped(other.gate.ahead - waiting.length);
  stream.lateBefore += other.lateBefore;
  clock.count += other.clock.count;
  if (other.clock.save().turnedLive) clock.turnLive();
  if (native().now(stream.engine) > clock.now) clock.reach(native().now(stream.engine));
  const recoded = (value: number | null): number | null =>
    value !== null && stream.items.takesText ? stream.items.parse(other.items.itemOf(value)) : value;
  writeBatch(
    stream,
    batchOf(waiting.map(({ key, value, y, time }) => ({ key, value: recoded(value), y, time }))),
    'ms',
  );
}
