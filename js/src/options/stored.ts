import type { Options } from '../input/options.js';

/**
 * Marks options as stored ones, and lists those of `MAY_BE_UNSET` that their program left unset. It is a registered
 * symbol since each entry point has its own copy of this file.
 */
export const STORED: unique symbol = Symbol.for('windrow.stored');

/**
 * Their defaults have changed. So that an unchanged program still opens its data, one that is unset agrees with
 * whatever a stored object has.
 */
export const MAY_BE_UNSET = ['nan', 'rateOver', 'dip'];

/** Turns the options in a snapshot or a NATS name, of any release, into a constructor's that mean the same. */
export function fromStored({ unset, ...options }: Options): Options {
  return {
    ...(options.duration !== undefined && { rateOver: 'duration' }),
    ...options,
    ...(options.counter === true && { counter: { dip: 0 } }),
    [STORED]: Array.isArray(unset) ? unset : [],
  };
}
