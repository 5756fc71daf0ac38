import { type Clock, UsualGaps } from './clock.js';
import type { Ruling, Timed } from './ruling.js';
import { type GateOwner, type GateSettings, MAJORITY, VOTERS } from './settings.js';
import { DAY } from './time-checks.js';
import type { WallVote } from './wall-vote.js';

/** Before it has had this many events, an object has no stream that one could stray from. */
export const ESTABLISHED = 100;
/** This many events in a row carry a jump past `maxAhead`. At a read, a lead of this many votes drops a gap's event. */
const FEW = 3;
const JUMPS_WATCHED = 4;
/** Fewer events than this, in order between `now` and a gap's end, may be mere disorder. */
const SEVERAL = 6;
/** Gaps are usual while they come within this many events of each other, and up to several times the latest. */
const OFTEN = 1024;

export type Jump = readonly [from: number, to: number];

export interface JumpState<E> {
  waiting: readonly E[];
  /** Whether the first of those would empty the object. The rest are then all that came after it, in order. */
  isGap: boolean;
  /** The latest gaps. Their vote goes on until `doubt` has decided it. */
  believed: readonly Jump[];
  /** The votes against those, less the votes for them, when the clock's count was `countedTo`. */
  doubt: number;
  countedTo: number;
  /** The clock's count at the latest gap. */
  since?: number;
}

/** A gap whose vote is over stays as one of no length: it shows that gaps recur, and nothing can be against it. */
const withoutVote = ([, to]: Jump): Jump => [to, to];

export const NEW_JUMP_STATE: JumpState<never> = { waiting: [], isGap: false, believed: [], doubt: 0, countedTo: 0 };

/** Holds back events that are far ahead of `now`, until the stream follows them or carries on where it was. */
export class JumpVote<E extends Timed> {
  private known: JumpState<E> = NEW_JUMP_STATE;

  constructor(
    private readonly clock: Clock,
    private readonly settings: GateSettings,
    private readonly owner: GateOwner,
    private readonly wallVote: WallVote<E>,
  ) {}

  /** It first takes in any gap that the clock has taken by itself. */
  get state(): JumpState<E> {
    const gaps = this.clock.usualGaps;
    if (gaps?.isNew) {
      gaps.isNew = false;
      const believed = [...this.known.believed.slice(-1).map(withoutVote), [gaps.from, gaps.to] as const];
      this.known = { waiting: [], isGap: false, believed, doubt: 0, countedTo: gaps.count, since: gaps.count };
    }
    return this.known;
  }

  set state(state: JumpState<E>) {
    if (this.clock.usualGaps) this.clock.usualGaps.isNew = false;
    this.known = state;
  }

  /** No step from `now` of up to this length is a jump. */
  get stride(): number {
    const { maxAhead, span } = this.settings;
    return maxAhead ?? (this.clock.isLive ? Math.min(this.wallVote.tolerance, span) : span);
  }

  /** No time from this up votes against a gap that was believed. */
  get floor(): number {
    const { watched } = this;
    return watched.length > 0 ? this.farSide(watched[watched.length - 1]) : -Infinity;
  }

  /** An earlier time is too late because of the gap, or is still near where the stream was. */
  private farSide([from, to]: Jump): number {
    const { span } = this.settings;
    return from < to ? Math.max(to - span, from + span / 2) : -Infinity;
  }

  /** Every event that was not counted as against is for. */
  private get doubt(): number {
    return this.state.doubt - (this.clock.count - this.state.countedTo);
  }

  private get watched(): readonly Jump[] {
    return this.doubt > -VOTERS ? this.state.believed : NEW_JUMP_STATE.believed;
  }

  isOverLimit(time: number): boolean {
    const { clock, wallVote } = this;
    if (clock.now === -Infinity || clock.source) return false;
    if (!clock.isLive) return time - clock.now > (this.settings.maxAhead ?? Infinity);
    if (!(time - clock.now > wallVote.tolerance)) return false;
    // What the wall clock has reached is no future, unless the stream's own clock is simply slow.
    return time > clock.reading + wallVote.maxAhead || clock.steadyFor() >= Math.max(wallVote.maxAhead, 1);
  }

  /** Whether an event at this time would empty an established object. */
  isGap(time: number): boolean {
    const { clock, settings } = this;
    const { keptFrom } = this.owner;
    if (!(time - clock.now > settings.span) || clock.now === -Infinity || clock.count < ESTABLISHED) return false;
    if (settings.maxAhead !== undefined || clock.source) return false;
    const isPresent = time > this.wallVote.wall - Math.min(settings.span, DAY);
    return keptFrom ? !isPresent && keptFrom(time) > clock.now : !(isPresent && clock.isLive);
  }

  /** In a sparse stream gaps are the rule, and waiting at each would only be slow. */
  isUsualGap(time: number): boolean {
    return time - this.clock.now <= this.longestUsualGap;
  }

  get longestUsualGap(): number {
    const { believed } = this.state;
    if (believed.length < 2 || this.doubt > 0 || this.doubt < -OFTEN) return 0;
    return SEVERAL * believed.reduce((longest, jump) => Math.max(longest, jump[1] - jump[0]), 0);
  }

