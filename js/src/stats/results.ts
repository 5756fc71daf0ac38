import { exchange, heap } from '../engine/module.js';
import { notAmong, type Requested, Trait } from './catalog.js';
import { claimWriter, type Fields, fieldsOf, type Writer } from './result-writers.js';

/** Quick writers are few, so the last go to lists that are read often. */
const USES_BEFORE_CLAIM = 2000;

/** Knows where each statistic is in the module's output, and makes the plain objects that callers get. */
export class ResultShape {
  readonly names: readonly string[];
  /** How many numbers the module gives for them all. */
  readonly width: number;
  /** The index of the statistic that is a list, or -1. Its number means nothing, and the list comes apart. */
  readonly listIndex: number;
  /** Whether each statistic is one number. */
  readonly isNumbers: boolean;
  private readonly first: string;
  private readonly wideIndex: number;
  private readonly fields: Fields;
  private writer: Writer | undefined = undefined;
  private uses = 0;

  /** A histogram has a number for each of its `buckets`, and one more. */
  constructor(
    readonly stats: readonly Requested[],
    private readonly buckets: number,
  ) {
    // Property names are interned, so these compare with the caller's literals by address.
    this.names = Object.keys(Object.fromEntries(stats.map(({ name }) => [name, 0])));
    this.first = this.names[0];
    this.fields = fieldsOf(this.names);
    this.listIndex = stats.findIndex(({ traits }) => traits & Trait.isList);
    this.wideIndex = stats.findIndex(({ traits }) => traits & Trait.hasBuckets);
    this.isNumbers = this.listIndex < 0 && this.wideIndex < 0;
    this.width = this.offsetOf(stats.length);
  }

  /** For the shape of an object, which may be read often. */
  claimingWriter(): this {
    if (this.isNumbers) this.writer = claimWriter(this.fields, false);
    return this;
  }

  indexOf(stat: unknown): number {
    return stat === this.first ? 0 : this.search(stat);
  }

  private search(stat: unknown): number {
    const { names } = this;
    for (let i = 1; i < names.length; i++) if (names[i] === stat) return i;
    throw notAmong(stat, this.stats);
  }

  offsetOf(index: number): number {
    return index + (this.wideIndex >= 0 && index > this.wideIndex ? this.buckets : 0);
  }

  /** One statistic of the results that start at `at`. */
  valueOf(index: number, numbers: Float64Array, at: number): number | number[] {
    const from = at + this.offsetOf(index);
    if (index !== this.wideIndex) return numbers[from];
    const counts: number[] = [];
    for (let i = 0; i <= this.buckets; i++) counts.push(numbers[from + i]);
    return counts;
  }

  /** Tells the module's next call to give these statistics, and gives how many they are. */
  choose(): number {
    this.stats.forEach(({ id, quantile }, i) => {
      heap.f64[exchange.values + i] = id;
      heap.f64[exchange.ys + i] = quantile;
    });
    return this.stats.length;
  }

  /** From the results of the last call into the module. */
  latest(): Record<string, unknown> {
    return this.from(heap.f64, exchange.results);
  }

  from(numbers: Float64Array, at: number): Record<string, unknown> {
    const { names, writer } = this;
    if (writer === undefined) return this.fromSlowly(numbers, at);
    const results: Record<string, unknown> = {};
    writer(results, this.fields, numbers, at);
    for (let i = 4; i < names.length; i++) results[names[i]] = numbers[at + i];
    return results;
  }

  private fromSlowly(numbers: Float64Array, at: number): Record<string, unknown> {
    const { names } = this;
    if (++this.uses === USES_BEFORE_CLAIM && this.isNumbers) this.writer = claimWriter(this.fields, true);
    const results: Record<string, unknown> = {};
    for (let i = 0; i < names.length; i++) results[names[i]] = this.valueOf(i, numbers, at);
    return results;
  }
}
