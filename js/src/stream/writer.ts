import type { Clock } from '../clock/clock.js';
import { checkUnit } from '../clock/time-checks.js';
import { checkResolution } from '../input/duration.js';
import { setValue } from './exchange.js';
import { heap, native } from '../engine/module.js';
import { typeError } from '../errors.js';
import { type Batch, batchOf, type StreamEvent } from '../input/batch.js';
import { checkArray, parseColumn, parseKeys, parseTimes } from '../input/columns.js';
import { checkFirstOfTimes, checkFirstTime } from '../input/time-unit.js';
import { parseTime, type TimeUnit } from '../input/time.js';
import { parseValue } from '../input/value.js';
import type { DropWatcher, Intake, IntakeBatch } from '../intake.js';
import { LIMITS } from '../limits.js';
import { writeBatch } from './batch-writer.js';
import type { Inbox } from './inbox.js';
import { NO_SLOT } from './keys.js';
import type { Stream } from './stream.js';

/** Stands for the `y` of a call that has none. */
export const NO_Y: unique symbol = Symbol();

/** A number below this is a possible time in any unit. */
const SURELY_A_TIME = LIMITS.time / 1000;

function needsPairs(call: string): Error {
  return typeError('WINDROW_INVALID_ARGUMENT', `The stats include statistics of pairs, which need a y. Use ${call}.`);
}

/** The way in for every event: checks it, passes it by the clock, finds its slot, and writes it to the inbox. */
export class Writer {
  private readonly inbox: Inbox;
  private readonly clock: Clock;
  private readonly unit: TimeUnit;
  /** Exact items need a dictionary, even as numbers. */
  private readonly hasExactItems: boolean;

  constructor(private readonly stream: Stream) {
    this.inbox = stream.inbox;
    this.clock = stream.clock;
    this.unit = stream.config.options.timeUnit;
    this.hasExactItems = stream.items.isExact;
  }

  /**
   * Writes an event whose key has a slot, if nothing about it needs parsing or thought; `y` is NaN if there is none. It
   * is small enough to be inlined, so that the numbers are never boxed.
   */
  tryWrite(slot: number, value: unknown, y: number, time: unknown, unit = this.unit): boolean {
    const { inbox } = this;
    const { cursor, timeOffset, yOffset, slotOffset } = inbox;
    if (cursor >= inbox.limit || typeof value !== 'number' || value !== value || this.hasExactItems === true)
      return false;
    const { f64 } = heap;
    if (yOffset !== 0) {
      if (y !== y) return false;
      f64[(cursor + yOffset) | 0] = y;
    }
    if (timeOffset !== 0) {
      if (!this.clock.tryAccept(time, unit, f64, (cursor + timeOffset) | 0)) return false;
    } else if (time !== undefined && !(typeof time === 'number' && Math.abs(time) < SURELY_A_TIME)) {
      return false;
    }
    if (slotOffset !== 0) heap.u32[(cursor + slotOffset) | 0] = slot;
    f64[cursor] = value;
    inbox.cursor = (cursor + 1) | 0;
    return true;
  }

  /** `hasTimeArgument` tells a time that is `undefined` from none. */
  push(key: unknown, value: unknown, y: unknown, time: unknown, hasTimeArgument: boolean): void {
    const event = this.parseEvent(key, value, y, time);
    this.stream.change(() => this.write(event, this.unit, hasTimeArgument));
  }

  parseEvent(key: unknown, value: unknown, y: unknown, time: unknown): StreamEvent {
    const { stream } = this;
    this.prepare(y, 'pushPair');
    return {
      key: stream.keys?.parse(key) ?? 0,
      value: stream.items.parse(value),
      y: y === NO_Y ? null : parseValue(y),
      time: time === undefined ? NaN : this.parseTime(time),
    };
  }

  pushMany(keys: unknown, values: unknown, ys: unknown, times: unknown): void {
    const { stream } = this;
    const batch = this.parseBatch(keys, values, ys, times);
    stream.change(() => {
      if (batch.values.numbers.length > 0) stream.noteHeard();
      stream.readClock();
      if (batch.times) stream.gate.checkAbsentTimes(batch.times);
      writeBatch(stream, batch, this.unit);
    });
  }

