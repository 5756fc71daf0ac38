// A shortcut for the times that feeds send. It gives exactly what the general parser would, and leaves the rest to it.
import type { WallClock } from '../input/date-text.js';
import { parseTime, type TimeUnit } from '../input/time.js';

const ZERO = 0x30;
const POINT = 0x2e;

/** Splits ISO 8601 text around its seconds. */
const AROUND_SECONDS = /^(\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):\d\d:)\d\d(?:\.\d+)?(Z|[+-]\d\d:\d\d|)$/;
const SECONDS_AT = 17;
const FRACTION_AT = 20;
const LONGEST_FRACTION = 12;
const POWERS_OF_TEN = Array.from({ length: LONGEST_FRACTION + 1 }, (_, i) => Number(`1e${i}`));

/** Reads a stream's times. Most fall in the same minute as the one before, and then only the seconds need reading. */
export class TimeScanner {
  private minuteText = '';
  private zoneText = '';
  private minute = NaN;

  constructor(
    private readonly unit: TimeUnit,
    private readonly zone: WallClock | undefined,
  ) {}

  scan(input: unknown): number {
    if (typeof input !== 'string') return parseTime(input, this.unit);
    const quick = this.inSameMinute(input);
    if (!Number.isNaN(quick)) return quick;
    const time = parseTime(input, this.unit, undefined, this.zone);
    const parts = AROUND_SECONDS.exec(input);
    if (parts) {
      [, this.minuteText, this.zoneText] = parts;
      this.minute = parseTime(`${this.minuteText}00${this.zoneText}`, 'ms', undefined, this.zone);
    }
    return time;
  }

  /** NaN unless the text differs from the last only in its seconds. */
  private inSameMinute(text: string): number {
    const { minuteText, zoneText } = this;
    const end = text.length - zoneText.length;
    const places = end - FRACTION_AT;
    if (places !== -1 && !(places > 0 && places <= LONGEST_FRACTION && text.charCodeAt(FRACTION_AT - 1) === POINT)) {
      return NaN;
    }
    if (text.slice(0, SECONDS_AT) !== minuteText || text.slice(end) !== zoneText) return NaN;
    const second = digitsOf(text, SECONDS_AT, SECONDS_AT + 2);
    const fraction = places > 0 ? (digitsOf(text, FRACTION_AT, end) * 1000) / POWERS_OF_TEN[places] : 0;
    return second < 60 ? this.minute + second * 1000 + fraction : NaN;
  }
}

/** NaN unless they are all digits. */
function digitsOf(text: string, from: number, to: number): number {
  let value = 0;
  for (let i = from; i < to; i++) {
    const digit = text.charCodeAt(i) - ZERO;
    if (digit < 0 || digit > 9) return NaN;
    value = value * 10 + digit;
  }
  return value;
}
