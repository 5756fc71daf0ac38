import type { WallClock } from '../input/date-text.js';
import type { TimeUnit } from '../input/time.js';
import { parseDecimal } from '../input/value.js';
import type { IntakeBatch } from '../intake.js';
import { fieldReader, inField, type Reader } from './field.js';
import { keyReader, type KeyReader } from './keys.js';
import { TimeScanner } from './scan.js';
import type { Outlet } from './target.js';
import type { TargetCounters } from './types.js';

export type Filter = (record: unknown, frame: unknown) => unknown;

type FieldName = 'key' | 'value' | 'y' | 'time';

/** Everything that decides how a record becomes an event. Targets that agree on all of it share one route. */
export interface Reading extends Record<FieldName, unknown> {
  dimensions: readonly string[] | undefined;
  filter: Filter | undefined;
  parse: (value: unknown) => unknown;
  timeUnit: TimeUnit;
  zone: WallClock | undefined;
  passesMissing: boolean;
}

/** Reads records into a batch, for one or more targets. */
export class Route {
  readonly outlets: Outlet[] = [];
  readonly batch: IntakeBatch;
  /** For each event in the batch, the number of the record that it came from. */
  readonly origins: number[] = [];
  /** Whether the latest record waits just past the end of the batch. */
  staged = false;

  private readonly key: KeyReader | undefined;
  private readonly value: Reader | undefined;
  private readonly y: Reader | undefined;
  private readonly time: Reader | undefined;
  private readonly times: TimeScanner;
  private field: FieldName = 'value';

  private offered = 0;
  private withoutId = 0;
  private invalid = 0;
  private readonly skipped = { filtered: 0, 'no-value': 0, duplicate: 0 };

  constructor(
    readonly reading: Reading,
    timeUnit: TimeUnit | undefined,
  ) {
    const { key, dimensions, value } = reading;
    this.batch = { length: 0, keys: [], values: [], ys: [], times: [], timeUnit, firstTime: undefined };
    // Where records are only counted, the lack of a key or time is all that marks an acknowledgment.
    this.key = key === undefined && !dimensions ? undefined : keyReader(key, dimensions, value === undefined);
    this.value = fieldReader(value, 'value');
    this.y = fieldReader(reading.y, 'y');
    this.time = fieldReader(reading.time, 'time');
    this.times = new TimeScanner(reading.timeUnit, reading.zone);
  }

  /** Reads a record without adding it yet. Gives the reason if it has no value for this route, and throws if bad. */
  stage(record: unknown, frame: unknown): 'filtered' | 'no-value' | undefined {
    this.staged = false;
    const { filter } = this.reading;
    let isReading = false;
    try {
      if (filter && !filter(record, frame)) return this.pass('filtered');
      isReading = true;
      this.staged = this.read(record);
    } catch (error) {
      this.invalid++;
      throw isReading ? this.blame(error) : error;
    }
    return this.hasValue ? undefined : this.pass('no-value');
  }

  /** Adds the staged record to the batch. */
  commit(origin: number, lacksId: boolean): void {
    if (this.hasValue) this.offered++;
    if (lacksId) this.withoutId++;
    this.origins[this.batch.length++] = origin;
  }

  /** Counts the staged record as left out, on account of its id. */
  discard(reason: 'duplicate' | 'invalid'): void {
    if (!this.hasValue) return;
    if (reason === 'invalid') this.invalid++;
    else this.pass(reason);
  }

  countersOf({ refused, dropped }: Outlet): TargetCounters {
    const { offered, invalid, withoutId, skipped } = this;
    return { events: offered - refused, invalid: invalid + refused, withoutId, skipped: { ...skipped, ...dropped } };
  }

  private get hasValue(): boolean {
    return this.staged && this.batch.values[this.batch.length] !== null;
  }

  private pass<Reason extends keyof Route['skipped']>(reason: Reason): Reason {
    this.skipped[reason]++;
    return reason;
  }

  private read(record: unknown): boolean {
    const { batch, key, value, y, time, reading } = this;
    const at = batch.length;
    this.field = 'value';
    const given = value ? value(record) : typeof record === 'object' ? 1 : undefined;
    const parsed = reading.parse(given);
    if (parsed === null && (given === undefined || !reading.passesMissing)) return false;
    // Only the intake of a custom target, which passes values on untouched, is given other types.
    batch.values[at] = parsed as number | string | null;

    if (key) {
      this.field = 'key';
      const found = key(record);
      if (found === undefined) return false;
      batch.keys[at] = found;
    }
    if (time) {
      this.field = 'time';
      const found = time(record);
      if (found === undefined && !value) return false;
      batch.times[at] = this.times.scan(found);
      if (at === 0) batch.firstTime = found;
    } else {
      batch.times[at] = undefined;
    }
    if (y) {
      this.field = 'y';
      batch.ys[at] = parseDecimal(y(record));
    }
    return true;
  }

  private blame(error: unknown): unknown {
    const path = this.reading[this.field];
    return inField(error, typeof path === 'string' ? `${this.field} '${path}'` : this.field);
  }
}
