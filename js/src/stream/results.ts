import { exchange, heap } from '../engine/module.js';
import { rangeError, show } from '../errors.js';
import type { Requested } from '../stats/catalog.js';
import { claimWriter, type Fields, fieldsOf, type Writer } from './result-writers.js';

/** Quick writers are few, so they go to lists that are read often. */
const USES_BEFORE_CLAIM = 2000;

/** Knows where each statistic is in the module's output, and makes the plain objects that callers get. */
export class ResultShape {
  readonly names: readonly string[];
  private readonly first: string;
  private readonly fields: Fields;
  private writer: Writer | undefined;
  private uses = 0;

  constructor(stats: readonly Requested[]) {
    // Property names are interned, so these compare with the caller's literals by address.
    this.names = Object.keys(Object.fromEntries(stats.map(({ name }) => [name, 0])));
    this.first = this.names[0];
    this.fields = fieldsOf(this.names);
  }

  indexOf(stat: unknown): number {
    if (stat === this.first) return 0;
    const { names } = this;
    for (let i = 1; i < names.length; i++) if (names[i] === stat) return i;
    throw this.notAskedFor(stat);
  }

  private notAskedFor(stat: unknown): Error {
    return rangeError(
      'WINDROW_UNKNOWN_STAT',
      `${show(stat)} is not among the stats, which are ${this.names.join(', ')}. Ask for it in the constructor.`,
    );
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
    if (++this.uses === USES_BEFORE_CLAIM) this.writer = claimWriter(this.fields);
    const results: Record<string, unknown> = {};
    for (let i = 0; i < names.length; i++) results[names[i]] = numbers[at + i];
    return results;
  }
}
