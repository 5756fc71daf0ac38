// What follows from the options of a window or history taken together.
import { rangeError, typeError } from '../errors.js';
import { DAY, longestOf, YEAR } from '../input/calendar-unit.js';
import type { AnyKey } from '../input/key.js';
import type { Options } from '../input/options.js';
import { Zone } from '../input/zone.js';
import { LIMITS } from '../limits.js';
import { anyHas, refuseStats, refuseUnmergeable, type Requested, Trait } from '../stats/catalog.js';
import { refuseUnderDecay } from './decay.js';
import { type Owner, type Parsed, parseOptions, type Settings, settingsOf, type Values } from './parse.js';
import { invalidOption, timeLimitFor } from './parsers.js';
import type { ClockOption } from './table.js';
import { checkCalendarKeep, type Tier } from './tiers.js';
import type { Drop } from './types.js';

export type ClassName = 'SlidingWindow' | 'KeyedWindow' | 'TiltedHistory' | 'KeyedHistory' | 'Cube';

export type StepListener = (step: { key?: AnyKey; from: number; to: number; stats: Record<string, unknown> }) => void;

/** How far an object reaches in time. */
interface Reach {
  followsTime: boolean;
  defaultMaxAhead: number;
  /** How far from the epoch a time may be. */
  timeLimit: number;
  /** For how long an event counts. */
  span: number;
  /** Whether its lengths of time were given as text, which shows that its times are real ones. */
  spanIsText: boolean;
  /** A history's, unless that is UTC. */
  zone?: Zone;
}

/** The checked options of a window, a history or a cube. */
export interface Config extends Reach, Omit<Parsed, 'given'> {
  className: ClassName;
  isHistory: boolean;
  settings: Settings;
  stats: Requested[];
  /** Finest first. Empty but in a history with tiers. */
  tiers: readonly Tier[];
  /** 0 if it has no keys. */
  maxKeys: number;
  dimensions?: readonly string[];
  clock: ClockOption | undefined;
  maxAhead: number | undefined;
  isUnitExplicit: boolean;
  onDrop?: (drop: Drop) => void;
  onStep?: StepListener;
  /** For the gate. The stream sets it, once its engine can say. */
  neverLateWithin: number;
}

/** After this long a key under decay is forgotten (cpp/engine/series/decay_window.cpp). */
const HALF_LIVES_KEPT = 64;

/** Refuses the statistics that a window with these options cannot give. */
export function checkWindowStats({ stats, decay, duration, step, gap }: Values): void {
  refuseUnderDecay(stats, decay);
  if (!duration && !decay && !gap)
    refuseStats(stats, (traits) => traits & Trait().needsDuration, 'needs a window with a duration.');
  if (gap)
    refuseStats(
      stats,
      (traits) => traits & Trait().holdsLastValue,
      'holds a value past the end of a session. Use a duration.',
    );
  if (step || gap) refuseUnmergeable(stats, step ? 'a window with a step' : 'a session');
}

/** `staleAfter` is refused where nothing would heed it. */
export function checkStaleAfter({ staleAfter, counter, stats }: Values): void {
  if (staleAfter === undefined || counter || anyHas(stats, Trait().holdsLastValue)) return;
  throw invalidOption("staleAfter applies to a counter, 'timeWeightedMean' or 'integral', and there is none.");
}

function checkPanes({ duration, step, grace }: Settings): void {
  const panes = duration / step;
  if (panes + grace / step > LIMITS.panes) {
    throw rangeError('WINDROW_LIMIT', `duration and grace may span at most ${LIMITS.panes} panes. Use a longer step.`);
  }
  if (Math.abs(panes - Math.round(panes)) > 1e-12 * panes) {
    throw invalidOption(`duration must be a whole number of steps; ${duration} ms is ${panes} steps of ${step} ms.`);
  }
}

function reachOfWindow({ given, options }: Parsed, settings: Settings): Reach {
  const { duration, step, gap, grace, halfLife } = settings;
  if (step) checkPanes(settings);
  checkWindowStats(options);
  const span = duration || (gap ? gap + grace : HALF_LIVES_KEPT * halfLife);
  if (options.staleAfter && !span)
    throw invalidOption('staleAfter needs a clock: give a duration, a gap or a halfLife.');
  return {
    followsTime: span > 0,
    defaultMaxAhead: defaultMaxAhead(duration || gap || halfLife),
    timeLimit: step || gap ? timeLimitFor(step || gap) : LIMITS.time,
    span,
    spanIsText: typeof (given.duration ?? given.gap) === 'string' || halfLife > 0,
  };
}

