import { Clock } from '../clock/clock.js';
import { rangeError, show, typeError } from '../errors.js';
import { checkResolution, type Duration, parseDuration } from '../input/duration.js';
import { checkFunction, checkOptions, parseChoice, parseCount, parseInteger } from '../input/options.js';
import { checkFirstTime } from '../input/time-unit.js';
import { parseTime, type Time, TIME_UNITS, type TimeUnit } from '../input/time.js';
import { LIMITS } from '../limits.js';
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
  /** Hears of each event that came too late to be held. */
  onDrop?: (drop: { reason: 'late'; value: Value; time: number }) => void;
}

const OPTIONS = ['size', 'duration', 'algorithm', 'timeUnit', 'onDrop'];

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
  readonly #timeUnit: TimeUnit | undefined;
  readonly #spanIsText: boolean;
  readonly #onDrop: CustomWindowOptions<Value>['onDrop'];

  constructor(aggregation: Aggregation<Value, Aggregate, Result>, options: CustomWindowOptions<NoInfer<Value>> = {}) {
    this.#aggregation = bindCallbacks(aggregation);
    const { size, duration, algorithm, timeUnit, onDrop } = checkOptions(options, OPTIONS, 'CustomWindow');
    this.#clock = new Clock({ clock: undefined, followsTime: duration !== undefined, timeLimit: LIMITS.time });
    this.#timeUnit = timeUnit === undefined ? undefined : parseChoice(timeUnit, 'timeUnit', TIME_UNITS);
    this.#spanIsText = typeof duration === 'string';
    this.#onDrop = onDrop === undefined ? undefined : checkFunction(onDrop as CustomWindowOptions['onDrop'], 'onDrop');
    this.#size = size === undefined ? Infinity : parseInteger(size, 'size', 1, LIMITS.events);
    this.#duration = duration === undefined ? Infinity : parseDuration(duration, 'duration');
    const Queue = parseChoice(algorithm, 'algorithm', ['two-stacks', 'daba']) === 'daba' ? DabaLite : TwoStacks;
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

  /** `late` counts the events that came too late to be held. No event is refused for being ahead. */
  get dropped(): { late: number; ahead: number } {
    return { late: this.#late, ahead: 0 };
  }

  /**
   * Adds a value. Under a `duration`, a late event takes its place by time, and an event with no time takes the wall
   * clock's, after which `now` moves with the wall clock.
   */
  push(value: Value, time?: Time): void {
    const given = time === undefined ? undefined : this.#parseTime(time);
    const droppedAt = this.#transact(() => {
      const at = this.#timeline ? this.#admit(given) : 0;
      if (this.#isTooOld(at)) return at;
      this.#events.push(this.#aggregation.unit(value), at);
      if (this.#events.length > this.#size) this.#events.evict(1);
    });
    if (droppedAt === undefined) return;
    this.#late++;
    this.#onDrop?.({ reason: 'late', value, time: droppedAt });
  }

  /** Evicts the oldest `count` events. */
  pop(count = 1): void {
    parseCount(count, 'The count to pop');
    this.#transact(() => {
      const held = this.#events.length;
      if (count > held) throw rangeError('WINDROW_INVALID_ARGUMENT', `Cannot pop ${count}: the window holds ${held}.`);
      this.#events.evict(count);
    });
  }

  /** Moves `now` forward. An earlier time does nothing. */
  advance(time: Time): void {
    const now = this.#parseTime(time);
    this.#transact(() => {
      if (this.#timeline && now > this.#clock.now) this.#admit(now);
    });
  }

  /** The result for the events held, oldest first. */
  read(): Result {
    return this.#transact(() => this.#aggregation.finalize(this.#events.aggregate()));
  }

  #parseTime(input: Time): number {
    if (this.#spanIsText && this.#clock.now === -Infinity) {
      checkFirstTime(input, this.#timeUnit ?? 'ms', this.#timeUnit !== undefined);
    }
    const time = parseTime(input, this.#timeUnit);
    checkResolution(this.#duration, time);
    return time;
  }

  #catchUp(): void {
    if (!this.#busy && this.#clock.runs) this.#transact(() => {});
  }

  /** Catches up with a live clock and does the work, all or nothing. */
  #transact<T>(work: () => T): T {
    if (this.#busy) {
      throw typeError('WINDROW_INVALID_ARGUMENT', 'A CustomWindow cannot be used from inside its own callbacks.');
    }
    const clock = this.#clock;
    const before = this.#timeline && clock.save();
    this.#busy = true;
    try {
      if (clock.runs) {
        clock.tick();
        this.#expire();
      }
      const result = work();
      this.#events.commit();
      this.#length = this.#events.length;
      return result;
    } catch (error) {
      this.#events.rollback();
      if (before) clock.load(before);
      throw error;
    } finally {
      this.#busy = false;
    }
  }

  /** Moves the clock for an event, and gives the event's time. */
  #admit(given: number | undefined): number {
    const time = given ?? this.#clock.stamp();
    if (given === undefined) this.#clock.acceptStamped(time);
    else this.#clock.reach(time);
    this.#expire();
    return time;
  }

  #isTooOld(time: number): boolean {
    if (!this.#timeline) return false;
    const wouldLeaveAtOnce = this.#events.length === this.#size && this.#timeline.countUpTo(time, 1) === 0;
    return wouldLeaveAtOnce || time <= this.#clock.now - this.#duration;
  }

  #expire(): void {
    this.#timeline?.evict(this.#timeline.countUpTo(this.#clock.now - this.#duration));
  }
}
