import { INSPECT } from '../description.js';
import { Clock } from '../clock/clock.js';
import { Gate } from '../clock/gate.js';
import type { Ruling } from '../clock/ruling.js';
import { rangeError, show, typeError } from '../errors.js';
import { checkResolution, type Duration } from '../input/duration.js';
import { checkFunction, parseCount, refuseExtra } from '../input/options.js';
import { checkFirstTime } from '../input/time-unit.js';
import { parseTime, type Time, type TimeUnit } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { defaultMaxAhead } from '../options/config.js';
import { parseOptions } from '../options/parse.js';
import { DabaLite } from './daba-lite.js';
import type { Sequence } from './sequence.js';
import { Timeline } from './timeline.js';
import { TwoStacks } from './two-stacks.js';

/** A statistic of your own. Aggregates are kept and reused, so no function may change its arguments. */
export interface Aggregation<Value, Aggregate, Result> {
  /** The aggregate of no values: combining it with another gives that other. */
  empty: () => Aggregate;
  /** The aggregate of one value. */
  unit: (value: Value) => Aggregate;
  /** The aggregate of two adjoining runs of values. It must be associative, and need not be commutative. */
  combine: (older: Aggregate, newer: Aggregate) => Aggregate;
  /** What `read` gives. */
  finalize: (aggregate: Aggregate) => Result;
}

export interface CustomWindowOptions<Value = unknown> {
  /** Hold at most this many events. */
  size?: number;
  /** Hold the events in `(now - duration, now]`, in time order. */
  duration?: Duration;
  /** `'two-stacks'` (the default) is amortized O(1); `'daba'` is O(1) for every event that comes in order. */
  algorithm?: 'two-stacks' | 'daba';
  /** The unit of times that are given as numbers. Default `'ms'`. */
  timeUnit?: TimeUnit;
  /** How far an event may be ahead of `now` and of the wall clock before it is doubted. `Infinity` believes any time. */
  maxAhead?: Duration;
  /** Hears of each event that ends up in `dropped`. */
  onDrop?: (drop: CustomDrop<Value>) => void;
}

interface CustomDrop<Value> {
  reason: 'late' | 'ahead';
  value: Value;
  time: number;
}

interface CustomEvent<Value, Aggregate> {
  value: Value;
  time: number;
  /** Worked out in its own push, if it may go in at a later call. */
  unit?: { aggregate: Aggregate };
  /** Whether `combine` has thrown for it since. It is then left out, so that only one call fails. */
  hasFailed?: boolean;
}

const ACCEPTED = /* @__PURE__ */ new Float64Array(1);

function bindCallbacks<V, A, R>(aggregation: Aggregation<V, A, R>): Aggregation<V, A, R> {
  if (Object(aggregation) !== aggregation) {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `CustomWindow first takes { empty, unit, combine, finalize }; got ${show(aggregation)}.`,
    );
  }
  return {
    empty: checkFunction(aggregation.empty, 'empty').bind(aggregation),
    unit: checkFunction(aggregation.unit, 'unit').bind(aggregation),
    combine: checkFunction(aggregation.combine, 'combine').bind(aggregation),
    finalize: checkFunction(aggregation.finalize, 'finalize').bind(aggregation),
  };
}

/**
 * A sliding window over any associative aggregation, in any JavaScript types. With neither `size` nor `duration`,
 * the caller evicts with `pop`. A call in which a callback throws leaves the window as it was.
 */
export class CustomWindow<Value, Aggregate, Result> {
  readonly #aggregation: Aggregation<Value, Aggregate, Result>;
  readonly #size: number;
  readonly #duration: number;
  readonly #events: Sequence<Aggregate>;
  /** The same as `#events` in a window with a duration. */
  readonly #timeline: Timeline<Aggregate> | undefined;
  #length = 0;
  #late = 0;
  #busy = false;
  readonly #clock: Clock;
  readonly #gate: Gate<CustomEvent<Value, Aggregate>>;
  /** Those of the call that is under way. */
  readonly #drops: CustomDrop<Value>[] = [];
  readonly #timeUnit: TimeUnit | undefined;
  readonly #spanIsText: boolean;
  readonly #onDrop: CustomWindowOptions<Value>['onDrop'];

