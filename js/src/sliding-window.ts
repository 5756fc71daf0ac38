import { windowConfig, type WindowOptions } from './config/window.js';
import { check, checked, heap, perEvent } from './engine/module.js';
import { rangeError } from './errors.js';
import { parseInteger } from './input/options.js';
import type { Time } from './input/time.js';
import type { Value } from './input/value.js';
import type { Result, Results, Stat } from './stats/types.js';
import { getStat, readStats } from './stream/read-window.js';
import { Unkeyed } from './stream/unkeyed.js';

/** Statistics of the last `size` events, of the last `duration`, or of whatever has been pushed and not popped. */
export class SlidingWindow<S extends Stat = Stat> extends Unkeyed {
  constructor(options: WindowOptions<S>) {
    super(windowConfig(options, 'SlidingWindow'));
  }

  override push(value: Value, time?: Time): void {
    const { stage } = this.core;
    if (stage.cursor < stage.limit && typeof value === 'number' && value === value && time === undefined) {
      heap.f64[stage.cursor++] = value;
    } else {
      super.push(value, time);
    }
  }

  /** Evicts the oldest `n` events. */
  pop(n = 1): void {
    const { core } = this;
    parseInteger(n, 'The number to pop', 0, Number.MAX_SAFE_INTEGER);
    if (core.config.fields.step) {
      throw rangeError('WINDROW_INVALID_ARGUMENT', 'A window with a step keeps no single events, so it cannot pop.');
    }
    const stream = core.current();
    const length = stream.length();
    if (n > length) throw rangeError('WINDROW_INVALID_ARGUMENT', `Cannot pop ${n}: the window holds ${length}.`);
    stream.pop(n);
  }

  get<Name extends S>(stat: Name): Result<Name> {
    const { core } = this;
    if (core.directAddress === 0) return getStat(core, 0, stat) as Result<Name>;
    const index = core.shape.indexOf(stat);
    const result = perEvent._commitAndGet(core.directAddress, core.stage.take(), index);
    if (result !== result) check();
    return result as Result<Name>;
  }

  /** Every statistic, as a new plain object. */
  read(): Results<S> {
    const { core } = this;
    if (core.directAddress === 0) return readStats(core, 0) as Results<S>;
    perEvent._commitAndRead(core.directAddress, core.stage.take());
    check();
    return core.shape.latest() as Results<S>;
  }

  /** How many events it holds, those with missing values included. */
  get length(): number {
    return this.core.finish(checked(this.core.current().length()));
  }
}
