import { atIndex, isWindrowError, rangeError, show, typeError } from '../errors.js';
import type { LoadProgram, RowProgram } from '../formula/graph.js';
import { type Fields, hasFields, type Path } from '../formula/path.js';
import { Evaluator, Inputs, type Source } from '../formula/row.js';
import { Missing } from '../formula/values.js';
import { type ArrowTable, isArrowTable, isInMilliseconds } from '../input/arrow.js';
import { nameColumn, parseTimes } from '../input/columns.js';
import { dateOrderOf, type WallClock } from '../input/date-text.js';
import { isCode } from '../input/item-code.js';
import { didYouMean } from '../input/suggest.js';
import { notATime, type TimeUnit, tryTime } from '../input/time.js';
import type { FieldList, Refusal } from '../intake.js';
import { LIMITS } from '../limits.js';
import { Absence } from './absence.js';
import type { Definition } from './definition.js';
import { type DimensionText, dimensionText } from './dimension-text.js';
import { columnAt } from './table.js';

export interface ReaderOptions {
  load: LoadProgram;
  /** For the text of `distinct` and `topK`, which must be told apart and given back. */
  itemCode: (text: string) => number;
  timeUnit: TimeUnit;
  timeLimit?: number;
  zone?: WallClock;
}

/** The rows that passed the filter. `keys` and `rows` have one row's values after another's. */
export interface RecordBatch {
  length: number;
  keys: DimensionText[];
  times: Float64Array;
  rows: Float64Array;
  /** As its record spelled it. */
  firstTime: unknown;
  /** Where each was in the input. */
  indexes: number[];
}

function blaming(error: unknown, culprit: string): unknown {
  if (isWindrowError(error)) error.message = `${culprit}: ${error.message}`;
  return error;
}

/** Reads records into what the engine takes. Each read overwrites `time` and `row`. */
export class RecordReader {
  /** Whether `key` has been called for the last record. */
  hasKey = false;
  /** In milliseconds; NaN if the cube has no `time`. */
  time = NaN;
  /** A number for each of the definition's `fields`. */
  readonly row: Float64Array;
  readonly absence: Absence;
  private readonly filter: Evaluator | undefined;
  private readonly computed: Evaluator | undefined;
  /** The fields, the time, and the dimensions that are not computed. */
  readonly inputs: Inputs;
  /** The index of each among those, or -1. */
  readonly fieldPlaces: readonly number[];
  readonly keyPlaces: readonly number[];
  private readonly timePlace: number;
  private readonly texts: DimensionText[];
  private readonly hasCounters: boolean;
  /** A number up to this size is a time as it stands. */
  private readonly plainTimeLimit: number;
  private readonly readings: Float64Array;
  private readingsProgram: RowProgram | undefined = undefined;
  private columnsProgram: RowProgram | undefined = undefined;

  constructor(
    private readonly definition: Definition,
    private readonly options: ReaderOptions,
  ) {
    const { paths, fields, time, dimensions, filter, computed, statistics, columnPaths, counters } = definition;
    const exact = statistics.flatMap(({ name, x }) => (name === 'distinct' || name === 'topK' ? columnPaths[x] : []));
    const absence = (this.absence = new Absence(definition));
    const unwatched = new Set(paths);
    const source: Source = {
      paths,
      missing: new Missing(definition.missing),
      watch: (path) => (unwatched.delete(path) ? absence.lacks.bind(absence, paths.indexOf(path)) : undefined),
    };
    const computedCount = dimensions.filter(({ path }) => !path).length;
    this.filter = filter && new Evaluator(filter, source, options.load);
    this.computed = computed && new Evaluator(computed, source, options.load, computedCount);
    const further: Path[] = [];
    const placeOf = (path: Path | undefined): number => (path ? fields.length + further.push(path) - 1 : -1);
    this.fieldPlaces = [...fields.keys()];
    this.timePlace = placeOf(time);
    this.keyPlaces = dimensions.map(({ path }) => placeOf(path));
    const itemCodeOf = (path: Path) => (exact.includes(path) ? options.itemCode : undefined);
    this.inputs = new Inputs(fields, { ...source, itemCodeOf }, further);
    this.row = this.inputs.row;
    this.texts = dimensions.map(() => null);
    this.hasCounters = counters.length > 0;
    this.plainTimeLimit = options.timeUnit === 'ms' ? (options.timeLimit ?? LIMITS.time) : -1;
    this.readings = new Float64Array(counters.reduce((count, { low }) => count + (low < 0 ? 1 : 2), 0));
  }

