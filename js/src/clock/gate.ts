import { isInMilliseconds } from '../input/arrow.js';
import type { Times } from '../input/columns.js';
import { DIGITS, type TimeUnit } from '../input/time.js';
import type { Clock, ClockState } from './clock.js';
import { type JumpState, JumpVote, NEW_JUMP_STATE } from './jump-vote.js';
import { Ruling, type Timed } from './ruling.js';
import { type GateOwner, type GateSettings, MAJORITY, VOTERS } from './settings.js';
import { checkAbsentTimes, checkUnit, DAY, isNearReading, strayError, tooFarError, unitFactor } from './time-checks.js';
import { NEW_WALL_STATE, type WallState, WallVote } from './wall-vote.js';

const START_OF_2000 = 946_684_800_000;
const NO_TIMES = /* @__PURE__ */ new Float64Array(0);

/** What a snapshot keeps of a gate, and what a refused call goes back to. */
export interface GateState<E> {
  /** How many events have been dropped as ahead. */
  dropped: number;
  /** Whether times are dates, which the wall clock can judge. It is not known until a time has been given. */
  areDates: boolean | undefined;
  wall: WallState<E>;
  jump: JumpState<E>;
}

export interface Checkpoint<E> {
  clock: ClockState;
  gate: GateState<E>;
}

/** The events of one call. */
export interface Call<E> {
  length: number;
  /** Absent if no row has a time. */
  times: Times | undefined;
  /** What the times were read in. */
  unit: TimeUnit;
  /** Only for the few rows that need more than a comparison. The event may be kept long after the call. */
  eventAt: (row: number, time: number) => E;
  /** Whether the end of the call counts as a read. */
  settles?: boolean;
}

/**
 * Keeps wrong times from moving `now`. An event that would move it suspiciously far waits. If the events after it are
 * on its side it goes in, and if they carry on where the stream was it is dropped. A read cannot wait for that, so it
 * believes a jump within the past, and never one past the wall clock.
 *
 * An event first passes the vote on the wall clock, and then the vote on jumps from `now`.
 */
export class Gate<E extends Timed> {
  /** Whether a read must call `settle` first. */
  isUnsettled = false;
  /** Whether a snapshot holds the events that wait, so that they do not end with the object. */
  isSaved = false;
  /** With `'day'` it only refuses times over a day past the wall clock. */
  guards: 'all' | 'day' | 'none';
  private dropped = 0;
  private areDates: boolean | undefined = undefined;
  private firstTimeIsDate = false;
  private madeWallVote: WallVote<E> | undefined = undefined;
  private madeJumpVote: JumpVote<E> | undefined = undefined;

  constructor(
    private readonly clock: Clock,
    private readonly settings: GateSettings,
    readonly owner: GateOwner = {},
  ) {
    this.guards = settings.followsTime && settings.maxAhead !== Infinity ? 'all' : 'none';
    clock.lagTolerance = (settings.maxAhead ?? settings.defaultMaxAhead) / 2;
  }

  // Made at their first use, so that an empty object stays small.
  private get wallVote(): WallVote<E> {
    return (this.madeWallVote ??= new WallVote(this.clock, this.settings));
  }

  private get jumpVote(): JumpVote<E> {
    return (this.madeJumpVote ??= new JumpVote(this.clock, this.settings, this.owner, this.wallVote));
  }

  get state(): GateState<E> {
    return { dropped: this.dropped, areDates: this.areDates, wall: this.wallVote.state, jump: this.jumpVote.state };
  }

  set state(state: GateState<E>) {
    ({ dropped: this.dropped, areDates: this.areDates, wall: this.wallVote.state, jump: this.jumpVote.state } = state);
    this.isUnsettled = state.jump.isGap;
    this.clock.horizon = -Infinity;
  }

  /** For `dropped.ahead`, which includes the events that wait. */
  get ahead(): number {
    return this.dropped + this.wallVote.state.waiting.length + this.jumpVote.state.waiting.length;
  }

