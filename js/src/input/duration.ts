import { rangeError, show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';

/** Milliseconds, or text such as `'250ms'`, `'1.5s'`, `'5 min'`, `'1h30m'`, `'7d'`, `'2w'` or `'PT5M'`. */
export type Duration = number | string;

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^(m|mins?|minutes?)$/i, 60_000],
  [/^(h|hrs?|hours?)$/i, 3_600_000],
  [/^(d|days?)$/i, 86_400_000],
  [/^(w|wks?|weeks?)$/i, 604_800_000],
];
const CALENDAR_UNIT = /^(mos?|months?|y|yrs?|years?)$/i;
/** In pandas these are month starts. Nobody means them so beyond a year. */
const PANDAS_MONTHS = /^(?:[1-9]|1[0-2])MS$/;
const ISO = /^(-?)P((?:[\d.,]+[YMWD])*)(?:T((?:[\d.,]+[HMS])+))?$/i;

/** Rewrites ISO 8601 in our own units: its `M` is months before the `T`, and minutes after it. */
function withoutIso(text: string): string {
  const [iso, sign, date, time = ''] = ISO.exec(text) ?? [];
  return iso ? `${sign}${date.toUpperCase()}${time.toLowerCase()}`.replaceAll(',', '.') : text;
}

function fromText(input: string, name: string): number {
  const text = withoutIso(input.trim());
  if (PANDAS_MONTHS.test(text)) {
    throw rangeError(
      'WINDROW_INVALID_DURATION',
      `${name} cannot be ${show(input)}, which is months in pandas. Write '${text.toLowerCase()}' for milliseconds, or use days, like '30d'.`,
    );
  }
  const term = /(\d+|(?=\.\d))(?:\.(\d+))?\s*([a-z]+)\s*/iy;
  const negative = text.startsWith('-');
  term.lastIndex = negative ? 1 : 0;
  let total = 0;
  do {
    const [, whole = '', fraction = '', unit = ''] = term.exec(text) ?? [];
    if (unit === 'M' || CALENDAR_UNIT.test(unit)) {
      throw rangeError(
        'WINDROW_INVALID_DURATION',
        `${name} cannot be ${show(input)}: months and years vary in length. Use days, like '30d' ('m' is minutes).`,
      );
    }
    const scale = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
    if (!scale) {
      throw typeError(
        'WINDROW_INVALID_DURATION',
        `${name} cannot be ${show(input)}. Give a number of milliseconds, or text like '250ms', '5m' or '1h30m'.`,
      );
    }
    // Scaling the digits first keeps '1.1h' a whole number.
    total += (Number(whole + fraction) * scale) / 10 ** fraction.length;
  } while (term.lastIndex < text.length);
  return negative ? -total : total;
}

/** Milliseconds. `name` is the option that the error message blames. */
export function parseDuration(input: unknown, name: string, { allowZero = false } = {}): number {
  if (typeof input !== 'number' && typeof input !== 'string') {
    throw typeError('WINDROW_INVALID_DURATION', `${name} must be milliseconds or text like '5m'; got ${show(input)}.`);
  }
  const duration = typeof input === 'number' ? input : fromText(input, name);
  if ((duration > 0 || (allowZero && duration === 0)) && duration <= LIMITS.time) return duration;
  throw rangeError(
    'WINDROW_INVALID_DURATION',
    `${name} must be ${allowZero ? 'zero or more' : 'above zero'} and at most ${LIMITS.time} ms; got ${show(input)}.`,
  );
}

/** Refuses a duration that is lost in the rounding of `time`. Both are in milliseconds. */
export function checkResolution(duration: number, time: number, name = 'duration'): void {
  const size = Math.abs(time);
  if (!(duration > 0 && duration < size * Number.EPSILON && size < Infinity)) return;
  const resolution = 2 ** Math.floor(Math.log2(size)) * Number.EPSILON;
  if (duration >= resolution) return;
  throw rangeError(
    'WINDROW_INVALID_DURATION',
    `A ${name} of ${duration} ms is finer than times near ${time} ms can resolve, which is ${resolution} ms. ` +
      `Use a longer ${name}, or count times from a nearer start.`,
  );
}