  /** The last time that was read, as its record spelled it. */
  get rawTime(): unknown {
    return this.timePlace < 0 ? undefined : this.inputs.at(this.timePlace);
  }

  /** Whether the next record is likely to be numbers, and would then change nothing in `absence`. */
  expectsPlain(): boolean {
    return this.inputs.wereNumbers === true && this.absence.unseen === 0;
  }

  /** False if the filter leaves it out. */
  read(record: unknown): boolean {
    this.absence.begin();
    return this.readRecord(record);
  }

  /** As `read`, of a column for each of the definition's `paths`. `time` is given if it has been parsed already. */
  readValues(list: FieldList, time?: number, unit?: TimeUnit): boolean | Refusal {
    this.absence.begin();
    return this.readRow(undefined, list, time, unit);
  }

  readMany(rows: unknown): RecordBatch {
    this.absence.begin();
    if (isArrowTable(rows)) return this.readTable(rows);
    if (!hasFields(rows) || !(Symbol.iterator in rows)) {
      const fault = `rows must be an iterable of objects, or an Arrow table; got ${show(rows)}.`;
      throw typeError('WINDROW_INVALID_ARGUMENT', `${fault}${hasFields(rows) ? ' push takes one row.' : ''}`);
    }
    if (Array.isArray(rows)) return this.batchOf(rows.length, (i) => this.readRecord(rows[i]));
    // Each is read before the next is made, since a generator may yield one object again and again.
    const batch = this.batchOf(0, () => false);
    let i = 0;
    for (const record of rows as unknown as Iterable<unknown>) this.append(batch, i++, () => this.readRecord(record));
    return this.trimmed(batch);
  }

  /** The texts of the last record's dimensions. A key that is known can be found without them, and needs no check. */
  key(): readonly DimensionText[] {
    const { texts, keyPlaces, inputs } = this;
    for (let i = 0; this.hasKey === false && i < keyPlaces.length; i++) {
      if (keyPlaces[i] >= 0) texts[i] = this.keyText(inputs.present(keyPlaces[i]), i);
    }
    this.hasKey = true;
    return texts;
  }

  /** Counts what was last read in `absence`, now that it has gone in. */
  commit(): void {
    this.absence.commit();
  }

  dispose(): void {
    for (const it of [this.filter, this.computed, this.readingsProgram, this.columnsProgram]) it?.dispose();
  }

  /**
   * Of a record, or else of a list. It is one function, too long to be inlined, so that an engine's budget for inlining
   * goes to what it calls.
   */
  private readRow(
    record: Fields | undefined,
    list: FieldList | undefined,
    time: number | undefined,
    unit: TimeUnit | undefined,
  ): boolean | Refusal {
    const { absence, filter, computed, inputs, timePlace } = this;
    if (list === undefined) {
      if (!hasFields(record) || (Array.isArray(record) && !this.takesArrays())) throw notARow(record);
      if (absence.isSampling === true) this.sample(record);
    }
    absence.read++;
    if (filter !== undefined && filter.run(record, list)[0] === 0) return false;
    if (list === undefined) inputs.take(record as Fields);
    else inputs.takeList(list);

    if (time !== undefined) this.time = time;
    else if (timePlace >= 0) {
      const number = inputs.numbers[timePlace];
      if (number !== number) inputs.wereNumbers = false;
      const isPlain = unit === undefined && Math.abs(number) <= this.plainTimeLimit;
      if (isPlain) this.time = number;
      else {
        const refusal = this.readTime(inputs.present(timePlace), record, unit);
        if (refusal !== undefined) return refusal;
      }
    }

    this.hasKey = false;
    if (computed !== undefined) this.computeKey(computed.run(record, list));
    if (this.hasCounters === true) this.checkReadings();
    const refusal = inputs.hasText === true ? this.judgeText() : undefined;
    if (refusal !== undefined) return refusal;
    absence.passed++;
    return true;
  }

