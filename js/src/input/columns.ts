import { atIndex, isWindrowError, rangeError, show, typeError } from '../errors.js';
import { type ArrowVector, elementsOf, isArrowVector, isInMilliseconds, isWallTime } from './arrow.js';
import type { DateOrder, WallClock } from './date-text.js';
import { type Key, parseKey } from './key.js';
import { int64sToMilliseconds, parseTime, type TimeUnit, toMilliseconds } from './time.js';

/** An array, a typed array or an Arrow vector. */
export type ColumnOf<Element> = ArrayLike<Element> | ArrowVector;

/** Any typed array of numbers. It may be the caller's own, so it is never written to. */
export type Numbers = Float64Array;

export interface Column {
  numbers: Numbers;
  /** Absent if no value is missing. */
  missing?: Uint8Array;
}

/** Unlike instanceof, this also knows the arrays of other realms. */
export function typedArrayKind(input: unknown): string | undefined {
  if (!ArrayBuffer.isView(input)) return undefined;
  const kind = (input as Uint8Array)[Symbol.toStringTag] as string;
  return kind === 'DataView' ? undefined : kind;
}

function isNumbers(input: unknown): input is Numbers {
  return typedArrayKind(input)?.startsWith('Big') === false;
}

const ROWS_ADVICE = ' A window or history takes rows of objects, or an Arrow table, through pushRows.';

const names = new WeakMap<object, string>();

/** Makes errors call a column that windrow made after what it was made from. */
export function nameColumn(column: ArrayLike<unknown>, name: string): ArrayLike<unknown> {
  names.set(column, name);
  return column;
}

/** Says in the error which element of a column caused it. */
export function atElement(error: unknown, column: ArrayLike<unknown>, name: string, index: number): unknown {
  const source = names.get(column);
  const isRow = index === 0 && Object.prototype.toString.call(column[0]) === '[object Object]';
  if (isRow && !source && isWindrowError(error) && error.code === 'WINDROW_INVALID_VALUE') error.message += ROWS_ADVICE;
  return atIndex(error, source ?? name, index);
}

/** Gives an array or a typed array. `length` is that of the values, which every other column must match. */
export function checkArray(input: unknown, name: string, length?: number): ArrayLike<unknown> {
  const isArray = Array.isArray(input) || typedArrayKind(input) !== undefined;
  if (!isArray && !isArrowVector(input)) {
    const advice = length === undefined && typeof input !== 'number' ? ROWS_ADVICE : '';
    throw typeError(
      'WINDROW_INVALID_ARGUMENT',
      `${name} must be an array, a typed array or an Arrow vector; got ${show(input)}.${advice}`,
    );
  }
  const array = isArray ? (input as ArrayLike<unknown>) : elementsOf(input as ArrowVector);
  if (length === undefined || array.length === length) return array;
  throw rangeError(
    'WINDROW_INVALID_ARGUMENT',
    `${name} must have one element for each of the ${length} values; its length is ${array.length}.`,
  );
}

/** `parse` sees every element if `parsesNumbers`, and otherwise only those that are not numbers. */
export function parseColumn(
  input: ArrayLike<unknown>,
  name: string,
  parse: (element: unknown) => number | null,
  parsesNumbers = false,
): Column {
  if (!parsesNumbers && isNumbers(input)) return { numbers: input };
  const numbers = new Float64Array(input.length);
  let missing: Uint8Array | undefined;
  let i = 0;
  try {
    for (const { length } = numbers; i < length; i++) {
      const element = input[i];
      const value = typeof element === 'number' && !parsesNumbers ? element : parse(element);
      if (value !== null) numbers[i] = value;
      else (missing ??= new Uint8Array(numbers.length))[i] = 1;
    }
  } catch (error) {
    throw atElement(error, input, name, i);
  }
  return { numbers, missing };
}

export interface Times {
  /** In milliseconds. NaN stands for an event with no time. */
  numbers: Numbers;
  /** Whether every event has a time, and none is before the one before it. */
  ordered: boolean;
}

/** The index of the first number that is NaN or below the one before it, else the length. */
export function firstOutOfOrder(numbers: Numbers, from = 0, to = numbers.length): number {
  let previous = -Infinity;
  let i = from;
  for (; i < to && numbers[i] >= previous; i++) previous = numbers[i];
  return i;
}

/** `undefined` unless the input is a typed array. */
function typedTimes(input: ArrayLike<unknown>, unit: TimeUnit): Numbers | undefined {
  if (!isNumbers(input)) return typedArrayKind(input) ? int64sToMilliseconds(input as BigInt64Array, unit) : undefined;
  if (unit === 'ms') return input;
  const numbers = new Float64Array(input.length);
  for (let i = 0, { length } = numbers; i < length; i++) numbers[i] = toMilliseconds(input[i], unit);
  return numbers;
}

function allWithin(numbers: Numbers, limit: number, ordered: boolean): boolean {
  const { length } = numbers;
  if (ordered) return length === 0 || (numbers[0] >= -limit && numbers[length - 1] <= limit);
  let i = 0;
  while (i < length && Math.abs(numbers[i]) <= limit) i++;
  return i === length;
}

/** Text and Arrow's times with no zone of their own are read in `zone`, or else in UTC. */
export function parseTimes(
  input: ArrayLike<unknown>,
  givenUnit: TimeUnit,
  limit: number,
  optional: boolean,
  zone?: WallClock,
  dateOrder?: DateOrder,
): Times {
  const { length } = input;
  const unit = isInMilliseconds(input) ? 'ms' : givenUnit;
  const wallClock = isWallTime(input) ? zone : undefined;
  const typed = wallClock ? undefined : typedTimes(input, unit);
  if (typed) {
    const ordered = firstOutOfOrder(typed) === length;
    if (allWithin(typed, limit, ordered)) return { numbers: typed, ordered };
  }
  const parse = (element: unknown): number => {
    if (element === undefined && optional) return NaN;
    const time = parseTime(element, unit, limit, zone, dateOrder);
    return wallClock ? parseTime(wallClock.toInstant(time), 'ms', limit) : time;
  };
  const { numbers } = parseColumn(input, 'times', parse, true);
  return { numbers, ordered: firstOutOfOrder(numbers) === length };
}

export function parseKeys<K = Key>(
  input: ArrayLike<unknown>,
  name: string,
  parse = parseKey as (key: unknown) => K,
): K[] {
  const keys = new Array<K>(input.length);
  let i = 0;
  try {
    for (; i < keys.length; i++) keys[i] = parse(input[i]);
  } catch (error) {
    throw atElement(error, input, name, i);
  }
  return keys;
}