  constructor(
    aggregation: Aggregation<Value, Aggregate, Result>,
    options: CustomWindowOptions<NoInfer<Value>> = {},
    ...extra: []
  ) {
    refuseExtra(extra, 'new CustomWindow(aggregation, options)');
    this.#aggregation = bindCallbacks(aggregation);
    const given = parseOptions(options, { name: 'CustomWindow', kind: 'custom', fixed: { stats: [] } }).options;
    const { size, duration, algorithm, maxAhead } = given;
    this.#clock = new Clock({ clock: undefined, followsTime: duration !== undefined, timeLimit: LIMITS.time });
    this.#timeUnit = options.timeUnit === undefined ? undefined : given.timeUnit;
    this.#spanIsText = typeof options.duration === 'string';
    this.#onDrop = options.onDrop;
    this.#size = size ?? Infinity;
    this.#duration = duration ?? Infinity;
    this.#gate = new Gate(this.#clock, {
      followsTime: duration !== undefined,
      maxAhead,
      defaultMaxAhead: defaultMaxAhead(this.#duration),
      span: this.#duration,
      neverLateWithin: size === undefined ? 0.99 * this.#duration : 0,
      spanIsText: this.#spanIsText,
    });
    const Queue = algorithm === 'daba' ? DabaLite : TwoStacks;
    const monoid = { identity: this.#aggregation.empty(), combine: this.#aggregation.combine };
    const queue = new Queue(monoid);
    this.#timeline = duration === undefined ? undefined : new Timeline(monoid, queue);
    this.#events = this.#timeline ?? queue;
  }

  /** The number of events held. */
  get length(): number {
    this.#catchUp();
    return this.#length;
  }

  /** In milliseconds. It is -Infinity until it has a value, and without a `duration`. */
  get now(): number {
    this.#catchUp();
    return this.#clock.now;
  }

  /** How many events came too late to be held, and how many were too far ahead. */
  get dropped(): { late: number; ahead: number } {
    if (this.#gate.isUnsettled) this.#catchUp();
    return { late: this.#late, ahead: this.#gate.ahead };
  }

  /**
   * Adds a value. Under a `duration`, a late event takes its place by time, and an event with no time takes the wall
   * clock's, after which `now` moves with the wall clock.
   */
  push(value: Value, time?: Time, ...extra: []): void {
    if (extra.length > 0) refuseExtra(extra, 'push(value, time)');
    const given = time === undefined ? undefined : this.#parseTime(time);
    const lacksTime = given === undefined && arguments.length > 1;
    const error = this.#transact(() => {
      if (lacksTime) this.#gate.checkAbsentTimes();
      return this.#admit({ value, time: this.#timeline ? (given ?? NaN) : 0 });
    }, false);
    if (error) throw error;
  }

