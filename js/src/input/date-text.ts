// Date.parse is not safe for these: engines disagree on it, it reads text with no zone as local time, it takes
// 30 February, and it cuts fractions of a millisecond.

/** Turns what a zone's clocks show, written as if it were UTC, into milliseconds since the epoch. */
export interface WallClock {
  toInstant(wallMs: number): number;
}

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
/** Which comes first in a date such as `02/03/2010`: the day or the month. */
export type DateOrder = (typeof DATE_ORDERS)[number];

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const YEAR = String.raw`(\d{4})`;
const NUMBER = String.raw`(\d\d?)`;
const DAY = String.raw`${NUMBER}(?:st|nd|rd|th)?`;
const MONTH = String.raw`([a-z]{3,9})\.?`;
const COMMA = String.raw`(?:,\s*|\s+)`;
const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?${COMMA})?`;

/** An hour stands alone only after a `T`, or before `am` or `pm`. */
const HOUR = String.raw`(\d\d?(?=:|\s?[ap]m)|\d\d(?=\d\d)|(?<=T)\d\d)`;
const CLOCK = String.raw`${HOUR}(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(?:\s?([ap])m)?`;
const OFFSET = String.raw`(?:(?:GMT|UTC)(?=.\d\d:?\d\d))?([+\u2212-])(\d\d)(?::?(\d\d))?`;
/** After an offset, the zone's name adds nothing: ` UTC`, ` (CET)`, `[Europe/Paris]`. */
const ZONE_NAME = String.raw`(?:\s+(?![ap]m)[a-z]{2,5}|\s*\([^)]+\)|(?:\[[^\]]+\])+)?`;
const TIME = String.raw`(?:[T:]|${COMMA}(?:(?:@|at)\s+)?)${CLOCK}(?:\s*(Z|UTC?|GMT|${OFFSET})${ZONE_NAME})?`;
const ANY_TIME = `(?:${TIME})?`;

/** Each pattern captures the three parts of a date, in the order beside it, and then those of `TIME`. */
const FORMS = (
  [
    // 2024-03-01T10:00Z, 2024/03/01, 2024.03.01, 20240301T1000, 2024-03
    ['ymd', String.raw`${YEAR}-(\d\d?|[a-z]{3,9})-${NUMBER}${ANY_TIME}`],
    ['ymd', `${YEAR}/${NUMBER}/${NUMBER}${ANY_TIME}`],
    ['ymd', String.raw`${YEAR}\.${NUMBER}\.${NUMBER}${ANY_TIME}`],
    ['ymd', String.raw`${YEAR}(\d\d)(\d\d)${TIME}`],
    ['ymd', String.raw`${YEAR}-(\d\d)()`],
    // 02/03/2010 16:53, 2.3.2010
    ['given', String.raw`${NUMBER}[/.-]${NUMBER}[/.-](\d{4}|\d\d)${ANY_TIME}`],
    // Mail and HTTP: Fri, 01 Mar 2024 10:00:00 GMT. Apache's logs: 01/Mar/2024:11:00:00 +0100
    ['dmy', String.raw`${WEEKDAY}${DAY}(?:[/-]|\s+)${MONTH}(?:[/-]|${COMMA})${YEAR}${ANY_TIME}`],
    // Date's toString: Fri Mar 01 2024 11:00:00 GMT+0100. Kibana: Mar 1, 2024 @ 10:00:00.000
    ['mdy', String.raw`${WEEKDAY}${MONTH}\s+${DAY}${COMMA}${YEAR}${ANY_TIME}`],
    // C's asctime: Fri Mar  1 10:00:00 2024
    ['mdy', String.raw`${WEEKDAY}${MONTH}\s+${DAY}(?=\s.+\s${YEAR}$)${TIME}\s+\d{4}`],
  ] as const
).map(([order, source]) => ({ order, pattern: new RegExp(`^${source}$`, 'i') }));

/** Which groups have the year, the month and the day. */
const GROUPS = { ymd: [1, 2, 3], dmy: [3, 2, 1], mdy: [3, 1, 2] };

/** The calendar repeats after this long. Date.UTC would take the years 0 to 99 for 1900 to 1999. */
const FOUR_CENTURIES = 146_097 * 86_400_000;

/** Two digits are a year from 1969 to 2068, as in POSIX. */
function yearOf(digits: string): number {
  const year = Number(digits);
  return digits.length > 2 ? year : year + (year < 69 ? 2000 : 1900);
}

function midnightOf(year: number, month: number, day: number): number {
  const time = Date.UTC(year + 400, month - 1, day);
  const exists = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || time < Date.UTC(year + 400, month));
  return exists ? time - FOUR_CENTURIES : NaN;
}

function startOfDay(parts: readonly string[], groups: readonly number[]): number {
  const monthText = parts[groups[1]];
  const month = Number(monthText) || MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1;
  return midnightOf(yearOf(parts[groups[0]]), month, Number(parts[groups[2]] || 1));
}

function fractionInMilliseconds(text: string, from: number, to: number): number {
  const end = Math.min(to, from + 15);
  let scale = 1;
  for (let i = from; i < end; i++) scale *= 10;
  return (digitsIn(text, from, end) * 1000) / scale;
}

function instantOf(midnight: number, parts: readonly (string | undefined)[], zone: WallClock | undefined): number {
  let hour = Number(parts[4] ?? 0);
  const minute = Number(parts[5] ?? 0);
  const second = Number(parts[6] ?? 0);
  const fraction = parts[7] ? fractionInMilliseconds(parts[7], 0, parts[7].length) : 0;
  if (parts[8]) hour = hour < 1 || hour > 12 ? NaN : (hour % 12) + (parts[8].toLowerCase() === 'p' ? 12 : 0);
  const offsetHour = Number(parts[11] ?? 0);
  const offsetMinute = Number(parts[12] ?? 0);
  const endOfDay = hour === 24 && minute + second + fraction === 0;
  if ((hour > 23 && !endOfDay) || minute > 59 || second > 60 || offsetHour > 23 || offsetMinute > 59) return NaN;
  const offset = (parts[10] === '+' ? 1 : -1) * (offsetHour * 60 + offsetMinute);
  const written = midnight + ((hour * 60 + minute - offset) * 60 + second) * 1000;
  const time = zone && !parts[9] && !Number.isNaN(written) ? zone.toInstant(written) : written;
  // A leap second ends an hour, on the clock as written or in UTC.
  return second === 60 && minute !== 59 && time % 3_600_000 !== 0 ? NaN : time + fraction;
}

/** What most files and feeds have. Each part has a fixed place, and reading it there is several times quicker. */
const PLAIN = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?Z?$/;

function digitsIn(text: string, from: number, to: number): number {
  let number = 0;
  for (let i = from; i < to; i++) number = number * 10 + (text.charCodeAt(i) - 0x30);
  return number;
}

/** Most times are of the day of the one before, and `Date.UTC` is slow. */
const lastDay = { digits: NaN, midnight: NaN };

function plainInstant(text: string, zone: WallClock | undefined): number {
  const year = digitsIn(text, 0, 4);
  const month = digitsIn(text, 5, 7);
  const day = digitsIn(text, 8, 10);
  const digits = (year * 100 + month) * 100 + day;
  if (digits !== lastDay.digits) lastDay.midnight = midnightOf(year, month, day);
  lastDay.digits = digits;
  const written =
    lastDay.midnight + ((digitsIn(text, 11, 13) * 60 + digitsIn(text, 14, 16)) * 60 + digitsIn(text, 17, 19)) * 1000;
  const isUtc = text[text.length - 1] === 'Z';
  const time = zone && !isUtc && !Number.isNaN(written) ? zone.toInstant(written) : written;
  return time + fractionInMilliseconds(text, 20, text.length - Number(isUtc));
}

/** Milliseconds since the epoch; `undefined` if the spelling is not known, and NaN if no such moment exists. */
export function parseDateText(text: string, zone?: WallClock, dateOrder?: DateOrder): number | undefined {
  if (PLAIN.test(text)) return plainInstant(text, zone);
  for (const form of FORMS) {
    const order = form.order === 'given' ? dateOrder : form.order;
    const parts = order && form.pattern.exec(text);
    if (parts) return instantOf(startOfDay(parts, GROUPS[order]), parts, zone);
  }
  return undefined;
}

/**
 * The one order in which a date with the year last can be read, or `'either'`; `undefined` for any other text. A year
 * of two digits settles nothing, since it could as well be the day.
 */
export function dateOrderOf(text: string): DateOrder | 'either' | undefined {
  const parts = FORMS.find(({ order }) => order === 'given')?.pattern.exec(text.trim());
  if (!parts) return undefined;
  const possible = DATE_ORDERS.filter((order) => !Number.isNaN(startOfDay(parts, GROUPS[order])));
  return possible.length === 1 && parts[3].length > 2 ? possible[0] : 'either';
}