  private readRecord(record: unknown): boolean {
    return orThrow(this.readRow(record as Fields, undefined, undefined, undefined));
  }

  /** Some objects are no records, and would read as rows that lack every field. */
  private sample(record: Fields): void {
    const kind = isArrowTable(record) ? 'Table' : Object.prototype.toString.call(record).slice(8, -1);
    if (/^(Table|Map|Promise|Uint8Array|ArrayBuffer)$/.test(kind)) {
      throw typeError('WINDROW_INVALID_ARGUMENT', `A row must be an object with fields; this is of the type ${kind}.`);
    }
    this.absence.sample(record);
  }

  private takesArrays(): boolean {
    return this.definition.paths.some(({ steps }) => /^\d+$/.test(steps[0]));
  }

  private readTable(table: ArrowTable): RecordBatch {
    const { paths, time } = this.definition;
    const { timeLimit = LIMITS.time, zone } = this.options;
    const columns = table.numRows > 0 ? paths.map((path) => columnAt(table, path)) : [];
    const header = Object.fromEntries(table.schema.fields.map(({ name }) => [name, null]));
    this.absence.sample(header);
    const column = time && columns[paths.indexOf(time)];
    if (time && table.numRows > 0 && !column && !this.filter) throw this.noTime(header);
    const times =
      column && isInMilliseconds(column)
        ? parseTimes(nameColumn(column, 'rows'), 'ms', timeLimit, true, zone).numbers
        : undefined;
    // As a dimension, a timestamp is the text of a date, as it is in an object.
    paths.forEach((path, i) => {
      const instants = columns[i];
      if (path === time || !instants || !isInMilliseconds(instants)) return;
      if (!this.definition.dimensions.some((it) => it.path === path)) return;
      columns[i] = Array.from(instants, (it) => (typeof it === 'number' ? new Date(it) : it));
    });
    const raw: unknown[] = paths.map(() => undefined);
    const list = { row: { numbers: Float64Array.from(paths, () => NaN), others: raw }, columns: [...paths.keys()] };
    const batch = this.batchOf(table.numRows, (row) => {
      for (let i = 0; i < columns.length; i++) raw[i] = columns[i] && (columns[i]?.[row] ?? null);
      return orThrow(
        this.readRow(undefined, list, times && !Number.isNaN(times[row]) ? times[row] : undefined, undefined),
      );
    });
    // A timestamp has its own unit, which needs no check.
    return times && batch.length > 0 ? { ...batch, firstTime: new Date(batch.times[0]) } : batch;
  }

  private batchOf(count: number, read: (index: number) => boolean): RecordBatch {
    const [times, rows] = [new Float64Array(count), new Float64Array(count * this.row.length)];
    const [keys, indexes] = [new Array<DimensionText>(count * this.texts.length), new Array<number>(count)];
    const batch = { length: 0, keys, times, rows, firstTime: undefined, indexes };
    for (let i = 0; i < count; i++) this.append(batch, i, read);
    return this.trimmed(batch);
  }

  private append(batch: RecordBatch, index: number, read: (index: number) => boolean): void {
    try {
      if (!read(index)) return;
      this.key();
    } catch (error) {
      throw atIndex(error, 'rows', index);
    }
    const { texts, row } = this;
    const at = batch.length++;
    if (at === 0) batch.firstTime = this.rawTime;
    if (at === batch.times.length) {
      batch.times = resized(batch.times, 2 * at + 16);
      batch.rows = resized(batch.rows, batch.times.length * row.length);
    }
    batch.times[at] = this.time;
    batch.indexes[at] = index;
    for (let i = 0; i < texts.length; i++) batch.keys[at * texts.length + i] = texts[i];
    for (let i = 0, { length } = row; i < length; i++) batch.rows[at * length + i] = row[i];
  }