  /** Evicts the oldest `count` events. */
  pop(count = 1, ...extra: []): void {
    refuseExtra(extra, 'pop(count)');
    parseCount(count, 'The count to pop');
    this.#transact(() => {
      const held = this.#events.length;
      if (count > held) throw rangeError('WINDROW_INVALID_ARGUMENT', `Cannot pop ${count}: the window holds ${held}.`);
      this.#events.evict(count);
      this.#gate.forgetFirstEvents();
    });
  }

  /** Moves `now` forward. An earlier time does nothing. */
  advance(time: Time, ...extra: []): void {
    refuseExtra(extra, 'advance(time)');
    const now = this.#parseTime(time);
    this.#transact(() => {
      if (!this.#timeline || now <= this.#clock.now) return;
      this.#gate.forgetFirstEvents();
      this.#clock.reach(now);
      this.#expire(now);
    });
  }

  /** The result for the events held, oldest first. */
  read(...extra: []): Result {
    if (extra.length > 0 && !this.#busy) refuseExtra(extra, 'read()', 'A CustomWindow is read whole.');
    return this.#transact(() => this.#aggregation.finalize(this.#events.aggregate()));
  }

  #parseTime(input: Time): number {
    if (this.#clock.now === -Infinity) this.#gate.noteFirstTimes([input]);
    if (this.#spanIsText && this.#clock.now === -Infinity) {
      checkFirstTime(input, this.#timeUnit ?? 'ms', this.#timeUnit !== undefined);
    }
    const time = parseTime(input, this.#timeUnit);
    checkResolution(this.#duration, time);
    return time;
  }

  #catchUp(): void {
    if (!this.#busy && (this.#clock.runs || this.#gate.isUnsettled)) this.#transact(() => {});
  }

  /** Catches up with a live clock and does the work, all or nothing. Anything but a push first settles a jump. */
  #transact<T>(work: () => T, settles = true): T {
    if (this.#busy) {
      throw typeError('WINDROW_INVALID_ARGUMENT', 'A CustomWindow cannot be used from inside its own callbacks.');
    }
    const [clock, gate] = [this.#clock, this.#gate];
    const before = this.#timeline && gate.checkpoint();
    let result: T;
    this.#busy = true;
    try {
      if (settles && gate.isUnsettled) this.#carryOut(clock.now, gate.settle());
      if (clock.runs) {
        clock.tick();
        this.#expire(clock.now);
      }
      result = work();
      this.#events.commit();
      this.#length = this.#events.length;
    } catch (error) {
      this.#events.rollback();
      this.#drops.length = 0;
      if (before) gate.rollBack(before);
      throw error;
    } finally {
      this.#busy = false;
    }
    if (this.#drops.length > 0) this.#report(this.#drops.splice(0));
    return result;
  }

  /** Delivers all, even if the listener throws, and then throws its first error. */
  #report(drops: readonly CustomDrop<Value>[]): void {
    const errors: unknown[] = [];
    for (const { reason } of drops) if (reason === 'late') this.#late++;
    for (const drop of drops) {
      try {
        this.#onDrop?.(drop);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  /** @internal */
  [INSPECT](_depth: number, options: unknown, format: (value: unknown, options: unknown) => string): string {
    const bounds = Object.entries({ size: this.#size, duration: this.#duration }).filter(([, it]) => it < Infinity);
    return `CustomWindow ${format({ ...Object.fromEntries(bounds), events: this.#length }, options)}`;
  }

  /** The time is NaN if it has none. Gives an error that is to be thrown once the changes stand. */
  #admit(event: CustomEvent<Value, Aggregate>): Error | undefined {
    const [clock, gate] = [this.#clock, this.#gate];
    if (!this.#timeline) return void this.#insert(event, 0);
    ACCEPTED[0] = event.time;
    if (clock.tryAccept(ACCEPTED, 0, 'ms')) return void this.#insert(event, clock.now);
    if (gate.isRoutine(event.time)) {
      const wasStamped = Number.isNaN(event.time);
      if (wasStamped) event.time = clock.stamp();
      // The gate may keep it for a replay.
      if (!this.#isTooOld(event.time, clock.now)) event.unit = { aggregate: this.#aggregation.unit(event.value) };
      gate.accept(event, wasStamped);
      gate.open(-Infinity, Infinity);
      return void this.#insert(event, clock.now);
    }
    event.unit = { aggregate: this.#aggregation.unit(event.value) };
    const { now } = clock;
    const times = { numbers: Float64Array.of(event.time), ordered: false };
    const ruling = gate.admit({ length: 1, times, unit: this.#timeUnit ?? 'ms', eventAt: () => event });
    event.time = ruling.times[0];
    this.#carryOut(now, ruling, event);
    return ruling.error;
  }

  /** `from` is what `now` was before the ruling, and `pushed` the event of this call. */
  #carryOut(from: number, ruling: Ruling<CustomEvent<Value, Aggregate>>, pushed?: CustomEvent<Value, Aggregate>): void {
    let now = ruling.restarts ? -Infinity : from;
    if (ruling.restarts) this.#events.evict(this.#events.length);
    for (const { value, time } of ruling.dropped) this.#drops.push({ reason: 'ahead', value, time });
    for (const part of ruling.parts) {
      const event = Array.isArray(part) ? pushed : part;
      if (!event || event.hasFailed) continue;
      event.hasFailed = true;
      this.#insert(event, (now = Math.max(now, event.time)));
      event.hasFailed = false;
    }
    this.#expire(this.#clock.now);
  }

  #insert(event: CustomEvent<Value, Aggregate>, now: number): void {
    const { value, time } = event;
    this.#expire(now);
    if (this.#isTooOld(time, now)) return void this.#drops.push({ reason: 'late', value, time });
    this.#events.push(event.unit ? event.unit.aggregate : this.#aggregation.unit(value), time);
    if (this.#events.length > this.#size) this.#events.evict(1);
  }

  #isTooOld(time: number, now: number): boolean {
    if (!this.#timeline) return false;
    const wouldLeaveAtOnce = this.#events.length === this.#size && this.#timeline.countUpTo(time, 1) === 0;
    return wouldLeaveAtOnce || time <= now - this.#duration;
  }

  #expire(now: number): void {
    this.#timeline?.evict(this.#timeline.countUpTo(now - this.#duration));
  }
}
