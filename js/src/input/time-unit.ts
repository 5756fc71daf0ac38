import { rangeError, show } from '../errors.js';
import { isInMilliseconds } from './arrow.js';
import { atElement } from './columns.js';
import { parseDateText } from './date-text.js';
import { DIGITS, TIME_UNITS, type TimeUnit, toMilliseconds } from './time.js';

const DAY = 86_400_000;
export const START_OF_2005 = 1_104_537_600_000;
const DATE_IN_DIGITS = /^((?:19|20)\d\d)(\d\d)(\d\d)(\d{4}|\d{6})?$/;

function checkNotDate(digits: string): void {
  const [, year, month, day, clock] = DATE_IN_DIGITS.exec(digits) ?? [];
  if (!year) return;
  const spelled = clock ? `${year}${month}${day}T${clock}` : `${year}-${month}-${day}`;
  if (!Number.isFinite(parseDateText(spelled))) return;
  throw rangeError(
    'WINDROW_TIME_UNIT',
    `The time ${show(digits)} looks like a date, but bare digits are a number. Write "${spelled}" for the date, or set timeUnit: 'ms' for the number.`,
  );
}

/**
 * Refuses the first time of a stream if it is far from the present in `unit`, and near it in another.
 * For a batch, use `checkFirstOfTimes`. Only for objects whose lengths were given as text: with plain numbers, time may be counted in anything.
 */
export function checkFirstTime(input: unknown, unit: TimeUnit, isUnitExplicit: boolean): void {
  if (typeof input === 'string') {
    if (!DIGITS.test(input.trim())) return;
    if (!isUnitExplicit) checkNotDate(input.trim());
  } else if (typeof input !== 'number' && typeof input !== 'bigint') return;
  const latest = Date.now() + 366 * DAY;
  const timeIn = (candidate: TimeUnit): number => toMilliseconds(Number(input), candidate);
  const fitting = TIME_UNITS.find((candidate) => timeIn(candidate) >= START_OF_2005 && timeIn(candidate) <= latest);
  if (!fitting || fitting === unit) return;
  const isTooSmall = timeIn(unit) < START_OF_2005;
  if (isTooSmall && (isUnitExplicit || Math.abs(timeIn(unit) - performance.now()) <= DAY)) return;
  const date = new Date(timeIn(fitting)).toISOString().slice(0, 10);
  throw rangeError(
    'WINDROW_TIME_UNIT',
    `The time ${show(input)} is ${isTooSmall ? 'in 1970' : 'far in the future'} when read as '${unit}', and on ${date} when read as '${fitting}'. Set timeUnit: '${fitting}'.`,
  );
}

/** As `checkFirstTime`, for what `checkArray` gave. Arrow's timestamps have their own unit, and always pass. */
export function checkFirstOfTimes(times: ArrayLike<unknown>, unit: TimeUnit, isUnitExplicit: boolean): void {
  if (isInMilliseconds(times)) return;
  let first = 0;
  while (first < times.length && times[first] === undefined) first++;
  try {
    checkFirstTime(times[first], unit, isUnitExplicit);
  } catch (error) {
    throw atElement(error, times, 'times', first);
  }
}
