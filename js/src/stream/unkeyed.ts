import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { Aggregator } from './aggregator.js';
import { NO_Y, push, pushMany, pushPlainly } from './push.js';

export abstract class Unkeyed extends Aggregator {
  push(value: Value, time?: Time): void {
    if (!pushPlainly(this.core, 0, value, time)) push(this.core, 0, value, NO_Y, time);
  }

  /** All of the events go in, or none does. */
  pushMany(values: ArrayLike<Value>, times?: ArrayLike<Time | undefined>): void {
    pushMany(this.core, undefined, values, NO_Y, times);
  }

  pushPair(x: Value, y: Value, time?: Time): void {
    push(this.core, 0, x, y, time);
  }

  pushPairs(xs: ArrayLike<Value>, ys: ArrayLike<Value>, times?: ArrayLike<Time | undefined>): void {
    pushMany(this.core, undefined, xs, ys, times);
  }
}
