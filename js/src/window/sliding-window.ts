import { windowConfig, type WindowOptions } from '../config/window.js';
import { check, checked, heap, perEvent } from '../engine/module.js';
import { rangeError } from '../errors.js';
import { parseInteger } from '../input/options.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import type { Result, Results, Stat } from '../stats/types.js';
import { getDirectly, getStat, readStats } from '../stream/read-window.js';
import { slideSorted } from '../stream/push.js';
import { Unkeyed } from '../stream/unkeyed.js';

/** Statistics of the last `size` events, of the last `duration`, or of whatever has been pushed and not popped. */
export class SlidingWindow<S extends Stat = Stat> extends Unkeyed {
  constructor(options: WindowOptions<S>) {
    super(windowConfig(options, 'SlidingWindow'));
  }

  override push(value: Value, time?: Time): void {
    const { stage } = this.core;
    const { cursor } = stage;
    if (cursor < stage.limit && typeof value === 'number' && value === value && time === undefined) {
      heap.f64[cursor] = value;
      stage.cursor = (cursor + 1) | 0;
    } else if (time !== undefined || !slideSorted(this.core, value)) {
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
    if (core.glidesMaxAlone !== 0 && stat === 'max') {
      const result = perEvent._tryGetMax(core.glidesMaxAlone, core.stage.cursor);
      if (result === result) return result as Result<Name>;
    }
    if (core.glides !== 0) {
      const result = perEvent._tryGet(core.glides, core.stage.cursor, core.shape.indexOf(stat));
      if (result === result) return result as Result<Name>;
    }
    return (core.isReadDirectly ? getDirectly(core, stat) : getStat(core, 0, stat)) as Result<Name>;
  }

  /** Every statistic, as a new plain object. */
  read(): Results<S> {
    const { core } = this;
    if (core.glides === 0 || perEvent._tryRead(core.glides, core.stage.cursor) === 0) {
      if (!core.isReadDirectly) return readStats(core, 0) as Results<S>;
      perEvent._commitAndRead(core.glider, core.stage.cursor);
      check();
    }
    return core.shape.latest() as Results<S>;
  }

  /** How many events it holds, those with missing values included. */
  get length(): number {
    return this.core.finish(checked(this.core.current().length()));
  }
}
