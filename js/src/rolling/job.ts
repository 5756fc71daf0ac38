import { checkResolution, parseCounter, parseDecay, parseStaleAfter, refuseUnderDecay } from '../config/signals.js';
import { COMMON_OPTIONS, parseStatOptions, type StatOptions } from '../config/stat-options.js';
import { parseBounds } from '../config/window.js';
import { rangeError, show, typeError } from '../errors.js';
import type { SettingsFields } from '../config/settings.js';
import {
  checkArray,
  type Column,
  type Numbers,
  parseColumn,
  parseTimes,
  type Times,
  typedArrayKind,
} from '../input/columns.js';
import { checkOptions, type Options, parseChoice, parseInteger } from '../input/options.js';
import { checkFirstOfTimes } from '../input/time-unit.js';
import { parseValue } from '../input/value.js';
import { LIMITS } from '../limits.js';
import { anyHas, parseStats, refuseStats, type Requested, Trait } from '../stats/catalog.js';
import { Items } from '../stats/items.js';

export interface Output extends Requested {
  results: Float64Array;
}

type Fields = Pick<
  SettingsFields,
  | 'size'
  | 'duration'
  | 'centered'
  | 'closedLeft'
  | 'closedRight'
  | 'minCount'
  | 'alpha'
  | 'halfLife'
  | 'adjust'
  | 'counter'
  | 'staleAfter'
>;

/** A checked call of `rolling`. */
export interface Job {
  outputs: Output[];
  statOptions: StatOptions;
  fields: Fields;
  values: Column;
  ys?: Column;
  times?: Numbers;
  /** Whether the times are known to be in order across all rows. */
  ordered: boolean;
  /** The keys are checked as they are grouped. */
  by?: ArrayLike<unknown>;
}

const OPTIONS = [
  ...COMMON_OPTIONS,
  ...['size', 'duration', 'times', 'y', 'by', 'minCount', 'center', 'closed', 'out', 'interpolation'],
  ...['decay', 'counter', 'staleAfter'],
];

function overlap(a: Float64Array, b: Float64Array): boolean {
  return (
    a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength
  );
}

function parseOutputs(stats: readonly Requested[], { out = {} }: Options, length: number): Output[] {
  const given = checkOptions(
    out,
    stats.map((stat) => stat.name),
    'out',
  );
  const outputs: Output[] = [];
  for (const stat of stats) {
    const name = `out.${stat.name}`;
    const results = (given[stat.name] ?? new Float64Array(length)) as Float64Array;
    if (typedArrayKind(results) !== 'Float64Array') {
      throw typeError(
        'WINDROW_INVALID_OPTION',
        `${name} must be a Float64Array; got ${typedArrayKind(results) ?? show(results)}.`,
      );
    }
    checkArray(results, name, length);
    // Asking a new array for its buffer is slow, and needless.
    const twin = given[stat.name] ? outputs.find((other) => overlap(other.results, results)) : undefined;
    if (twin)
      throw rangeError('WINDROW_INVALID_OPTION', `${name} and out.${twin.name} share memory. Give each its own.`);
    outputs.push({ ...stat, results });
  }
  return outputs;
}

function parseFields(options: Options, stats: readonly Requested[]): Fields {
  const invalid = (message: string): Error => typeError('WINDROW_INVALID_OPTION', message);
  const decay = parseDecay(options);
  refuseUnderDecay(stats, decay);
  const { size, duration } = decay ? { size: 0, duration: 0 } : parseBounds(options, stats);
  if (!size && !duration && !decay) throw invalid('rolling needs a size, a duration and times, or a decay.');
  const { alpha = 0, halfLife = 0, adjust = true } = decay ?? {};
  const staleAfter = parseStaleAfter(options);
  const timed = duration ? 'A duration' : halfLife ? 'A halfLife' : staleAfter < Infinity ? 'staleAfter' : undefined;
  if (timed && options.times === undefined) throw invalid(`${timed} needs times, one for each value.`);
  const closed = parseChoice(options.closed, 'closed', ['right', 'left', 'both', 'neither']);
  const centered = parseChoice(options.center, 'center', [false, true]);
  if (decay && (centered || closed !== 'right')) {
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `${centered ? 'center' : 'closed'} moves the ends of a window, and under decay there are none.`,
    );
  }
  const { minCount = 0 } = options;
  return {
    size,
    duration,
    alpha,
    halfLife,
    adjust,
    counter: parseCounter(options),
    staleAfter,
    centered,
    closedLeft: closed === 'left' || closed === 'both',
    closedRight: closed === 'right' || closed === 'both',
    minCount: parseInteger(minCount, 'minCount', 0, Number.MAX_SAFE_INTEGER),
  };
}

function parseRowTimes(input: ArrayLike<unknown>, options: Options, { timeUnit }: StatOptions, fields: Fields): Times {
  // A length that was given as text says that the times are real ones.
  if (input.length > 0 && (typeof options.duration === 'string' || fields.halfLife > 0)) {
    checkFirstOfTimes(input, timeUnit, options.timeUnit !== undefined);
  }
  const times = parseTimes(input, timeUnit, LIMITS.time, false);
  const { numbers, ordered } = times;
  let farthest = Math.max(-numbers[0], numbers[numbers.length - 1]);
  for (let row = 0; !ordered && row < numbers.length; row++) farthest = Math.max(farthest, Math.abs(numbers[row]));
  checkResolution(fields.duration, farthest);
  return times;
}

export function parseJob(input: unknown, rawOptions: unknown): Job {
  const options = checkOptions(rawOptions, OPTIONS, 'rolling');
  const stats = parseStats(options.stats);
  const statOptions = parseStatOptions(options);
  const fields = parseFields(options, stats);
  const { times, y, by } = options;
  refuseStats(
    stats,
    (traits) => traits & (Trait.isList | Trait.hasBuckets),
    'gives a list, and rolling gives only numbers.',
  );
  if (y === undefined)
    refuseStats(stats, (traits) => traits & Trait.takesPairs, 'is a statistic of pairs, and needs y.');

  // Even where they are only counted, readings and decaying values must be numbers.
  const { parse, isExact } = new Items(stats, { areNumbers: Boolean(fields.counter || fields.halfLife) });
  const values = parseColumn(checkArray(input, 'values'), 'values', parse, isExact);
  const { length } = values.numbers;
  const ys = y === undefined ? undefined : parseColumn(checkArray(y, 'y', length), 'y', parseValue);
  const parsedTimes =
    times === undefined ? undefined : parseRowTimes(checkArray(times, 'times', length), options, statOptions, fields);
  const keys = by === undefined ? undefined : checkArray(by, 'by', length);
  const outputs = parseOutputs(stats, options, length);
  // Results are written while inputs are still to be read.
  const safe = (numbers: Numbers): Numbers =>
    options.out !== undefined && outputs.some(({ results }) => overlap(results, numbers)) ? numbers.slice() : numbers;
  return {
    outputs,
    statOptions,
    fields,
    values: { ...values, numbers: safe(values.numbers) },
    ys: ys && anyHas(stats, Trait.takesPairs) ? { ...ys, numbers: safe(ys.numbers) } : undefined,
    times: parsedTimes && safe(parsedTimes.numbers),
    ordered: parsedTimes?.ordered ?? true,
    by: keys,
  };
}
