import { Cube } from '../cube/cube.js';
import { type Batch, eventAt } from '../input/batch.js';
import { type Column, firstOutOfOrder } from '../input/columns.js';
import type { AnyKey } from '../input/key.js';
import { writeBatch } from '../stream/batch-writer.js';
import { advanceTo, prepare } from '../stream/event-writer.js';
import { reportDrop } from '../stream/news.js';
import { type Local, textColumnsOf } from './objects.js';

/** Events that a publisher has passed, each with a time. */
export interface Events {
  keys: AnyKey[];
  times: Float64Array;
  /** Where `isText` says so, the number is an index into `texts`. */
  columns: (Column & { isText?: Uint8Array })[];
  texts: readonly string[];
  /** Whether a counter's readings of one instant all count, as they do once some have been stamped. */
  tiesGoByArrival: boolean;
}

/** Gives items the codes that they have in this object. */
function batchFor(object: Local, { keys, times, columns: given, texts }: Events): Batch {
  const { stream } = object;
  const { items } = stream;
  const codeOf = (item: number | string): number =>
    !(object instanceof Cube) ? (items.parse(item) as number) : typeof item === 'string' ? items.intern(item) : item;
  prepare(stream);
  const columns: Column[] = [...given];
  for (const c of textColumnsOf(object)) {
    const { numbers, missing, isText } = given[c];
    columns[c] = { numbers: numbers.map((it, i) => codeOf(isText?.[i] ? texts[it] : it)), missing };
  }
  const { length } = times;
  return { length, keys, columns, times: { numbers: times, ordered: firstOutOfOrder(times, 0, length) === length } };
}

/** All go in, or it throws and none does. */
export function write(object: Local, events: Events): void {
  const { stream } = object;
  stream.clock.hasStamped = events.tiesGoByArrival;
  stream.change(() => writeBatch(stream, batchFor(object, events), 'ms'));
}

/** Counts and reports them as strays. */
export function dropAhead(object: Local, events: Events): void {
  const { stream } = object;
  const batch = batchFor(object, events);
  stream.gate.countDropped(batch.length);
  stream.change(() => events.times.forEach((time, i) => reportDrop(stream, 'ahead', eventAt(batch, i, time))));
}

/** In milliseconds, whatever the object's unit is. */
export function advance({ stream }: Local, time: number): void {
  advanceTo(stream, time);
}

/** Tells it that another shard has had an event at this time. */
export function lowerEarliest({ stream }: Local, time: number): void {
  if (time === Infinity) return;
  stream.config.zone?.cover(stream.engine, time);
  stream.sync().handle.lowerEarliest(time);
}

/** Forgets its events and its `now`, and keeps its counts. */
export function restart({ stream }: Local): void {
  const engine = stream.sync();
  const late = engine.handle.late();
  stream.inbox.close();
  engine.rewind();
  engine.handle.setLate(late);
  stream.clock.rewind();
  stream.horizon = -Infinity;
  stream.finish(stream.drain());
}

/** Takes what `takeAbsence` gave. */
export function addAbsence(object: Local, absence: unknown): void {
  if (object instanceof Cube) object.input.reader.absence.add(absence);
}
