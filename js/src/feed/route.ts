import { rangeError, show } from '../errors.js';
import type { WallClock } from '../input/date-text.js';
import { wholeOf } from '../input/reading.js';
import { notATime, type TimeUnit, tryTime } from '../input/time.js';
import { notAValue, parseItem, tryValue } from '../input/value.js';
import type { IntakeBatch, Refusal } from '../intake.js';
import { LIMITS } from '../limits.js';
import type { Filter } from './filter.js';
import { checkExact, inField, KeyReader } from './keys.js';
import { type Field, parseField, type Row, type Use } from './row.js';
import { type Outlet, Tally } from './target.js';
import type { Unmatched, Watch } from './unmatched.js';

const FIELD_NAMES = ['key', 'value', 'y', 'time'] as const;
type FieldName = (typeof FIELD_NAMES)[number];

const enum Reads {
  key,
  value,
  y,
  time,
}

/** Everything that decides how a record becomes an event. Targets that agree on all of it share one route. */
export interface Reading extends Record<FieldName, unknown> {
  dimensions: readonly string[] | undefined;
  filter: Filter | undefined;
  /** Items that are only counted need not be told apart. A custom target takes anything. */
  takes: 'numbers' | 'readings' | 'items' | 'counted items' | 'anything';
  timeUnit: TimeUnit;
  zone: WallClock | undefined;
  passesMissing: boolean;
}

const USE_OF_VALUE = {
  numbers: 'number',
  readings: 'id',
  items: 'key',
  'counted items': 'plain',
  anything: 'plain',
} as const;

/** One sender must not be able to spoil a feed's sums with `1e999`. */
export function notFinite(input: unknown): Error {
  return typeof input === 'number' || typeof input === 'bigint'
    ? rangeError('WINDROW_INVALID_VALUE', `A value must be finite; got ${show(input)}.`)
    : notAValue(input);
}

/** Reads records into a batch, for one or more targets. */
export class Route extends Tally {
  readonly outlets: Outlet[] = [];
  readonly batch: IntakeBatch;
  /** For each event in the batch, the number of the record that it came from. */
  readonly origins: number[] = [];
  /** Whether the latest record waits just past the end of the batch. */
  staged = false;

  private readonly key: KeyReader | undefined;
  private readonly value: Field | undefined;
  private readonly y: Field | undefined;
  private readonly time: Field | undefined;
  private readonly watch: Watch;
  private readonly takesNumbers: boolean;
  /** For errors to name. */
  private field = Reads.value;
  /** The usual faults are noted here, since a throw costs as much as several good records. */
  private fault: Refusal | undefined = undefined;

  constructor(
    readonly reading: Reading,
    timeUnit: TimeUnit | undefined,
    private readonly row: Row,
    unmatched: Unmatched,
  ) {
    super();
    const { key, dimensions, takes } = reading;
    const fieldOf = (name: FieldName, use: Use): Field | undefined => {
      const source = parseField(reading[name], name);
      return source && row.field(source, use);
    };
    this.batch = { length: 0, keys: [], values: [], ys: [], times: [], timeUnit, firstTime: undefined };
    this.key = key === undefined && !dimensions ? undefined : new KeyReader(row, key, dimensions);
    this.value = fieldOf('value', USE_OF_VALUE[takes]);
    this.takesNumbers = takes === 'numbers' || takes === 'readings';
    this.y = fieldOf('y', 'number');
    this.time = fieldOf('time', 'time');
    this.watch = unmatched.watch(row, [
      ...(this.key?.fields ?? []).map((field) => ['a key', field] as const),
      ['a value', this.value],
      ['a y', this.y],
      ['a time', this.time],
    ]);
  }

  /** Reads the row without adding it yet. Gives the reason, if it has no value for this route. */
  stage(): 'filtered' | 'no-value' | Refusal | undefined {
    this.staged = this.hasValue = false;
    this.fault = undefined;
    const { filter } = this.reading;
    let isReading = false;
    try {
      if (filter !== undefined && !filter.passes()) return this.pass('filtered');
      if (this.watch.isActive) this.watch.look();
      isReading = true;
      this.staged = this.read();
    } catch (error) {
      return isReading ? this.blame(() => error) : this.refuse(() => error);
    }
    if (this.fault !== undefined) return this.blame(this.fault);
    this.hasValue &&= this.staged;
    return this.hasValue ? undefined : this.pass('no-value');
  }

