import type { Clock, ClockState } from './clock.js';
import type { Gate } from './gate.js';
import { ESTABLISHED, type Jump, NEW_JUMP_STATE } from './jump-vote.js';
import type { Timed } from './ruling.js';
import { DAY } from './time-checks.js';
import type { Vote } from './wall-vote.js';

/** A clock and its gate in a snapshot, with events of the form `S`. What is absent has its first value. */
export interface StoredGate<S> extends ClockState {
  /** `dropped.ahead`, which includes `held` and `early`. */
  ahead: number;
  /** Events that wait because of a jump from `now`. */
  held: S[];
  isGap?: boolean;
  believed?: { jumps: Jump[]; doubt: number; countedTo: number; since?: number };
  /** Events that wait because they are past the wall clock. */
  early?: S[];
  patience?: number;
  votes?: Vote[];
  lead?: number;
  first?: S[];
  isProvisional?: boolean;
  /** Before `first`, this stood for one provisional event. */
  trial?: S;
  areDates?: boolean;
  /** Whether its time came from a function that was far from the wall clock. */
  needsSource?: boolean;
}

export function storeGate<E extends Timed, S>(clock: Clock, gate: Gate<E>, store: (event: E) => S): StoredGate<S> {
  const { areDates, wall, jump } = gate.state;
  const { doubt, countedTo, since } = jump;
  const isOwnTime = clock.reading > -Infinity && Math.abs(clock.now - Date.now()) > DAY;
  const needsSource = clock.source ? isOwnTime : clock.lacksSource;
  gate.isSaved = true;
  return {
    ...clock.save(),
    // A function's reading means nothing to whichever clock follows it.
    ...(clock.source && { reading: -Infinity }),
    ...{ ahead: gate.ahead, held: jump.waiting.map(store), areDates },
    ...(needsSource && { needsSource }),
    ...(jump.isGap && { isGap: true }),
    ...(jump.believed.length > 0 && { believed: { jumps: [...jump.believed], doubt, countedTo, since } }),
    ...(wall.waiting.length > 0 && { early: wall.waiting.map(store), patience: wall.patience }),
    ...(wall.votes.length > 0 && { votes: [...wall.votes] }),
    ...(wall.lead > 0 && { lead: wall.lead }),
    ...(wall.first?.length && { first: wall.first.map(store), isProvisional: wall.isProvisional }),
  };
}

export function loadGate<E extends Timed, S>(
  clock: Clock,
  gate: Gate<E>,
  stored: StoredGate<S>,
  load: (event: S) => E,
): void {
  const { held, early = [], believed, trial, now } = stored;
  const hasNow = now > -Infinity;
  // The first two versions counted no events, and did not say whether any had a time.
  const { count = hasNow ? ESTABLISHED : 0 } = stored;
  const hadDates = stored.count === undefined && !stored.turnedLive && now >= Date.UTC(2000, 0);
  clock.load({ ...stored, count, ...(clock.source && { reading: -Infinity }) });
  clock.lacksSource = stored.needsSource === true && !clock.isChosen;
  const first = clock.source ? undefined : (stored.first ?? (trial ? [trial] : hasNow ? undefined : []));
  gate.state = {
    dropped: Math.max(stored.ahead - held.length - early.length, 0),
    areDates: stored.areDates ?? (hadDates || undefined),
    wall: {
      lead: stored.lead ?? 0,
      votes: stored.votes ?? [],
      waiting: early.map(load),
      patience: stored.patience ?? 1,
      first: first?.map(load),
      isProvisional: Boolean(first?.length && (stored.isProvisional ?? trial)),
    },
    jump: {
      ...NEW_JUMP_STATE,
      ...{ waiting: held.map(load), isGap: stored.isGap === true && held.length > 0 },
      ...(believed && {
        believed: believed.jumps,
        doubt: believed.doubt,
        countedTo: believed.countedTo,
        since: believed.since,
      }),
    },
  };
}

/** Every event in it, for a check of their times. */
export function eventsOf<S>({ held, early = [], first = [], trial }: StoredGate<S>): S[] {
  return [...held, ...early, ...first, ...(trial ? [trial] : [])];
}