  get waiting(): E[] {
    return [...this.jumpVote.state.waiting, ...this.wallVote.state.waiting];
  }

  /** Every event that it refers to. */
  get kept(): E[] {
    return [...this.waiting, ...(this.wallVote.state.first ?? [])];
  }

  checkpoint(): Checkpoint<E> {
    return { clock: this.clock.save(), gate: this.state };
  }

  rollBack({ clock, gate }: Checkpoint<E>): void {
    this.clock.load(clock);
    this.state = gate;
  }

  clear(): void {
    this.clock.rewind();
    this.clock.count = 0;
    this.clock.lacksSource = false;
    this.state = { dropped: 0, areDates: undefined, wall: NEW_WALL_STATE, jump: NEW_JUMP_STATE };
  }

  /** For events that another gate has dropped. */
  countDropped(count: number): void {
    this.dropped += count;
  }

  /** Call it once the object holds more than a replay of its events would give: no ruling will take those back. */
  forgetFirstEvents(): void {
    this.wallVote.forgetFirst();
  }

  /** Tells it how the caller spelled a time, or a column of them, while there is no `now`. */
  noteFirstTimes(times: ArrayLike<unknown>): void {
    const first: unknown = Array.prototype.find.call(times, (time) => time !== undefined);
    const isText = typeof first === 'string' && !DIGITS.test(first.trim());
    this.firstTimeIsDate = isText || typeof first === 'object' || isInMilliseconds(times);
  }

  /** Refuses a gap among given times, if its stamp would move `now` far. Without `times`, the gap is a lone event. */
  checkAbsentTimes(times?: Times): void {
    if (this.guards === 'none' || this.clock.source || times?.ordered) return;
    const { waiting, isGap } = this.jumpVote.state;
    const now = Math.max(this.clock.now, ...(isGap ? waiting.map(({ time }) => time) : []));
    checkAbsentTimes(this.clock, now, this.areDates !== undefined, times?.numbers);
  }

  /** Sets which times the clock may take without the gate, and narrows that to between `floor` and `horizon`. */
  open(floor: number, horizon: number): void {
    const { clock } = this;
    const judges = this.guards === 'all';
    if (clock.source) {
      clock.horizon = -Infinity;
      clock.floor = floor;
      return;
    }
    clock.horizon = Math.min(horizon, this.horizon());
    clock.stride = judges ? this.jumpVote.stride : Infinity;
    clock.floor = Math.max(floor, this.floor());
    if (judges) this.jumpVote.shareUsualGaps();
  }

  private horizon(): number {
    const { clock, wallVote, guards } = this;
    if (clock.source || clock.now === -Infinity || (clock.isLive && !isNearReading(clock, clock.now))) return -Infinity;
    // A time in another unit is refused even then.
    if (guards === 'none') return clock.isLive ? 2 * clock.reading : Infinity;
    if (this.isVoting || (this.areDates === undefined && !clock.isLive)) return -Infinity;
    if (guards === 'day') return wallVote.wall + DAY;
    return wallVote.state.first ? -Infinity : Math.min(wallVote.limit, wallVote.wall + DAY);
  }

  /** It holds only until the function is next read. */
  private horizonOfSource(): number {
    const { clock } = this;
    if (this.isVoting || clock.newest === -Infinity) return -Infinity;
    return this.guards === 'none' ? Infinity : clock.reading + this.wallVote.maxAhead;
  }

  private floor(): number {
    return Math.max(this.clock.isLive ? Math.ceil(this.clock.reading / 1.5) : -Infinity, this.jumpVote.floor);
  }

  private get isVoting(): boolean {
    return this.wallVote.isOpen || this.jumpVote.state.waiting.length > 0;
  }

  private get settlesEachCall(): boolean {
    // A live clock counts from the moment at which an event goes in.
    return this.owner.reportsAsItGoes === true || this.clock.isLive;
  }

