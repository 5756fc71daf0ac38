import { exchange, heap } from '../engine/module.js';
import { rangeError, show } from '../errors.js';
import type { Requested } from '../stats/catalog.js';

/** Knows where each statistic is in the module's output, and makes the plain objects that callers get. */
export class ResultShape {
  readonly names: readonly string[];
  private readonly first: string;

  constructor(stats: readonly Requested[]) {
    // Property names are interned, so these compare with the caller's literals by address.
    this.names = Object.keys(Object.fromEntries(stats.map(({ name }) => [name, 0])));
    this.first = this.names[0];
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
    const { names } = this;
    const { length } = names;
    const results: Record<string, unknown> = {};
    // A store that always sees the same name is several times quicker than one in a loop.
    results[names[0]] = numbers[at];
    if (length > 1) results[names[1]] = numbers[at + 1];
    if (length > 2) results[names[2]] = numbers[at + 2];
    if (length > 3) results[names[3]] = numbers[at + 3];
    for (let i = 4; i < length; i++) results[names[i]] = numbers[at + i];
    return results;
  }
}
