import type { ClockOption } from '../options/types.js';
import { rangeError, show, typeError } from '../errors.js';
import { type TimeUnit, toMilliseconds } from '../input/time.js';

export interface ClockSettings {
  clock: ClockOption | undefined;
  followsTime: boolean;
  /** How far from the epoch a time may be. */
  timeLimit: number;
}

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
  /** How many events have come with no time, where that serves as their time. */
  index: number;
  /** How many events have come, where anything goes by time. */
  count?: number;
  /** How far the stream has been behind the wall clock, and between which readings of that. */
  lag?: Lag;
}

export interface Lag {
  distance: number;
  since: number;
  until: number;
}

/** Lets `tryAccept` take the gaps of a sparse stream, and keeps the latest for the gate to find. */
export class UsualGaps {
  /** The longest that it takes. */
  longest = 0;
  /** The latest, and the clock's count with it. It takes no more once `lapse` events have come since. */
  from = NaN;
  to = NaN;
  count = 0;
  isNew = false;

  constructor(readonly lapse: number) {}
}

const NEVER = -Infinity;

/** The one owner of `now`. It also gives a time to events that have none. */
export class Clock {
  now = NEVER;
  newest = NEVER;
  reading = NEVER;
  /** `tryAccept` takes times from `now` up to the horizon, a stride at most, and earlier ones from the floor. */
  horizon = NEVER;
  stride = Infinity;
  usualGaps: UsualGaps | undefined = undefined;
  floor = Infinity;
  /** How many events have come. The gate counts its votes by this, so that it need not see each. */
  count = 0;
  /** Whether `now` can move between calls. */
  runs = false;
  isLive = false;
  /** Whether an event has come with no time. */
  hasStamped = false;
  /** How far apart two distances behind the wall clock may be, and count as one. */
  lagTolerance = 0;
  /** Whether it was saved under a function whose time was not the wall clock's, and restored with no clock. */
  lacksSource = false;
  readonly source: (() => number) | undefined;
  onTurnLive: (() => void) | undefined = undefined;
  private projected = NEVER;
  /** What `newest` was when `projected` last took it in. Accepting an event then need not touch both. */
  private projectedFrom = NEVER;
  private turnedLive = false;
  private index = 0;
  private monotonic = NaN;
  private lag: Lag | undefined = undefined;

  constructor(private readonly settings: ClockSettings) {
    this.source = typeof settings.clock === 'function' && settings.followsTime ? settings.clock : undefined;
    this.decideKind();
  }

  save(): ClockState {
    this.project();
    const { now, newest, projected, reading, turnedLive, index, lag } = this;
    const count = this.settings.followsTime ? this.count : undefined;
    return { now, newest, projected, reading, turnedLive, index, count, lag };
  }

  load(state: ClockState): void {
    ({ now: this.now, newest: this.newest, projected: this.projected, reading: this.reading } = state);
    ({ turnedLive: this.turnedLive, index: this.index, lag: this.lag } = state);
    this.count = state.count ?? this.count;
    this.projectedFrom = this.newest;
    this.decideKind();
  }

  /** Back to no `now`. It stays live if it has turned so. */
  rewind(reading = NEVER): void {
    this.load({ now: NEVER, newest: NEVER, projected: NEVER, reading, turnedLive: this.turnedLive, index: 0 });
  }

  private decideKind(): void {
    const { clock, followsTime } = this.settings;
    this.isLive = followsTime && (clock === 'live' || (clock === undefined && this.turnedLive));
    this.runs = this.source !== undefined || this.isLive;
    this.horizon = NEVER;
  }

  get isChosen(): boolean {
    return this.settings.clock !== undefined;
  }

  turnLive(): void {
    if (this.turnedLive || this.isChosen || this.lacksSource) return;
    this.project();
    this.turnedLive = true;
    this.reading = Date.now();
    this.decideKind();
    this.onTurnLive?.();
  }

  // These two say whether they could do it with no more thought than a comparison. Times pass in an array, since a number
  // would be boxed wherever the call is not inlined.

  /** Accepts the time at `times[at]`, and leaves it there in milliseconds. */
  tryAccept(times: Float64Array, at: number, unit: TimeUnit): boolean {
    if (unit !== 'ms' || this.isLive === true) this.prepare(times, at, unit);
    const given = times[at];
    const { now } = this;
    if (!(given < this.horizon) || (given - now > this.stride && !this.tryGap(times, at))) return false;
    if (given >= now) this.now = given;
    else if (!(given >= this.floor)) return false;
    // Equal times are common, and `>` would make the processor guess wrong at each.
    if (given >= this.newest) this.newest = given;
    this.count++;
    return true;
  }

