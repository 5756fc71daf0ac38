// What a field's value is to a program, which knows only doubles. NaN is a missing value.
import { lowPartOf, wholeOf } from '../input/reading.js';
import { codeOf } from '../input/item-code.js';
import { tryValue } from '../input/value.js';

/**
 * How a value is read, which depends on what the formula does with it.
 * - `number`: in arithmetic. Text must be a decimal.
 * - `compared`: by `==`, or as a condition. Other text is its item code.
 * - `item`: as text, by `distinct`, `topK` or a dimension.
 * - `low`: what `number` rounds off a whole number beyond 2^53.
 */
export type Mode = 'number' | 'compared' | 'item' | 'low';

const SPACE = 0x20;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const TILDE = 0x7e;

/** As JSON, spreadsheets and pandas write them. */
const WORDS = new Map(Object.entries({ true: 1, True: 1, TRUE: 1, false: 0, False: 0, FALSE: 0, NaN }));

export function isBlank(text: string): boolean {
  const first = text.charCodeAt(0);
  return !(first > SPACE && first <= TILDE) && text.trim() === '';
}

/** Up to 15 digits, a minus and a decimal mark, or else NaN. `Number` takes several times as long. */
export function shortDecimalOf(text: string, mark = POINT): number {
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let whole = 0;
  let scale = 0;
  let digits = 0;
  for (let i = start; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= ZERO && code <= NINE && ++digits <= 15) {
      whole = 10 * whole + (code - ZERO);
      scale *= 10;
    } else if (code === mark && scale === 0) scale = 1;
    else return NaN;
  }
  // Both sides are exact, so the one division rounds correctly.
  return digits > 0 ? (start ? -whole : whole) / (scale || 1) : NaN;
}

function numberOfText(text: string): number | undefined {
  const first = text.charCodeAt(0);
  if (first > NINE && first <= TILDE) return 'tTfFN'.includes(text[0]) ? WORDS.get(text.trim()) : undefined;
  const short = shortDecimalOf(text);
  if (short === short) return short;
  const number = tryValue(text);
  return Number.isFinite(number) ? (number as number) : WORDS.get(text.trim());
}

/** Unlike instanceof, this also knows the dates of other realms. */
export const isDate = (value: unknown): value is Date => Object.prototype.toString.call(value) === '[object Date]';

/** `undefined` for other text, and for an object. A date is its milliseconds. */
export function numberOf(value: unknown): number | undefined {
  if (typeof value === 'string') return numberOfText(value);
  return typeof value !== 'object' || isDate(value) ? Number(value) : undefined;
}

/** An object that JSON writes as text, such as a date, a URL or a database's id, is that text. */
export function textOf(value: unknown): string {
  if (typeof value !== 'object') return String(value);
  try {
    const json = JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
    return json[0] === '"' ? (JSON.parse(json) as string) : json;
  } catch {
    // It has a cycle, or JSON leaves it out.
    return Object.prototype.toString.call(value);
  }
}

export function comparedOf(value: unknown): number {
  const number = numberOf(value);
  if (number === undefined) return codeOf(textOf(value));
  // Rounding would make neighbouring 64-bit ids equal.
  return Math.abs(number) >= 2 ** 53 && lowPartOf(value) !== 0 ? codeOf(String(wholeOf(value))) : number;
}

/** Text that is how a number prints is that number, so that `500` and `'500'` are one item, and `'0500'` another. */
export function itemOf(value: unknown, itemCode: (text: string) => number = codeOf): number {
  if (typeof value === 'number') return value + 0;
  const text = textOf(value);
  const number = text.charCodeAt(0) <= NINE || text === 'Infinity' ? Number(text) : NaN;
  return number === number && String(number) === text ? number : itemCode(text);
}

/** Knows which values are none. The functions above take only the others. */
export class Missing {
  /** Whether a number may be one, as -999 is to some sensors. */
  readonly hasNumbers: boolean;
  private readonly values: ReadonlySet<unknown>;
  /** A bit for each text's first character, modulo 32. Most text can be told from them without a look-up. */
  private readonly starts: number;

  constructor(texts: readonly string[] = []) {
    const numbers = texts.map(tryValue).filter(Number.isFinite);
    this.hasNumbers = numbers.length > 0;
    this.values = new Set([...texts.map((text) => text.trim()), ...numbers]);
    this.starts = texts.reduce((bits, text) => bits | (1 << text.trim().charCodeAt(0)), 0);
  }

  has(value: unknown): boolean {
    const { values } = this;
    if (typeof value === 'string') {
      const first = value.charCodeAt(0);
      if (first > SPACE && first <= TILDE && (this.starts & (1 << first)) === 0) return false;
      return isBlank(value) || values.has(value.trim());
    }
    if (typeof value === 'number') return value !== value || (this.hasNumbers && values.has(value));
    if (typeof value === 'bigint') return this.hasNumbers && values.has(Number(value));
    if (typeof value === 'object') return value === null || (isDate(value) && Number.isNaN(+value));
    // A function is what `constructor` finds in a record that lacks it.
    return value === undefined || typeof value === 'function' || typeof value === 'symbol';
  }
}
