import { type Wanted, wantedList } from '../bridge/messages.js';
import type { RowFormat, Rows } from '../bridge/rows.js';
import { notAmong, type Requested, Trait } from './catalog.js';
import type { Items } from './items.js';
import { mostFrequent } from './most-frequent.js';

/** The options that a class of one value has for its statistics. */
export interface ValueOptions {
  buckets?: readonly number[];
  k: number;
  counter?: unknown;
}

/** The value is the first column, and any y the second. */
export function wantedOfValue({ id, quantile, traits }: Requested, { buckets = [], k, counter }: ValueOptions): Wanted {
  return {
    id,
    parameter: traits & Trait().isList ? k : quantile,
    x: 0,
    y: traits & Trait().takesPairs ? 1 : -1,
    counter: counter ? 0 : -1,
    buckets: traits & Trait().hasBuckets ? buckets : [],
  };
}

/** Some statistics of a class of one value: how they are asked for, and the plain objects that callers get. */
export class ResultShape implements RowFormat {
  readonly names: readonly string[];
  readonly wanted: Float64Array;
  readonly results: number;
  readonly lists: number;
  private readonly first: string;
  /** For each statistic, its place among the lists, or -1. */
  private readonly listOf: readonly number[];

  constructor(
    readonly stats: readonly Requested[],
    private readonly options: ValueOptions,
  ) {
    // Property names are interned, so these compare with the caller's literals by address.
    this.names = Object.keys(Object.fromEntries(stats.map(({ name }) => [name, 0])));
    this.first = this.names[0];
    this.wanted = Float64Array.from(wantedList(stats.map((stat) => wantedOfValue(stat, options))));
    this.results = stats.length;
    const lists = stats.filter(({ traits }) => traits & Trait().isList);
    this.lists = lists.length;
    this.listOf = stats.map((stat) => lists.indexOf(stat));
  }

  indexOf(stat: unknown): number {
    return stat === this.first ? 0 : this.search(stat);
  }

  private search(stat: unknown): number {
    const { names } = this;
    for (let i = 1; i < names.length; i++) if (names[i] === stat) return i;
    throw notAmong(stat, this.stats);
  }

  isList(index: number): boolean {
    return this.listOf[index] >= 0;
  }

  /** One statistic of the row in hand. */
  valueOf(index: number, rows: Rows, items: Items): unknown {
    if (this.listOf[index] < 0) return rows.result(index);
    const list = rows.list(this.listOf[index]);
    if (this.stats[index].traits & Trait().hasBuckets) return Array.from(list);
    return mostFrequent(list, this.options.k, (code) => items.itemOf(code));
  }

  ofRow(rows: Rows, items: Items): Record<string, unknown> {
    const results = this.from(rows.numbers, rows.resultsAt);
    if (this.lists > 0) this.names.forEach((name, i) => (results[name] = this.valueOf(i, rows, items)));
    return results;
  }

  /**
   * Of statistics that are numbers. An engine makes a store several times quicker while its place in the source has seen
   * one name alone, so each of the first few has its own.
   */
  from(numbers: Float64Array, at: number): Record<string, unknown> {
    const { names } = this;
    const { length } = names;
    const results: Record<string, unknown> = {};
    results[names[0]] = numbers[at];
    if (length > 1) results[names[1]] = numbers[at + 1];
    if (length > 2) results[names[2]] = numbers[at + 2];
    if (length > 3) results[names[3]] = numbers[at + 3];
    if (length > 4) this.addRest(results, numbers, at);
    return results;
  }

  private addRest(results: Record<string, unknown>, numbers: Float64Array, at: number): void {
    const { names } = this;
    results[names[4]] = numbers[at + 4];
    if (names.length > 5) results[names[5]] = numbers[at + 5];
    for (let i = 6; i < names.length; i++) results[names[i]] = numbers[at + i];
  }
}
