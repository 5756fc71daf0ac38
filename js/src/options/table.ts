// Every option. To add one, give it a type and an entry here, and if the engine needs it, a field in C++'s `Settings`.
import type { Duration } from '../input/duration.js';
import { parseBuckets } from '../input/buckets.js';
import { checkFunction, parseChoice } from '../input/options.js';
import { type Time, TIME_UNITS, type TimeUnit } from '../input/time.js';
import { LIMITS } from '../limits.js';
import { parseStats } from '../stats/catalog.js';
import { type Counter, type CounterOption, parseCounter, storedCounter } from './counter.js';
import { type DecayOptions, parseDecay } from './decay.js';
import { integer, length, lengthOrInfinity, needs, oneOf, option, without } from './entry.js';
import { parseAccuracy, parseClock, parseDimensions, parseOrigin, parseTimeZone, type TimeZone } from './parsers.js';
import { parseTiers, showTiers, storedTiers, type Tiers, tierSettings } from './tiers.js';

/** In the order of `windrow::Interpolation`. */
const INTERPOLATIONS = ['linear', 'lower', 'higher', 'nearest', 'midpoint'] as const;
const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'] as const;

/**
 * What `now` is: the newest time seen, that plus the wall time since, each key's own newest time, or a function that
 * gives milliseconds.
 */
export type ClockOption = 'event' | 'live' | 'key' | (() => number);

/** What a caller may give. Those whose types depend on the class are in types.ts. */
export interface OptionTypes {
  /** Holds the last `size` events. */
  size?: number;
  /** Holds the events in `(now - duration, now]`. */
  duration?: Duration;
  /** Keeps one aggregate for each pane of this length, and no events. It must divide `duration`. */
  step?: Duration;
  /** In place of `size` and `duration`: sessions, of events that are less than this apart. */
  gap?: Duration;
  /** In place of `size` and `duration`: every event counts, with a weight that shrinks. */
  decay?: DecayOptions;
  /** How long after a pane's or session's end late events still count toward its `onStep`. Default 0. */
  grace?: Duration;
  /** `'daba'` is slower on average than the default, and has no slow call. */
  algorithm?: 'two-stacks' | 'daba';
  /** What `rate` and `sumRate` divide by: the time that the window has covered (the default), or all its `duration`. */
  rateOver?: 'elapsed' | 'duration';
  /** How long the cells of each calendar unit are kept, as in `{ '1m': '2d', '1h': '90d', '1d': '5y' }`. */
  tiers?: Tiers;
  /** In place of `tiers`: the finest stretch of time that is told apart. */
  partition?: Duration;
  /** With `partition`: at least this much of the past is always kept. */
  retain?: Duration;
  /** The most drawers that a level holds, from 2 up. Default 32. `Infinity` never merges partitions. */
  drawers?: number;
  /** An IANA name. Tiers, `every`, `period` and times with no zone follow its wall clock. Default `'UTC'`. */
  timeZone?: string;
  /** Default `'monday'`. */
  weekStart?: (typeof WEEKDAYS)[number];
  /** An edge of the steps, or where a history starts. A number is in milliseconds. By default the grid is the epoch's. */
  origin?: Time;
  /** `'skip'`, a history's default, treats NaN as missing. Otherwise it makes the results that it is in NaN. */
  nan?: 'propagate' | 'skip';
  /** What `variance`, `std` and `covariance` take from the count before dividing. Default 1. */
  ddof?: number;
  /** The relative error of the `approxP…` statistics, from 0.0001 to 0.5. Default 0.01. */
  accuracy?: number;
  /** `approxDistinct` has 2^precision registers, from 4 to 18. The default, 14, gives a standard error of 0.8%. */
  precision?: number;
  /** For exact quantiles that fall between two values. Default `'linear'`. */
  interpolation?: (typeof INTERPOLATIONS)[number];
  /** How many entries `topK` has. Default 10. */
  k?: number;
  /** For `histogram`: the upper edges of its buckets, rising. */
  buckets?: readonly number[];
  /** Values are readings of a cumulative counter, and each counts as its rise since its key's last reading. */
  counter?: CounterOption;
  /** How long a value holds in `timeWeightedMean`, or a counter's reading is remembered. It may be `Infinity`. */
  staleAfter?: Duration;
  /** The unit of times that are given as numbers. Default `'ms'`. */
  timeUnit?: TimeUnit;
  /** Default `'event'`, which becomes `'live'` at the first event that has no time. */
  clock?: ClockOption;
  /** How far an event may be ahead of `now` and of the wall clock before it is doubted. `Infinity` believes any time. */
  maxAhead?: Duration;
  /** The most keys that may be alive at once. Default 1,000,000. */
  maxKeys?: number;
  /** A window with fewer values gives NaN. Default 0. */
  minCount?: number;
  /** Puts each row in the middle of its window, not at its end. */
  center?: boolean;
  /** Which ends of a window are in it, as in pandas. Default `'right'`. */
  closed?: 'right' | 'left' | 'both' | 'neither';
}

