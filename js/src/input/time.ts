import { rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { type DateOrder, dateOrderOf, parseDateText, type WallClock } from './date-text.js';

/** A number, bigint or digits in the `timeUnit`; a `Date`; or a date as text, in UTC unless it has a zone. */
export type Time = number | bigint | string | Date;

export const TIME_UNITS = ['ms', 's', 'us', 'ns'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

export const DIGITS = /^[+-]?\d+(\.\d+)?$/;

export function toMilliseconds(time: number, unit: TimeUnit): number {
  if (unit === 'ms') return time;
  if (unit !== 's') return time / (unit === 'us' ? 1e3 : 1e6);
  // 1.001 * 1000 is just under 1001, which would land in the wrong millisecond.
  const microseconds = Math.round(time * 1e6);
  return microseconds / 1e6 === time ? microseconds / 1e3 : time * 1e3;
}

function fromBigInt(time: bigint, unit: TimeUnit): number {
  if (unit === 'ms' || unit === 's' || Number.isSafeInteger(Number(time))) return toMilliseconds(Number(time), unit);
  const perMillisecond = unit === 'us' ? 1000n : 1_000_000n;
  return Number(time / perMillisecond) + Number(time % perMillisecond) / Number(perMillisecond);
}

/** As `fromBigInt` for each element, but on its two 32-bit halves, since every bigint is an allocation. */
export function int64sToMilliseconds(times: BigInt64Array | BigUint64Array, unit: TimeUnit): Float64Array {
  const halves = new Uint32Array(times.buffer, times.byteOffset, 2 * times.length);
  const result = new Float64Array(times.length);
  for (let i = 0; i < result.length; i++) {
    const low = halves[2 * i];
    const high = halves[2 * i + 1];
    if (high < 2 ** 21) result[i] = toMilliseconds(high * 2 ** 32 + low, unit);
    else if (high >= 2 ** 31 || unit !== 'ns') result[i] = fromBigInt(times[i], unit);
    else {
      const rest = (high % 1e6) * 2 ** 32 + low;
      const whole = Math.floor(rest / 1e6);
      result[i] = Math.floor(high / 1e6) * 2 ** 32 + whole + (rest - whole * 1e6) / 1e6;
    }
  }
  return result;
}

function fromText(input: string, unit: TimeUnit, zone?: WallClock, dateOrder?: DateOrder): number {
  const text = input.trim();
  const digits = DIGITS.exec(text);
  if (digits) {
    const roundsAsNumber = !digits[1] && text.length > 15 && text.length < 32;
    return roundsAsNumber ? fromBigInt(BigInt(text), unit) : toMilliseconds(Number(text), unit);
  }
  const time = parseDateText(text, zone, dateOrder);
  if (time === undefined) {
    const fault = dateOrderOf(text) ? 'that shows which part is the month' : 'in a known spelling';
    throw typeError(
      'WINDROW_INVALID_TIME',
      `${show(input)} is not a time ${fault}. Write it like "2014-02-01 10:30" or "1 Feb 2014 10:30", with any zone as an offset like "+01:00".`,
    );
  }
  if (Number.isNaN(time)) throw rangeError('WINDROW_INVALID_TIME', `There is no such date or time as ${show(input)}.`);
  return time;
}

function fromDate(input: unknown): number {
  try {
    // Unlike instanceof, this also knows the dates of other realms, such as iframes and Jest's sandbox.
    return Date.prototype.getTime.call(input);
  } catch {
    throw typeError(
      'WINDROW_INVALID_TIME',
      `A time must be a number, a bigint, a Date or a date as text; got ${show(input)}.`,
    );
  }
}

/** Milliseconds since the epoch. Text with no zone of its own is read in `zone`, or else in UTC. */
export function parseTime(
  input: unknown,
  unit: TimeUnit = 'ms',
  limit: number = LIMITS.time,
  zone?: WallClock,
  dateOrder?: DateOrder,
): number {
  let time: number;
  if (typeof input === 'number') time = toMilliseconds(input, unit);
  else if (typeof input === 'string') time = fromText(input, unit, zone, dateOrder);
  else if (typeof input === 'bigint') time = fromBigInt(input, unit);
  else time = fromDate(input);
  if (Math.abs(time) <= limit) return time;
  throw outOfRange(input, time, unit, limit);
}

function outOfRange(input: unknown, time: number, unit: TimeUnit, limit: number): Error {
  return rangeError(
    'WINDROW_INVALID_TIME',
    Number.isFinite(time)
      ? `The time ${show(input)} is over ${limit} ms from 1970 when read as '${unit}'. Check timeUnit.`
      : `A time must be finite; got ${typeof input === 'object' ? 'an invalid Date' : show(input)}.`,
  );
}
