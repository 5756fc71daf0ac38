import { show, typeError, type WindrowError } from '../errors.js';
import type { Duration, Key } from '../index.js';

/** A registered symbol, since the source may come from another copy of the package. */
const DESCRIBE = Symbol.for('windrow.describe');

interface Description {
  className: string;
  stats: readonly string[];
  dimensions?: readonly string[];
  buckets?: readonly number[];
}

type Stats = Readonly<Record<string, unknown>>;
type AnyKey = Key | Readonly<Record<string, Key>>;

/** What the four classes have between them. */
interface Members {
  [DESCRIBE]?: Description;
  keys(): AnyKey[];
  read(...args: unknown[]): Stats;
  query(...args: unknown[]): { stats: Stats };
}

export interface Reading {
  /** The key, or its value for each dimension. */
  parts: readonly Key[];
  stats: Stats;
}

/** Reads any window or history alike. */
export class Source {
  readonly description: Description;
  /** What each of a reading's `parts` is called. */
  readonly partNames: readonly string[];
  private readonly members: Members;
  private readonly range: readonly { last: Duration }[];

  constructor(input: unknown, last: Duration | undefined) {
    this.members = input as Members;
    const description = (input as Members | null | undefined)?.[DESCRIBE];
    if (!description) {
      throw typeError(
        'WINDROW_INVALID_ARGUMENT',
        `expose takes a SlidingWindow, KeyedWindow, TiltedHistory or KeyedHistory; got ${show(input)}.`,
      );
    }
    this.description = description;
    const { className, dimensions } = description;
    this.partNames = dimensions ?? (className.startsWith('Keyed') ? ['key'] : []);
    this.range = last === undefined ? [] : [{ last }];
    // A `last` that cannot work should fail here, and not at each scrape.
    this.statsOf(dimensions ? Object.fromEntries(dimensions.map((name) => [name, 0])) : 0);
  }

  private statsOf(key?: AnyKey): Stats {
    const args = this.partNames.length > 0 ? [key, ...this.range] : this.range;
    return this.description.className.endsWith('History')
      ? this.members.query(...args).stats
      : this.members.read(...args);
  }

  /** Nothing once the object is disposed of, since an error would fail the scrape of every other metric too. */
  read(): Reading[] {
    try {
      if (this.partNames.length === 0) return [{ parts: [], stats: this.statsOf() }];
      return this.members.keys().map((key) => ({
        parts: typeof key === 'object' ? this.partNames.map((name) => key[name]) : [key],
        stats: this.statsOf(key),
      }));
    } catch (error) {
      if ((error as Partial<WindrowError> | undefined)?.code === 'WINDROW_DISPOSED') return [];
      throw error;
    }
  }
}