  private trimmed(batch: RecordBatch): RecordBatch {
    const { length, times, rows } = batch;
    if (length === times.length) return batch;
    return { ...batch, times: times.subarray(0, length), rows: rows.subarray(0, length * this.row.length) };
  }

  private readTime(value: unknown, record: Fields | undefined, unit = this.options.timeUnit): Refusal | undefined {
    const { timeLimit = LIMITS.time, zone } = this.options;
    const time = tryTime(value, unit, zone, this.definition.dateOrder);
    this.time = time ?? NaN;
    if (Math.abs(this.time) <= timeLimit) return undefined;
    return () =>
      value === undefined ? this.noTime(record) : this.badTime(value, notATime(value, time, unit, timeLimit));
  }

  private noTime(record: Fields | undefined): Error {
    const { text } = this.definition.time as Path;
    const advice = record && !(text in record) ? didYouMean(text, Object.keys(record)) : '';
    return typeError('WINDROW_INVALID_TIME', `The row has no time in the field ${show(text)}.${advice}`);
  }

  private badTime(value: unknown, error: Error): unknown {
    const needsOrder = typeof value === 'string' && !this.definition.dateOrder && dateOrderOf(value.trim());
    if (needsOrder) error.message += " Or set dateOrder to 'dmy' or 'mdy'.";
    return blaming(error, `The field ${show(this.definition.time?.text)}`);
  }

  private computeKey(results: Float64Array): void {
    const { texts, keyPlaces } = this;
    for (let i = 0, next = 0; i < keyPlaces.length; i++) {
      if (keyPlaces[i] < 0) texts[i] = this.keyText(this.computedValue(results[next++]), i);
    }
    this.key();
  }

  private keyText(value: unknown, dimension: number): DimensionText {
    try {
      return dimensionText(value);
    } catch (error) {
      throw blaming(error, `The dimension ${show(this.definition.dimensions[dimension].name)}`);
    }
  }

  private judgeText(): Refusal | undefined {
    const { counters, columns } = this.definition;
    return this.inputs.judgeText((this.columnsProgram ??= this.options.load(columns)), counters.length);
  }

  /** Text comes out of a program as its code, which is that of quoted text or of one of the inputs. */
  private computedValue(result: number): unknown {
    if (!isCode(result)) return result;
    const { row, others, fields } = this.computed as Evaluator;
    const input = fields.findIndex(({ mode }, i) => mode === 'item' && row[i] === result);
    return input < 0 ? (this.definition.texts.get(result) ?? result) : others[input];
  }

  private checkReadings(): void {
    const { inputs, readings } = this;
    const program = (this.readingsProgram ??= this.options.load(this.definition.readings));
    if (inputs.hasText) inputs.refuseText(program);
    program.runRow(this.row, readings);
    for (const { reading, signed, owner } of this.definition.counters) {
      if (signed || !(readings[reading] < 0)) continue;
      throw rangeError(
        'WINDROW_INVALID_VALUE',
        `${owner} has a counter that reads ${readings[reading]}. For one that can be negative, write rise(x, 'signed').`,
      );
    }
  }
}

function notARow(record: unknown): Error {
  const advice = Array.isArray(record) ? ' pushMany takes several.' : '';
  return typeError('WINDROW_INVALID_ARGUMENT', `A row must be an object; got ${show(record)}.${advice}`);
}

function resized(numbers: Float64Array, length: number): Float64Array {
  const copy = new Float64Array(length);
  copy.set(numbers);
  return copy;
}

function orThrow(result: boolean | Refusal): boolean {
  if (typeof result === 'function') throw result();
  return result;
}
