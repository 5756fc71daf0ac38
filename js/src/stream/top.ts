import { receiveNumbers } from '../engine/module.js';
import { rangeError } from '../errors.js';
import type { Stream } from '../generated/module.js';
import type { Key } from '../input/key.js';
import { parseInteger } from '../input/options.js';
import { largest } from '../stats/largest.js';
import type { Core } from './core.js';

export interface Ranked {
  key: Key;
  value: number;
}

/** `send` has the module send slot and value for each key. */
export function top(
  core: Core,
  stat: unknown,
  n: unknown,
  send = (stream: Stream, index: number): void => stream.sendValueOfEachKey(index),
): Ranked[] {
  const index = core.shape.indexOf(stat);
  if (index === core.listIndex) throw rangeError('WINDROW_INVALID_ARGUMENT', 'top ranks by a number; topK is a list.');
  const count = n === Infinity ? n : parseInteger(n, 'n', 0, Number.MAX_SAFE_INTEGER);
  const stream = core.current();
  const values = receiveNumbers(() => send(stream, index));
  const ranked = largest(values, count, (slot) => core.keys?.keyOf(slot) ?? 0);
  return core.finish(ranked.map(([key, value]) => ({ key, value })));
}