  /** Whether events on the wall clock's side are kept for a replay, so that one past it can go in on approval. */
  private get keepsFirst(): boolean {
    return !this.settlesEachCall && this.settings.maxAhead === undefined && this.guards === 'all';
  }

  /** Whether times are dates, if `time` were the first. */
  private wouldBeDates(time: number): boolean {
    const { clock } = this;
    if (this.areDates !== undefined) return this.areDates;
    if (this.settings.spanIsText || this.firstTimeIsDate) return true;
    const first = clock.now === -Infinity ? time : clock.now;
    return first >= START_OF_2000 && first <= Date.now() + DAY;
  }

  private readWall(time: number): void {
    const { clock } = this;
    let wall = clock.isLive ? clock.reading : Infinity;
    if (!clock.runs && this.wouldBeDates(time)) wall = Date.now();
    this.wallVote.read(clock.isLive || clock.now <= wall + DAY ? wall : Infinity);
  }

  /** Whether it never goes in, whatever the other events say. */
  private isTooFar(time: number): boolean {
    const { clock, wallVote } = this;
    if (clock.source) return time > Math.max(clock.reading + wallVote.maxAhead, clock.now);
    return time > wallVote.wall + DAY && !(clock.now > wallVote.wall + DAY);
  }

  /** Whether a lone event at this time, or with none if it is NaN, needs nothing but `accept`. It is else for `admit`. */
  isRoutine(time: number): boolean {
    const { jumpVote, guards } = this;
    if (this.isVoting || unitFactor(this.clock, time)) return false;
    if (guards === 'none') return true;
    if (this.clock.source) return !this.isTooFar(time);
    this.readWall(time);
    if (this.isTooFar(time)) return false;
    if (guards === 'day' || Number.isNaN(time)) return true;
    if (time > this.wallVote.limit || jumpVote.isOverLimit(time) || time < jumpVote.floor) return false;
    return !jumpVote.isGap(time) || this.settlesEachCall || jumpVote.isUsualGap(time);
  }

  /** For a routine event, whose time is its stamp if it had none. */
  accept(event: E, wasStamped: boolean): void {
    const { clock, jumpVote } = this;
    const { time } = event;
    if (wasStamped) {
      this.forgetFirstEvents();
      return clock.acceptStamped(time);
    }
    if (this.guards !== 'none') this.areDates ??= this.wouldBeDates(time);
    if (this.guards === 'all' && !clock.source) {
      if (jumpVote.isGap(time)) jumpVote.watch(time);
      this.wallVote.note(event, this.keepsFirst);
    }
    clock.count++;
    clock.reach(time);
  }

  /** Judges the events of a call, and moves the clock for those that go in. If it throws, roll back. */
  admit(call: Call<E>): Ruling<E> {
    const { clock } = this;
    const { length, times } = call;
    this.isSaved = false;
    if (!times && !this.isVoting) return this.stampAll(length);
    const ruling = new Ruling<E>(times?.numbers ?? new Float64Array(length).fill(NaN));
    const given = ruling.times;
    const before = this.jumpVote.state.believed.length > 0 ? this.checkpoint() : undefined;
    if (this.guards !== 'none') this.readWall(times?.ordered ? given[0] : (given.find((time) => time === time) ?? NaN));
    for (let row = 0; row < length; row++) {
      if (this.jumpVote.state.isGap) this.settleIfCarried(given, row, ruling);
      const end = this.passRoutineRows(given, row, times?.ordered === true);
      if (end > row) ruling.addRows(row, end);
      if ((row = end) === length) break;
      if (Number.isNaN(given[row])) {
        if (ruling.times === given) ruling.times = given.slice();
        ruling.times[row] = this.stampOne(ruling);
        ruling.addRows(row, row + 1);
        continue;
      }
      const error = this.judge(call, row, given[row], ruling);
      if (error && before) return this.startAgain(before, error);
    }
    const settles = call.settles === true || this.settlesEachCall;
    this.jumpVote.settle(ruling, this.taker(ruling), !settles);
    clock.horizon = -Infinity;
    return this.conclude(ruling);
  }

