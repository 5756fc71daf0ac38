// Date.parse is no use here: engines disagree on it, it reads zoneless text as local time, and it takes 30 February.
const ISO =
  /^(\d{4})-(\d\d)-(\d\d)(?:[Tt ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:[Zz]|UTC|([+-])(\d\d)(?::?(\d\d))?)?)?$/;

const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

function daysInMonth(year: number, month: number): number {
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return month === 2 && leap ? 29 : (DAYS_IN_MONTH[month - 1] ?? 0);
}

function daysSinceEpoch(year: number, month: number, day: number): number {
  // Years start in March, which puts the leap day last.
  const y = month > 2 ? year : year - 1;
  const dayOfYear = Math.floor((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) + day - 1;
  return y * 365 + Math.floor(y / 4) - Math.floor(y / 100) + Math.floor(y / 400) + dayOfYear - 719_468;
}

function fractionInMilliseconds(digits: string): number {
  const kept = digits.length > 15 ? digits.slice(0, 15) : digits;
  let scale = 1;
  for (let i = 0; i < kept.length; i++) scale *= 10;
  return (Number(kept) * 1000) / scale;
}

/** Milliseconds since the epoch; `undefined` if the text is not ISO 8601, and NaN if no such moment exists. */
export function parseIso(text: string): number | undefined {
  const parts = ISO.exec(text);
  if (!parts) return undefined;
  const year = Number(parts[1]);
  const month = Number(parts[2]);
  const day = Number(parts[3]);
  const hour = Number(parts[4] ?? 0);
  const minute = Number(parts[5] ?? 0);
  const second = Number(parts[6] ?? 0);
  const zoneHour = Number(parts[9] ?? 0);
  const zoneMinute = Number(parts[10] ?? 0);
  const fraction = parts[7] ? fractionInMilliseconds(parts[7]) : 0;
  const endOfDay = hour === 24 && minute + second + fraction === 0;
  const leapSecond = second === 60 && minute === 59;
  if (day < 1 || day > daysInMonth(year, month) || (hour > 23 && !endOfDay)) return NaN;
  if (minute > 59 || (second > 59 && !leapSecond) || zoneHour > 23 || zoneMinute > 59) return NaN;
  const zone = (parts[8] === '-' ? -1 : 1) * (zoneHour * 60 + zoneMinute);
  return ((daysSinceEpoch(year, month, day) * 1440 + hour * 60 + minute - zone) * 60 + second) * 1000 + fraction;
}
