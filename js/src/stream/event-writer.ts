// The way in for one event that `Inbox.tryWrite` has declined, and for time.
import { checkUnit } from '../clock/time-checks.js';
import { batchOf, type StreamEvent } from '../input/batch.js';
import { checkResolution } from '../input/duration.js';
import { checkFirstTime } from '../input/time-unit.js';
import { parseTime, type TimeUnit } from '../input/time.js';
import { NO_SLOT } from '../keys/keys.js';
import { writeBatch } from './batch-writer.js';
import type { Stream } from './stream.js';

/** Before an event is parsed, since that may add items. */
export function prepare(stream: Stream): void {
  stream.checkAlive();
  if (stream.items.needsSweep === true) stream.sweepItems();
}

/** Whether the unit of the next time must be checked by its size. A running clock has a check of its own. */
export function awaitsFirstTime({ clock, config }: Stream): boolean {
  return clock.now === -Infinity && !clock.runs && config.spanIsText;
}

/** Looks at how a time was spelled, if it is the first. `unit` is the caller's own, if it has one. */
export function noteSpelling(stream: Stream, time: unknown, unit?: TimeUnit): void {
  const { options, isUnitExplicit } = stream.config;
  if (stream.clock.now !== -Infinity) return;
  stream.gate.noteFirstTimes([time]);
  if (time !== undefined && awaitsFirstTime(stream)) {
    checkFirstTime(time, unit ?? options.timeUnit, isUnitExplicit || unit !== undefined);
  }
}

export function parseEventTime(stream: Stream, time: unknown): number {
  const { options, timeLimit, zone } = stream.config;
  noteSpelling(stream, time);
  return parseTime(time, options.timeUnit, timeLimit, zone);
}

/** Whether an event at this time, or with none if it is NaN, is sure not to be late. */
export function isNeverLate({ clock, neverLateWithin }: Stream, time: number): boolean {
  return neverLateWithin >= 0 && (time !== time ? !clock.source : !(time < clock.now - neverLateWithin));
}

/**
 * Takes in one parsed event, or throws and changes nothing. `unit` is what its time was read in, and `expectsTime`
 * tells a time that was `undefined` from none.
 */
export function writeEvent(stream: Stream, event: StreamEvent, unit: TimeUnit, expectsTime = false): void {
  const { gate, keys, epoch } = stream;
  const { time, watchDrop } = event;
  stream.noteHeard();
  stream.readClock();
  if (expectsTime && Number.isNaN(time)) gate.checkAbsentTimes();
  if (stream.diversion) return stream.diversion.writeEvent(event, unit);
  // A feed must hear at once if the event is too late, while it still has the record.
  const isWatched = watchDrop && !gate.isUnsettled && !isNeverLate(stream, time);
  const lateBefore = isWatched ? stream.sync().handle.late() : NaN;
  const mayPassMaxKeys = keys !== undefined && keys.size >= keys.max && keys.find(event.key) === NO_SLOT;
  if (mayPassMaxKeys || !gate.isRoutine(time) || !tryRoutine(stream, event))
    writeBatch(stream, batchOf([event]), unit, event);
  if (isWatched && stream.epoch === epoch && stream.sync().handle.late() > lateBefore) {
    stream.listeners.add(watchDrop(), 'late');
  }
}

/** It declines an event that the watcher must look before. */
function tryRoutine(stream: Stream, event: StreamEvent): boolean {
  const { key, fields, time } = event;
  const { config, clock, inbox, keys, gate, epoch } = stream;
  const wasStamped = Number.isNaN(time);
  const at = wasStamped ? clock.stamp() : time;
  if (stream.watcher !== undefined && at >= stream.watcher.next) return false;
  const isLate = config.followsTime && at < clock.now;
  checkResolution(config.settings.duration, at);
  const mayOutgrow = keys !== undefined && keys.nextSlot >= inbox.slotCount && keys.find(key) === NO_SLOT;
  const needsRoom = inbox.cursor >= inbox.limit || (isLate && !inbox.takesLate) || mayOutgrow;
  // The engine must know `now` to judge a late event.
  if (needsRoom || (isLate && (clock.floor === Infinity || clock.source))) stream.sync();
  let slot = keys ? keys.find(key) : 0;
  const isNewKey = keys !== undefined && slot === NO_SLOT;
  if (isNewKey) slot = keys.nextSlot;
  if (needsRoom) {
    inbox.takesLate ||= isLate;
    keys?.noteLookups(inbox.written);
    inbox.reopen(slot);
  }
  const reachesHorizon = config.followsTime && at >= stream.horizon;
  if (reachesHorizon) config.zone?.cover(stream.engine, at);
  if (isNewKey) keys.add(key);
  gate.accept(wasStamped || event.watchDrop ? { key, fields, time: at } : event, wasStamped);
  if (stream.schema.columns.counters.length > 0) stream.engine.handle.setTiesGoByArrival(clock.hasStamped);
  inbox.write(slot, fields, at);
  if (reachesHorizon || inbox.isForOne || (isLate && lateMovesHorizon(stream))) stream.drain();
  if (stream.epoch === epoch) openClock(stream);
  return true;
}

/** A late event can open a session that closes sooner than any other. */
function lateMovesHorizon({ config: { settings } }: Stream): boolean {
  return settings.gap > 0 && settings.reportsSteps;
}

/** Tells the clock which times the inbox may take from here on. */
function openClock(stream: Stream): void {
  const { config, gate, inbox } = stream;
  const { duration } = config.settings;
  const limit = Math.min(config.timeLimit, duration ? duration / Number.EPSILON : Infinity);
  const takesLate = !config.followsTime || (inbox.takesLate && !lateMovesHorizon(stream));
  gate.open(takesLate ? -limit : Infinity, Math.min(config.followsTime ? stream.horizon : Infinity, limit));
}

/** In milliseconds. */
export function advanceTo(stream: Stream, to: number): void {
  const { clock, config } = stream;
  stream.change(() => {
    stream.catchUp();
    if (config.followsTime && to > clock.now) {
      checkUnit(clock, to, config.options.timeUnit);
      checkResolution(config.settings.duration, to);
      config.zone?.cover(stream.engine, to);
      stream.gate.forgetFirstEvents();
      clock.reach(to);
    }
    if (config.settings.clockByKey && !stream.sync().advance(to)) stream.deliverSlice();
    if (!stream.isDisposed) stream.drain();
  });
}
