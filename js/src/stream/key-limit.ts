// Keeps a stream within `maxKeys`. A key that has expired does not count, and one that has only a last reading gives way.
import type { Batch } from '../input/batch.js';
import { type Keys, tooManyKeys } from '../keys/keys.js';
import type { Stream } from './stream.js';

/** The slots that will have nothing left at `time`, unless events come. */
export function slotsGoneBy({ config, engine }: Stream, time: number): Set<number> {
  return new Set(config.followsTime ? engine.forgottenBy(time) : []);
}

/**
 * Slots that will have no events at `time`, unless more come: enough of them to keep within the limit, if there are, even
 * if so many are `touched`. `empty` are those that have nothing now.
 */
export function slotsIdleBy(stream: Stream, time: number, empty: readonly number[], touched: number): Set<number> {
  const { size, max } = stream.keys as Keys;
  const idle = new Set([...slotsGoneBy(stream, time), ...empty]);
  const most = Math.max(size - max, 0) + touched + idle.size;
  if (stream.config.followsTime) for (const slot of stream.engine.longestIdle(time, most)) idle.add(slot);
  return idle;
}

/** Once the batch's keys have their slots. */
export function checkKeyLimit(stream: Stream, batch: Batch, slots: Uint32Array, empty: readonly number[]): void {
  const keys = stream.keys as Keys;
  if (keys.size <= keys.max) return;
  const { engine, config, expiryTime } = stream;
  const idle = slotsIdleBy(stream, expiryTime, empty, slots.length);
  slots.forEach((slot, i) => {
    if (!idle.has(slot)) return;
    const time = config.followsTime ? batch.times?.numbers[i] : undefined;
    if (time === undefined || engine.handle.leavesAt(time) > expiryTime) idle.delete(slot);
  });
  if (keys.size - idle.size > keys.max) throw tooManyKeys(keys.max);
}

/** After a change that the check let pass, once the engine has caught up. */
export function forgetLongestIdle(stream: Stream): void {
  const { keys, engine } = stream;
  if (!keys || keys.size <= keys.max || !stream.config.followsTime) return;
  for (const slot of engine.longestIdle(stream.expiryTime, keys.size - keys.max)) engine.handle.remove(slot);
  stream.drain();
}