  /** For when the batch has been emptied since. */
  stageAgain(): void {
    if (this.staged) this.read();
  }

  /** Adds the staged record to the batch, if there is one, and gives the number of targets that will be offered it. */
  commit(origin: number, lacksId: boolean): number {
    if (!this.staged) return 0;
    if (this.hasValue) this.offered++;
    if (lacksId) this.withoutId++;
    this.origins[this.batch.length++] = origin;
    return this.outlets.length;
  }

  /** Whether what is staged, if anything, is in the batch already, from that record. */
  isRepeatOf(origin: number): boolean {
    const { length, keys, values, times } = this.batch;
    const at = this.origins.slice(0, length).indexOf(origin);
    if (!this.staged || at < 0) return !this.staged;
    return [keys, values, times].every((column) => column[at] === column[length]);
  }

  /** A number has a store of its own, which keeps the engine from making an object of it. */
  private read(): boolean {
    const { row, batch, key, value, y, time } = this;
    const at = batch.length;
    this.hasValue = true;
    if (value !== undefined && this.takesNumbers && row.hasNumber(value, Number.MAX_VALUE)) {
      batch.values[at] = row.numbers[value.column];
    } else if (!this.readValue(at)) return false;

    // Where records are only counted, the lack of a key or time is all that marks an acknowledgment.
    if (key !== undefined) {
      this.field = Reads.key;
      const found = key.read(value === undefined);
      if (found === undefined) return false;
      if (typeof found === 'function') return this.fail(found);
      batch.keys[at] = found;
    }
    if (time === undefined) batch.times[at] = undefined;
    else if (!this.readTime(at, time)) return false;
    if (y !== undefined) {
      this.field = Reads.y;
      if (row.hasNumber(y, Number.MAX_VALUE)) batch.ys[at] = row.numbers[y.column];
      else batch.ys[at] = this.parseFinite(row.get(y));
    }
    return this.fault === undefined;
  }

  private readValue(at: number): boolean {
    const { row, value } = this;
    this.field = Reads.value;
    const given = value !== undefined ? row.get(value) : row.isObject ? 1 : undefined;
    const parsed = this.parseValue(given);
    // Only the intake of a custom target, which passes values on untouched, is given other types.
    this.batch.values[at] = parsed as number | string | null;
    this.hasValue = parsed !== null;
    return this.hasValue || (given !== undefined && this.reading.passesMissing && this.fault === undefined);
  }

  private readTime(at: number, time: Field): boolean {
    const { row, batch } = this;
    const { timeUnit, zone } = this.reading;
    this.field = Reads.time;
    if (timeUnit === 'ms' && row.hasNumber(time, LIMITS.time)) {
      batch.times[at] = row.numbers[time.column];
      if (at === 0) batch.firstTime = row.numbers[time.column];
    } else {
      const found = row.get(time);
      if (found === undefined && this.value === undefined) return false;
      const instant = row.instantOf(time, zone) ?? tryTime(found, timeUnit, zone);
      if (!(Math.abs(instant ?? NaN) <= LIMITS.time)) return this.failOnTime(found, instant);
      batch.times[at] = instant;
      if (at === 0) batch.firstTime = found;
    }
    return true;
  }

  private parseValue(given: unknown): unknown {
    const { takes } = this.reading;
    if (takes === 'numbers') return this.parseFinite(given);
    if (takes === 'readings') return wholeOf(given)?.toString() ?? this.parseFinite(given);
    if (takes === 'anything') return given ?? null;
    return parseItem(takes === 'items' ? checkExact(given, 'item') : given);
  }

  private parseFinite(input: unknown): number | null {
    const number = tryValue(input);
    if (number === null || (number !== undefined && Number.isFinite(number))) return number;
    this.fail(notFinite.bind(undefined, input));
    return null;
  }

  private failOnTime(input: unknown, time: number | undefined): false {
    return this.fail(() => notATime(input, time, this.reading.timeUnit, LIMITS.time));
  }

  private fail(fault: Refusal): false {
    this.fault = fault;
    return false;
  }

  private blame(fault: Refusal): Refusal {
    const name = FIELD_NAMES[this.field];
    const path = this.reading[name];
    return this.refuse(() => inField(fault(), typeof path === 'string' ? `${name} '${path}'` : name));
  }
}
