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

function fromText(input: string, unit: TimeUnit, zone?: WallClock, dateOrder?: DateOrder): number | undefined {
  const text = input.trim();
  const digits = text[4] === '-' ? null : DIGITS.exec(text);
  if (digits) {
    const roundsAsNumber = !digits[1] && text.length > 15 && text.length < 32;
    return roundsAsNumber ? fromBigInt(BigInt(text), unit) : toMilliseconds(Number(text), unit);
  }
  return parseDateText(text, zone, dateOrder);
}

function fromDate(input: unknown): number | undefined {
  if (typeof input !== 'object' || input === null) return undefined;
  try {
    // Unlike instanceof, this also knows the dates of other realms, such as iframes and Jest's sandbox.
    return Date.prototype.getTime.call(input);
  } catch {
    return undefined;
  }
}

/** As `parseTime`, with no limit. It gives `undefined` or NaN for what is no time. */
export function tryTime(input: unknown, unit: TimeUnit, zone?: WallClock, dateOrder?: DateOrder): number | undefined {
  if (typeof input === 'number') return toMilliseconds(input, unit);
  if (typeof input === 'string') return fromText(input, unit, zone, dateOrder);
  return typeof input === 'bigint' ? fromBigInt(input, unit) : fromDate(input);
}

/** Milliseconds since the epoch. Text with no zone of its own is read in `zone`, or else in UTC. */
export function parseTime(
  input: unknown,
  unit: TimeUnit = 'ms',
  limit: number = LIMITS.time,
  zone?: WallClock,
  dateOrder?: DateOrder,
): number {
  const time = tryTime(input, unit, zone, dateOrder);
  if (time !== undefined && Math.abs(time) <= limit) return time;
  throw notATime(input, time, unit, limit);
}

/** `time` is what `tryTime` made of the input. */
export function notATime(input: unknown, time: number | undefined, unit: TimeUnit, limit: number): Error {
  if (time === undefined && typeof input === 'string') {
    const fault = dateOrderOf(input.trim()) ? 'that shows which part is the month' : 'in a known spelling';
    return typeError(
      'WINDROW_INVALID_TIME',
      `${show(input)} is not a time ${fault}. Write it like "2014-02-01 10:30" or "1 Feb 2014 10:30", with any zone as an offset like "+01:00".`,
    );
  }
  if (time === undefined) {
    const message = `A time must be a number, a bigint, a Date or a date as text; got ${show(input)}.`;
    return typeError('WINDROW_INVALID_TIME', message);
  }
  if (Number.isNaN(time) && typeof input === 'string') {
    return rangeError('WINDROW_INVALID_TIME', `There is no such date or time as ${show(input)}.`);
  }
  return rangeError(
    'WINDROW_INVALID_TIME',
    Number.isFinite(time)
      ? `The time ${show(input)} is over ${limit} ms from 1970 when read as '${unit}'. Check timeUnit.`
      : `A time must be finite; got ${typeof input === 'object' ? 'an invalid Date' : show(input)}.`,
  );
}
