import { rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';

export type Key = string | number;

/** The key of a class with these dimensions, or with none. */
export type KeyOf<D extends string> = [D] extends [never] ? Key : { [Name in D]: Key };
/** Only a cube has `null`. */
export type DimensionValue = Key | null;

export type AnyKey = Key | Readonly<Record<string, DimensionValue>>;

export function isKey(input: unknown): input is Key {
  return typeof input === 'string' ? input.length <= LIMITS.keyLength : typeof input === 'number' && input === input;
}

export function notAKey(input: unknown): Error {
  return typeof input === 'string'
    ? rangeError('WINDROW_LIMIT', `A key has at most ${LIMITS.keyLength} characters; got ${input.length}.`)
    : typeError('WINDROW_INVALID_KEY', `A key must be a string or a number; got ${show(input)}.`);
}

export function parseKey(input: unknown): Key {
  if (!isKey(input)) throw notAKey(input);
  return input === 0 ? 0 : input;
}

/** Numbers, then NaN, then strings, each ascending. Strings go by code unit, so no locale changes the order. */
export function compareKeys(a: Key, b: Key): number {
  if (typeof a !== typeof b) return typeof a === 'number' ? -1 : 1;
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) ? 1 : -1;
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The fields of a row that are its dimensions, in a new object. */
export function parseDimensionKey<T extends DimensionValue = Key>(
  input: unknown,
  dimensions: readonly string[],
  parse = parseDimensionValue as (input: unknown, name: string) => T,
): Record<string, T> {
  if (typeof input !== 'object' || input === null) {
    throw typeError(
      'WINDROW_INVALID_KEY',
      `A key must be an object with ${dimensions.join(', ')}; got ${show(input)}.`,
    );
  }
  const key: Record<string, T> = {};
  for (const name of dimensions) key[name] = parse((input as Record<string, unknown>)[name], name);
  return key;
}

export function parseDimensionValue(input: unknown, name: string): Key {
  if (typeof input === 'string' || (typeof input === 'number' && !Number.isNaN(input))) return parseKey(input);
  const fault = input === undefined ? 'it is absent' : `got ${show(input)}`;
  throw typeError('WINDROW_INVALID_KEY', `The dimension ${show(name)} must be a string or a number; ${fault}.`);
}
