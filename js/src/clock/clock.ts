import type { Config } from '../config/config.js';
import { atIndex, rangeError, show, typeError } from '../errors.js';
import { type Batch, batchOf, eventAt, type StreamEvent } from '../stream/batch.js';

const DAY = 86_400_000;
const HELD_UNTIL_ACCEPTED = 3;

/** What a snapshot keeps of a clock, and what a refused call goes back to. */
export interface ClockState {
  now: number;
  /** The newest time seen. */
  newest: number;
  /** That, plus the wall time since it arrived. */
  projected: number;
  /** The wall clock, or the user's function, when last read. */
  reading: number;
  /** Whether an event with no time has made the default clock live. */
  turnedLive: boolean;
  ahead: number;
  held: readonly StreamEvent[];
  /** How many events have come, where that serves as their time. */
  index: number;
}

const START: ClockState = {
  now: -Infinity,
  newest: -Infinity,
  projected: -Infinity,
  reading: -Infinity,
  turnedLive: false,
  ahead: 0,
  held: [],
  index: 0,
};

/** Decides what `now` is, gives a time to events that have none, and keeps out those from too far ahead. */
export class Clock {
  state: ClockState = { ...START };
  /** Whether `now` can move between calls. */
  runs = false;
  private isLive = false;
  private maxAhead = Infinity;
  /** The limit on times, or -1 if none is plain. */
  private plainLimit = -1;
  private readonly source: (() => number) | undefined;
  private monotonic = NaN;

  constructor(private readonly config: Config) {
    this.source = typeof config.clock === 'function' && config.followsTime ? config.clock : undefined;
    this.review();
  }

  load(state: ClockState): void {
    this.state = state;
    this.review();
  }

  reset(): void {
    this.state = { ...START, turnedLive: this.state.turnedLive };
  }

  /** Works out what follows from `turnedLive`, since every push asks. */
  private review(): void {
    const { clock, followsTime, maxAhead, defaultMaxAhead } = this.config;
    this.isLive = followsTime && (clock === 'live' || (clock === undefined && this.state.turnedLive));
    this.runs = this.source !== undefined || this.isLive;
    this.maxAhead = followsTime ? (maxAhead ?? (this.runs ? defaultMaxAhead : Infinity)) : Infinity;
    const isPlain = !this.runs && this.maxAhead === Infinity && this.config.statOptions.timeUnit === 'ms';
    this.plainLimit = isPlain ? this.config.timeLimit : -1;
  }

  /** Reads the wall clock or the user's function. Only for a clock that `runs`. */
  tick(): void {
    if (this.source) this.tickSource(this.source);
    else this.tickWall();
  }

  private tickSource(source: () => number): void {
    const reading: unknown = source();
    if (typeof reading !== 'number' || !(Math.abs(reading) <= this.config.timeLimit)) {
      throw typeError('WINDROW_INVALID_TIME', `The clock function must give milliseconds; it gave ${show(reading)}.`);
    }
    const { state } = this;
    state.reading = Math.max(state.reading, reading);
    state.now = Math.max(state.now, reading);
  }

  private tickWall(): void {
    const { state } = this;
    const wall = Date.now();
    if (wall === state.reading) return;
    const monotonic = performance.now();
    let elapsed = state.reading === -Infinity ? 0 : wall - state.reading;
    if (elapsed < 0) {
      elapsed = Math.max(monotonic - this.monotonic, 0) || 0;
      // Events stamped by the same wall clock will now look late. Following them lets `now` wait until they catch up.
      state.newest = -Infinity;
    }
    state.reading = wall;
    this.monotonic = monotonic;
    state.projected = Math.min(state.projected + elapsed, this.config.timeLimit);
    state.now = Math.max(state.now, state.projected);
  }

  /** The time of an event that has none. */
  stamp(): number {
    const { state } = this;
    if (!this.config.followsTime) return state.newest === -Infinity ? state.index : state.newest;
    if (this.source) return state.reading;
    const time = Math.max(this.isLive ? state.reading : Date.now(), state.now);
    if (time <= this.config.timeLimit) return time;
    throw rangeError('WINDROW_INVALID_TIME', 'The step or partition is too short for the wall clock. Give a time.');
  }

  /** The time of an event where nothing need be parsed, read or weighed to know it; else NaN. */
  plainTime(time: unknown): number {
    if (time === undefined) return this.config.followsTime ? NaN : this.stamp();
    return typeof time === 'number' && Math.abs(time) <= this.plainLimit ? time : NaN;
  }

  /** Whether an event at this time can be accepted with no further thought. */
  isOrdinary(time: number): boolean {
    if (this.runs && (this.unitHint(time) !== undefined || this.isImpossible(time))) return false;
    return !this.isAhead(time);
  }

