import { rolling } from 'windrow';
import { collectGarbage } from '../harness/race.mjs';
import { atLeast } from '../harness/rows.mjs';

/** The headline's work on whole arrays, with its targets against Polars. */
export const ARRAY_WORK = [
  { name: 'rolling sum', stat: 'sum', target: atLeast(4, 10) },
  { name: 'rolling mean', stat: 'mean', target: atLeast(4, 10) },
  { name: 'rolling sum, fresh array', stat: 'sum', fresh: true },
  { name: 'rolling mean, fresh array', stat: 'mean', fresh: true },
  { name: 'rolling min', stat: 'min', target: atLeast(8, 20) },
  { name: 'rolling max', stat: 'max', target: atLeast(8, 20) },
  { name: 'rolling std', stat: 'std', target: atLeast(6, 15) },
  { name: 'rolling median', stat: 'median', target: atLeast(1.5, 3) },
];

/**
 * @param {Float64Array} values
 * @param {string} stat
 * @param {object} options For `rolling`; `fresh` leaves out `out`.
 * @returns {import('../harness/race.mjs').Side}
 */
export function windrowRolling(values, stat, { fresh = false, ...options }) {
  const out = fresh ? {} : { out: { [stat]: new Float64Array(values.length) } };
  return {
    run: () => rolling(values, { stats: [stat], ...options, ...out })[stat],
    release: fresh ? collectGarbage : undefined,
    units: values.length,
  };
}
