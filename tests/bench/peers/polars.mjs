import polars from 'nodejs-polars';
import { collectGarbage } from '../harness/race.mjs';

export { polars };

/**
 * The side of a race that runs one rolling statistic in Polars. Building the Series and converting the result are not
 * timed.
 * @param {Float64Array} values
 * @param {string} stat
 * @param {number} size
 * @returns {import('../harness/race.mjs').Side}
 */
export function polarsRolling(values, stat, size) {
  const series = polars.Series('values', values);
  const method = `rolling${stat[0].toUpperCase()}${stat.slice(1)}`;
  return {
    run: () => series[method]({ windowSize: size }),
    result: (rolled) => Float64Array.from(rolled.toArray(), (value) => value ?? NaN),
    release: collectGarbage,
  };
}
