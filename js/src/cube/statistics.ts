import { show } from '../errors.js';
import { checkArguments, constantOf, FUNCTION_NAMES, isCondition } from '../formula/compile.js';
import type { Call, Expression, Formula } from '../formula/parse.js';
import { parseBuckets } from '../input/buckets.js';
import { didYouMean } from '../input/suggest.js';
import { LIMITS } from '../limits.js';

/** A statistic of the columns that a cube stores. */
export interface Statistic {
  /** As in `stats`, such as `'p99.9'`. */
  name: string;
  /** A column, or -1. For `first` and `last`, y breaks ties of time. */
  x: number;
  y: number;
  /** Empty but for `histogram`. */
  buckets: readonly number[];
  /** 0 but for `topK`. */
  k: number;
  /** Whether x is a counter's rise, or a multiple of one, which `sum` and `sumRate` spread over time. */
  counter: boolean;
  /** The index of that counter, or -1. */
  rise: number;
  /** The first formula that has it, for messages. */
  owner: string;
}

/** A statistic as a formula calls it. */
export interface StatisticCall extends Pick<Statistic, 'name' | 'buckets' | 'k'> {
  x?: Expression;
  y?: Expression;
}

const words = (text: string): string[] => text.split(' ');

const OF_VALUES = words(
  'sum sumRate mean min max variance std sem skew kurtosis timeOfMin timeOfMax median rank timeWeightedMean integral',
);
const OF_PAIRS = words('covariance correlation slope intercept weightedMean weightedStd sumY sumXY');
export const OF_ROWS = ['count', 'rate'];
export const OF_ITEMS = ['distinct', 'approxDistinct', 'topK'];
export const LISTS = ['topK', 'histogram'];
const PERCENTILE = /^(p|approxP)(\d{1,3}(?:_\d{1,20})?)$/;

/** The least and the most arguments of each, and an example of them. */
const SIGNATURES = new Map(
  (
    [
      [[...OF_VALUES, 'distinct', 'approxDistinct'], 1, 1, 'x'],
      [OF_PAIRS, 2, 2, 'x, y'],
      [OF_ROWS, 0, 1, ''],
      [['first', 'last'], 1, 2, 'x'],
      [['topK'], 1, 2, 'x, 5'],
      [['histogram'], 2, 2, 'x, [10, 100]'],
    ] as const
  ).flatMap(([names, ...signature]) => names.map((name) => [name, signature] as const)),
);

/** The name in `stats` of a function, or `undefined` if it is no statistic. */
export function statisticName(name: string): string | undefined {
  const [, stem, digits] = PERCENTILE.exec(name) ?? [];
  if (!stem) return SIGNATURES.has(name) ? name : undefined;
  const percent = digits.replace('_', '.');
  return Number(percent) <= 100 ? stem + percent : undefined;
}

function unknownFunction({ at, name }: Call, formula: Formula): Error {
  if (name === 'rise') return formula.fault(at, 'rise belongs inside a statistic, as in sum(rise(x)).');
  const percent = /\d+(_\d+)?/.exec(name)?.[0] ?? '50';
  const names = [...SIGNATURES.keys(), ...FUNCTION_NAMES, `p${percent}`, `approxP${percent}`];
  const advice = PERCENTILE.test(name) ? ' Percentiles run from 0 to 100.' : didYouMean(name, names);
  return formula.fault(at, `There is no statistic or function ${show(name)}.${advice}`, 'WINDROW_UNKNOWN_STAT');
}

function bucketsOf(edges: Expression, formula: Formula): number[] {
  try {
    return parseBuckets(edges.kind === 'list' ? edges.args.map(constantOf) : constantOf(edges));
  } catch (error) {
    throw formula.fault(edges.at, (error as Error).message);
  }
}

export function parseStatistic(call: Call, formula: Formula): StatisticCall {
  const name = statisticName(call.name);
  if (name === undefined) throw unknownFunction(call, formula);
  const [x, second] = call.args as (Expression | undefined)[];
  if (second && (name === 'min' || name === 'max')) {
    const meant = name === 'min' ? 'least' : 'greatest';
    throw formula.fault(call.at, `${name} takes 1 argument. For the ${meant} of several, write ${meant}(a, b).`);
  }
  const [least, most, example] = SIGNATURES.get(name) ?? [1, 1, 'x'];
  checkArguments(formula, call, least, most, `${call.name}(${example})`);
  // A missing side of || is false, so its result is never missing.
  if (OF_ROWS.includes(name) && x?.kind === 'call' && (x.name === '||' || isCondition(x))) {
    const meant = name === 'count' ? 'sum' : 'sumRate';
    throw formula.fault(call.at, `${name} of a condition would count every row. For those that meet it, use ${meant}.`);
  }
  if (name === 'histogram') return { name, x, buckets: bucketsOf(second as Expression, formula), k: 0 };
  if (name !== 'topK') return { name, x, y: second, buckets: [], k: 0 };
  const k = second ? constantOf(second) : 10;
  if (Number.isInteger(k) && k >= 1 && k <= LIMITS.k) return { name, x, buckets: [], k };
  throw formula.fault(call.at, `topK takes a whole number from 1 to ${LIMITS.k}, as in topK(x, 5).`);
}

/** Statistics that are read from the same state. */
const FAMILIES = [
  /^(sum|mean|sumRate)$/,
  /^(variance|std|sem)$/,
  /^(median|p[\d.]+)$/,
  /^approxP/,
  /^(timeWeightedMean|integral)$/,
];

export function followsFrom(asked: Statistic, kept: Statistic): boolean {
  if (OF_ROWS.includes(asked.name)) return asked.x < 0 || asked.x === kept.x;
  if (asked.x !== kept.x || asked.y !== kept.y || String(asked.buckets) !== String(kept.buckets)) return false;
  return asked.name === kept.name || FAMILIES.some((family) => family.test(asked.name) && family.test(kept.name));
}