  /** For a read: decides on any jump within the past that waits. */
  settle(): Ruling<E> {
    const ruling = new Ruling<E>(NO_TIMES);
    this.jumpVote.settle(ruling, this.taker(ruling));
    return this.conclude(ruling);
  }

  /** All of its events, if some went in on approval. */
  get provisional(): readonly E[] | undefined {
    const { first, isProvisional } = this.wallVote.state;
    return isProvisional ? first : undefined;
  }

  set provisional(first: readonly E[] | undefined) {
    const isProvisional = first !== undefined && first.length <= VOTERS;
    this.wallVote.state = { ...this.wallVote.state, first: isProvisional ? first : undefined, isProvisional };
    this.clock.horizon = -Infinity;
  }

  /** Whether it has a `now` that is not past the wall clock. */
  get isOnTime(): boolean {
    return this.clock.now > -Infinity && this.clock.now <= Date.now() + this.wallVote.maxAhead;
  }

  /** For before a merge with one that is on time: what went in on approval waits instead. */
  takeBack(): Ruling<E> {
    const ruling = new Ruling<E>(NO_TIMES);
    this.readWall(NaN);
    this.wallVote.takeBack(ruling, this.taker(ruling));
    return ruling;
  }

  /** For when no more events will come. Those past the wall clock go in only if there have been no others. */
  finish(): Ruling<E> {
    const ruling = new Ruling<E>(NO_TIMES);
    const { wallVote, jumpVote } = this;
    const { waiting } = wallVote.state;
    const take = this.taker(ruling);
    jumpVote.settle(ruling, take);
    jumpVote.dropWaiting(ruling);
    if (this.clock.now === -Infinity) for (const event of waiting) take(event);
    else ruling.dropped.push(...waiting);
    wallVote.state = { ...wallVote.state, waiting: [] };
    return this.conclude(ruling);
  }

  /** For when the object ends: gives the events that still wait, which are now dropped. */
  abandon(): E[] {
    const { waiting, state } = this;
    const [wall, dropped] = [{ ...state.wall, waiting: [] }, state.dropped + waiting.length];
    this.state = { ...state, dropped, wall, jump: NEW_JUMP_STATE };
    return waiting;
  }

  private conclude(ruling: Ruling<E>): Ruling<E> {
    this.dropped += ruling.dropped.length;
    this.isUnsettled = this.jumpVote.state.isGap;
    return ruling;
  }

  private taker(ruling: Ruling<E>): (event: E) => void {
    return (event) => {
      this.clock.reach(event.time);
      ruling.parts.push(event);
    };
  }

  /** In a sparse stream one gap's voters are the next gaps, so without this the waiting would never end. */
  private settleIfCarried(times: Float64Array, row: number, ruling: Ruling<E>): void {
    const { jumpVote } = this;
    const newest = jumpVote.state.waiting.reduce((most, { time }) => Math.max(most, time), -Infinity);
    if (jumpVote.isCarriedBy(newest, times, row, this.wallVote.limit)) jumpVote.settle(ruling, this.taker(ruling));
  }

