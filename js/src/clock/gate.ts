import type { Config } from '../options/config.js';
import { type Batch, BatchBuilder, eventAt, type StreamEvent } from '../input/batch.js';
import type { TimeUnit } from '../input/time.js';
import type { Clock } from './clock.js';
import { checkUnit, DAY, isNearReading, unitFactor } from './time-checks.js';

const MINUTE = 60_000;
const HELD_UNTIL_ACCEPTED = 3;

/** What a snapshot keeps of a gate, and what a refused call goes back to. */
export interface GateState {
  /** How many events were too far ahead, those that are held included. */
  ahead: number;
  /** Events from too far ahead, which a third in a row would let in. */
  held: readonly StreamEvent[];
  /** A first event from the future, which is in until the second has had its say. */
  trial?: StreamEvent;
}

export const NOTHING_AHEAD: Readonly<GateState> = { ahead: 0, held: [] };

export interface Admitted {
  /** The events to go in, each with a time. */
  batch: Batch;
  /** Whether the one event that went in before must first come out again. */
  takesBack: boolean;
}

/** Keeps out events from too far ahead. Under the live clock it has two witnesses: the stream and the wall clock. */
export class Gate {
  state: GateState = NOTHING_AHEAD;
  /** Events that will now never go in, for the caller to report and remove. */
  discarded: StreamEvent[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly config: Config,
  ) {
    clock.lagTolerance = (config.maxAhead ?? config.defaultMaxAhead) / 2;
  }

  private get maxAhead(): number {
    const { followsTime, maxAhead, defaultMaxAhead } = this.config;
    return followsTime ? (maxAhead ?? (this.clock.runs ? defaultMaxAhead : Infinity)) : Infinity;
  }

  /** Every time from `now` up to this is routine, and will stay so as `now` moves on. */
  horizon(): number {
    const { clock, state } = this;
    if (state.held.length > 0 || state.trial || clock.source) return -Infinity;
    if (!clock.isLive) return clock.now === -Infinity ? -Infinity : clock.now + this.maxAhead;
    return isNearReading(clock, clock.now) ? Math.min(clock.now + this.maxAhead, clock.reading + DAY) : -Infinity;
  }

  /** Likewise from this up to `now`. */
  floor(): number {
    return this.clock.isLive ? Math.ceil(this.clock.reading / 1.5) : -Infinity;
  }

  /** Whether an event at this time, or with none if it is NaN, needs nothing but `accept`. */
  isRoutine(time: number): boolean {
    if (this.state.trial) return false;
    if (Number.isNaN(time)) return true;
    return !unitFactor(this.clock, time) && !this.isImpossible(time) && !this.isAhead(time) && !this.isSuspect(time);
  }

  accept(time: number, wasStamped: boolean): void {
    if (this.state.held.length > 0) {
      this.discarded.push(...this.state.held);
      this.state = { ...this.state, held: [] };
    }
    if (wasStamped) this.clock.acceptStamped(time);
    else this.clock.reach(time);
  }

  /** Ends a trial in the event's favour, since more than events have built on it. */
  acquit(): void {
    if (this.state.trial) this.state = { ...this.state, trial: undefined };
  }

  /** `unit` is what the times were read in. `only` is the batch's one event, if it came alone. */
  admit(batch: Batch, unit: TimeUnit, only?: StreamEvent): Admitted {
    const { length } = batch.values.numbers;
    const { times } = batch;
    if (!this.state.trial) {
      if (!times)
        return { batch: { ...batch, times: { numbers: this.stampAll(length), ordered: true } }, takesBack: false };
      if (times.ordered && !this.clock.runs && this.maxAhead === Infinity) {
        this.accept(times.numbers[length - 1], false);
        return { batch, takesBack: false };
      }
    }
    const given = times?.numbers ?? new Float64Array(length).fill(NaN);
    let stamped: Float64Array | undefined;
    for (let i = 0, routineUntil = -Infinity; i < length; i++) {
      const time = given[i];
      if (time >= this.clock.now && time < routineUntil) this.clock.reach(time);
      else if (!this.isRoutine(time)) return this.admitOneByOne(batch, stamped ?? given, i, unit, only);
      else if (Number.isNaN(time)) this.accept(((stamped ??= given.slice())[i] = this.clock.stamp()), true);
      else this.accept(time, false);
      if (!(time < routineUntil)) routineUntil = this.horizon();
    }
    return { batch: stamped ? { ...batch, times: { numbers: stamped, ordered: false } } : batch, takesBack: false };
  }

