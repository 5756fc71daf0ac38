import { rangeError } from '../errors.js';
import type { WallClock } from '../input/date-text.js';
import type { AnyKey } from '../input/key.js';
import type { TimeUnit } from '../input/time.js';
import { parseDecimal, parseItem } from '../input/value.js';
import type { IntakeBatch } from '../intake.js';
import { checkExact, inField, KeyReader } from './keys.js';
import { type Field, parseField, type Row, type Use } from './row.js';
import type { Outlet } from './target.js';
import type { TargetCounters } from './types.js';
import type { Unmatched, Watch } from './unmatched.js';

export type Filter = (record: unknown, frame: unknown) => unknown;

type FieldName = 'key' | 'value' | 'y' | 'time';

/** Everything that decides how a record becomes an event. Targets that agree on all of it share one route. */
export interface Reading extends Record<FieldName, unknown> {
  dimensions: readonly string[] | undefined;
  filter: Filter | undefined;
  /** Items that are only counted need not be told apart. A custom target takes anything. */
  takes: 'numbers' | 'items' | 'counted items' | 'anything';
  timeUnit: TimeUnit;
  zone: WallClock | undefined;
  passesMissing: boolean;
}

const USE_OF_VALUE = { numbers: 'number', items: 'key', 'counted items': 'plain', anything: 'plain' } as const;

/** One sender must not be able to spoil a feed's sums with `1e999`. */
function parseFinite(input: unknown): number | null {
  const number = typeof input === 'number' ? input : parseDecimal(input);
  if (number === null || Number.isFinite(number)) return number;
  throw rangeError('WINDROW_INVALID_VALUE', `A value must be finite; got ${number}.`);
}

/** Reads records into a batch, for one or more targets. */
export class Route {
  readonly outlets: Outlet[] = [];
  readonly batch: IntakeBatch;
  /** For each event in the batch, the number of the record that it came from. */
  readonly origins: number[] = [];
  /** Whether the latest record waits to be added to the batch. */
  staged = false;

  private readonly key: KeyReader | undefined;
  private readonly value: Field | undefined;
  private readonly y: Field | undefined;
  private readonly time: Field | undefined;
  private readonly watch: Watch;
  private field: FieldName = 'value';

  private stagedKey: AnyKey = '';
  private stagedValue: unknown = null;
  private stagedY: number | null = null;
  private stagedTime = NaN;
  private spelledTime: unknown = undefined;

  private offered = 0;
  private withoutId = 0;
  private invalid = 0;
  private readonly skipped = { filtered: 0, 'no-value': 0, duplicate: 0 };

  constructor(
    readonly reading: Reading,
    timeUnit: TimeUnit | undefined,
    private readonly row: Row,
    unmatched: Unmatched,
  ) {
    const { key, dimensions, takes } = reading;
    const fieldOf = (name: FieldName, use: Use): Field | undefined => {
      const source = parseField(reading[name], name);
      return source && row.field(source, use);
    };
    this.batch = { length: 0, keys: [], values: [], ys: [], times: [], timeUnit, firstTime: undefined };
    this.key = key === undefined && !dimensions ? undefined : new KeyReader(row, key, dimensions);
    this.value = fieldOf('value', USE_OF_VALUE[takes]);
    this.y = fieldOf('y', 'number');
    this.time = fieldOf('time', 'time');
    this.watch = unmatched.watch(row, [
      ...(this.key?.fields ?? []).map((field) => ['a key', field] as const),
      ['a value', this.value],
      ['a y', this.y],
      ['a time', this.time],
    ]);
  }

  /** Reads the row without adding it yet. Gives the reason if it has no value for this route, and throws if bad. */
  stage(): 'filtered' | 'no-value' | undefined {
    this.staged = false;
    const { row } = this;
    const { filter } = this.reading;
    let isReading = false;
    try {
      if (filter !== undefined && !filter(row.record, row.frame)) return this.pass('filtered');
      if (this.watch.isActive) this.watch.look();
      isReading = true;
      this.staged = this.read();
    } catch (error) {
      this.invalid++;
      throw isReading ? this.blame(error) : error;
    }
    return this.hasValue ? undefined : this.pass('no-value');
  }

  /** Adds the staged record to the batch, if there is one, and gives the number of targets that will be offered it. */
  commit(origin: number, lacksId: boolean): number {
    if (!this.staged) return 0;
    const { batch } = this;
    const at = batch.length++;
    if (this.stagedValue !== null) this.offered++;
    if (lacksId) this.withoutId++;
    this.origins[at] = origin;
    // Only the intake of a custom target, which passes values on untouched, is given other types.
    batch.values[at] = this.stagedValue as number | string | null;
    batch.times[at] = this.time === undefined ? undefined : this.stagedTime;
    if (this.key !== undefined) batch.keys[at] = this.stagedKey;
    if (this.y !== undefined) batch.ys[at] = this.stagedY;
    if (at === 0) batch.firstTime = typeof this.spelledTime === 'symbol' ? undefined : this.spelledTime;
    return this.outlets.length;
  }

  /** Whether what is staged, if anything, is in the batch already, from that record. */
  isRepeatOf(origin: number): boolean {
    const { length, keys, values, times } = this.batch;
    const at = this.origins.slice(0, length).indexOf(origin);
    if (!this.staged || at < 0) return !this.staged;
    const isSameKey = this.key === undefined || keys[at] === this.stagedKey;
    return isSameKey && values[at] === this.stagedValue && (this.time === undefined || times[at] === this.stagedTime);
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
    return this.staged && this.stagedValue !== null;
  }

  private pass<Reason extends keyof Route['skipped']>(reason: Reason): Reason {
    this.skipped[reason]++;
    return reason;
  }

  private read(): boolean {
    const { row, key, value, y, time, reading } = this;
    this.field = 'value';
    const given = value !== undefined ? row.get(value) : row.isObject ? 1 : undefined;
    this.stagedValue = this.parseValue(given);
    if (this.stagedValue === null && (given === undefined || !reading.passesMissing)) return false;

    // Where records are only counted, the lack of a key or time is all that marks an acknowledgment.
    if (key !== undefined) {
      this.field = 'key';
      const found = key.read(value === undefined);
      if (found === undefined) return false;
      this.stagedKey = found;
    }
    if (time !== undefined) {
      this.field = 'time';
      const found = (this.spelledTime = row.get(time));
      if (found === undefined && value === undefined) return false;
      this.stagedTime = row.timeOf(found, time, reading.timeUnit, reading.zone);
    }
    if (y !== undefined) {
      this.field = 'y';
      this.stagedY = parseFinite(row.get(y));
    }
    return true;
  }

  private parseValue(given: unknown): unknown {
    const { takes } = this.reading;
    if (takes === 'numbers') return parseFinite(given);
    if (takes === 'anything') return given ?? null;
    return parseItem(takes === 'items' ? checkExact(given, 'item') : given);
  }

  private blame(error: unknown): unknown {
    const path = this.reading[this.field];
    return inField(error, typeof path === 'string' ? `${this.field} '${path}'` : this.field);
  }
}