  /** Lets the clock take usual gaps by itself, where their length is all that there is to judge. */
  shareUsualGaps(): void {
    const { clock } = this;
    const longest =
      clock.isLive || this.owner.keptFrom || this.settings.maxAhead !== undefined ? 0 : this.longestUsualGap;
    if (longest === 0 && !clock.usualGaps) return;
    const gaps = (clock.usualGaps ??= new UsualGaps(OFTEN));
    gaps.longest = longest;
    gaps.count = this.state.countedTo;
  }

  /** Whether the rows from `row` on, all below `limit`, would carry a gap that ends at `time`. */
  isCarriedBy(time: number, times: Float64Array, row: number, limit: number): boolean {
    const middle = time - this.settings.span / 2;
    const end = Math.min(times.length, row + VOTERS - 2);
    // One that is against it at once may start a run that decides the vote early.
    for (let votes = 1; row < end && times[row] < limit && (votes > 1 || times[row] >= middle); row++) {
      if (times[row] >= middle && ++votes === MAJORITY) return true;
    }
    return false;
  }

  offer(event: E, ruling: Ruling<E>, take: (event: E) => void): void {
    const { state } = this;
    if (state.isGap) {
      this.wait([...state.waiting, event], true);
      const against = this.votesAgainst();
      const { waiting } = this.state;
      const { now } = this.clock;
      const isCrossed =
        against === waiting.length - 1 &&
        this.isHalfway([now, waiting[0].time], event.time) &&
        waiting.every(({ time }, i) => time >= (i > 1 ? waiting[i - 1].time : now));
      if (against >= (isCrossed ? SEVERAL : MAJORITY)) this.close(false, ruling, take);
      else if (waiting.length - against >= MAJORITY) {
        this.watch(waiting[0].time, -VOTERS);
        this.close(true, ruling, take);
      }
    } else if (this.isOverLimit(event.time)) {
      const waiting = [...state.waiting, event];
      this.wait(waiting.length < FEW ? waiting : [], false);
      if (waiting.length >= FEW) for (const each of waiting) take(each);
    } else {
      this.dropWaiting(ruling);
      if (this.isGap(event.time)) this.wait([event], true);
      else take(event);
    }
  }

  /** Stragglers after a real gap stay at its start. A stream that carries on crosses it, maybe in few events. */
  private isHalfway([from, to]: Jump, time: number): boolean {
    return time - from > to - this.settings.span - time;
  }

  private wait(waiting: readonly E[], isGap: boolean): void {
    const { believed, doubt, countedTo, since } = this.state;
    this.state = { waiting, isGap, believed, doubt, countedTo, since };
  }

  dropWaiting(ruling: Ruling<E>): void {
    if (this.state.waiting.length === 0) return;
    ruling.dropped.push(...this.state.waiting);
    this.wait([], false);
  }

  /** Ends the vote on each gap early, or on the usual ones: in its favour, unless the events so far are clearly against it. */
  settle(ruling: Ruling<E>, take: (event: E) => void, onlyUsual = false): void {
    while (this.state.isGap && (!onlyUsual || this.isUsualGap(this.state.waiting[0].time))) {
      const { waiting } = this.state;
      const against = this.votesAgainst();
      const isBelieved = against - (waiting.length - 1 - against) < FEW;
      if (isBelieved) this.watch(waiting[0].time);
      else if (onlyUsual) return;
      this.close(isBelieved, ruling, take);
    }
  }

  private votesAgainst(): number {
    const { waiting } = this.state;
    const jump = [this.clock.now, waiting[0].time] as const;
    return waiting.filter(({ time }) => this.isAgainst(jump, time)).length;
  }

  private isAgainst(jump: Jump, time: number): boolean {
    return time > jump[0] - this.settings.span && time < this.farSide(jump);
  }

  private close(isBelieved: boolean, ruling: Ruling<E>, take: (event: E) => void): void {
    const [first, ...rest] = this.state.waiting;
    this.wait([], false);
    if (isBelieved) take(first);
    else ruling.dropped.push(first);
    for (const event of rest) this.offer(event, ruling, take);
  }

  /** Lets the vote go on after a gap has been believed. Call it before `now` moves there. */
  watch(time: number, doubt = 0, from = this.clock.now): void {
    const { watched, clock } = this;
    if (watched.length > 0 && this.doubt > 0) return;
    const { waiting, isGap, believed: earlier } = this.state;
    const believed = watched.slice(1 - JUMPS_WATCHED);
    if (watched.length === 0 && this.doubt >= -OFTEN) believed.push(...earlier.slice(-1).map(withoutVote));
    believed.push([from, time]);
    this.state = { waiting, isGap, believed, doubt, countedTo: clock.count, since: clock.count };
  }

  /** Counts the newest event's vote on the believed gaps, and gives the one that has now lost. */
  vote(time: number): Jump | undefined {
    if (!(time < this.floor)) return undefined;
    const jump = this.watched.filter((each) => this.isAgainst(each, time)).pop();
    // It has been taken for a vote in favour. One that would be late anyway shows that lateness is no sign of a stray.
    const doubt = this.doubt + (jump ? 2 : -FEW);
    this.state = { ...this.state, doubt, countedTo: this.clock.count };
    const isUnanimous = this.clock.count - doubt === this.state.since;
    const isCrossed = jump && isUnanimous && this.isHalfway(jump, time) && time < jump[1] - this.settings.span;
    return doubt >= (isCrossed ? 2 * SEVERAL : VOTERS) ? jump : undefined;
  }
}
