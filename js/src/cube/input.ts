// The way in for a cube's records.
import { loadProgram } from '../bridge/program.js';
import type { Batch, KeyList, StreamEvent } from '../input/batch.js';
import { type Column, firstOutOfOrder } from '../input/columns.js';
import type { AnyKey } from '../input/key.js';
import type { TimeUnit } from '../input/time.js';
import type { DimensionKeys } from '../keys/dimension-keys.js';
import { NO_SLOT } from '../keys/keys.js';
import { pushBatch } from '../stream/batch-writer.js';
import { noteSpelling, prepare, writeEvent } from '../stream/event-writer.js';
import type { DimensionText } from './dimension-text.js';
import { type RecordBatch, RecordReader } from './records.js';
import type { CubeStream } from './schema.js';

function keyAt({ names }: DimensionKeys, texts: readonly DimensionText[], at: number): AnyKey {
  const key: Record<string, DimensionText> = {};
  for (let i = 0; i < names.length; i++) key[names[i]] = texts[at + i];
  return key;
}

/** `texts` has the dimensions of one key after another's. */
function keyList(keys: DimensionKeys, texts: readonly DimensionText[], first: number, length: number): KeyList {
  const width = keys.names.length;
  return {
    length,
    at: (i) => keyAt(keys, texts, (first + i) * width),
    slotAt: (i) => keys.findValues(texts, (first + i) * width),
    slice: (from, to = length) => keyList(keys, texts, first + from, to - from),
  };
}

function columnOf({ rows, length }: RecordBatch, field: number, width: number): Column {
  const numbers = new Float64Array(length);
  for (let i = 0; i < length; i++) numbers[i] = rows[i * width + field];
  return { numbers };
}

export class CubeInput {
  readonly reader: RecordReader;
  private readonly keys: DimensionKeys;
  private readonly hasTimes: boolean;

  constructor(private readonly stream: CubeStream) {
    const { schema, config, items } = stream;
    const { timeLimit, zone, options } = config;
    const itemCode = (text: string): number => items.intern(text);
    this.reader = new RecordReader(schema.definition, {
      load: loadProgram,
      itemCode,
      timeUnit: options.timeUnit,
      timeLimit,
      zone,
    });
    this.keys = stream.keys as DimensionKeys;
    this.hasTimes = schema.definition.time !== undefined;
  }

  push(record: unknown): void {
    const { stream, reader } = this;
    prepare(stream);
    if (!reader.read(record) || this.tryTake()) return reader.commit();
    this.take();
    stream.finish(undefined);
  }

  /** Writes what the reader has just read to the inbox, if nothing about it needs thought. */
  tryTake(): boolean {
    const { reader } = this;
    const slot = this.keys.findValues(reader.key, 0);
    if (slot === NO_SLOT) return reader.checkKey() && this.tryTake();
    const { inbox } = this.stream;
    // Two calls, since a time that may be undefined would be boxed.
    if (!this.hasTimes) return inbox.tryWriteRow(slot, reader.row, undefined, 'ms');
    return inbox.tryWriteRow(slot, reader.row, reader.time, 'ms');
  }

  /** Takes it in whatever it needs, or throws and changes nothing. The listeners wait for the stream's `finish`. */
  take(unit?: TimeUnit, watchDrop?: StreamEvent['watchDrop']): void {
    const { stream, reader } = this;
    const event = this.event(unit);
    const { timeUnit } = stream.config.options;
    if (stream.isPaused) stream.change(() => writeEvent(stream, event, unit ?? timeUnit));
    else writeEvent(stream, watchDrop ? { ...event, watchDrop } : event, unit ?? timeUnit);
    reader.commit();
  }

  /** What the reader has just read. `unit` is what its time was read in, if that is not the cube's. */
  event(unit?: TimeUnit): StreamEvent {
    const { key, row, time, rawTime } = this.reader;
    this.reader.checkKey();
    noteSpelling(this.stream, rawTime, unit);
    const fields: (number | null)[] = [];
    for (let i = 0; i < row.length; i++) fields.push(row[i] === row[i] ? row[i] : null);
    return { key: keyAt(this.keys, key, 0), fields, time };
  }

  pushMany(rows: unknown): void {
    const { stream, reader } = this;
    const batch = this.batchOf(rows);
    if (!stream.isPaused) return pushBatch(stream, batch, () => reader.commit());
    // It is written later, when the reader may have read others.
    reader.commit();
    pushBatch(stream, batch);
  }

  batchOf(rows: unknown): Batch {
    const { stream, reader } = this;
    prepare(stream);
    const records = reader.readMany(rows);
    const { length, times } = records;
    if (length > 0) noteSpelling(stream, records.firstTime);
    return {
      length,
      keys: keyList(this.keys, records.keys, 0, length),
      columns: Array.from(reader.row, (_, field) => columnOf(records, field, reader.row.length)),
      times: this.hasTimes ? { numbers: times, ordered: firstOutOfOrder(times, 0, length) === length } : undefined,
    };
  }
}
