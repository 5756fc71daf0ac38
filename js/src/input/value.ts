import { show, typeError } from '../errors.js';

/** A number, a bigint, or text of a decimal, `NaN` or `Infinity`. `null`, `undefined` and blank text are missing. */
export type Value = number | bigint | string | null | undefined;

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const NOT_FINITE = /^([+-]?)(?:(nan)|inf|infinity)$/i;
const SPACE = 0x20;
const NINE = 0x39;

function fromText(input: string): number | null | undefined {
  // All else that `Number` takes starts with a blank, or has a letter first or second: '', 'Infinity', '0x1f'.
  const first = input.charCodeAt(0);
  const number = first > SPACE && first <= NINE && !(input.charCodeAt(1) > NINE) ? Number(input) : NaN;
  if (!Number.isNaN(number)) return number;
  const text = input.trim().replaceAll('\u2212', '-');
  if (DECIMAL.test(text)) return Number(text);
  if (text === '') return null;
  const word = NOT_FINITE.exec(text);
  if (!word) return undefined;
  return word[2] ? NaN : Number(`${word[1]}Infinity`);
}

/** As `parseValue`, but it gives `undefined` for what that refuses. */
export function tryValue(input: unknown): number | null | undefined {
  if (typeof input === 'number') return input;
  if (typeof input === 'string') return fromText(input);
  if (input === null || input === undefined) return null;
  return typeof input === 'bigint' ? Number(input) : undefined;
}

export function notAValue(input: unknown): Error {
  return typeError(
    'WINDROW_INVALID_VALUE',
    typeof input === 'string'
      ? `${show(input)} is not a decimal number. Write it like "1234.5" or "1e3", or pass null for a missing value.`
      : `A value must be a number, a bigint, text or null; got ${show(input)}.`,
  );
}

/** The number that a value stands for, or `null` if it is missing. */
export function parseValue(input: unknown): number | null {
  const value = tryValue(input);
  if (value === undefined) throw notAValue(input);
  return value;
}

/** As `parseValue`, for statistics that only count: text stays text. */
export function parseItem(input: unknown): number | string | null {
  if (typeof input === 'string') return input.trim() === '' ? null : input;
  // Rounding would make neighbouring 64-bit ids the same item.
  if (typeof input === 'bigint' && !Number.isSafeInteger(Number(input))) return String(input);
  return parseValue(input);
}
