// The way in for a cube's records.
import { loadProgram } from '../bridge/program.js';
import { isWindrowError } from '../errors.js';
import { hasFields } from '../formula/path.js';
import type { Batch, KeyList, StreamEvent } from '../input/batch.js';
import { type Column, firstOutOfOrder } from '../input/columns.js';
import type { AnyKey } from '../input/key.js';
import type { TimeUnit } from '../input/time.js';
import type { DimensionKeys } from '../keys/dimension-keys.js';
import { NO_SLOT } from '../keys/keys.js';
import { pushBatch } from '../stream/batch-writer.js';
import { noteSpelling, prepare, writeEvent } from '../stream/event-writer.js';
import type { DimensionText } from './dimension-text.js';
import { type PlainRows, plainRowsOf } from './plain-rows.js';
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
  private readonly plain: PlainRows | undefined;
  private batchTexts: Set<string> | undefined = undefined;

  constructor(private readonly stream: CubeStream) {
    const { schema, config, items } = stream;
    const { timeLimit, zone, options } = config;
    const itemCode = (text: string): number => {
      this.batchTexts?.add(text);
      return items.intern(text);
    };
    this.reader = new RecordReader(schema.definition, {
      load: loadProgram,
      itemCode,
      timeUnit: options.timeUnit,
      timeLimit,
      zone,
    });
    this.keys = stream.keys as DimensionKeys;
    this.hasTimes = schema.definition.time !== undefined;
    const { inputs: row } = this.reader;
    const columns = schema.definition.paths.map((_, i) => row.places.indexOf(i));
    this.plain = plainRowsOf(stream, { row, columns }, options.timeUnit);
  }

  push(record: unknown): void {
    const { plain, reader } = this;
    if (plain !== undefined && reader.expectsPlain() && hasFields(record)) {
      reader.inputs.copy(record);
      if (plain.tryWrite(undefined)) return;
    }
    this.readAndTake(record);
  }

  private readAndTake(record: unknown): void {
    const { stream, reader } = this;
    prepare(stream);
    if (!reader.read(record) || this.tryTake()) return reader.commit();
    this.take();
    stream.finish(undefined);
  }

  /** Writes what the reader has just read to the inbox, if nothing about it needs thought. */
  tryTake(): boolean {
    const { reader, keys } = this;
    const { inbox } = this.stream;
    const { numbers, others } = reader.inputs;
    let slot = reader.hasKey === true ? NO_SLOT : keys.findAmong(numbers, others, reader.keyPlaces);
    if (slot < 0) slot = keys.findValues(reader.key(), 0);
    return slot >= 0 && inbox.tryStage(numbers, reader.fieldPlaces, true) && inbox.tryFinish(slot, reader.time);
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
    const { row, time, rawTime } = this.reader;
    const key = this.reader.key();
    noteSpelling(this.stream, rawTime, unit);
    const fields: (number | null)[] = [];
    for (let i = 0, { length } = row; i < length; i++) fields.push(row[i] === row[i] ? row[i] : null);
    return { key: keyAt(this.keys, key, 0), fields, time };
  }

  pushMany(rows: unknown): void {
    const { stream, reader } = this;
    const records = this.readMany(rows);
    const batch = this.batchOf(records);
    // It is written later, when the reader may have read others.
    if (stream.isPaused) reader.commit();
    let isWritten = stream.isPaused;
    try {
      pushBatch(stream, batch, () => {
        if (!isWritten) reader.commit();
        isWritten = true;
      });
    } catch (error) {
      // The clock knows only the times that passed the filter.
      const rowOf = (_: string, i: string): string => `rows[${records.indexes[Number(i)]}]`;
      if (!isWritten && isWindrowError(error)) error.message = error.message.replace(/^times\[(\d+)\]/, rowOf);
      throw error;
    }
  }

  private readMany(rows: unknown): RecordBatch {
    const { stream } = this;
    prepare(stream);
    // A generator may use the cube between its rows, and so sweep away their items.
    const texts = (this.batchTexts = Array.isArray(rows) ? undefined : new Set<string>());
    try {
      const records = this.reader.readMany(rows);
      for (const text of texts ?? []) stream.items.intern(text);
      return records;
    } finally {
      this.batchTexts = undefined;
    }
  }

  private batchOf(records: RecordBatch): Batch {
    const { stream, reader } = this;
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
