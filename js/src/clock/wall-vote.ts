import type { Clock } from './clock.js';
import type { Ruling, Timed } from './ruling.js';
import { type GateSettings, MAJORITY, VOTERS } from './settings.js';
import { DAY } from './time-checks.js';

/** An event that was past the wall clock: which one it was by the clock's count, and by how much. */
export type Vote = readonly [count: number, offset: number];

export interface WallState<E> {
  /** How far ahead of the wall clock most senders have been found to be. */
  lead: number;
  votes: readonly Vote[];
  waiting: readonly E[];
  /** How many events on the wall clock's side it takes to drop those that wait. */
  patience: number;
  /** Every event so far, while they are few enough to be replayed. */
  first: readonly E[] | undefined;
  /** Whether some of those went in though they were past the wall clock. */
  isProvisional: boolean;
}

export const NEW_WALL_STATE: WallState<never> = {
  lead: 0,
  votes: [],
  waiting: [],
  patience: 1,
  first: [],
  isProvisional: false,
};

const ranked = (numbers: number[], rank: number): number => [...numbers].sort((a, b) => a - b)[rank];

/** Holds back events that are past the wall clock, until most senders turn out to be so too, or not. */
export class WallVote<E extends Timed> {
  state: WallState<E> = NEW_WALL_STATE;
  /** The wall clock, as read for this call. It is Infinity where that has no say. */
  wall = Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly settings: GateSettings,
  ) {}

  get maxAhead(): number {
    return this.settings.maxAhead ?? this.settings.defaultMaxAhead;
  }

  /** Once the wall clock is known to be wrong, only a lead that would cost other events is suspect. */
  get tolerance(): number {
    const { maxAhead, settings } = this;
    return settings.maxAhead ?? (this.state.lead > maxAhead ? Math.max(maxAhead, settings.span / 2) : maxAhead);
  }

  get limit(): number {
    return this.wall + this.state.lead + this.tolerance;
  }

  get isOpen(): boolean {
    return this.state.waiting.length > 0 || this.state.isProvisional;
  }

  /** No event takes `now` past the limit. If it is there, `advance` or a merge did so, or the wall clock stepped back. */
  read(wall: number): void {
    this.wall = wall;
    const { now } = this.clock;
    if (now > this.limit && !this.state.isProvisional) this.state = { ...this.state, lead: now - wall };
  }

  /** For when the object is more than its events, so that a replay would not give it back. */
  forgetFirst(): void {
    if (this.state.first) this.state = { ...this.state, first: undefined, isProvisional: false };
  }

  /** For an event on the wall clock's side, before it goes in. `keepsFirst` is whether the object could be replayed. */
  note(event: E, keepsFirst: boolean): void {
    const { first, lead } = this.state;
    const { time } = event;
    const { now } = this.clock;
    if (lead > 0 && time >= now && time <= this.wall) this.state = { ...this.state, lead: 0 };
    if (!first) return;
    // A replay would report a late event twice. A stream from long ago has no need of one.
    const mayBeLate = time < now - this.settings.neverLateWithin;
    if (!keepsFirst || first.length >= VOTERS || mayBeLate || time < this.wall - DAY) this.forgetFirst();
    else this.state = { ...this.state, first: [...first, event] };
  }

  /** Counts the event's vote, and hands `pass` whatever this lets through. `take` puts an event in with no more ado. */
  offer(event: E, ruling: Ruling<E>, pass: (event: E) => void, take: (event: E) => void): void {
    const { time } = event;
    if (time <= this.limit && (!this.isOpen || this.isAgainst(time))) {
      this.voteAgainst(ruling, pass);
      return pass(event);
    }
    const { count } = this.clock;
    const votes = [...this.state.votes.filter(([at]) => at > count - VOTERS), [count, time - this.wall] as const];
    if (!this.state.isProvisional && !this.fitsFirst(time)) this.forgetFirst();
    const first = this.fitsFirst(time) ? this.state.first : undefined;
    this.state = { ...this.state, votes, ...(first && { first: [...first, event], isProvisional: true }) };
    if (first) take(event);
    else this.sort(pass, event);
    if (votes.length >= MAJORITY) this.follow(ruling, pass);
  }

  /** Senders that are all ahead, each by its own lead, fall on both sides of the limit, and must not outvote each other. */
  private isAgainst(time: number): boolean {
    const { isProvisional, waiting } = this.state;
    const lead = time - this.wall;
    if (isProvisional) return lead <= this.maxAhead / 2 || !this.fitsFirst(time);
    return lead <= this.maxAhead / 8 || waiting.every((event) => event.time - time > this.settings.span);
  }

  voteAgainst(ruling: Ruling<E>, pass: (event: E) => void): void {
    if (this.state.isProvisional) this.takeBack(ruling, pass);
    const { waiting, patience } = this.state;
    if (waiting.length === 0) return;
    if (patience <= 1) ruling.dropped.push(...waiting);
    this.state = { ...this.state, ...(patience > 1 ? { patience: patience - 1 } : { waiting: [] }) };
  }

  /** Whether it can go in among the first events without being dropped. */
  private fitsFirst(time: number): boolean {
    const { now } = this.clock;
    const { maxAhead = Infinity, neverLateWithin } = this.settings;
    return now === -Infinity || (time - now <= maxAhead && now - time <= Math.max(neverLateWithin, this.maxAhead));
  }

  /** Replays the first events, of which those past the limit now wait until they are outnumbered. */
  takeBack(ruling: Ruling<E>, pass: (event: E) => void): void {
    const { first = [] } = this.state;
    this.forgetFirst();
    ruling.restart();
    this.clock.rewind(this.clock.reading);
    this.sort(pass, ...first);
    this.state = { ...this.state, patience: Math.max(this.state.waiting.length, 1) };
  }

  /** Of those that wait and these, passes on each that the limit has reached. */
  private sort(pass: (event: E) => void, ...events: E[]): void {
    const all = [...this.state.waiting, ...events];
    if (all.length === 0) return;
    // They would be late until the first events have been taken back.
    const limit = this.state.isProvisional ? -Infinity : this.limit;
    this.state = { ...this.state, waiting: all.filter(({ time }) => time > limit) };
    for (const event of all) if (event.time <= limit) pass(event);
  }

  /** Half of the latest events are ahead by at least some lead, so the wall clock is slow by that much. */
  private follow(ruling: Ruling<E>, pass: (event: E) => void): void {
    const { votes, lead, waiting } = this.state;
    const offsets = votes.map(([, offset]) => offset);
    const shared = ranked(offsets, votes.length - MAJORITY);
    const isCarried = shared > lead + this.tolerance;
    const isRising = offsets.every((offset, i) => i === 0 || offset >= offsets[i - 1]);
    const gain = ranked(offsets.slice(-8), 4) - ranked(offsets.slice(-16, -8), 4);
    // A stream that keeps gaining on the wall clock, as a simulation does, would need one vote after another.
    const outruns = isCarried && gain > (isRising && lead > this.maxAhead ? 0 : this.maxAhead);
    this.state = { ...this.state, lead: Math.max(lead, outruns ? DAY : shared), patience: 1 };
    // Even among senders that are all ahead, the first may have been a stray.
    const behind = waiting.filter(({ time }) => time < this.clock.now).length;
    if (this.state.isProvisional && behind >= MAJORITY / 2) this.takeBack(ruling, pass);
    this.forgetFirst();
    this.sort(pass);
    if (isCarried || !this.isOpen) this.state = { ...this.state, votes: [] };
    else if (votes.length >= VOTERS) {
      ruling.dropped.push(...this.state.waiting);
      this.state = { ...this.state, votes: [], waiting: [] };
    }
  }
}
