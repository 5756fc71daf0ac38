import { rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { parseIso } from './iso.js';

/** A number, bigint or digits in the `timeUnit`; a `Date`; or ISO 8601 text, in UTC unless it has a zone. */
export type Time = number | bigint | string | Date;

export const TIME_UNITS = ['ms', 's', 'us', 'ns'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

const DIGITS = /^[+-]?\d+(\.\d+)?$/;

function fromNumber(time: number, unit: TimeUnit): number {
  if (unit === 'ms') return time;
  if (unit !== 's') return time / (unit === 'us' ? 1e3 : 1e6);
  // 1.001 * 1000 is just under 1001, which would land in the wrong millisecond.
  const microseconds = Math.round(time * 1e6);
  return microseconds / 1e6 === time ? microseconds / 1e3 : time * 1e3;
}

function fromBigInt(time: bigint, unit: TimeUnit): number {
  if (unit === 'ms' || unit === 's' || Number.isSafeInteger(Number(time))) return fromNumber(Number(time), unit);
  const perMillisecond = unit === 'us' ? 1000n : 1_000_000n;
  return Number(time / perMillisecond) + Number(time % perMillisecond) / Number(perMillisecond);
}

function fromText(input: string, unit: TimeUnit): number {
  const text = input.trim();
  const digits = DIGITS.exec(text);
  if (digits) {
    const roundsAsNumber = !digits[1] && text.length > 15 && text.length < 32;
    return roundsAsNumber ? fromBigInt(BigInt(text), unit) : fromNumber(Number(text), unit);
  }
  const time = parseIso(text);
  if (time === undefined) {
    throw typeError(
      'WINDROW_INVALID_TIME',
      `${show(input)} is not a time that can be read one way only. Write ISO 8601, like "2014-02-01T10:30:00Z".`,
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
      `A time must be a number, a bigint, a Date or ISO 8601 text; got ${show(input)}.`,
    );
  }
}

/** Milliseconds since the epoch. */
export function parseTime(input: unknown, unit: TimeUnit = 'ms', limit: number = LIMITS.time): number {
  let time: number;
  if (typeof input === 'number') time = fromNumber(input, unit);
  else if (typeof input === 'string') time = fromText(input, unit);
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
