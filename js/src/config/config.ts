import { rangeError, show, typeError } from '../errors.js';
import type { DropReason } from '../input/batch.js';
import { type Duration, parseDuration } from '../input/duration.js';
import type { AnyKey, Key } from '../input/key.js';
import { checkFunction, type Options, parseInteger } from '../input/options.js';
import type { Zone } from '../input/zone.js';
import { LIMITS } from '../limits.js';
import { anyHas, type Requested, Trait } from '../stats/catalog.js';
import type { SettingsFields } from './settings.js';
import { type CounterOptions, parseCounter, parseStaleAfter } from './signals.js';
import { COMMON_OPTIONS, type CommonOptions, parseStatOptions, type StatOptions } from './stat-options.js';

/** What `now` is: the newest time seen, that plus the wall time since, or a function that gives milliseconds. */
export type ClockOption = 'event' | 'live' | (() => number);

/** An event that was left out. */
export interface Drop {
  reason: DropReason;
  /** Text only where values are items; `null` if it was missing. */
  value: number | string | null;
  /** Only with statistics of pairs. */
  y?: number | null;
  /** In milliseconds. */
  time: number;
}

export interface KeyedDrop<K = Key> extends Drop {
  key: K;
}

export interface StreamOptions extends CommonOptions, CounterOptions {
  /** Default `'event'`, which becomes `'live'` at the first event that has no time. */
  clock?: ClockOption;
  /** An event further than this ahead of `now` is counted in `dropped.ahead`, unless three come in a row. */
  maxAhead?: Duration;
  /** For `histogram`: the upper edges of its buckets, rising. */
  buckets?: readonly number[];
  /** Hears of each event that ends up in `dropped`, no later than the next read. */
  onDrop?: (drop: Drop) => void;
}

export interface KeyOptions<D extends string, K> {
  /** The most keys that may be alive at once. Default 1,000,000. */
  maxKeys?: number;
  /** Makes a key an object with these fields, each a string or a number. */
  dimensions?: readonly D[];
  /** Hears of each event that ends up in `dropped`, no later than the next read. */
  onDrop?: (drop: KeyedDrop<NoInfer<K>>) => void;
}

const STREAM_OPTIONS = [...COMMON_OPTIONS, 'clock', 'maxAhead', 'buckets', 'counter', 'staleAfter', 'onDrop'];

/** The names of the options that every window and history of this class takes. */
export function streamOptionsOf(className: ClassName): string[] {
  return className.startsWith('Keyed') ? [...STREAM_OPTIONS, 'maxKeys', 'dimensions'] : STREAM_OPTIONS;
}

export type ClassName = 'SlidingWindow' | 'KeyedWindow' | 'TiltedHistory' | 'KeyedHistory';

export type StepListener = (step: { key?: AnyKey; from: number; to: number; stats: Record<string, unknown> }) => void;

export interface ClockConfig {
  clock: ClockOption | undefined;
  maxAhead: number | undefined;
}

/** What windows and histories make of the options that they share. */
export interface CommonConfig extends ClockConfig {
  className: ClassName;
  stats: Requested[];
  statOptions: StatOptions;
  fields: Partial<SettingsFields>;
  /** 0 if it has no keys. */
  maxKeys: number;
  dimensions?: readonly string[];
  isUnitExplicit: boolean;
  onDrop?: (drop: Drop) => void;
  /** Options that give this config again, with no default left unsaid and no function. */
  stored: Options;
}

/** The checked options of a window or history. */
export interface Config extends CommonConfig {
  followsTime: boolean;
  defaultMaxAhead: number;
  /** How far from the epoch a time may be. */
  timeLimit: number;
  /** For how long an event counts. */
  span: number;
  /** An event that is less than this before `now` is sure to be taken. */
  neverLateWithin: number;
  /** Whether its lengths of time were given as text, which shows that its times are real ones. */
  spanIsText: boolean;
  /** A history's, unless that is UTC. */
  zone?: Zone;
  onStep?: StepListener;
  /** Whether a late event can bring a step forward, as one that opens a session can. */
  lateMovesHorizon?: boolean;
}

