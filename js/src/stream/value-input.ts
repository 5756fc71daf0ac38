// Parses what is pushed to a class of one value.
import { typeError } from '../errors.js';
import type { Batch, StreamEvent } from '../input/batch.js';
import { checkArray, parseColumn, parseKeys, parseTimes } from '../input/columns.js';
import { checkNotNegative, lowPartOf, lowPartsOf } from '../input/reading.js';
import { checkFirstOfTimes } from '../input/time-unit.js';
import { parseValue } from '../input/value.js';
import { pushBatch } from './batch-writer.js';
import { awaitsFirstTime, parseEventTime, prepare, writeEvent } from './event-writer.js';
import type { Stream } from './stream.js';
import type { ValueSchema } from './value-schema.js';

export type ValueStream = Stream<ValueSchema>;

/** Stands for the `y` of a call that has none. */
export const NO_Y: unique symbol = Symbol();

function checkHasY({ schema }: ValueStream, y: unknown, call: string): void {
  if (y !== NO_Y || !schema.takesPairs) return;
  throw typeError('WINDROW_INVALID_ARGUMENT', `The stats include statistics of pairs, which need a y. Use ${call}.`);
}

/** `y` has been parsed. */
export function fieldsOf({ items, schema, config }: ValueStream, value: unknown, y: number | null): (number | null)[] {
  const { counter } = config.options;
  const fields = schema.takesPairs ? [items.parse(value), y] : [items.parse(value)];
  if (counter && !counter.isSigned) checkNotNegative(fields[0]);
  if (counter) fields.push(lowPartOf(value));
  return fields;
}

export function parseEvent(stream: ValueStream, key: unknown, value: unknown, y: unknown, time: unknown): StreamEvent {
  prepare(stream);
  checkHasY(stream, y, 'pushPair');
  return {
    key: stream.keys?.parse(key) ?? 0,
    fields: fieldsOf(stream, value, y === NO_Y ? null : parseValue(y)),
    time: time === undefined ? NaN : parseEventTime(stream, time),
  };
}

/** `hasTimeArgument` tells a time that is `undefined` from none. */
export function push(
  stream: ValueStream,
  key: unknown,
  value: unknown,
  y: unknown,
  time: unknown,
  hasTimeArgument: boolean,
): void {
  const event = parseEvent(stream, key, value, y, time);
  stream.change(() => writeEvent(stream, event, stream.config.options.timeUnit, hasTimeArgument));
}

export function parseBatch(stream: ValueStream, keys: unknown, values: unknown, ys: unknown, times: unknown): Batch {
  const { items, config } = stream;
  const { counter, timeUnit } = config.options;
  prepare(stream);
  checkHasY(stream, ys, 'pushPairs');
  const name = ys === NO_Y ? 'values' : 'xs';
  const given = checkArray(values, name);
  const columns = [parseColumn(given, name, items.parse, items.isExact)];
  const { length } = columns[0].numbers;
  const batch: Batch = { length, columns };
  if (stream.keys) batch.keys = parseKeys(checkArray(keys, 'keys', length), 'keys', stream.keys.parse);
  if (ys !== NO_Y) {
    const column = parseColumn(checkArray(ys, 'ys', length), 'ys', parseValue);
    if (stream.schema.takesPairs) columns.push(column);
  }
  if (counter) columns.push(lowPartsOf(given, name, columns[0], counter.isSigned));
  if (times !== undefined) {
    const column = checkArray(times, 'times', length);
    if (stream.clock.now === -Infinity) stream.gate.noteFirstTimes(column);
    if (awaitsFirstTime(stream)) checkFirstOfTimes(column, timeUnit, config.isUnitExplicit);
    batch.times = parseTimes(column, timeUnit, config.timeLimit, true, config.zone);
  }
  return batch;
}

export function pushMany(stream: ValueStream, keys: unknown, values: unknown, ys: unknown, times: unknown): void {
  pushBatch(stream, parseBatch(stream, keys, values, ys, times));
}
