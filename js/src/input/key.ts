import { rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';

export type Key = string | number;

export function parseKey(input: unknown): Key {
  if (typeof input === 'string') {
    if (input.length <= LIMITS.keyLength) return input;
    throw rangeError('WINDROW_LIMIT', `A key has at most ${LIMITS.keyLength} characters; got ${input.length}.`);
  }
  if (typeof input === 'number' && !Number.isNaN(input)) return input === 0 ? 0 : input;
  throw typeError('WINDROW_INVALID_KEY', `A key must be a string or a number; got ${show(input)}.`);
}

/** Numbers, then NaN, then strings, each ascending. Strings go by code unit, so no locale changes the order. */
export function compareKeys(a: Key, b: Key): number {
  if (typeof a !== typeof b) return typeof a === 'number' ? -1 : 1;
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) ? 1 : -1;
  return a < b ? -1 : a > b ? 1 : 0;
}
