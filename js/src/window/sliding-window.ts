import { windowConfig, type WindowOptions } from '../config/window.js';
import type { Value } from '../input/value.js';
import { ResultShape } from '../stats/results.js';
import type { Askable, Result, Results, Stat } from '../stats/types.js';
import { Selection } from '../stream/selection.js';
import { Unkeyed } from '../stream/unkeyed.js';
import { mergeWindows, pop, replaceLast } from './changes.js';
import { askNumbers, type ReadOptions } from './questions.js';
import { getStat, readStats, readWith } from './reader.js';

const NO_STATS = /* @__PURE__ */ new ResultShape([], 0);

/** Statistics of the last `size` events, of the last `duration`, or of whatever has been pushed and not popped. */
export class SlidingWindow<S extends Stat = Stat> extends Unkeyed {
  constructor(options: WindowOptions<S>) {
    super(windowConfig(options, 'SlidingWindow'));
  }

  get<Name extends S>(stat: Name): Result<Name> {
    return getStat(this.stream, 0, stat) as Result<Name>;
  }

  /** Every statistic, as a new plain object. */
  read(): Results<S>;
  read<A extends Askable<S> = S>(options: ReadOptions<A> | undefined): Results<A>;
  read(options?: unknown): unknown {
    return typeof options === 'object' ? readWith(this.stream, 0, options) : readStats(this.stream, 0);
  }

  /** How many events it holds, those with missing values included. */
  get length(): number {
    const { stream } = this;
    stream.current();
    return stream.finish(askNumbers(stream, new Selection([0]), { shape: NO_STATS, last: 0 })[0]);
  }

  /** Evicts the oldest `n` events. */
  pop(n = 1): void {
    pop(this.stream, n);
  }

  /** Gives the newest event another value, as if it had come with that. */
  replaceLast(value: Value): void {
    replaceLast(this.stream, 0, value);
  }

  /** Adds a window with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: SlidingWindow<S>): void {
    mergeWindows(this, other);
  }
}
