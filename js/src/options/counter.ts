import { show } from '../errors.js';
import { checkOptions } from '../input/options.js';
import { invalidOption } from './parsers.js';

/** `'signed'` is for readings that may fall or be negative: a rise is then the plain difference. */
export type CounterOption =
  | boolean
  | 'signed'
  | {
      /** A reading no more than this share below the highest is noise, and not a restart. Default 0.1. */
      dip?: number;
      /** A deeper fall is then a wrap at this number, such as `2 ** 32`. */
      wrap?: number;
    };

export interface Counter {
  isSigned: boolean;
  dip: number;
  /** 0 if it does not wrap. */
  wrap: number;
}

export function parseCounter(input: unknown): Counter | undefined {
  if (input === false) return undefined;
  if (input === 'signed') return { isSigned: true, dip: 0, wrap: 0 };
  if (input !== true && typeof input !== 'object')
    throw invalidOption(`counter must be true, false, 'signed' or like { wrap: 2 ** 32 }; got ${show(input)}.`);
  const { dip = 0.1, wrap } = input === true ? {} : checkOptions(input, ['dip', 'wrap'], 'counter');
  if (typeof dip !== 'number' || !(dip >= 0 && dip < 1))
    throw invalidOption(`counter.dip must be a share of the reading, from 0 to under 1; got ${show(dip)}.`);
  if (wrap !== undefined && !(typeof wrap === 'number' && wrap > 0 && wrap < Infinity))
    throw invalidOption(`counter.wrap must be a number above zero, such as 2 ** 32; got ${show(wrap)}.`);
  return { isSigned: false, dip, wrap: wrap ?? 0 };
}

/** Never `true`, which in a stored object means a dip of 0. */
export function storedCounter({ isSigned, dip, wrap }: Counter): CounterOption {
  return isSigned ? 'signed' : { dip, ...(wrap > 0 && { wrap }) };
}