  parseBatch(keys: unknown, values: unknown, ys: unknown, times: unknown): Batch {
    const { stream } = this;
    const { items, config } = stream;
    this.prepare(ys, 'pushPairs');
    const name = ys === NO_Y ? 'values' : 'xs';
    const batch: Batch = { values: parseColumn(checkArray(values, name), name, items.parse, items.isExact) };
    const { length } = batch.values.numbers;
    if (stream.keys) batch.keys = parseKeys(checkArray(keys, 'keys', length), 'keys', stream.keys.parse);
    if (ys !== NO_Y) batch.ys = parseColumn(checkArray(ys, 'ys', length), 'ys', parseValue);
    if (times !== undefined) {
      const column = checkArray(times, 'times', length);
      if (this.clock.now === -Infinity) stream.gate.noteFirstTimes(column);
      if (this.awaitsFirstTime) checkFirstOfTimes(column, this.unit, config.isUnitExplicit);
      batch.times = parseTimes(column, this.unit, config.timeLimit, true, config.zone);
    }
    return batch;
  }

  advance(time: unknown): void {
    this.stream.checkAlive();
    this.advanceTo(this.parseTime(time));
  }

  advanceTo(to: number): void {
    const { stream, clock } = this;
    stream.change(() => {
      stream.catchUp();
      if (stream.config.followsTime && to > clock.now) {
        checkUnit(clock, to, this.unit);
        checkResolution(stream.config.settings.duration, to);
        stream.config.zone?.cover(stream.engine, to);
        stream.gate.forgetFirstEvents();
        clock.reach(to);
      }
      const { epoch } = stream;
      stream.reach(clock.now);
      if (stream.epoch === epoch) stream.sync();
    });
  }

  /** For windrow/feed. */
  intake(): Intake {
    const { config, keys, items, takesPairs } = this.stream;
    return {
      keyed: keys !== undefined,
      dimensions: config.dimensions,
      pairs: takesPairs,
      items: items.takesText,
      timeUnit: this.unit,
      zone: config.zone,
      holdsValues: 'staleAfter' in config.stored,
      onlyCounts: config.stats.every(({ name }) => name === 'count' || name === 'rate'),
      preferLiveClock: () => this.clock.turnLive(),
      push: (batch, onRefused, watchDrop) => {
        for (let i = 0; i < batch.length; i++) {
          try {
            this.pushFromFeed(batch, i, watchDrop);
          } catch (error) {
            onRefused(i, error);
          }
        }
        this.stream.finish(undefined);
      },
    };
  }

  private pushFromFeed(batch: IntakeBatch, i: number, watchDrop: DropWatcher | undefined): void {
    const { stream } = this;
    const { config, keys } = stream;
    const { timeUnit = this.unit } = batch;
    const time = batch.times[i];
    const slot = keys ? keys.find(batch.keys[i]) : 0;
    const isRecent = time === undefined ? config.neverLateWithin > 0 : time > this.clock.now - config.neverLateWithin;
    const cannotBeDropped = (isRecent || !config.followsTime) && !config.settings.counter;
    if (slot !== NO_SLOT && cannotBeDropped && this.tryWrite(slot, batch.values[i], batch.ys[i] ?? NaN, time, 'ms'))
      return;
    const event = this.parseFromFeed(batch, i, watchDrop);
    if (stream.isPaused) stream.change(() => this.write({ ...event, watchDrop: undefined }, timeUnit));
    else this.write(event, timeUnit);
  }

  parseFromFeed(batch: IntakeBatch, i: number, watchDrop: DropWatcher | undefined): StreamEvent {
    const { stream } = this;
    const { config, keys, items } = stream;
    const { timeUnit = this.unit } = batch;
    const time = batch.times[i];
    this.prepare(null, '');
    if (this.clock.now === -Infinity) stream.gate.noteFirstTimes([batch.firstTime]);
    if (time !== undefined && this.awaitsFirstTime && batch.firstTime !== undefined) {
      checkFirstTime(batch.firstTime, timeUnit, config.isUnitExplicit || batch.timeUnit !== undefined);
    }
    return {
      key: keys?.parse(batch.keys[i]) ?? 0,
      value: items.parse(batch.values[i]),
      y: stream.takesPairs ? batch.ys[i] : null,
      time: time === undefined ? NaN : parseTime(time, 'ms', config.timeLimit),
      watchDrop: watchDrop && (() => watchDrop(i)),
    };
  }

  private prepare(y: unknown, callForPairs: string): void {
    const { stream } = this;
    stream.checkAlive();
    if (y === NO_Y && stream.takesPairs) throw needsPairs(callForPairs);
    if (stream.items.needsSweep) stream.sweepItems();
  }

