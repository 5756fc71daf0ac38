import { isWindrowError, show, typeError } from '../errors.js';
import { parseKey } from '../input/key.js';
import { checkFunction, checkOptions, type Options } from '../input/options.js';
import type { TimeUnit } from '../input/time.js';
import { parseItem } from '../input/value.js';
import { INTAKE, type Intake, type IntakeBatch } from '../intake.js';
import { fieldReader, type Reader } from './field.js';
import { scanValue, TimeScanner } from './scan.js';

export type Filter = (record: unknown, frame: unknown) => unknown;

type FieldName = 'key' | 'value' | 'y' | 'time';

/** Everything that decides how a record becomes an event. Targets that agree on all of it share one route. */
interface Reading extends Record<FieldName, unknown> {
  filter: Filter | undefined;
  parse: (value: unknown) => unknown;
  timeUnit: TimeUnit;
}

/** Reads records into a batch, for one or more targets. */
export class Route {
  readonly intakes: Intake[] = [];
  readonly batch: IntakeBatch = { length: 0, keys: [], values: [], ys: [], times: [] };
  /** For each event in the batch, the number of the record that it came from. */
  readonly origins: number[] = [];
  /** Whether the latest record waits just past the end of the batch. */
  staged = false;

  private readonly key: Reader | undefined;
  private readonly value: Reader | undefined;
  private readonly y: Reader | undefined;
  private readonly time: Reader | undefined;
  private readonly times: TimeScanner;
  private field: FieldName | undefined;

  constructor(readonly reading: Reading) {
    this.key = fieldReader(reading.key, 'key');
    this.value = fieldReader(reading.value, 'value');
    this.y = fieldReader(reading.y, 'y');
    this.time = fieldReader(reading.time, 'time');
    this.times = new TimeScanner(reading.timeUnit);
  }

  /** Reads a record without adding it yet. Gives the reason if it is not for this route, and throws if it is bad. */
  stage(record: unknown, frame: unknown): 'filtered' | 'no-value' | undefined {
    this.staged = false;
    const { filter } = this.reading;
    if (filter && !filter(record, frame)) return 'filtered';
    try {
      this.staged = this.read(record);
    } catch (error) {
      throw this.blame(error);
    }
    return this.staged ? undefined : 'no-value';
  }

  commit(origin: number): void {
    this.origins[this.batch.length++] = origin;
  }

  private read(record: unknown): boolean {
    const { batch, key, value, y, time } = this;
    const at = batch.length;
    this.field = 'value';
    const parsed = value ? this.reading.parse(value(record)) : typeof record === 'object' ? 1 : null;
    if (parsed === null) return false;
    // Only the intake of a custom target, which passes values on untouched, is given other types.
    batch.values[at] = parsed as number | string;

    // Where records are only counted, the lack of a key or time is all that marks an acknowledgment.
    if (key) {
      this.field = 'key';
      const found = key(record);
      if (found === undefined && !value) return false;
      batch.keys[at] = parseKey(found);
    }
    if (time) {
      this.field = 'time';
      const found = time(record);
      if (found === undefined && !value) return false;
      batch.times[at] = this.times.scan(found);
    } else {
      batch.times[at] = undefined;
    }
    if (y) {
      this.field = 'y';
      batch.ys[at] = scanValue(y(record));
    }
    return true;
  }

  private blame(error: unknown): unknown {
    if (!this.field || !isWindrowError(error)) return error;
    const path = this.reading[this.field];
    error.message = `${this.field}${typeof path === 'string' ? ` '${path}'` : ''}: ${error.message}`;
    return error;
  }
}

interface CustomTarget {
  push(value: unknown, time?: number): unknown;
}

function customIntake(target: CustomTarget): Intake {
  return {
    keyed: false,
    pairs: false,
    items: false,
    timeUnit: 'ms',
    preferLiveClock() {},
    push({ length, values, times }, onRefused) {
      for (let i = 0; i < length; i++) {
        try {
          target.push(values[i], times[i]);
        } catch (error) {
          onRefused(i, error);
        }
      }
    },
  };
}

const untouched = (value: unknown): unknown => value ?? null;

function isTarget(input: unknown): input is CustomTarget & { [INTAKE]?: Intake } {
  return typeof (input as Partial<CustomTarget> | null | undefined)?.push === 'function' && !Array.isArray(input);
}

function checkEntry(input: unknown, name: string): Options {
  if (isTarget(input)) return { target: input };
  if (typeof input === 'object' && input !== null && 'target' in input && isTarget(input.target)) {
    const entry = checkOptions(input, ['target', 'key', 'value', 'y', 'filter'], name);
    for (const field of ['key', 'value', 'y']) fieldReader(entry[field], `${name}.${field}`);
    if (entry.filter !== undefined) checkFunction(entry.filter, `${name}.filter`);
    return entry;
  }
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${name} must be a window, a history or { target, key, value, y, filter }; got ${show(input)}.`,
  );
}

function required(field: unknown, message: string): unknown {
  if (field === undefined) throw typeError('WINDROW_INVALID_OPTION', message);
  return field;
}

function sameReading(a: Reading, b: Reading): boolean {
  return (Object.keys(a) as (keyof Reading)[]).every((name) => a[name] === b[name]);
}

/** The routes for `options.into`. */
export function planRoutes(options: Options, timeUnit: TimeUnit | undefined): Route[] {
  const entries: readonly unknown[] = Array.isArray(options.into) ? options.into : [options.into];
  if (options.into === undefined || entries.length === 0) {
    throw typeError('WINDROW_INVALID_OPTION', 'into must list the windows or histories to feed, like into: [window].');
  }
  const routes: Route[] = [];
  entries.forEach((input, index) => {
    const name = `into[${index}]`;
    const entry = checkEntry(input, name);
    const { target, key = options.key, value = options.value, y = options.y } = entry;
    const own = (target as { [INTAKE]?: Intake })[INTAKE];
    const intake = own ?? customIntake(target as CustomTarget);
    const reading: Reading = {
      key: intake.keyed ? required(key, `${name} is keyed: set key to the field that names each key.`) : undefined,
      y: intake.pairs ? required(y, `${name} has statistics of pairs: set y to the second field.`) : undefined,
      value,
      time: options.time,
      filter: entry.filter as Filter | undefined,
      parse: !own ? untouched : own.items ? parseItem : scanValue,
      timeUnit: timeUnit ?? intake.timeUnit,
    };
    let route = routes.find((other) => sameReading(other.reading, reading));
    if (!route) routes.push((route = new Route(reading)));
    route.intakes.push(intake);
  });
  return routes;
}
