import { show, typeError } from '../errors.js';
import { type Copier, copierOf, put } from '../formula/access.js';
import { type Fields, hasFields, parsePath, type Path } from '../formula/path.js';
import type { WallClock } from '../input/date-text.js';
import type { FieldList } from '../intake.js';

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
/** These stand for a time that the reader has put in `instants`. The second had no zone, and was read as UTC. */
export const INSTANT = new Date(0);
export const WALL_TIME = new Date(0);

const NO_FIELDS = Object.create(null) as Fields;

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
  /** By column, as in a `FieldList`. */
  numbers = new Float64Array();
  readonly others: unknown[] = [];
  readonly instants: number[] = [];
  /** Whether some function of the user's must be given each record as an object. */
  needsObjects = false;

  /** Copies the first step of each column from an object. */
  private copier: Copier | undefined = undefined;

  record: unknown = UNPARSED;
  frame: unknown = undefined;
  isObject = false;
  /** Of the magnitudes in `numbers`, so that one comparison shows that none is too large. */
  sum = 0;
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
      this.others.push(undefined);
      this.instants.push(NaN);
      this.numbers = new Float64Array(this.columns.length);
    }
    return { column, pick: undefined, path };
  }

  /** For formulas that read these fields. */
  listOf(fields: readonly Field[]): FieldList {
    return { row: this, columns: fields.map(({ column }) => column) };
  }

  clear(): void {
    const { numbers, others } = this;
    for (let i = 0; i < others.length; i++) {
      numbers[i] = NaN;
      others[i] = undefined;
    }
  }

  fillFromRecord(): void {
    const { columns, numbers, others } = this;
    const record = hasFields(this.record) ? this.record : NO_FIELDS;
    (this.copier ??= copierOf(columns.map(({ spellings }) => spellings[0][0])))(record, numbers, others);
    let sum = 0;
    for (let i = 0; i < columns.length; i++) {
      const { spellings } = columns[i];
      if (spellings[0].length > 1) put(numbers, others, i, find(record, spellings));
      if (numbers[i] === numbers[i]) sum += Math.abs(numbers[i]);
    }
    this.sum = sum;
  }

  get({ column, pick }: Field): unknown {
    if (pick !== undefined) return pick(this.record);
    const number = this.numbers[column];
    return number === number ? number : this.others[column];
  }

  /** Whether the field is in `numbers`, and no further than `limit` from 0. */
  hasNumber({ column }: Field, limit: number): boolean {
    return column >= 0 && Math.abs(this.numbers[column]) <= limit;
  }

  /** In milliseconds, if the reader has read the field as a time. */
  instantOf({ column }: Field, zone: WallClock | undefined): number | undefined {
    const found = column >= 0 && Number.isNaN(this.numbers[column]) ? this.others[column] : undefined;
    if (found !== INSTANT && found !== WALL_TIME) return undefined;
    const instant = this.instants[column];
    if (found === INSTANT || zone === undefined) return instant;
    const second = Math.floor(instant / 1000) * 1000;
    return instant + (zone.toInstant(second) - second);
  }
}
