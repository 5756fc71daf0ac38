import { batchOf, type StreamEvent } from '../input/batch.js';
import { type Keys, tooManyKeys } from '../keys/keys.js';
import { settle, writeBatch, writeRuling } from './batch-writer.js';
import { forgetLongestIdle, slotsIdleBy } from './key-limit.js';
import type { Stream } from './stream.js';

/** Where each slot of the other goes. */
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
    const [idle, idleThere] = [stream, other].map((it) =>
      slotsIdleBy(it, now, it === stream ? added : [], theirs.length),
    );
    for (const slot of theirs) if (!idleThere.has(slot)) idle.delete(slots[slot]);
    if (keys.size - idle.size > keys.max) throw tooManyKeys(keys.max);
  }
  return slots;
}

/** The other's codes for items that have other codes here, each followed by that. */
function codesFor({ items }: Stream, other: Stream): number[] {
  const pairs = items.isExact ? other.items.entries().map(([code, item]) => [code, items.intern(item)]) : [];
  return pairs.filter(([theirs, ours]) => theirs !== ours).flat();
}

/** Adds the other's series and moves the engine on to `now`, or throws and changes nothing. A `trial` only checks. */
export function absorb(stream: Stream, other: Stream, now: number, trial = false): void {
  const [theirs, ours] = [other.engine, stream.engine];
  const added: number[] = [];
  let keepsAdded = false;
  stream.inbox.close();
  stream.config.zone?.cover(ours, now);
  try {
    ours.merge(theirs, slotsFor(stream, other, now, added), codesFor(stream, other), now, trial);
    keepsAdded = !trial;
  } finally {
    if (!keepsAdded) for (const slot of added.reverse()) stream.keys?.release(slot);
  }
  stream.findHorizon();
}

/** As if `stream` had seen the events of both. Their options must agree. */
export function merge(stream: Stream, other: Stream): void {
  const { clock, gate, items, epoch } = stream;
  stream.noteHeard();
  stream.current();
  if (other.gate.isUnsettled && !other.isPaused) settle(other);
  const { waiting, provisional } = other.gate;
  const recode = (code: number | null): number | null =>
    code === null || other.items.itemOf(code) === code ? code : items.parse(other.items.itemOf(code));
  const recoded = (events: readonly StreamEvent[]): StreamEvent[] =>
    events.map(({ key, fields, time }) => ({ key, fields: fields.map(recode), time }));
  // A fast sender's first events, on either side, must not expire those of an object that is on time.
  if (provisional && gate.isOnTime) {
    gate.forgetFirstEvents();
    return writeBatch(stream, batchOf(recoded([...provisional, ...waiting])), 'ms');
  }
  if (gate.provisional && other.gate.isOnTime) writeRuling(stream, batchOf([]), () => gate.takeBack());
  const own = clock.now === -Infinity ? [] : gate.provisional;
  const theirs = other.clock.now === -Infinity ? gate.provisional && [] : provisional;
  const now = Math.max(stream.expiryTime, other.sync().now());
  const closesSteps = stream.config.onStep !== undefined && now >= stream.horizon;
  if (closesSteps || stream.watcher) absorb(stream, other, now, true);
  stream.watcher?.merge(other, now);
  if (closesSteps) {
    // The other has reported its own share of the steps that this closes.
    clock.reach(now);
    if (!stream.engine.advance(now)) stream.deliverSlice();
    // The keys whose last step that closed must give up their places.
    if (stream.epoch === epoch) stream.drain();
    if (stream.epoch !== epoch) return;
    other.sync();
  }
  absorb(stream, other, Math.max(now, other.engine.now()));
  gate.provisional = own && theirs && [...own, ...recoded(theirs)];
  gate.countDropped(other.gate.ahead - waiting.length);
  clock.count += other.clock.count;
  if (other.clock.save().turnedLive) clock.turnLive();
  const reached = stream.config.settings.clockByKey ? other.clock.now : stream.engine.now();
  if (reached > clock.now) clock.reach(reached);
  stream.sync();
  forgetLongestIdle(stream);
  writeBatch(stream, batchOf(recoded(waiting)), 'ms');
}
