import { calls, check } from '../engine/module.js';
import { checkOptions } from '../input/options.js';
import { currentSlot } from '../stream/keyed.js';
import { NO_SLOT } from '../stream/keys.js';
import { Selection } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import { ask, parseLast, parseQuestion, READ_OPTIONS } from './questions.js';

// Reads of one key, or of a window without keys. Each is one call into the module, which drains the inbox on its way.

function slotOf({ keys }: Stream, key: unknown): number {
  if (keys === undefined) return 0;
  const slot = keys.find(key);
  // It throws unless the key is merely unknown.
  if (slot === NO_SLOT) keys.parse(key);
  return slot;
}

export function getStat(stream: Stream, key: unknown, stat: unknown): unknown {
  stream.catchUp();
  const index = stream.shape.indexOf(stat);
  if (!stream.shape.isNumbers) return askOne(stream, key, { stats: [stat] })[stat as string];
  const slot = slotOf(stream, key);
  const result = calls._getResult(stream.address, stream.inbox.cursor, slot, stream.clock.now, index);
  if (result !== result) check();
  return stream.mayHaveNews ? stream.finishRead(result) : result;
}

/** `last` is 0 for the whole window. */
export function readStats(stream: Stream, key: unknown, last: number): Record<string, unknown> {
  if (stream.shape.listIndex >= 0) return askOne(stream, key, { last: last || undefined });
  stream.catchUp();
  const slot = slotOf(stream, key);
  calls._readResults(stream.address, stream.inbox.cursor, slot, stream.clock.now, last);
  check();
  const results = stream.shape.latest();
  return stream.mayHaveNews ? stream.finishRead(results) : results;
}

function askOne(stream: Stream, key: unknown, options: Record<string, unknown>): Record<string, unknown> {
  const question = parseQuestion(stream, options);
  return stream.finish(ask(stream, new Selection([currentSlot(stream, key)]), question).stats);
}

export function readWith(stream: Stream, key: unknown, input: unknown): Record<string, unknown> {
  stream.checkAlive();
  const options = checkOptions(input, READ_OPTIONS, 'read');
  if (options.stats !== undefined) return askOne(stream, key, options);
  return readStats(stream, key, parseLast(options.last, stream.config));
}
