import { rangeError, show } from '../errors.js';
import { parseDuration } from './duration.js';

export const DAY = 86_400_000;
export const WEEK = 7 * DAY;
const MEAN_MONTH = (146_097 * DAY) / 4800;
export const YEAR = 12 * MEAN_MONTH;

/** A length of calendar time. One of the two is 0. */
export interface Length {
  readonly milliseconds: number;
  readonly months: number;
}

export const inMilliseconds = (milliseconds: number): Length => ({ milliseconds, months: 0 });
export const inMonths = (months: number): Length => ({ milliseconds: 0, months });

const MONTHS = /^(?:(\d+(?:\.\d+)?)\s*(?:y|yrs?|years?)\s*)?(?:(\d+)\s*(?:mos?|months?))?$/i;
const ISO_MONTHS = /^P(?:(\d+)Y)?(?:(\d+)M)?$/i;
const MOST_MONTHS = 12 * 100_000;

/** A duration, or a whole number of months such as `'3mo'` or `'1y'`. */
export function parseLength(input: unknown, name: string): Length {
  const text = typeof input === 'string' ? input.trim() : '';
  if (/^\d+\s*M$/.test(text)) {
    const count = parseInt(text);
    throw rangeError(
      'WINDROW_INVALID_DURATION',
      `${name} cannot be ${show(input)}. Write '${count}mo' for months, or '${count}m' for minutes.`,
    );
  }
  const [match, years = 0, months = 0] = MONTHS.exec(text) ?? ISO_MONTHS.exec(text) ?? [];
  if (!match) return inMilliseconds(parseDuration(input, name));
  const total = 12 * Number(years) + Number(months);
  if (Number.isInteger(total) && total > 0 && total <= MOST_MONTHS) return inMonths(total);
  throw rangeError(
    'WINDROW_INVALID_DURATION',
    `${name} must be a whole number of months, from 1 to ${MOST_MONTHS}; got ${show(input)}.`,
  );
}

/** A length that the calendar has cells of. */
export function parseUnit(input: unknown, name: string): Length {
  const unit = parseLength(input, name);
  const { milliseconds, months } = unit;
  const dividesDay = Number.isInteger(milliseconds) && DAY % milliseconds === 0;
  if (dividesDay || milliseconds === WEEK || [1, 3, 12].includes(months)) return unit;
  throw rangeError(
    'WINDROW_INVALID_OPTION',
    `${name} cannot be ${show(input)}. Use whole milliseconds that divide a day, like '1s', '5m' or '6h', or '1d', '1w', '1mo', '3mo' or '1y'.`,
  );
}

/** In milliseconds. For months, the mean. */
export function widthOf({ milliseconds, months }: Length): number {
  return milliseconds + months * MEAN_MONTH;
}

/** In milliseconds. For months, the most that so many in a row can last. */
export function longestOf({ milliseconds, months }: Length): number {
  if (months === 0) return milliseconds;
  // From 1904 there is a leap day every four years, for as long as that is ever so.
  const spans = Array.from({ length: 48 }, (_, month) => Date.UTC(1904, month + months) - Date.UTC(1904, month));
  return Math.max(...spans) + (months > 12 * 190 ? DAY : 0);
}

/** How many of `part` make `whole`, or NaN if no whole number always does. */
export function timesIn(whole: Length, part: Length): number {
  const [all, each] = part.months ? [whole.months, part.months] : [whole.milliseconds, part.milliseconds];
  const count = Math.round(all / each);
  return count > 0 && Math.abs(count * each - all) <= all * 2 ** -50 ? count : NaN;
}

const NAMES = [
  [inMonths(12), 'y'],
  [inMonths(1), 'mo'],
  [inMilliseconds(DAY), 'd'],
  [inMilliseconds(3_600_000), 'h'],
  [inMilliseconds(60_000), 'm'],
  [inMilliseconds(1000), 's'],
] as const;

export function showLength(length: Length): string {
  if (length.milliseconds === WEEK) return '1w';
  const named = NAMES.find(([unit]) => timesIn(length, unit));
  return named ? `${timesIn(length, named[0])}${named[1]}` : `${length.milliseconds}ms`;
}
