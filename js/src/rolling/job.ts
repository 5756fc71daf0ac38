import { checkStaleAfter, checkWindowStats } from '../options/config.js';
import { type Owner, parseOptions, type Settings, settingsOf, type Values } from '../options/parse.js';
import { checkResolution } from '../input/duration.js';
import type { TimeUnit } from '../input/time.js';
import { rangeError, show, typeError } from '../errors.js';
import {
  checkArray,
  type Column,
  type Numbers,
  parseColumn,
  parseTimes,
  type Times,
  typedArrayKind,
} from '../input/columns.js';
import { checkOptions, type Options } from '../input/options.js';
import { checkFirstOfTimes } from '../input/time-unit.js';
import { parseValue } from '../input/value.js';
import { LIMITS } from '../limits.js';
import { anyHas, refuseStats, type Requested, Trait } from '../stats/catalog.js';
import type { Settings as EngineSettings } from '../bridge/messages.js';
import { lowPartsOf } from '../input/reading.js';
import { ResultShape } from '../stats/results.js';
import { valueColumns } from '../stream/value-schema.js';
import { Items } from '../stats/items.js';

export interface Output extends Requested {
  results: Float64Array;
}

/** A checked call of `rolling`. */
export interface Job {
  outputs: Output[];
  options: Values;
  settings: Settings;
  values: Column;
  ys?: Column;
  /** What doubles lack of a counter's readings. */
  lows?: Column;
  times?: Numbers;
  /** Whether the times are known to be in order across all rows. */
  ordered: boolean;
  /** The keys are checked as they are grouped. */
  by?: ArrayLike<unknown>;
}

const ROLLING: Owner = { name: 'rolling', kind: 'rolling', own: ['times', 'y', 'by', 'out'] };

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

function checkBounds({ size, duration, alpha, halfLife, staleAfter }: Settings, { times }: Options): void {
  const invalid = (message: string): Error => typeError('WINDROW_INVALID_OPTION', message);
  if (!size && !duration && !alpha && !halfLife)
    throw invalid('rolling needs a size, a duration and times, or a decay.');
  const timed = duration ? 'A duration' : halfLife ? 'A halfLife' : staleAfter < Infinity ? 'staleAfter' : undefined;
  if (timed && times === undefined) throw invalid(`${timed} needs times, one for each value.`);
}

function parseRowTimes(input: ArrayLike<unknown>, options: Options, timeUnit: TimeUnit, settings: Settings): Times {
  // A length that was given as text says that the times are real ones.
  if (input.length > 0 && (typeof options.duration === 'string' || settings.halfLife > 0)) {
    checkFirstOfTimes(input, timeUnit, options.timeUnit !== undefined);
  }
  const times = parseTimes(input, timeUnit, LIMITS.time, false);
  const { numbers, ordered } = times;
  let farthest = Math.max(-numbers[0], numbers[numbers.length - 1]);
  for (let row = 0; !ordered && row < numbers.length; row++) farthest = Math.max(farthest, Math.abs(numbers[row]));
  checkResolution(settings.duration, farthest);
  return times;
}

export function parseJob(input: unknown, rawOptions: unknown): Job {
  const { given, options } = parseOptions(rawOptions, ROLLING);
  const { stats, timeUnit, counter } = options;
  const settings = settingsOf(options);
  checkWindowStats(options);
  checkStaleAfter(options);
  checkBounds(settings, given);
  const { times, y, by } = given;
  refuseStats(stats, (traits) => traits & Trait().isList, 'gives a list, and rolling gives only numbers.');
  if (y === undefined)
    refuseStats(stats, (traits) => traits & Trait().takesPairs, 'is a statistic of pairs, and needs y.');

  // Even where they are only counted, readings and decaying values must be numbers.
  const { parse, isExact } = Items.of(stats, { areNumbers: counter !== undefined || settings.halfLife > 0 });
  const array = checkArray(input, 'values');
  const values = parseColumn(array, 'values', parse, isExact);
  const lows = counter && lowPartsOf(array, 'values', values, counter.isSigned);
  const { length } = values.numbers;
  const ys = y === undefined ? undefined : parseColumn(checkArray(y, 'y', length), 'y', parseValue);
  const parsedTimes =
    times === undefined ? undefined : parseRowTimes(checkArray(times, 'times', length), given, timeUnit, settings);
  const keys = by === undefined ? undefined : checkArray(by, 'by', length);
  const outputs = parseOutputs(stats, given, length);
  // Results are written while inputs are still to be read.
  const safe = (numbers: Numbers): Numbers =>
    given.out !== undefined && outputs.some(({ results }) => overlap(results, numbers)) ? numbers.slice() : numbers;
  return {
    outputs,
    options,
    settings,
    lows,
    values: { ...values, numbers: safe(values.numbers) },
    ys: ys && anyHas(stats, Trait().takesPairs) ? { ...ys, numbers: safe(ys.numbers) } : undefined,
    times: parsedTimes && safe(parsedTimes.numbers),
    ordered: parsedTimes?.ordered ?? true,
    by: keys,
  };
}

/** The settings for only these of its outputs, in their order. */
export function settingsFor({ settings, options }: Job, outputs: readonly Output[]): EngineSettings {
  return { ...settings, ...valueColumns(options, new ResultShape(outputs, options)) };
}
