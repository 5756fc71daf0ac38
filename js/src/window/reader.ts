// Reads of one key, or of a window without keys. For numbers they skip the pipeline, and drain the inbox on their way.
import { resultAt, resultsAs } from '../bridge/engine.js';
import { show, typeError } from '../errors.js';
import { checkOptions, type Options } from '../input/options.js';
import { NO_SLOT } from '../keys/keys.js';
import { shapeFor } from '../query/chosen.js';
import { run } from '../query/query.js';
import type { ValueStream } from '../stream/value-input.js';
import { keyQuery, parseLast, READ_OPTIONS } from './questions.js';

const EVERY_STAT = -1;

function slotOf({ keys }: ValueStream, key: unknown): number {
  if (keys === undefined) return 0;
  const slot = keys.find(key);
  // It throws unless the key is merely unknown.
  if (slot === NO_SLOT) keys.parse(key);
  return slot;
}

function readFully(stream: ValueStream, slot: number, only: number, last: number): void {
  stream.engine.read(stream.inbox.cursor, slot, stream.clock.now, only, last);
}

export function getStat(stream: ValueStream, key: unknown, stat: unknown): unknown {
  const { shape } = stream.schema;
  stream.catchUp();
  const index = shape.indexOf(stat);
  if (shape.lists !== 0 && shape.isList(index))
    return run(stream, keyQuery(stream, key, { stats: [stat] }))[stat as string];
  const slot = slotOf(stream, key);
  if (!stream.inbox.tryRead(slot, stream.clock.now, index)) readFully(stream, slot, index, 0);
  return stream.finish(resultAt(index));
}

export function readStats(stream: ValueStream, key: unknown): Record<string, unknown> {
  const { shape } = stream.schema;
  if (shape.lists !== 0) return run(stream, keyQuery(stream, key, {}));
  stream.catchUp();
  const slot = slotOf(stream, key);
  if (!stream.inbox.tryRead(slot, stream.clock.now, EVERY_STAT)) readFully(stream, slot, EVERY_STAT, 0);
  return stream.finish(resultsAs(shape));
}

function checkReadOptions(input: unknown, call: string): Options {
  if (typeof input === 'object') return checkOptions(input, READ_OPTIONS, call);
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${call} takes options like { last: '1m' }; got ${show(input)}.${call === 'read' ? ' For one statistic, use get.' : ''}`,
  );
}

export function getWith(stream: ValueStream, key: unknown, stat: unknown, input: unknown): unknown {
  stream.checkAlive();
  const { last, stats } = checkReadOptions(input, 'get');
  if (stats !== undefined) shapeFor(stream, stats).indexOf(stat);
  return run(stream, keyQuery(stream, key, { last, stats: [stat] }))[stat as string];
}

export function readWith(stream: ValueStream, key: unknown, input: unknown): Record<string, unknown> {
  const { shape } = stream.schema;
  stream.checkAlive();
  const options = checkReadOptions(input, 'read');
  if (options.stats !== undefined || shape.lists !== 0) return run(stream, keyQuery(stream, key, options));
  const last = parseLast(options.last, stream);
  stream.catchUp();
  readFully(stream, slotOf(stream, key), EVERY_STAT, last);
  return stream.finish(resultsAs(shape));
}