  /** Accepts the rows from `from` on that need only a comparison, and gives where they end. */
  private passRoutineRows(times: Float64Array, from: number, isOrdered: boolean): number {
    const { clock } = this;
    const horizon = clock.source ? this.horizonOfSource() : this.horizon();
    const floor = this.floor();
    const stride = this.guards === 'all' && !clock.source ? this.jumpVote.stride : Infinity;
    let { now } = clock;
    let newest = -Infinity;
    let row = from;
    // Among rows in order, any gap with a majority of rows after it has won its vote.
    const decided = times.length - MAJORITY;
    const hasLimit = stride < Infinity && (clock.isLive || this.settings.maxAhead !== undefined);
    if (isOrdered && !hasLimit && decided > row && times[row] >= floor && times[decided] < horizon) {
      row = decided;
      now = Math.max(now, (newest = times[row]));
    }
    let gapRow = -1;
    let gapFrom = NaN;
    let usual = NaN;
    for (const { length } = times; row < length; row++) {
      const time = times[row];
      if (!(time < horizon && time >= floor)) break;
      if (time - now > stride) {
        if (hasLimit) break;
        usual ||= isOrdered ? this.jumpVote.longestUsualGap : 0;
        if (time - now <= usual) {
          gapRow = row;
          gapFrom = now;
        } else if (!this.jumpVote.isCarriedBy(time, times, row + 1, horizon)) break;
      }
      if (time > newest) newest = time;
      if (time > now) now = time;
    }
    clock.count += row - from;
    if (gapRow >= 0) this.jumpVote.watch(times[gapRow], gapRow + 1 - row, gapFrom);
    clock.reach(newest);
    return row;
  }

  /** Gives an error if the row shows that a jump was wrongly believed. */
  private judge({ eventAt, unit, length }: Call<E>, row: number, time: number, ruling: Ruling<E>): Error | undefined {
    const { clock, wallVote, jumpVote, guards } = this;
    const index = length > 1 ? row : undefined;
    checkUnit(clock, time, unit, index);
    if (guards !== 'none' && this.isTooFar(time)) {
      const isDropped = clock.runs || (this.settings.maxAhead !== undefined && clock.now > -Infinity);
      if (!isDropped) throw tooFarError(time, wallVote.wall, unit, index);
      ruling.dropped.push(eventAt(row, time));
      return undefined;
    }
    if (guards !== 'none') this.areDates ??= this.wouldBeDates(time);
    if (guards !== 'all') {
      clock.count++;
      clock.reach(time);
      return void ruling.addRows(row, row + 1);
    }
    clock.count++;
    const lost = jumpVote.vote(time);
    if (lost) return strayError(lost[1], time, this.areDates === true);
    const event = eventAt(row, time);
    const take = (taken: E): void => {
      clock.reach(taken.time);
      if (taken === event) ruling.addRows(row, row + 1);
      else ruling.parts.push(taken);
    };
    const pass = (passed: E): void => {
      wallVote.note(passed, this.keepsFirst);
      jumpVote.offer(passed, ruling, take);
    };
    wallVote.offer(event, ruling, pass, take);
    return undefined;
  }

  /** What the stray has expired cannot be had back. The object is emptied, so that the stream is late no longer. */
  private startAgain(before: Checkpoint<E>, error: Error): Ruling<E> {
    const ruling = new Ruling<E>(NO_TIMES);
    this.rollBack(before);
    this.jumpVote.dropWaiting(ruling);
    this.jumpVote.state = NEW_JUMP_STATE;
    this.clock.rewind(this.clock.reading);
    ruling.restart();
    ruling.error = error;
    return this.conclude(ruling);
  }

  /** An event with no time is on the wall clock's side. */
  private stampOne(ruling: Ruling<E>): number {
    const { clock, jumpVote } = this;
    if (this.isVoting) {
      const take = this.taker(ruling);
      jumpVote.settle(ruling, take);
      jumpVote.dropWaiting(ruling);
      this.wallVote.voteAgainst(ruling, take);
    }
    this.forgetFirstEvents();
    const time = clock.stamp();
    clock.acceptStamped(time);
    return time;
  }

  private stampAll(length: number): Ruling<E> {
    const { clock } = this;
    const first = clock.stamp();
    const ruling = new Ruling<E>(new Float64Array(length).fill(first));
    if (!this.settings.followsTime && clock.newest === -Infinity) for (let i = 0; i < length; i++) ruling.times[i] += i;
    this.forgetFirstEvents();
    clock.acceptStamped(first, length);
    ruling.addRows(0, length);
    return ruling;
  }
}