  /** A running clock has a check of its own. */
  private get awaitsFirstTime(): boolean {
    return this.clock.now === -Infinity && !this.clock.runs && this.stream.config.spanIsText;
  }

  private parseTime(time: unknown): number {
    const { timeLimit, zone, isUnitExplicit } = this.stream.config;
    if (this.clock.now === -Infinity) this.stream.gate.noteFirstTimes([time]);
    if (this.awaitsFirstTime) checkFirstTime(time, this.unit, isUnitExplicit);
    return parseTime(time, this.unit, timeLimit, zone);
  }

  /** Takes in one parsed event, or throws and changes nothing. `unit` is what its time was read in. */
  private write(event: StreamEvent, unit: TimeUnit, expectsTime = false): void {
    const { stream, clock } = this;
    const { config, keys, epoch } = stream;
    stream.noteHeard();
    stream.readClock();
    if (expectsTime && Number.isNaN(event.time)) stream.gate.checkAbsentTimes();
    // A feed must hear at once if the event is too late, while it still has the record.
    const isWatched =
      event.watchDrop !== undefined && !stream.gate.isUnsettled && !(event.time > clock.now - config.neverLateWithin);
    const lateBefore =
      isWatched && (config.settings.counter || event.time <= clock.now) ? native().late(stream.sync()) : NaN;
    const mayPassMaxKeys = keys !== undefined && keys.size >= keys.max && keys.find(event.key) === NO_SLOT;
    if (mayPassMaxKeys || !stream.gate.isRoutine(event.time)) writeBatch(stream, batchOf([event]), unit, event);
    else this.writeRoutine(event);
    if (stream.epoch === epoch && lateBefore >= 0 && native().late(stream.sync()) > lateBefore && event.watchDrop) {
      stream.outbox.add(event.watchDrop(), 'late');
    }
  }

  private writeRoutine({ key, value, y, time }: StreamEvent): void {
    const { stream, clock, inbox } = this;
    const { config, keys, gate, epoch } = stream;
    const wasStamped = Number.isNaN(time);
    const at = wasStamped ? clock.stamp() : time;
    const isLate = config.followsTime && at < clock.now;
    checkResolution(config.settings.duration, at);

    const needsRoom = inbox.cursor >= inbox.limit || (isLate && !inbox.takesLate);
    // The module must know `now` to judge a late event.
    if (needsRoom || (isLate && (clock.floor === Infinity || clock.source))) stream.sync();
    let slot = keys ? keys.find(key) : 0;
    const isNewKey = keys !== undefined && slot === NO_SLOT;
    if (isNewKey) slot = keys.nextSlot;
    if (needsRoom || slot >= inbox.slotCount) {
      if (!needsRoom) inbox.drain();
      inbox.takesLate ||= isLate;
      keys?.noteLookups(inbox.cursor - inbox.start);
      inbox.reopen(slot);
    }
    if (config.followsTime) stream.reach(at);
    if (stream.epoch !== epoch) return;

    if (isNewKey) keys.add(key);
    gate.accept({ key, value, y, time: at }, wasStamped);
    if (config.settings.counter) native().setTiesGoByArrival(stream.engine, clock.hasStamped);
    const { cursor } = inbox;
    if (inbox.timeOffset !== 0) heap.f64[cursor + inbox.timeOffset] = at;
    if (inbox.yOffset !== 0) setValue(cursor + inbox.yOffset, y);
    if (inbox.slotOffset !== 0) heap.u32[cursor + inbox.slotOffset] = slot;
    setValue(cursor, value);
    inbox.cursor++;

    // A late event can open a session that closes sooner than any other.
    const movesHorizon = isLate && config.lateMovesHorizon;
    if (inbox.isForOne || movesHorizon) inbox.drain();
    if (movesHorizon) stream.findHorizon();
    this.openClock();
  }

  /** Tells the clock which times `tryWrite` may take from here on. */
  private openClock(): void {
    const { stream } = this;
    const { config, gate } = stream;
    const { duration } = config.settings;
    const limit = Math.min(config.timeLimit, duration ? duration / Number.EPSILON : Infinity);
    const takesLate = !config.followsTime || (this.inbox.takesLate && !config.lateMovesHorizon);
    gate.open(takesLate ? -limit : Infinity, Math.min(config.followsTime ? stream.horizon : Infinity, limit));
  }
}
