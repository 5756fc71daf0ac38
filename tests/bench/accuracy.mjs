import { exactStats } from '../js/support/exact.cjs';
import { resultOf } from './harness/race.mjs';
import { polarsRolling } from './peers/polars.mjs';
import { windrowRolling } from './work/arrays.mjs';
import { column, SIZE } from './work/data.mjs';
import { lastValues } from './work/recompute.mjs';
import { ACCUMULATORS, accumulatorStream, windrowStream } from './work/streams.mjs';

const LENGTH = 5 * SIZE;
const ODD_ROW = 1.5 * SIZE;
const FIRST_CLEAN_ROW = ODD_ROW + SIZE;

const withOdd = (odd) => (i, random) => (i === ODD_ROW ? odd : random() * 100);

const CASES = {
  'after a spike of 1e20': withOdd(1e20),
  'after a NaN': withOdd(NaN),
  'on a flat window after noise': (i, random) => (i > ODD_ROW ? 0.1 : random() * 1e6),
  'on 1e9 + noise': (_, random) => 1e9 + random(),
};

function worstError(results, exact) {
  const errors = exact.map(({ row, value }) => Math.abs(results[row] - value) / (Math.abs(value) || 1));
  const worst = Math.max(...errors);
  return worst === 0 || Number.isNaN(worst) ? String(worst) : worst.toExponential(0);
}

function measure(stat, valueAt) {
  const values = column(LENGTH, valueAt);
  const exact = [];
  for (let row = FIRST_CLEAN_ROW; row < LENGTH; row += 7) {
    exact.push({ row, value: exactStats([...lastValues(values, SIZE)(row)])[stat]() });
  }
  const sides = [
    windrowRolling(values, stat, { size: SIZE }),
    windrowStream(values, stat, { size: SIZE }),
    polarsRolling(values, stat, SIZE),
    accumulatorStream(values, ACCUMULATORS[stat](SIZE)),
  ];
  return { cells: sides.map((side) => worstError(resultOf(side), exact)) };
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Accuracy: worst relative error (absolute where the answer is 0) once the odd values have left the window',
  columns: ['windrow rolling', 'windrow stream', 'Polars', 'stdlib'],
  rows: Object.entries(CASES).flatMap(([name, valueAt]) =>
    ['sum', 'mean', 'std'].map((stat) => ({ name: `${stat} ${name}`, measure: () => measure(stat, valueAt) })),
  ),
};
