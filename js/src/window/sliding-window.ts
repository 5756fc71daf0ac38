import { refuseExtra } from '../input/options.js';
import { configOf } from '../options/config.js';
import type { WindowOptions } from '../options/types.js';
import type { Value } from '../input/value.js';
import { run } from '../query/query.js';
import type { Askable, Result, Results, Stat } from '../stats/types.js';
import { Unkeyed } from '../stream/unkeyed.js';
import { mergeWindows, pop, replaceLast } from './changes.js';
import { lengthQuery, type ReadOptions } from './questions.js';
import { getStat, getWith, readStats, readWith } from './reader.js';

/** Statistics of the last `size` events, of the last `duration`, or of whatever has been pushed and not popped. */
export class SlidingWindow<S extends Stat = Stat> extends Unkeyed {
  constructor(options: WindowOptions<S>, ...extra: []) {
    refuseExtra(extra, 'new SlidingWindow(options)', 'Give all options in one object.');
    super(configOf(options, 'SlidingWindow'));
  }

  /** One statistic. It takes the options of `read`. */
  get<Name extends S>(stat: Name): Result<Name>;
  get<Name extends Askable<S>>(stat: Name, options: ReadOptions<Askable<S>> | undefined): Result<Name>;
  get(stat: unknown, options?: unknown, ...extra: []): unknown {
    if (extra.length > 0) refuseExtra(extra, 'get(stat, options)');
    return options === undefined ? getStat(this.stream, 0, 0, stat) : getWith(this.stream, 0, stat, options);
  }

  /** Every statistic, as a new plain object. */
  read(): Results<S>;
  read<A extends Askable<S> = S>(options: ReadOptions<A> | undefined): Results<A>;
  read(options?: unknown, ...extra: []): unknown {
    if (options === undefined && extra.length === 0) return readStats(this.stream, 0, 0);
    return readWith(this.stream, 0, options, extra);
  }

  /** How many events it holds, those with missing values included. */
  get length(): number {
    return run(this.stream, lengthQuery(this.stream));
  }

  /** Evicts the oldest `n` events. */
  pop(n = 1, ...extra: []): void {
    refuseExtra(extra, 'pop(n)');
    pop(this.stream, n);
  }

  /** Gives the newest event another value, as if it had come with that. */
  replaceLast(value: Value, ...extra: []): void {
    refuseExtra(extra, 'replaceLast(value)', 'The event keeps its time.');
    replaceLast(this.stream, 0, value);
  }

  /** Adds a window with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: SlidingWindow<S>, ...extra: []): void {
    refuseExtra(extra, 'merge(other)', 'Call it once for each.');
    mergeWindows(this, other);
  }
}
