import { hasFields, parsePath, type Path } from '../formula/path.js';
import type { WallClock } from '../input/date-text.js';
import { parseTime, type TimeUnit } from '../input/time.js';
import { show, typeError } from '../errors.js';

/** What a column is read as: `Use` in cpp/reader/plan.hpp. */
export const USES = ['plain', 'number', 'time', 'key', 'id'] as const;
export type Use = (typeof USES)[number];

/** The steps of a path, in each way that a record may have it. The first that finds something counts. */
export type Spellings = readonly (readonly string[])[];

export type Pick = (source: unknown) => unknown;

/** Metrics feeds often have flat names with dots in them, like "cpu.load". */
export const spellingsOf = ({ text, steps }: Path): Spellings => (steps.length > 1 ? [steps, [text]] : [steps]);

export function find(source: unknown, spellings: Spellings): unknown {
  let found: unknown;
  for (let i = 0; i < spellings.length && found === undefined; i++) {
    const steps = spellings[i];
    found = source;
    for (let step = 0; step < steps.length; step++) found = hasFields(found) ? found[steps[step]] : undefined;
  }
  return found;
}

/** Checks an option that names a field. `name` is the option that the message blames. */
export function parseField(input: unknown, name: string): Path | Pick | undefined {
  if (input === undefined || typeof input === 'function') return input as Pick | undefined;
  if (typeof input === 'string' && input !== '') return parsePath(input, name);
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${name} must be a path like 'data.price' or a function; got ${show(input)}.`,
  );
}

/** A column of the row, or else a function of the record. */
export interface Field {
  column: number;
  pick: Pick | undefined;
  /** As the user wrote it, for a column. */
  path: string | undefined;
}

/** Stands for a record that is still JSON text. */
export const UNPARSED: unique symbol = Symbol();
/** In `values`, these stand for a time that is in `instants`. The second had no zone, and was read as UTC. */
export const INSTANT: unique symbol = Symbol();
export const WALL_TIME: unique symbol = Symbol();

/** Where a record came from. */
export interface Origin {
  record: unknown;
  /** The reader's cell for the record or its document; -1 if the frame was not JSON text. */
  cell: number;
  /** Among the records of its frame, from 1. */
  number: number;
}

/** The fields of the record that is being read. JSON text and objects both come to this. */
export class Row implements Origin {
  readonly columns: { spellings: Spellings; use: Use }[] = [];
  /** By column. */
  readonly values: unknown[] = [];
  readonly instants: number[] = [];
  /** Whether some function of the user's must be given each record as an object. */
  needsObjects = false;

  record: unknown = UNPARSED;
  frame: unknown = undefined;
  isObject = false;
  cell = -1;
  number = 0;

  /** `holder` is the path of the object that has the field, if that is not the record. */
  field(source: Path | Pick, use: Use, holder?: Path): Field {
    if (typeof source === 'function') {
      this.needsObjects = true;
      return { column: -1, pick: source, path: undefined };
    }
    const inner = spellingsOf(source);
    const spellings = holder ? spellingsOf(holder).flatMap((to) => inner.map((steps) => [...to, ...steps])) : inner;
    const path = holder ? `${holder.text}.${source.text}` : source.text;
    const wanted = JSON.stringify(spellings);
    let column = this.columns.findIndex((known) => known.use === use && JSON.stringify(known.spellings) === wanted);
    if (column < 0) {
      column = this.columns.push({ spellings, use }) - 1;
      this.values.push(undefined);
      this.instants.push(NaN);
    }
    return { column, pick: undefined, path };
  }

  fillFromRecord(): void {
    const { columns, values, record } = this;
    for (let i = 0; i < columns.length; i++) values[i] = find(record, columns[i].spellings);
  }

  get({ column, pick }: Field): unknown {
    return pick === undefined ? this.values[column] : pick(this.record);
  }

  /** Milliseconds, from what `get` gave for the field. */
  timeOf(found: unknown, { column }: Field, unit: TimeUnit, zone: WallClock | undefined): number {
    if (typeof found !== 'symbol' || (found !== INSTANT && found !== WALL_TIME)) {
      return parseTime(found, unit, undefined, zone);
    }
    const instant = this.instants[column];
    if (found === INSTANT || !zone) return instant;
    const second = Math.floor(instant / 1000) * 1000;
    return instant + (zone.toInstant(second) - second);
  }
}
