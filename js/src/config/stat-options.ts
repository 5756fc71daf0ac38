import { rangeError, show } from '../errors.js';
import { typedArrayKind } from '../input/columns.js';
import { type Options, parseChoice, parseInteger } from '../input/options.js';
import { TIME_UNITS, type TimeUnit } from '../input/time.js';
import { LIMITS } from '../limits.js';

/** In the order of `windrow::Interpolation`. */
export const INTERPOLATIONS = ['linear', 'lower', 'higher', 'nearest', 'midpoint'] as const;
export type Interpolation = (typeof INTERPOLATIONS)[number];

/** The options that every window, history and `rolling` shares. */
export interface CommonOptions {
  /** `'skip'` treats NaN as missing. By default it makes the results of the windows that hold it NaN. */
  nan?: 'propagate' | 'skip';
  /** What `variance`, `std` and `covariance` take from the count before dividing. Default 1. */
  ddof?: number;
  /** The relative error of the `approxP…` statistics, from 0.0001 to 0.5. Default 0.01. */
  accuracy?: number;
  /** `approxDistinct` has 2^precision registers, from 4 to 18. The default, 14, gives a standard error of 0.8%. */
  precision?: number;
  /** The unit of times that are given as numbers. Default `'ms'`. */
  timeUnit?: TimeUnit;
}

export const COMMON_OPTIONS = ['stats', 'nan', 'ddof', 'accuracy', 'precision', 'timeUnit'] as const;

export interface StatOptions extends Required<CommonOptions> {
  interpolation: Interpolation;
  k: number;
  /** Empty if there are none. */
  buckets: readonly number[];
}

function parseBuckets(input: unknown): number[] {
  if (input === undefined) return [];
  const edges = Array.isArray(input) || typedArrayKind(input) ? (input as ArrayLike<unknown>) : [];
  if (edges.length > LIMITS.buckets) {
    throw rangeError('WINDROW_LIMIT', `buckets has at most ${LIMITS.buckets} edges; got ${edges.length}.`);
  }
  const buckets = Array.from(edges) as number[];
  const unfit = buckets.findIndex((edge, i) => !Number.isFinite(edge) || edge <= buckets[i - 1]);
  if (buckets.length > 0 && unfit < 0) return buckets;
  throw rangeError(
    'WINDROW_INVALID_OPTION',
    `buckets must be finite numbers that rise, like [10, 100]; got ${unfit < 0 ? show(input) : `${show(buckets[unfit])} at index ${unfit}`}. What lies above the last is counted too.`,
  );
}

function parseAccuracy(input: unknown): number {
  if (typeof input === 'number' && input >= 0.0001 && input <= 0.5) return input;
  throw rangeError('WINDROW_INVALID_OPTION', `accuracy must be a number from 0.0001 to 0.5; got ${show(input)}.`);
}

export function parseStatOptions(options: Options): StatOptions {
  const { ddof = 1, accuracy = 0.01, precision = 14, k = 10 } = options;
  return {
    nan: parseChoice(options.nan, 'nan', ['propagate', 'skip']),
    ddof: parseInteger(ddof, 'ddof', 0, LIMITS.events),
    accuracy: parseAccuracy(accuracy),
    precision: parseInteger(precision, 'precision', 4, 18),
    timeUnit: parseChoice(options.timeUnit, 'timeUnit', TIME_UNITS),
    interpolation: parseChoice(options.interpolation, 'interpolation', INTERPOLATIONS),
    k: parseInteger(k, 'k', 1, LIMITS.k),
    buckets: parseBuckets(options.buckets),
  };
}
