// Reads of one key, or of a window without keys. For numbers they skip the pipeline, and drain the inbox on their way.
import { resultAt, resultsAs } from '../bridge/engine.js';
import { show, typeError } from '../errors.js';
import { checkOptions, type Options, refuseExtra } from '../input/options.js';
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

/** Leaves numbers where `resultAt` finds them. */
function catchUpAndRead(stream: ValueStream, key: unknown, only: number, last: number): void {
  stream.catchUp();
  const slot = slotOf(stream, key);
  if (last !== 0 || !stream.inbox.tryRead(slot, only))
    stream.engine.read(stream.inbox.cursor, slot, stream.clock.now, only, last);
}

// The first of each two is for a read after every push. It is kept so small that an engine can inline it into the
// caller's loop, together with the push, and then allocates nothing.

/** `slot` is the key's, or 0 without keys. */
export function getStat(stream: ValueStream, slot: number, key: unknown, stat: unknown): unknown {
  const index = stream.isDisposed === true ? 0 : stream.schema.shape.indexOf(stat);
  return stream.inbox.tryReadAsItIs(slot, index) ? resultAt(index) : getSlowly(stream, key, index);
}

function getSlowly(stream: ValueStream, key: unknown, index: number): unknown {
  const { shape } = stream.schema;
  if (shape.isList(index))
    return run(stream, keyQuery(stream, key, { stats: [shape.names[index]] }))[shape.names[index]];
  catchUpAndRead(stream, key, index, 0);
  return stream.finish(resultAt(index));
}

export function readStats(stream: ValueStream, slot: number, key: unknown): Record<string, unknown> {
  return stream.inbox.tryReadAsItIs(slot, EVERY_STAT) ? resultsAs(stream.schema.shape) : readSlowly(stream, key, 0);
}

function readSlowly(stream: ValueStream, key: unknown, last: number): Record<string, unknown> {
  const { shape } = stream.schema;
  if (shape.lists !== 0) return run(stream, keyQuery(stream, key, {}));
  catchUpAndRead(stream, key, EVERY_STAT, last);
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

export function readWith(
  stream: ValueStream,
  key: unknown,
  input: unknown = {},
  extra: readonly unknown[],
): Record<string, unknown> {
  refuseExtra(extra, stream.keys ? 'read(key, options)' : 'read(options)');
  const { shape } = stream.schema;
  stream.checkAlive();
  const options = checkReadOptions(input, 'read');
  if (options.stats !== undefined || shape.lists !== 0) return run(stream, keyQuery(stream, key, options));
  return readSlowly(stream, key, parseLast(options.last, stream));
}