export function parseClock(options: Options): ClockConfig {
  const { clock, maxAhead } = options;
  if (clock !== undefined && clock !== 'event' && clock !== 'live' && typeof clock !== 'function') {
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `clock must be 'event', 'live' or a function that gives milliseconds; got ${show(clock)}.`,
    );
  }
  const isOff = maxAhead === undefined || maxAhead === Infinity;
  return {
    clock: clock as ClockOption | undefined,
    maxAhead: isOff ? maxAhead : parseDuration(maxAhead, 'maxAhead', { allowZero: true }),
  };
}

function parseDimensions(input: unknown): string[] {
  const names: unknown[] = Array.isArray(input) ? Array.from(input.slice(0, LIMITS.dimensions + 1)) : [];
  if (names.length > LIMITS.dimensions)
    throw rangeError('WINDROW_LIMIT', `There are at most ${LIMITS.dimensions} dimensions.`);
  const unfit = names.findIndex(
    (name, i) => typeof name !== 'string' || name === '__proto__' || names.indexOf(name) < i,
  );
  if (names.length > 0 && unfit < 0) return names as string[];
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `dimensions must be one or more different names of fields, like ['route', 'status']; got ${show(unfit < 0 ? input : names[unfit])}.`,
  );
}

/** Of options whose names have been checked. What a class adds to `fields` and `stored` goes on top. */
export function commonConfig(options: Options, className: ClassName, stats: Requested[]): CommonConfig {
  const keyed = className.startsWith('Keyed');
  const statOptions = parseStatOptions(options);
  const { nan, ddof, accuracy, precision, timeUnit, buckets } = statOptions;
  if (anyHas(stats, Trait.hasBuckets) !== buckets.length > 0) {
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      "'histogram' and buckets go together, as in stats: ['histogram'], buckets: [10, 100].",
    );
  }
  const { clock, maxAhead } = parseClock(options);
  const { maxKeys: most = 1_000_000, onDrop } = options;
  const maxKeys = keyed ? parseInteger(most, 'maxKeys', 1, LIMITS.keys) : 0;
  const dimensions = options.dimensions === undefined ? undefined : parseDimensions(options.dimensions);
  const names = stats.map((stat) => stat.name);
  const [counter, staleAfter] = [parseCounter(options), parseStaleAfter({ ...options, stats: names })];
  return {
    className,
    stats,
    statOptions,
    clock,
    maxAhead,
    maxKeys,
    dimensions,
    fields: { keyed, counter, staleAfter },
    isUnitExplicit: options.timeUnit !== undefined,
    onDrop: onDrop === undefined ? undefined : checkFunction(onDrop as Config['onDrop'], 'onDrop'),
    stored: {
      ...{ stats: names, nan, ddof, accuracy, precision, timeUnit, maxAhead },
      ...(typeof clock === 'string' && { clock }),
      ...(keyed && { maxKeys }),
      ...(dimensions && { dimensions }),
      ...(buckets.length > 0 && { buckets }),
      ...(counter && { counter }),
      ...(staleAfter > 0 && { staleAfter }),
    },
  };
}

/** Panes and partitions are numbered from the epoch, and their numbers must stay exact. */
export function timeLimitFor(cellWidth: number): number {
  return Math.min(LIMITS.time, cellWidth * 2 ** 51 * 0.99);
}

/**
 * For a merge. Options that govern only how events come in, such as the clock, may differ. `describe` spells those of
 * `names` that have more than one spelling.
 */
export function checkSameOptions<C extends Config>(
  ours: C,
  theirs: C,
  names: readonly string[],
  describe?: (config: C, name: string) => string | undefined,
): void {
  if (ours.fields.counter || theirs.fields.counter) {
    throw rangeError(
      'WINDROW_INVALID_ARGUMENT',
      "Counters do not merge: a rise needs all of a key's readings in one place. Give each source its own key.",
    );
  }
  for (const name of [...names, 'stats', 'dimensions', 'buckets', 'nan', 'ddof', 'accuracy', 'precision']) {
    const [here, there] = [ours, theirs].map((config) => {
      const option = config.stored[name];
      if (!Array.isArray(option)) return describe?.(config, name) ?? show(option);
      return JSON.stringify(name === 'buckets' ? option : [...(option as string[])].sort());
    });
    if (here === there) continue;
    throw rangeError(
      'WINDROW_OPTIONS_DIFFER',
      `They merge only if their options agree, but ${name} is ${here} here and ${there} in the other.`,
    );
  }
}
