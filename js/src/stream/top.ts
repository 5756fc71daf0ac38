import { receiveNumbers } from '../engine/module.js';
import { rangeError } from '../errors.js';
import type { Key } from '../input/key.js';
import { parseInteger } from '../input/options.js';
import { largest } from '../stats/largest.js';
import type { Core } from './core.js';

export interface Ranked {
  key: Key;
  value: number;
}

/** `rangeAt` gives a history's range once `now` is known. */
export function top(core: Core, stat: unknown, n: unknown, rangeAt?: (now: number) => [number, number]): Ranked[] {
  const index = core.shape.indexOf(stat);
  if (index === core.listIndex) throw rangeError('WINDROW_INVALID_ARGUMENT', 'top ranks by a number; topK is a list.');
  const count = n === Infinity ? n : parseInteger(n, 'n', 0, Number.MAX_SAFE_INTEGER);
  const stream = core.current();
  const [from, to] = rangeAt?.(core.clock.state.now) ?? [NaN, NaN];
  const values = receiveNumbers(() => stream.sendValueOfEachKey(index, from, to));
  const ranked = largest(values, count, (slot) => core.keys?.keyOf(slot) ?? 0);
  return core.finish(ranked.map(([key, value]) => ({ key, value })));
}
