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

/** Leaves numbers where `resultAt` finds them. Gives false if there is more to it: a list, or listeners to run. */
function tryCatchUpAndRead(stream: ValueStream, key: unknown, only: number, last: number): boolean {
  const { inbox, schema } = stream;
  if (only === EVERY_STAT ? schema.shape.lists !== 0 : schema.shape.isList(only)) return false;
  stream.catchUp();
  const slot = slotOf(stream, key);
  const mayBeQuick = last === 0 && stream.clock.runs;
  if (!mayBeQuick || !inbox.tryRead(slot, only)) stream.engine.read(inbox.cursor, slot, stream.clock.now, only, last);
  return !inbox.mayOweNews;
}

// These two serve a read after every push. They are so small that an engine can inline them into the caller's loop,
// together with the push, and their results come from one place, so that it then allocates nothing.

/** `slot` is the key's, or 0 without keys. */
export function getStat(stream: ValueStream, slot: number, key: unknown, stat: unknown): unknown {
  const index = stream.isDisposed === true ? 0 : stream.schema.shape.indexOf(stat);
  const isRead = stream.inbox.tryReadAsItIs(slot, index) || tryCatchUpAndRead(stream, key, index, 0);
  return isRead ? resultAt(index) : finishGet(stream, key, index);
}

export function readStats(stream: ValueStream, slot: number, key: unknown): Record<string, unknown> {
  const isRead = stream.inbox.tryReadAsItIs(slot, EVERY_STAT) || tryCatchUpAndRead(stream, key, EVERY_STAT, 0);
  return isRead ? resultsAs(stream.schema.shape) : finishRead(stream, key);
}

function finishGet(stream: ValueStream, key: unknown, index: number): unknown {
  const { shape } = stream.schema;
  const name = shape.names[index];
  return shape.isList(index)
    ? run(stream, keyQuery(stream, key, { stats: [name] }))[name]
    : stream.finish(resultAt(index));
}

function finishRead(stream: ValueStream, key: unknown): Record<string, unknown> {
  const { shape } = stream.schema;
  return shape.lists !== 0 ? run(stream, keyQuery(stream, key, {})) : stream.finish(resultsAs(shape));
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
  tryCatchUpAndRead(stream, key, EVERY_STAT, parseLast(options.last, stream));
  return finishRead(stream, key);
}
