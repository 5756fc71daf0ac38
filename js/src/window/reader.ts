import { calls, check, exchange, heap } from '../engine/module.js';
import { show, typeError } from '../errors.js';
import { checkOptions, type Options } from '../input/options.js';
import { shapeFor } from '../stream/chosen.js';
import { currentSlot } from '../stream/keyed.js';
import { NO_SLOT } from '../stream/keys.js';
import { Selection } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import { ask, parseLast, parseQuestion, READ_OPTIONS } from './questions.js';

// Reads of one key, or of a window without keys. The module drains the inbox on its way.

function slotOf({ keys }: Stream, key: unknown): number {
  if (keys === undefined) return 0;
  const slot = keys.find(key);
  // It throws unless the key is merely unknown.
  if (slot === NO_SLOT) keys.parse(key);
  return slot;
}

const EVERY_STAT = -1;

function readInto(stream: Stream, slot: number, only: number): void {
  if (!calls._tryReadResults(stream.address, stream.inbox.cursor, slot, stream.clock.now, only)) {
    readFully(stream, slot, only, 0);
  }
}

function readFully(stream: Stream, slot: number, only: number, last: number): void {
  calls._readResults(stream.engine, stream.inbox.cursor, slot, stream.clock.now, only, last);
  check();
}

export function getStat(stream: Stream, key: unknown, stat: unknown): unknown {
  const { shape } = stream;
  stream.catchUp();
  const index = shape.indexOf(stat);
  if (shape.isNumbers !== true) return askOne(stream, key, { stats: [stat] })[stat as string];
  readInto(stream, slotOf(stream, key), index);
  const result = heap.f64[(exchange.results + index) | 0];
  if (stream.mayHaveNews === true) stream.finishRead();
  return result;
}

export function readStats(stream: Stream, key: unknown): Record<string, unknown> {
  if (stream.shape.listIndex >= 0) return askOne(stream, key, {});
  stream.catchUp();
  readInto(stream, slotOf(stream, key), EVERY_STAT);
  return resultsOf(stream);
}

function resultsOf(stream: Stream): Record<string, unknown> {
  const results = stream.shape.latest();
  if (stream.mayHaveNews === true) stream.finishRead();
  return results;
}

function askOne(stream: Stream, key: unknown, options: Record<string, unknown>): Record<string, unknown> {
  const question = parseQuestion(stream, options);
  return stream.finish(ask(stream, new Selection([currentSlot(stream, key)]), question).stats);
}

function checkReadOptions(input: unknown, call: string): Options {
  if (typeof input === 'object') return checkOptions(input, READ_OPTIONS, call);
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${call} takes options like { last: '1m' }; got ${show(input)}.${call === 'read' ? ' For one statistic, use get.' : ''}`,
  );
}

export function getWith(stream: Stream, key: unknown, stat: unknown, input: unknown): unknown {
  stream.checkAlive();
  const { last, stats } = checkReadOptions(input, 'get');
  if (stats !== undefined) shapeFor(stream, stats).indexOf(stat);
  return askOne(stream, key, { last, stats: [stat] })[stat as string];
}

export function readWith(stream: Stream, key: unknown, input: unknown): Record<string, unknown> {
  stream.checkAlive();
  const options = checkReadOptions(input, 'read');
  if (options.stats !== undefined || stream.shape.listIndex >= 0) return askOne(stream, key, options);
  const last = parseLast(options.last, stream);
  stream.catchUp();
  readFully(stream, slotOf(stream, key), EVERY_STAT, last);
  return resultsOf(stream);
}