const STREAMS = ['window', 'history'] as const;
const WINDOWS = ['window', 'rolling'] as const;
const ALL = [...STREAMS, 'rolling'] as const;

/** Seconds are read to the microsecond, and milliseconds as they are. */
const TICKS = { ms: 0, s: 1e3, us: 1e3, ns: 1e6 };

const notWithTiers = without(['tiers'], 'tiers replaces partition, retain, drawers and origin');
const needsSteps = needs(['step', 'gap'], "a step, such as step: '1m', or a gap");
const notUnderDecay = without(['decay'], 'it moves the ends of a window, and under decay there are none');

/** They are parsed in this order. */
export const OPTIONS = {
  stats: option({
    takenBy: ALL,
    parse: parseStats,
    default: ({ kind }) => parseStats(kind === 'history' ? ['count', 'sum', 'min', 'max'] : undefined),
    store: (stats) => stats.map(({ name }) => name),
    spell: (stats) => JSON.stringify(stats.map(({ name }) => name).sort()),
  }),

  // What a window keeps.
  decay: option({
    takenBy: WINDOWS,
    parse: parseDecay,
    conflict: without(['size', 'duration', 'step', 'gap'], 'under decay every event counts, and none leaves'),
    store: (decay) => decay.stored,
    settings: (decay) => ({
      alpha: decay?.alpha ?? 0,
      halfLife: decay?.halfLife ?? 0,
      adjust: decay?.adjust ?? true,
      seed: decay?.seed ?? 0,
    }),
  }),
  gap: option({
    takenBy: ['window'],
    parse: length(),
    conflict: without(['size', 'duration', 'step'], 'a session lasts for as long as its events keep coming'),
    settings: (gap) => ({ gap: gap ?? 0 }),
  }),
  size: option({
    takenBy: [...WINDOWS, 'custom'],
    parse: integer(1, LIMITS.events),
    conflict: without(['step'], 'a window with a step keeps no single events'),
    settings: (size) => ({ size: size ?? 0 }),
  }),
  duration: option({
    takenBy: [...WINDOWS, 'custom'],
    parse: length(),
    settings: (duration) => ({ duration: duration ?? 0 }),
  }),
  step: option({
    takenBy: ['window'],
    parse: length(),
    conflict: needs(['duration'], 'a duration'),
    settings: (step) => ({ step: step ?? 0 }),
  }),
  grace: option({
    takenBy: ['window'],
    parse: length({ allowZero: true }),
    default: (context) => (needsSteps(context) ? undefined : 0),
    conflict: needsSteps,
    settings: (grace) => ({ grace: grace ?? 0 }),
  }),
  algorithm: option({
    takenBy: ['window', 'custom'],
    ...oneOf(['two-stacks', 'daba']),
    default: () => 'two-stacks' as const,
    mayDiffer: true,
    settings: (algorithm, { step, gap, decay }) => ({ daba: algorithm === 'daba' && !step && !gap && !decay }),
  }),
  rateOver: option({
    takenBy: WINDOWS,
    ...oneOf(['elapsed', 'duration']),
    default: ({ earlier }) => (earlier.duration ? ('elapsed' as const) : undefined),
    conflict: needs(['duration'], 'a duration, which is what it chooses from'),
    settings: (rateOver) => ({ ratesOverElapsed: rateOver === 'elapsed' }),
  }),

  // What a history keeps.
  partition: option({
    takenBy: ['history'],
    parse: length(),
    conflict: notWithTiers,
    settings: (partition) => ({ partition: partition ?? 0 }),
  }),
  retain: option({
    takenBy: ['history'],
    parse: length(),
    conflict: notWithTiers,
    settings: (retain) => ({ retain: retain ?? 0 }),
  }),
  drawers: option({
    takenBy: ['history'],
    parse: (input, context) => (input === Infinity ? input : integer(2, LIMITS.drawers)(input, context)),
    default: ({ earlier }) => (earlier.partition ? 32 : undefined),
    conflict: notWithTiers,
    settings: (drawers) => ({ drawers: drawers ?? 2 }),
  }),
  timeZone: option({
    takenBy: ['history'],
    parse: parseTimeZone,
    store: (zone) => zone.name,
    spell: (zone) => JSON.stringify(zone?.rules?.name ?? 'UTC'),
  }),
  weekStart: option({
    takenBy: ['history'],
    parse: (day, { name }) => parseChoice(typeof day === 'string' ? day.toLowerCase() : day, name, WEEKDAYS),
    spell: (day) => JSON.stringify(day ?? 'monday'),
    settings: (day) => ({ weekStart: WEEKDAYS.indexOf(day ?? 'monday') }),
  }),
  tiers: option({
    takenBy: ['history'],
    parse: parseTiers,
    store: storedTiers,
    spell: (tiers) => (tiers ? showTiers(tiers) : 'undefined'),
    settings: (tiers, { timeZone }) => tierSettings(tiers, timeZone as TimeZone | undefined),
  }),
  origin: option({
    takenBy: STREAMS,
    parse: parseOrigin,
    conflict: (context) =>
      (context.kind === 'history' ? notWithTiers : needs(['step'], "a step, such as step: '1w'"))(context),
    settings: (origin) => ({ origin: origin ?? NaN }),
  }),

  // How values become statistics.
  nan: option({
    takenBy: ALL,
    ...oneOf(['propagate', 'skip']),
    // A window lets go of a NaN soon; a history would keep it for years.
    default: ({ kind }) => (kind === 'history' ? ('skip' as const) : ('propagate' as const)),
    settings: (nan) => ({ skipsNaN: nan === 'skip' }),
  }),
  ddof: option({ takenBy: ALL, parse: integer(0, LIMITS.events), default: () => 1, settings: (ddof) => ({ ddof }) }),
  accuracy: option({ takenBy: ALL, parse: parseAccuracy, default: () => 0.01, settings: (accuracy) => ({ accuracy }) }),
  precision: option({
    takenBy: ALL,
    parse: integer(4, 18),
    default: () => 14,
    settings: (precision) => ({ precision }),
  }),
  interpolation: option({
    takenBy: WINDOWS,
    ...oneOf(INTERPOLATIONS),
    default: () => 'linear' as const,
    settings: (interpolation) => ({ interpolation: INTERPOLATIONS.indexOf(interpolation) }),
  }),
  k: option({ takenBy: ['window'], parse: integer(1, LIMITS.k), default: () => 10, mayDiffer: true }),
  buckets: option({ takenBy: STREAMS, parse: parseBuckets }),
  counter: option({
    takenBy: ALL,
    parse: parseCounter,
    store: storedCounter,
    spell: (counter) => (counter?.isSigned ? '"signed"' : counter?.wrap ? `{ wrap: ${counter.wrap} }` : `${!!counter}`),
  }),
  // It is given inside `counter`, and compared apart because it may be unset.
  dip: option({
    takenBy: [],
    parse: () => undefined,
    default: ({ earlier }) => (earlier.counter as Counter | undefined)?.dip,
  }),
  staleAfter: option({
    takenBy: ALL,
    parse: lengthOrInfinity(),
    settings: (staleAfter) => ({ staleAfter: staleAfter ?? NaN }),
  }),

  // How events come in.
  timeUnit: option({
    takenBy: [...ALL, 'custom'],
    ...oneOf(TIME_UNITS),
    default: () => 'ms' as const,
    mayDiffer: true,
    settings: (unit) => ({ ticks: TICKS[unit] }),
  }),
  clock: option({
    takenBy: STREAMS,
    parse: parseClock,
    conflict: ({ given, kind, isKeyed }) =>
      given.clock === 'key' && !(isKeyed && kind === 'window') && "clock: 'key' needs a window with keys.",
    store: (clock) => (typeof clock === 'string' ? clock : undefined),
    spell: (clock) => (clock === 'key' ? '"key"' : 'shared by all keys'),
    settings: (clock) => ({ clockByKey: clock === 'key' }),
  }),
  maxAhead: option({ takenBy: [...STREAMS, 'custom'], parse: lengthOrInfinity({ allowZero: true }), mayDiffer: true }),
  maxKeys: option({
    takenBy: ['keyed'],
    parse: integer(1, LIMITS.keys),
    default: ({ isKeyed }) => (isKeyed ? 1_000_000 : 0),
    mayDiffer: true,
    settings: (maxKeys) => ({ keyed: maxKeys > 0 }),
  }),
  dimensions: option({
    takenBy: ['keyed'],
    parse: parseDimensions,
    // A merge finds a dimension by its name, but keys are stored and placed in shards by their order.
    spell: (names, isMerge) => String(JSON.stringify(isMerge && names ? [...names].sort() : names)),
  }),
  onStep: option({
    takenBy: ['window'],
    parse: (input, { name }) => checkFunction(input, name),
    conflict: needsSteps,
    store: () => undefined,
    settings: (onStep) => ({ reportsSteps: onStep !== undefined }),
  }),
  onDrop: option({
    takenBy: [...STREAMS, 'custom'],
    parse: (input, { name }) => checkFunction(input, name),
    store: () => undefined,
    settings: (onDrop) => ({ reportsDrops: onDrop !== undefined }),
  }),

  // Where the windows of `rolling` lie.
  minCount: option({
    takenBy: ['rolling'],
    parse: integer(0, Number.MAX_SAFE_INTEGER),
    settings: (minCount) => ({ minCount: minCount ?? 0 }),
  }),
  center: option({
    takenBy: ['rolling'],
    ...oneOf([false, true]),
    conflict: (context) => context.given.center === true && notUnderDecay(context),
    settings: (center) => ({ centered: center === true }),
  }),
  closed: option({
    takenBy: ['rolling'],
    ...oneOf(['right', 'left', 'both', 'neither']),
    default: () => 'right' as const,
    conflict: (context) => context.given.closed !== 'right' && notUnderDecay(context),
    settings: (closed) => ({
      closedLeft: closed === 'left' || closed === 'both',
      closedRight: closed === 'right' || closed === 'both',
    }),
  }),
} satisfies Record<keyof OptionTypes | 'stats' | 'dip' | 'dimensions' | 'onStep' | 'onDrop', unknown>;
