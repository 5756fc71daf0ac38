import { rangeError, show, typeError } from '../errors.js';
import { parseKey, type Key } from '../input/key.js';
import { checkOptions, type Options } from '../input/options.js';
import type { AtOnce } from './callbacks.js';
import { fieldReader, inField, type Reader } from './field.js';

/** Neighbouring numbers past 2^53 are rounded to one, so as keys, items or ids they would pass for each other. */
export function checkExact<T>(input: T, what: 'key' | 'item' | 'id'): T {
  if (typeof input !== 'number' || !(Math.abs(input) > Number.MAX_SAFE_INTEGER)) return input;
  throw rangeError(
    what === 'item' ? 'WINDROW_INVALID_VALUE' : 'WINDROW_INVALID_KEY',
    `The ${what} ${show(input)} is too large for a number to hold exactly. ` +
      'Use a field that is text, or set parse to a reader that keeps long numbers as text.',
  );
}

/** Whether a `key` option is like `{ route: path, status: path }`. */
export function isFieldMap(key: unknown): key is Options {
  return typeof key === 'object' && key !== null && !Array.isArray(key);
}

/** Checks a `key` option, and gives it back with its functions made to answer at once. */
export function parseKeyOption(key: unknown, name: string, atOnce: AtOnce): unknown {
  if (!isFieldMap(key)) {
    fieldReader(key, name);
    return key;
  }
  const dimensions = Object.keys(key);
  if (dimensions.length === 0) fieldReader(key, name);
  const fields = atOnce(key, dimensions);
  for (const dimension of dimensions) fieldReader(fields[dimension] ?? null, `${name}.${dimension}`);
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

/** Gives the value of each dimension, from a map of fields, from the object at a field, or from the record itself. */
function dimensionsReader(key: unknown, dimensions: readonly string[]): (record: unknown) => unknown[] {
  const readers = dimensions.map((name) => fieldReader(isFieldMap(key) ? key[name] : name, name) as Reader);
  const holderOf = isFieldMap(key) ? undefined : fieldReader(key, 'key');
  return (record) => {
    const holder = holderOf ? holderOf(record) : record;
    if (!holderOf || typeof holder === 'object' || holder === undefined) return readers.map((read) => read(holder));
    throw typeError(
      'WINDROW_INVALID_KEY',
      `A key must be an object with ${dimensions.join(', ')}; got ${show(holder)}.`,
    );
  };
}

const exactKey = (input: unknown): Key => parseKey(checkExact(input, 'key'));

export type KeyReader = (record: unknown) => Key | Record<string, Key> | undefined;

/** If a key `mayBeAbsent`, a record with no part of one gives `undefined`. */
export function keyReader(key: unknown, dimensions: readonly string[] | undefined, mayBeAbsent: boolean): KeyReader {
  if (!dimensions) {
    const read = fieldReader(key, 'key') as Reader;
    return (record) => {
      const found = read(record);
      return found === undefined && mayBeAbsent ? undefined : exactKey(found);
    };
  }
  const read = dimensionsReader(key, dimensions);
  return (record) => {
    const found = read(record);
    if (mayBeAbsent && found.every((part) => part === undefined)) return undefined;
    const result: Record<string, Key> = {};
    for (let i = 0; i < found.length; i++) {
      try {
        result[dimensions[i]] = exactKey(found[i]);
      } catch (error) {
        throw inField(error, dimensions[i]);
      }
    }
    return result;
  };
}

/** Reads something that is the same for two records only if their keys are. */
export function scopeReader(key: unknown, targetDimensions: readonly string[] | undefined): Reader | undefined {
  const dimensions = isFieldMap(key) ? Object.keys(key) : targetDimensions;
  if (dimensions) {
    const read = dimensionsReader(key, dimensions);
    return (record) => JSON.stringify(read(record).map((part) => checkExact(part, 'key')));
  }
  const read = fieldReader(key, 'key');
  if (!read) return undefined;
  return (record) => {
    const found = checkExact(read(record), 'key');
    return typeof found === 'object' ? undefined : found;
  };
}
