import { show, typeError } from '../errors.js';

/** A number, a bigint or decimal text. `null`, `undefined` and blank text are missing. */
export type Value = number | bigint | string | null | undefined;

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

/** The number that a value stands for, or `null` if it is missing. */
export function parseValue(input: unknown): number | null {
  if (typeof input === 'number') return input;
  if (typeof input === 'string') {
    const text = input.trim();
    if (DECIMAL.test(text)) return Number(text);
    if (text === '') return null;
    throw typeError(
      'WINDROW_INVALID_VALUE',
      `${show(input)} is not a decimal number. Write it like "1234.5" or "1e3", or pass null for a missing value.`,
    );
  }
  if (input === null || input === undefined) return null;
  if (typeof input === 'bigint') return Number(input);
  throw typeError('WINDROW_INVALID_VALUE', `A value must be a number, a bigint, text or null; got ${show(input)}.`);
}

/** As `parseValue`, for statistics that only count: text stays text. */
export function parseItem(input: unknown): number | string | null {
  if (typeof input === 'string') return input.trim() === '' ? null : input;
  // Rounding would make neighbouring 64-bit ids the same item.
  if (typeof input === 'bigint' && !Number.isSafeInteger(Number(input))) return String(input);
  return parseValue(input);
}
