import type { Description } from '../description.js';
import { typeError } from '../errors.js';
import type { Duration, Key } from '../index.js';
import { metricName } from './names.js';

/** What is published under one name. */
export interface Metric {
  name: string;
  /** Where it is in a reading's `results`. */
  result: string;
  /** The statistic that it is, unless it is worked out from some. */
  stat?: string;
  buckets?: readonly number[];
}

export interface Reading {
  /** The key, or its value for each dimension. */
  parts: readonly (Key | null)[];
  results: Results;
}

export interface Slice {
  by?: readonly string[];
  where?: unknown;
}

/** One way to read any class. */
export interface Source {
  metrics: readonly Metric[];
  /** What each of a reading's `parts` is called. */
  partNames: readonly string[];
  /** Throws if the question does not fit, even while there are no events. */
  read(last: Duration | undefined): Reading[];
}

type Results = Readonly<Record<string, unknown>>;
type AnyKey = Key | Readonly<Record<string, Key>>;

/** What the windows and histories have between them. */
interface Members {
  keys(): AnyKey[];
  read(...args: unknown[]): Results;
  query(...args: unknown[]): { stats: Results };
  groups(question: object): { key: AnyKey; stats: Results }[];
  top(stat: string, n: number, question: object): { key: AnyKey }[];
}

export function partNamesOf(all: readonly string[], { by }: Slice): readonly string[] {
  return Array.isArray(by) ? [...new Set<string>(by)] : all;
}

/** For a window or a history. */
export function statsSource(input: unknown, description: Description, name: string, slice: Slice): Source {
  const members = input as Members;
  const { className, dimensions, buckets, options } = description;
  const { by, where } = slice;
  const isKeyed = className.startsWith('Keyed');
  if (!isKeyed && (by !== undefined || where !== undefined)) {
    throw typeError('WINDROW_INVALID_OPTION', `by and where choose among keys, and a ${className} has none.`);
  }
  const partNames = partNamesOf(dimensions ?? (isKeyed ? ['key'] : []), slice);
  // The count tells an extreme of nothing from one that a NaN has spoiled.
  const stats = options.decay ? description.stats : [...new Set([...description.stats, 'count'])];

  const resultsOf = (...args: unknown[]): Results =>
    className.endsWith('History') ? members.query(...args).stats : members.read(...args);
  const partsOf = (key: AnyKey): Key[] => (typeof key === 'object' ? partNames.map((part) => key[part]) : [key]);

  /** Unlike `groups`, this has the keys that only hold a value. */
  function liveKeys(): AnyKey[] {
    if (where === undefined) return members.keys();
    const stat = options.decay ? stats[0] : 'count';
    return members.top(stat, Infinity, { where, stats: [stat] }).map(({ key }) => key);
  }

  function read(last: Duration | undefined): Reading[] {
    const question = { last, stats };
    if (!isKeyed) return [{ parts: [], results: resultsOf(question) }];
    if (by !== undefined) {
      return members.groups({ ...question, by, where }).map((row) => ({ parts: partsOf(row.key), results: row.stats }));
    }
    const keys = liveKeys();
    if (keys.length === 0) resultsOf(dimensions ? Object.fromEntries(dimensions.map((it) => [it, 0])) : 0, question);
    return keys.map((key) => ({ parts: partsOf(key), results: resultsOf(key, question) }));
  }

  const metrics = description.stats.map((stat) => ({ name: metricName(name, stat), result: stat, stat, buckets }));
  return { metrics, partNames, read };
}