  private stampAll(length: number): Float64Array {
    const first = this.clock.stamp();
    const times = new Float64Array(length).fill(first);
    if (!this.config.followsTime && this.clock.newest === -Infinity) for (let i = 0; i < length; i++) times[i] += i;
    this.accept(first, true);
    this.clock.acceptStamped(first, length - 1);
    return times;
  }

  /** The events before `start` are already accepted. */
  private admitOneByOne(
    batch: Batch,
    times: Float64Array,
    start: number,
    unit: TimeUnit,
    only?: StreamEvent,
  ): Admitted {
    const accepted = new BatchBuilder(times.length + this.state.held.length);
    for (let i = 0; i < start; i++) accepted.add(eventAt(batch, i, times[i]));
    let takesBack = false;
    for (let i = start; i < times.length; i++) {
      const wasStamped = Number.isNaN(times[i]);
      const event = only ? { ...only } : eventAt(batch, i, times[i]);
      if (!wasStamped) checkUnit(this.clock, event.time, unit, times.length > 1 ? i : undefined);
      const isImpossible = this.isImpossible(event.time);
      if (!isImpossible && this.overturnsTrial(wasStamped ? this.clock.reading : event.time)) {
        takesBack = !accepted.removeLast();
      }
      if (wasStamped) event.time = this.clock.stamp();
      if (!wasStamped && (isImpossible || this.isAhead(event.time))) {
        for (const admitted of this.turnAway(event, isImpossible)) accepted.add(admitted);
        continue;
      }
      if (!wasStamped && this.isSuspect(event.time)) this.state = { ...this.state, trial: watched(event) };
      this.accept(event.time, wasStamped);
      accepted.add(event);
    }
    return { batch: accepted.build(), takesBack };
  }

  /** Ends any trial, by the time of the second event. */
  private overturnsTrial(time: number): boolean {
    const { clock, maxAhead } = this;
    const { trial } = this.state;
    if (!trial) return false;
    this.acquit();
    if (!(Math.abs(time - clock.reading) <= maxAhead && trial.time - time > maxAhead)) return false;
    clock.rewind(clock.reading);
    this.state = { ...this.state, ahead: this.state.ahead + 1 };
    this.discarded.push(trial);
    return true;
  }

  /** Gives the events that this one lets in, if it shows that the stream has really jumped. */
  private turnAway(event: StreamEvent, isImpossible: boolean): readonly StreamEvent[] {
    const { clock } = this;
    const ahead = this.state.ahead + 1;
    const agreesWithWall = clock.isLive && Math.abs(clock.now - clock.reading) <= MINUTE;
    const isFromFastClock = agreesWithWall && event.time > clock.reading + Math.max(MINUTE, this.maxAhead);
    if (isImpossible || isFromFastClock || clock.source) {
      this.state = { ...this.state, ahead };
      this.discarded.push(event);
      return [];
    }
    const held = [...this.state.held, watched(event)];
    const isJump = held.length >= HELD_UNTIL_ACCEPTED;
    this.state = isJump ? { ahead: ahead - held.length, held: [] } : { ahead, held };
    if (!isJump) return [];
    for (const { time } of held) clock.reach(time);
    return held;
  }

  private isAhead(time: number): boolean {
    const { clock, maxAhead } = this;
    if (!(time - clock.now > maxAhead && clock.now > -Infinity)) return false;
    // What the wall clock has reached is no future, unless the stream's own clock is simply slow.
    return !clock.isLive || time > clock.reading || clock.steadyFor() >= Math.max(maxAhead, 1);
  }

  private isImpossible(time: number): boolean {
    return this.clock.isLive && time > this.clock.reading + DAY;
  }

  private isSuspect(time: number): boolean {
    return this.clock.isLive && this.clock.now === -Infinity && time > this.clock.reading + this.maxAhead;
  }
}

/** A feed reuses its batch, so what it wants to hear of an event that is kept aside must be asked now. */
function watched(event: StreamEvent): StreamEvent {
  const listener = event.watchDrop?.();
  return listener ? { ...event, watchDrop: () => listener } : event;
}
