import { isWindrowError, rangeError, show, typeError } from '../errors.js';
import { parsePath, type Path, valueAt } from '../formula/path.js';
import { isKey, type Key, notAKey } from '../input/key.js';
import { checkOptions, type Options } from '../input/options.js';
import type { Refusal } from '../intake.js';
import type { AtOnce } from './callbacks.js';
import { type Field, parseField, type Pick, type Row } from './row.js';

/** Neighbouring numbers past 2^53 are rounded to one, so as keys, items or ids they would pass for each other. */
export function checkExact<T>(input: T, what: 'key' | 'item' | 'id'): T {
  if (typeof input !== 'number' || !(Math.abs(input) > Number.MAX_SAFE_INTEGER)) return input;
  throw notExact(input, what);
}

export function notExact(input: number, what: 'key' | 'item' | 'id'): Error {
  return rangeError(
    what === 'item' ? 'WINDROW_INVALID_VALUE' : 'WINDROW_INVALID_KEY',
    `The ${what} ${show(input)} is too large for a number to hold exactly. ` +
      'Give the feed JSON text and a path, which keeps its digits, or use a field that is text.',
  );
}

/** Whether a `key` option is like `{ route: path, status: path }`. */
export function isFieldMap(key: unknown): key is Options {
  return typeof key === 'object' && key !== null && !Array.isArray(key);
}

/** Checks a `key` option, and gives it back with its functions made to answer at once. */
export function parseKeyOption(key: unknown, name: string, atOnce: AtOnce): unknown {
  if (!isFieldMap(key)) {
    parseField(key, name);
    return key;
  }
  const dimensions = Object.keys(key);
  if (dimensions.length === 0) parseField(key, name);
  const fields = atOnce(key, dimensions);
  for (const dimension of dimensions) parseField(fields[dimension] ?? null, `${name}.${dimension}`);
  return Object.fromEntries(dimensions.map((dimension) => [dimension, fields[dimension]]));
}

/** Refuses a `key` that cannot serve a keyed target. `isOwn` says that it was given for this target alone. */
export function checkKeyFits(key: unknown, isOwn: boolean, dimensions: readonly string[] | undefined, name: string) {
  const refusal = (message: string): Error => typeError('WINDROW_INVALID_OPTION', `${name} ${message}`);
  if (!dimensions) {
    if (key === undefined) throw refusal('is keyed: set key to the field that names each key.');
    if (isFieldMap(key)) throw refusal('has no dimensions, so it needs a key of one field: { target, key: path }.');
    return;
  }
  const example = `{ ${dimensions.map((dimension) => `${dimension}: path`).join(', ')} }`;
  if (typeof key === 'string' && dimensions.includes(key)) {
    throw refusal(`has dimensions, so its key is ${example}, or is left out; got ${show(key)}.`);
  }
  if (!isFieldMap(key)) return;
  if (isOwn) checkOptions(key, dimensions, `${name}.key`);
  const absent = dimensions.find((dimension) => !Object.hasOwn(key, dimension));
  if (absent !== undefined) throw refusal(`has the dimension ${show(absent)}, which key lacks. Give ${example}.`);
}

/** Says in the error which field caused it. */
export function inField(error: unknown, field: string): unknown {
  if (isWindrowError(error)) error.message = `${field}: ${error.message}`;
  return error;
}

function exactKey(input: unknown): Key | Refusal {
  if (!isKey(input)) return notAKey.bind(undefined, input);
  return input === 0 ? 0 : checkExact(input, 'key');
}

/** Reads a key: one field, or else each dimension from a map of fields, the object at a field, or the record itself. */
export class KeyReader {
  /** None if a function gives the object that has the dimensions. */
  readonly fields: Field[] = [];
  private readonly holder: { field: Field; paths: Path[] } | undefined;

  constructor(
    private readonly row: Row,
    key: unknown,
    private readonly dimensions: readonly string[] | undefined,
  ) {
    const source = isFieldMap(key) ? undefined : parseField(key, 'key');
    if (!dimensions) {
      this.fields = [row.field(source as Path | Pick, 'key')];
    } else if (typeof source === 'function') {
      this.holder = { field: row.field(source, 'key'), paths: dimensions.map((name) => parsePath(name, name)) };
    } else {
      const partOf = (name: string) => parseField(isFieldMap(key) ? key[name] : name, name) as Path | Pick;
      this.fields = dimensions.map((name) => row.field(partOf(name), 'key', source));
    }
  }

  /** If a key `mayBeAbsent`, a record with no part of one gives `undefined`. */
  read(mayBeAbsent: boolean): Key | Record<string, Key> | Refusal | undefined {
    if (this.dimensions !== undefined) return this.readDimensions(this.dimensions, mayBeAbsent);
    const found = this.row.get(this.fields[0]);
    return found === undefined && mayBeAbsent ? undefined : exactKey(found);
  }

  /** As the record has them. */
  parts(): unknown[] {
    const { row, holder } = this;
    if (!holder) return this.fields.map((field) => row.get(field));
    const found = row.get(holder.field);
    if (typeof found === 'object' || found === undefined) return holder.paths.map((path) => valueAt(found, path));
    const message = `A key must be an object with ${this.dimensions?.join(', ')}; got ${show(found)}.`;
    throw typeError('WINDROW_INVALID_KEY', message);
  }

  private readDimensions(
    dimensions: readonly string[],
    mayBeAbsent: boolean,
  ): Record<string, Key> | Refusal | undefined {
    const parts = this.parts();
    if (mayBeAbsent && parts.every((part) => part === undefined)) return undefined;
    const key: Record<string, Key> = {};
    for (let i = 0; i < parts.length; i++) {
      try {
        const part = exactKey(parts[i]);
        if (typeof part === 'function') return () => inField(part(), dimensions[i]);
        key[dimensions[i]] = part;
      } catch (error) {
        throw inField(error, dimensions[i]);
      }
    }
    return key;
  }
}
