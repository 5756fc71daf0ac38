import { checkAgreement } from '../harness/race.mjs';

const total = (values) => values.reduce((a, b) => a + b, 0);

const DIRECT = {
  sum: total,
  mean: (values) => total(values) / values.length,
  min: (values) => values.reduce((a, b) => Math.min(a, b)),
  max: (values) => values.reduce((a, b) => Math.max(a, b)),
  std(values) {
    const mean = total(values) / values.length;
    return Math.sqrt(total(values.map((value) => (value - mean) ** 2)) / (values.length - 1));
  },
  median(values) {
    const sorted = values.toSorted();
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  },
};

/**
 * Throws unless a few late rows of `results` equal the statistic worked out afresh.
 * @param {ArrayLike<number>} results
 * @param {string} stat
 * @param {(row: number) => Float64Array} windowAt The values in a row's window.
 */
export function spotCheck(results, stat, windowAt) {
  const rows = [0.61, 0.83, 1].map((share) => Math.floor(share * (results.length - 1)));
  checkAgreement(
    rows.map((row) => results[row]),
    rows.map((row) => DIRECT[stat](windowAt(row))),
  );
}

export const lastValues = (values, size) => (row) => values.subarray(Math.max(0, row + 1 - size), row + 1);

/** The values that have arrived by a row and lie within `duration` of the newest of them. */
export const recentValues = (values, times, duration) => (row) => {
  const now = DIRECT.max(times.subarray(0, row + 1));
  return values.subarray(0, row + 1).filter((_, i) => times[i] > now - duration);
};
