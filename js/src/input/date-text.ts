// Each spelling is rewritten as ISO 8601, which one pattern then reads. Date.parse is not safe for them: engines
// disagree on it, it reads text with no zone as local time, it takes 30 February, and it cuts fractions of a millisecond.

/** Turns what a zone's clocks show, written as if it were UTC, into milliseconds since the epoch. */
export interface WallClock {
  toInstant(wallMs: number): number;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAY = String.raw`(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? +`;
const MONTH = '([a-z]{3,9})';

const REWRITES: readonly (readonly [RegExp, string])[] = [
  [/\u2212/, '-'],
  // 2024/03/01, 2024.03.01, 20240301T…, 2024-03
  [/^(\d{4})([/.])(\d\d?)\2/, '$1-$3-'],
  [/^(\d{4})(\d\d)(\d\d)(?=[T ])/i, '$1-$2-$3'],
  [/^\d{4}-\d\d$/, '$&-01'],
  // RFC 2822 and HTTP; Apache's logs
  [new RegExp(String.raw`^(?:${WEEKDAY})?(\d\d?)([ /-])${MONTH}\2(\d{4})(?:$|:|,? +)`, 'i'), '$4-$3-$1 '],
  // Date's toString; C's asctime, which HTTP allows too
  [new RegExp(String.raw`^${WEEKDAY}${MONTH} (\d\d?),? (\d{4})`, 'i'), '$3-$1-$2'],
  [new RegExp(String.raw`^${WEEKDAY}${MONTH}  ?(\d\d?) (.+) (\d{4})$`, 'i'), '$4-$1-$2 $3'],
  // T100000, T1000, T10
  [/^([\w-]+\d[T ])(\d\d)(\d\d)(\d\d)/i, '$1$2:$3:$4'],
  [/^([\w-]+\d[T ])(\d\d)(\d\d)/i, '$1$2:$3'],
  [/^([\w-]+\dT\d\d)(?=Z?$|[+-]\d\d:\d\d$)/i, '$1:00'],
];

const DATE = String.raw`(\d{4})-(\d\d?|[a-z]{3,9})-(\d\d?)`;
const CLOCK = String.raw`(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:\s?([ap])m)?`;
const OFFSET = String.raw`(?:(?:GMT|UTC)(?=.\d\d:?\d\d))?([+-])(\d\d)(?::?(\d\d))?`;
/** After an offset, the zone's name adds nothing: ` UTC`, ` (CET)`, `[Europe/Paris]`. */
const ZONE_NAME = String.raw`(?: (?![ap]m)[a-z]{2,5}| \([^)]+\)|(?:\[[^\]]+\])+)?`;
const ISO = new RegExp(`^${DATE}(?:[T ]${CLOCK} ?(?:(Z|UTC?|GMT|${OFFSET})${ZONE_NAME})?)?$`, 'i');

/** The calendar repeats after this long. Date.UTC would take the years 0 to 99 for 1900 to 1999. */
const FOUR_CENTURIES = 146_097 * 86_400_000;

function startOfDay(year: number, monthText: string, day: number): number {
  const month = Number(monthText) || MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1;
  const time = Date.UTC(year + 400, month - 1, day);
  const exists = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || time < Date.UTC(year + 400, month));
  return exists ? time - FOUR_CENTURIES : NaN;
}

function fractionInMilliseconds(digits: string): number {
  const kept = digits.length > 15 ? digits.slice(0, 15) : digits;
  let scale = 1;
  for (let i = 0; i < kept.length; i++) scale *= 10;
  return (Number(kept) * 1000) / scale;
}

function rewritten(text: string): string {
  return REWRITES.reduce((result, [spelling, iso]) => result.replace(spelling, iso), text).trimEnd();
}

/** Milliseconds since the epoch; `undefined` if the spelling is not known, and NaN if no such moment exists. */
export function parseDateText(text: string, zone?: WallClock): number | undefined {
  const parts = ISO.exec(text) ?? ISO.exec(rewritten(text));
  if (!parts) return undefined;
  let hour = Number(parts[4] ?? 0);
  const minute = Number(parts[5] ?? 0);
  const second = Number(parts[6] ?? 0);
  const fraction = parts[7] ? fractionInMilliseconds(parts[7]) : 0;
  if (parts[8]) hour = hour < 1 || hour > 12 ? NaN : (hour % 12) + (parts[8].toLowerCase() === 'p' ? 12 : 0);
  const offsetHour = Number(parts[11] ?? 0);
  const offsetMinute = Number(parts[12] ?? 0);
  const endOfDay = hour === 24 && minute + second + fraction === 0;
  const leapSecond = second === 60 && minute === 59;
  if ((hour > 23 && !endOfDay) || minute > 59 || (second > 59 && !leapSecond)) return NaN;
  if (offsetHour > 23 || offsetMinute > 59) return NaN;
  const offset = (parts[10] === '-' ? -1 : 1) * (offsetHour * 60 + offsetMinute);
  const midnight = startOfDay(Number(parts[1]), parts[2], Number(parts[3]));
  const time = midnight + ((hour * 60 + minute - offset) * 60 + second) * 1000;
  return (zone && !parts[9] && !Number.isNaN(time) ? zone.toInstant(time) : time) + fraction;
}
