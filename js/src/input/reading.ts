// A counter's readings.
import { rangeError } from '../errors.js';
import { atElement, type Column, typedArrayKind } from './columns.js';

const LONG_WHOLE = /^[+-]?\d{16,308}$/;

/** Of a bigint, or of digits that may be too many for a double. */
export function wholeOf(input: unknown): bigint | undefined {
  if (typeof input === 'bigint') return Number.isFinite(Number(input)) ? input : undefined;
  return typeof input === 'string' && input.length > 15 && LONG_WHOLE.test(input.trim()) ? BigInt(input) : undefined;
}

/** What a double lacks of such a number. Of anything else, 0. */
export function lowPartOf(input: unknown): number {
  const whole = wholeOf(input);
  return whole === undefined ? 0 : Number(whole - BigInt(Number(whole)));
}

/** An infinity is no reading at all, and spoils a rise as NaN does. */
export function checkNotNegative(reading: number | null): void {
  if (reading === null || !(reading < 0 && reading > -Infinity)) return;
  throw rangeError(
    'WINDROW_INVALID_VALUE',
    `A counter cannot read ${reading}. For one that can be negative or run backwards, set counter: 'signed'.`,
  );
}

/** Checks the readings that were parsed from `input`, and gives their low parts. */
export function lowPartsOf(input: ArrayLike<unknown>, name: string, { numbers }: Column, isSigned: boolean): Column {
  const lows = new Float64Array(numbers.length);
  const mayBeLong = typedArrayKind(input)?.startsWith('Big') ?? true;
  let i = 0;
  try {
    for (; i < numbers.length; i++) {
      if (!isSigned) checkNotNegative(numbers[i]);
      if (mayBeLong && Math.abs(numbers[i]) >= 2 ** 53) lows[i] = lowPartOf(input[i]);
    }
  } catch (error) {
    throw atElement(error, input, name, i);
  }
  return { numbers: lows };
}
