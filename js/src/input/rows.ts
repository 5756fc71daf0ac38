import { atIndex, show, typeError } from '../errors.js';
import { type ArrowTable, type ArrowVector, elementsOf, isArrowTable, isWallTime } from './arrow.js';
import { nameColumn } from './columns.js';
import type { Key } from './key.js';
import { checkOptions } from './options.js';
import { didYouMean } from './suggest.js';
import type { Time } from './time.js';
import type { Value } from './value.js';

/** Objects, or an Arrow table. */
export type Rows<Row> = Iterable<Row> | ArrowTable;

/** The name of a field of each row, or a function of the row. */
export type RowField<Row, Result> = (keyof Row & string) | (string & {}) | ((row: Row) => Result);

export interface RowFields<Row> {
  /** With `dimensions`, it gives an object that has them, and is the row itself by default. */
  key?: RowField<Row, Key | object>;
  /** Without it, each row counts as 1. */
  value?: RowField<Row, Value>;
  y?: RowField<Row, Value>;
  time?: RowField<Row, Time | undefined>;
}

export interface RowTarget {
  readonly keyed: boolean;
  readonly pairs: boolean;
  readonly dimensions?: readonly string[];
}

/** Not yet parsed. An error in an element names its row and field. */
export interface RowColumns {
  keys?: ArrayLike<unknown>;
  values: ArrayLike<unknown>;
  ys?: ArrayLike<unknown>;
  times?: ArrayLike<unknown>;
}

type AnyRow = Readonly<Record<string, unknown>>;

interface Source {
  readonly length: number;
  rows(): readonly unknown[];
  has(name: string): boolean;
  /** For a suggestion. */
  names(): string[];
  column(name: string): ArrayLike<unknown>;
  /** The column of times with no zone that a function has only handed on, if so. */
  wallTimesIn?(results: readonly unknown[]): ArrayLike<unknown> | undefined;
}

const ROWS_SEARCHED_FOR_NAMES = 100;

const isRow = (row: unknown): row is AnyRow => typeof row === 'object' && row !== null;

function objectSource(input: unknown): Source {
  if (!isRow(input) || !(Symbol.iterator in input)) {
    throw typeError(
      'WINDROW_INVALID_ARGUMENT',
      `rows must be an iterable of objects, or an Arrow table; got ${show(input)}.`,
    );
  }
  // Copying also fills holes, which `map` would pass over.
  const rows = [...(input as unknown as Iterable<unknown>)];
  function rowAt(index: number): AnyRow {
    const row = rows[index];
    if (isRow(row)) return row;
    throw atIndex(typeError('WINDROW_INVALID_ARGUMENT', `A row must be an object; got ${show(row)}.`), 'rows', index);
  }
  return {
    length: rows.length,
    rows: () => rows,
    has: (name) => rows.some((_, i) => name in rowAt(i)),
    names: () => [...new Set(rows.slice(0, ROWS_SEARCHED_FOR_NAMES).flatMap((_, i) => Object.keys(rowAt(i))))],
    column: (name) => rows.map((_, i) => rowAt(i)[name]),
  };
}

function tableSource(table: ArrowTable): Source {
  const names = table.schema.fields.map((field) => field.name);
  const columns = new Map<string, ArrayLike<unknown>>();
  function column(name: string): ArrayLike<unknown> {
    let elements = columns.get(name);
    if (elements) return elements;
    const index = names.indexOf(name);
    if (index !== names.lastIndexOf(name)) {
      throw typeError('WINDROW_INVALID_ARGUMENT', `The table has two columns named ${show(name)}. Rename one.`);
    }
    columns.set(name, (elements = elementsOf(table.getChildAt(index) as ArrowVector)));
    return elements;
  }
  // Unlike the libraries' rows, these read decimals rightly, and decode only the columns that are used.
  const INDEX = Symbol();
  const prototype = {};
  for (const name of new Set(names)) {
    Object.defineProperty(prototype, name, {
      get(this: { [INDEX]: number }) {
        return column(name)[this[INDEX]] ?? null;
      },
    });
  }
  function rowAt(_: unknown, index: number): unknown {
    const row = Object.create(prototype) as { [INDEX]: number };
    row[INDEX] = index;
    return row;
  }
  let rows: unknown[] | undefined;
  return {
    length: table.numRows,
    rows: () => (rows ??= Array.from({ length: table.numRows }, rowAt)),
    has: (name) => names.includes(name),
    names: () => names,
    column,
    wallTimesIn: (results) =>
      [...columns.values()].find(
        (it) => isWallTime(it) && results.every((result, i) => (result ?? undefined) === it[i]),
      ),
  };
}

function checkField(source: Source, name: string, role: string): void {
  if (source.length === 0 || source.has(name)) return;
  const names = source.names();
  const advice = didYouMean(name, names) || ` The fields are ${names.slice(0, 20).map(show).join(', ') || 'unnamed'}.`;
  throw typeError('WINDROW_INVALID_OPTION', `No row has the field ${show(name)}, which is ${role}.${advice}`);
}

function columnOf(source: Source, field: unknown, role: string): ArrayLike<unknown> {
  if (typeof field === 'function') {
    const results = source.rows().map((row) => field(row) as unknown);
    return nameColumn(source.wallTimesIn?.(results) ?? results, `the ${role} of rows`);
  }
  if (typeof field !== 'string') {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `${role} must be the name of a field, or a function of the row; got ${show(field)}.`,
    );
  }
  checkField(source, field, `the ${role}`);
  return source.length === 0 ? [] : nameColumn(source.column(field), `${show(field)} of rows`);
}

function keysOf(source: Source, field: unknown, dimensions: readonly string[] | undefined): ArrayLike<unknown> {
  if (field !== undefined || !dimensions) return columnOf(source, field, 'key');
  for (const dimension of dimensions) checkField(source, dimension, 'a dimension');
  return nameColumn(source.rows().slice(), 'rows');
}

/** The arguments of `pushMany`, or of `pushPairs` if there are `ys`. */
export function columnsOfRows(rows: unknown, fields: unknown, { keyed, pairs, dimensions }: RowTarget): RowColumns {
  const source = isArrowTable(rows) ? tableSource(rows) : objectSource(rows);
  const { key, value, y, time } = checkOptions(fields, [...(keyed ? ['key'] : []), 'value', 'y', 'time'], 'pushRows');
  if (pairs && y === undefined) {
    throw typeError('WINDROW_INVALID_ARGUMENT', 'The stats include statistics of pairs, so pushRows needs a y.');
  }
  return {
    keys: keyed ? keysOf(source, key, dimensions) : undefined,
    values: value === undefined ? new Float64Array(source.length).fill(1) : columnOf(source, value, 'value'),
    ys: y === undefined ? undefined : columnOf(source, y, 'y'),
    times: time === undefined ? undefined : columnOf(source, time, 'time'),
  };
}