  /** Writes there the time for an event that has none. */
  tryStamp(times: Float64Array, at: number): boolean {
    if (this.hasStamped !== true) return false;
    if (this.isLive !== true) return this.tryIndex(times, at);
    this.tickWall();
    const time = (times[at] = Math.max(this.reading, this.now));
    if (!(time < this.horizon) || time - this.now > this.stride) return false;
    this.now = this.newest = time;
    this.count++;
    return true;
  }

  private prepare(times: Float64Array, at: number, unit: TimeUnit): void {
    if (this.isLive === true) this.tickWall();
    times[at] = toMilliseconds(times[at], unit);
  }

  private tryGap(times: Float64Array, at: number): boolean {
    const { usualGaps: gaps, now, count } = this;
    const time = times[at];
    if (gaps === undefined || time - now > gaps.longest || count - gaps.count > gaps.lapse) return false;
    gaps.from = now;
    gaps.to = time;
    gaps.count = count;
    gaps.isNew = true;
    // The gate must see any event that this makes too late.
    this.floor = Math.max(this.floor, time - this.stride);
    return true;
  }

  private tryIndex(into: Float64Array, at: number): boolean {
    if (this.settings.followsTime) return false;
    into[at] = this.newest === NEVER ? this.index++ : this.newest;
    return true;
  }

  /** Reads the wall clock or the user's function. Only for a clock that `runs`. */
  tick(): void {
    if (this.source) this.tickSource(this.source);
    else this.tickWall();
  }

  private tickSource(source: () => number): void {
    const reading: unknown = source();
    if (typeof reading !== 'number' || !(Math.abs(reading) <= this.settings.timeLimit)) {
      throw typeError('WINDROW_INVALID_TIME', `The clock function must give milliseconds; it gave ${show(reading)}.`);
    }
    this.reading = Math.max(this.reading, reading);
    this.now = Math.max(this.now, reading);
  }

  private tickWall(): void {
    const wall = Date.now();
    if (wall !== this.reading) this.moveWall(wall);
  }

  private moveWall(wall: number): void {
    this.project();
    const monotonic = performance.now();
    let elapsed = this.reading === NEVER ? 0 : wall - this.reading;
    if (elapsed < 0) {
      elapsed = Math.max(monotonic - this.monotonic, 0) || 0;
      // Events stamped by the same wall clock will now look late. Following them lets `now` wait until they catch up.
      this.newest = this.projectedFrom = this.horizon = NEVER;
      this.lag = undefined;
    }
    this.reading = wall;
    this.monotonic = monotonic;
    this.projected = Math.min(this.projected + elapsed, this.settings.timeLimit);
    if (!(this.projected > this.now)) return;
    this.now = this.projected;
    // The module judges lateness by the times that it has seen, and has not seen this one.
    this.floor = Infinity;
  }

  /** Takes in the events since the last reading, all of which arrived at it. */
  private project(): void {
    if (!(this.newest > this.projectedFrom)) return;
    this.projected = this.projectedFrom = this.newest;
    if (!this.isLive) return;
    const { lag, reading } = this;
    const distance = reading - this.newest;
    const isSteady = lag !== undefined && Math.abs(distance - lag.distance) <= this.lagTolerance;
    this.lag = isSteady ? { ...lag, until: reading } : { distance, since: reading, until: reading };
  }

  /** For how long, by the wall clock, events have kept one distance behind it. */
  steadyFor(): number {
    this.project();
    return this.lag ? this.lag.until - this.lag.since : 0;
  }

  /** The time that an event with none would get. */
  stamp(): number {
    if (!this.settings.followsTime) return this.newest === NEVER ? this.index : this.newest;
    if (this.source) return this.reading;
    if (this.lacksSource) {
      const fault =
        'This object was saved with a clock function, and the wall clock would put its events out of reach.';
      throw typeError('WINDROW_INVALID_TIME', `${fault} Give a time, or restore(bytes, { clock }).`);
    }
    const time = Math.max(this.isLive ? this.reading : Date.now(), this.now);
    if (time <= this.settings.timeLimit) return time;
    throw rangeError('WINDROW_INVALID_TIME', 'The step or partition is too short for the wall clock. Give a time.');
  }

  /** For `count` events that got their time from `stamp`. */
  acceptStamped(time: number, count = 1): void {
    this.hasStamped = true;
    this.count += count;
    if (!this.settings.followsTime) {
      this.index += count;
      return;
    }
    this.turnLive();
    this.reach(time);
  }

  reach(time: number): void {
    if (time > this.newest) this.newest = time;
    if (time > this.now) this.now = time;
  }
}