  /** Throws if a running clock shows the time to be in another unit. `index` is its place in a batch. */
  checkUnit(time: number, index?: number): void {
    const hint = this.runs ? this.unitHint(time) : undefined;
    if (hint) throw index === undefined ? this.unitError(hint) : atIndex(this.unitError(hint), 'times', index);
  }

  accept(time: number, wasStamped: boolean): void {
    const { state } = this;
    state.index++;
    if (state.held.length > 0) state.held = START.held;
    if (wasStamped && !this.config.followsTime) return;
    if (wasStamped) this.turnLive();
    this.reach(time);
  }

  turnLive(): void {
    if (this.state.turnedLive || this.config.clock !== undefined) return;
    this.state.turnedLive = true;
    this.state.reading = Date.now();
    this.review();
  }

  reach(time: number): void {
    const { state } = this;
    if (time > state.newest) state.newest = state.projected = time;
    if (time > state.now) state.now = time;
  }

  /** Gives the events that are accepted, each with a time. */
  admit(batch: Batch): Batch {
    const { length } = batch.values.numbers;
    const { times } = batch;
    if (!times) return { ...batch, times: { numbers: this.stampAll(length), ordered: true } };
    if (times.ordered && !this.runs && this.maxAhead === Infinity) {
      this.accept(times.numbers[length - 1], false);
      this.state.index += length - 1;
      return batch;
    }
    let stamped: Float64Array | undefined;
    for (let i = 0; i < length; i++) {
      const time = times.numbers[i];
      if (Number.isNaN(time)) {
        stamped ??= times.numbers.slice();
        this.accept((stamped[i] = this.stamp()), true);
      } else if (this.isOrdinary(time)) {
        this.accept(time, false);
      } else {
        return this.admitOneByOne(batch, stamped ?? times.numbers, i);
      }
    }
    return stamped ? { ...batch, times: { numbers: stamped, ordered: false } } : batch;
  }

  private stampAll(length: number): Float64Array {
    const first = this.stamp();
    const times = new Float64Array(length).fill(first);
    if (!this.config.followsTime && this.state.newest === -Infinity) for (let i = 0; i < length; i++) times[i] += i;
    this.accept(first, true);
    this.state.index += length - 1;
    return times;
  }

  /** The events before `start` are already accepted. */
  private admitOneByOne(batch: Batch, times: Float64Array, start: number): Batch {
    const { state } = this;
    const accepted: StreamEvent[] = [];
    for (let i = 0; i < times.length; i++) {
      const wasStamped = Number.isNaN(times[i]);
      const event = eventAt(batch, i, wasStamped ? this.stamp() : times[i]);
      if (i < start || wasStamped || this.isOrdinary(event.time)) {
        if (i >= start) this.accept(event.time, wasStamped);
        accepted.push(event);
        continue;
      }
      this.checkUnit(event.time, times.length > 1 ? i : undefined);
      state.ahead++;
      if (this.source || this.isImpossible(event.time)) continue;
      state.held = [...state.held, event];
      if (state.held.length < HELD_UNTIL_ACCEPTED) continue;
      state.ahead -= state.held.length;
      for (const held of state.held) {
        accepted.push(held);
        this.accept(held.time, false);
      }
    }
    return batchOf(accepted);
  }

  private isAhead(time: number): boolean {
    return time - this.state.now > this.maxAhead && this.state.now > -Infinity;
  }

  private isImpossible(time: number): boolean {
    return !this.source && this.runs && time > this.state.reading + DAY;
  }

  /** The factor by which the time seems to be off, if another unit would put it near the clock. */
  private unitHint(time: number): number | undefined {
    const { reading, newest } = this.state;
    const ratio = time / reading;
    if (ratio > 0.5 && ratio < 2) return undefined;
    // A function may count from any moment, and has shown the unit to be right once an event is in.
    if (this.source && (reading < 1e12 || newest > -Infinity)) return undefined;
    return [1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9].find((factor) => Math.abs(ratio / factor - 1) < 0.5);
  }

  private unitError(factor: number): Error {
    const units = ['s', 'ms', 'us', 'ns'];
    const { timeUnit } = this.config.statOptions;
    const likely = units[units.indexOf(timeUnit) + Math.round(Math.log10(factor) / 3)];
    return rangeError(
      'WINDROW_TIME_UNIT',
      `This time is about ${factor > 1 ? factor : Math.round(1 / factor)} times too ${factor > 1 ? 'large' : 'small'} ` +
        `for the clock when read as '${timeUnit}'. ${likely ? `Set timeUnit: '${likely}'.` : 'Check timeUnit.'}`,
    );
  }
}
