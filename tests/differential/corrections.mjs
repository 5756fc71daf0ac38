// Where this build differs from the release on purpose, and how the scenarios stay clear of each. The rules hold
// for any part of a scenario too, so that shrinking cannot stray into them.

/**
 * The live clock weighs an event against the wall clock as well as the stream. The two builds agree if events stay so
 * near the wall clock that none is ever ahead, or so far past it that it has no say.
 */
export const NEAR_WALL = { before: 700, after: 200, leastMaxAhead: 1000 };
export const FAR_PAST_WALL = 3_600_000;
/** The event clock doubts a time past the wall clock too. */
export const FAR_BEFORE_WALL = 86_400_000;

/** Under the live clock, events with times gave the release's CustomWindow another `now` than its other classes. */
export const mustBeUntimed = ({ className, timing }) => className === 'CustomWindow' && timing === 'nearWall';

/** The statistics that a scenario with these traits must leave out. */
export function correctedStats({ isHistory, keyed, pops, lateShare, missingShare, nonFiniteShare, timing }) {
  // A history's rate counts no time after `now`.
  if (isHistory) return ['rate'];
  // The release is wrong after a pop, or once a NaN that held for no time has left; and with keys, after a late event
  // or with only missing values.
  const isFaulty = keyed ? lateShare > 0 || missingShare > 0 || timing !== 'event' : pops;
  return isFaulty || nonFiniteShare > 0 ? ['timeWeightedMean'] : [];
}

/** Whether a scenario must leave out this call. */
export function isCorrected({ name, args, wall }, options) {
  // Keys that a merge expires do not count toward maxKeys.
  if (name === 'merge') return options.maxKeys !== undefined;
  if (name !== 'series' || options.origin === undefined) return false;
  // Until `now` reaches the origin, the release gives a row for the first partition.
  const untilOrigin = (options.origin - wall) % FAR_PAST_WALL;
  if (untilOrigin > 0 && untilOrigin <= options.partition + 100) return true;
  // A series starts at the history's origin if the epoch's grid would cut partitions.
  return args.at(-1).every !== undefined && options.origin % options.partition !== 0;
}

export function withoutCorrected({ name }, given, { origin, partition }) {
  // Until `now` reaches the origin, the release says that an empty answer covers the first partition.
  const isAtOrigin = origin !== undefined && given?.from === origin && given.to <= origin + partition;
  const result = isAtOrigin ? { ...given, to: undefined } : given;
  // Between keys, the release breaks ties of first and last by where it happens to store them.
  return name === 'queryAll' ? { ...result, stats: { ...result.stats, first: undefined, last: undefined } } : result;
}

// The rest need no rule, since no scenario has them:
// - lengths given as text, under which a time in the wrong unit is refused;
// - a batch that mixes absent times with times far from the wall clock, which is refused;
// - the spellings that only this build reads, such as 'NaN'; and pop(-1), whose code has changed.
