import { rangeError } from '../errors.js';
import { Missing, textOf } from '../formula/values.js';
import { LIMITS } from '../limits.js';

export type DimensionText = string | null;

const BLANKS = new Missing();
const DECIMAL = /^-?\d+(?:\.\d+)?(?:e[+-]\d+)?$/;

export function dimensionText(value: unknown, missing = BLANKS): DimensionText {
  if (missing.has(value)) return null;
  const text = typeof value === 'string' ? value : textOf(value);
  if (text.length <= LIMITS.keyLength) return text;
  throw rangeError('WINDROW_LIMIT', `A dimension has at most ${LIMITS.keyLength} characters; got ${text.length}.`);
}

/** Numbers rising, then other text by code unit, then `null`. */
export function compareTexts(a: DimensionText, b: DimensionText): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  const isNumber = DECIMAL.test(a);
  if (isNumber !== DECIMAL.test(b)) return isNumber ? -1 : 1;
  return (isNumber && Math.sign(Number(a) - Number(b))) || (a < b ? -1 : 1);
}
