import { COMMON_OPTIONS, parseStatOptions, type StatOptions } from '../config/stat-options.js';
import { parseBounds } from '../config/window.js';
import { rangeError, show, typeError } from '../errors.js';
import type { SettingsFields } from '../generated/module.js';
import {
  checkArray,
  type Column,
  type Numbers,
  parseColumn,
  parseKeys,
  parseTimes,
  typedArrayKind,
} from '../input/columns.js';
import type { Key } from '../input/key.js';
import { checkOptions, type Options, parseChoice, parseInteger } from '../input/options.js';
import { parseValue } from '../input/value.js';
import { LIMITS } from '../limits.js';
import { anyHas, parseStats, refuseStats, type Requested, Trait } from '../stats/catalog.js';
import { Items } from '../stats/items.js';

export interface Output extends Requested {
  results: Float64Array;
}

/** A checked call of `rolling`. */
export interface Job {
  outputs: Output[];
  statOptions: StatOptions;
  fields: Pick<SettingsFields, 'size' | 'duration' | 'centered' | 'closedLeft' | 'closedRight' | 'minCount'>;
  values: Column;
  ys?: Column;
  times?: Numbers;
  /** Whether the times are known to be in order across all rows. */
  ordered: boolean;
  by?: Key[];
}

const OPTIONS = [
  ...COMMON_OPTIONS,
  ...['size', 'duration', 'times', 'y', 'by', 'minCount', 'center', 'closed', 'out', 'interpolation'],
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

export function parseJob(input: unknown, rawOptions: unknown): Job {
  const options = checkOptions(rawOptions, OPTIONS, 'rolling');
  const stats = parseStats(options.stats);
  const statOptions = parseStatOptions(options);
  const { size, duration } = parseBounds(options, stats);
  if (!size && !duration) throw typeError('WINDROW_INVALID_OPTION', 'rolling needs a size, or a duration and times.');
  const { times, y, by, minCount = 0 } = options;
  if (duration && times === undefined)
    throw typeError('WINDROW_INVALID_OPTION', 'A duration needs times, one for each value.');
  refuseStats(stats, (traits) => traits & Trait.isList, 'gives a list, and rolling gives only numbers.');
  if (y === undefined)
    refuseStats(stats, (traits) => traits & Trait.takesPairs, 'is a statistic of pairs, and needs y.');
  const closed = parseChoice(options.closed, 'closed', ['right', 'left', 'both', 'neither']);
  const fields = {
    size,
    duration,
    centered: parseChoice(options.center, 'center', [false, true]),
    closedLeft: closed === 'left' || closed === 'both',
    closedRight: closed === 'right' || closed === 'both',
    minCount: parseInteger(minCount, 'minCount', 0, Number.MAX_SAFE_INTEGER),
  };

  const items = new Items(stats);
  const values = parseColumn(checkArray(input, 'values'), 'values', items.parse, items.isExact);
  const { length } = values.numbers;
  const ys = y === undefined ? undefined : parseColumn(checkArray(y, 'y', length), 'y', parseValue);
  const parsedTimes =
    times === undefined
      ? undefined
      : parseTimes(checkArray(times, 'times', length), statOptions.timeUnit, LIMITS.time, false);
  const keys = by === undefined ? undefined : parseKeys(checkArray(by, 'by', length), 'by');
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