function checkPartitions({ partition, retain, drawers }: Settings): void {
  if (!partition || !retain) {
    throw typeError(
      'WINDROW_INVALID_DURATION',
      "A history needs partition and retain, or else tiers, like { '1m': '2d', '1d': '5y' }.",
    );
  }
  const most = drawers === Infinity ? LIMITS.unmergedPartitions : LIMITS.partitions;
  if (retain / partition <= most) return;
  throw rangeError(
    'WINDROW_LIMIT',
    `With drawers: ${drawers}, retain may span at most ${most} partitions. Use a longer partition.`,
  );
}

function zoneOf({ timeZone, tiers }: Values, { partition, retain, drawers }: Settings): Zone | undefined {
  if (!timeZone?.rules) return undefined;
  if (!tiers) checkCalendarKeep(retain, 'retain');
  // How far before and after `now` a drawer may reach. Levels double, and the last holds one more before it discards.
  const ahead = tiers ? longestOf(tiers[tiers.length - 1].unit) : 0;
  const byPartition = drawers === Infinity ? retain + 3 * partition : 4 * retain + (drawers + 2) * partition;
  const back = Math.ceil(Math.min(tiers ? retain + ahead : byPartition, 5 * LIMITS.calendarYears * YEAR));
  // Where an edge lies can depend on a transition up to two days away.
  return new Zone(timeZone.rules, back + 4 * DAY, ahead + 4 * DAY);
}

function reachOfHistory({ given, options }: Parsed, settings: Settings): Reach {
  const { stats, tiers } = options;
  refuseUnmergeable(stats, 'a history');
  if (!tiers) checkPartitions(settings);
  return {
    followsTime: true,
    defaultMaxAhead: 60_000,
    timeLimit: timeLimitFor(tiers ? 1 : settings.partition),
    span: settings.retain,
    spanIsText: tiers ? tiers.some((tier) => tier.isText) : typeof given.partition === 'string',
    zone: zoneOf(options, settings),
  };
}

function configFor(parsed: Parsed, { name, kind }: Owner): Config {
  const { given, options, stored, isStored } = parsed;
  const settings = settingsOf(options);
  const isHistory = kind === 'history';
  return {
    className: name as ClassName,
    isHistory,
    // Objects with the same options share these, so they hold no function.
    options: { ...options, clock: stored.clock as ClockOption | undefined, onDrop: undefined, onStep: undefined },
    stored,
    isStored,
    settings,
    stats: options.stats,
    tiers: options.tiers ?? [],
    maxKeys: options.maxKeys,
    dimensions: options.dimensions,
    clock: options.clock,
    maxAhead: options.maxAhead,
    isUnitExplicit: given.timeUnit !== undefined,
    onDrop: options.onDrop as Config['onDrop'],
    onStep: options.onStep as Config['onStep'],
    neverLateWithin: 0,
    ...(isHistory ? reachOfHistory : reachOfWindow)(parsed, settings),
  };
}

export function ownerOf(name: ClassName): Owner {
  return { name, kind: name.endsWith('History') ? 'history' : 'window', isKeyed: name.startsWith('Keyed') };
}

export function configOf(input: unknown, className: Exclude<ClassName, 'Cube'>): Config {
  const owner = ownerOf(className);
  const parsed = parseOptions(input, owner);
  const { stats, buckets } = parsed.options;
  if (anyHas(stats, Trait().hasBuckets) !== (buckets !== undefined))
    throw invalidOption("'histogram' and buckets go together, as in stats: ['histogram'], buckets: [10, 100].");
  checkStaleAfter(parsed.options);
  return configFor(parsed, owner);
}

export interface CubeParts {
  /** Those that its measures need. */
  stats: Requested[];
  /** The options that it reads itself, such as `measures` and `dimensions`. They are not in `stored`. */
  own: readonly string[];
  /** Whether a measure has `rise`, which heeds `staleAfter`. */
  hasRise?: boolean;
}

export function cubeConfig(input: unknown, { stats, own, hasRise }: CubeParts): Config {
  const isHistory = ['tiers', 'partition', 'retain'].some((name) => (input as Options | null)?.[name] !== undefined);
  const fixed = { stats, nan: 'skip', k: 10, counter: undefined, buckets: undefined } as const;
  const owner: Owner = { name: 'Cube', kind: isHistory ? 'history' : 'window', isKeyed: true, own, fixed };
  const parsed = parseOptions(input, owner);
  if (!hasRise) checkStaleAfter(parsed.options);
  return configFor(parsed, owner);
}

/** For a window with this duration, gap or half-life. */
export function defaultMaxAhead(length: number): number {
  return Math.min(Math.max(length / 2, 1000), 60_000);
}
