import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { rolling, SlidingWindow } from 'windrow';
import { checkAgreement, race } from './harness/race.mjs';
import { atMost, timeRatio } from './harness/rows.mjs';
import { column, LENGTH } from './work/data.mjs';

/** As DuckDB and pyarrow's readers cut their results. */
const CHUNK = 65_536;
const OPTIONS = { size: 1000, stats: ['mean'] };

function inChunks(values) {
  const starts = Array.from({ length: Math.ceil(values.length / CHUNK) }, (_, i) => i * CHUNK);
  return arrow.makeVector(starts.map((start) => values.subarray(start, start + CHUNK)));
}

const VECTORS = {
  'apache-arrow': (values) => arrow.makeVector(values),
  flechette: (values) => flechette.columnFromArray(values, flechette.float64()),
  'apache-arrow, in chunks': inChunks,
};

const WORK = {
  // With no bound, every value goes in.
  pushMany: (values) => ({
    prepare: () => new SlidingWindow({ stats: OPTIONS.stats }),
    run(window) {
      window.pushMany(values);
      return [window.get('mean')];
    },
    release: (window) => window.dispose(),
  }),
  rolling(values) {
    const out = { mean: new Float64Array(LENGTH) };
    return { run: () => rolling(values, { ...OPTIONS, out }).mean };
  },
};

async function compare(work, vectorOf) {
  const values = column(LENGTH, (_, random) => 100 * random());
  const check = ({ array, vector }) => checkAgreement(vector, array);
  const { array, vector } = await race(
    { array: work(values), vector: work(vectorOf(values)) },
    { units: LENGTH, check },
  );
  return timeRatio(array, vector);
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'A million Float64 values with no nulls, as an Arrow vector',
  columns: ['Float64Array', 'vector', 'figure'],
  rows: Object.entries(WORK).flatMap(([call, work]) =>
    Object.entries(VECTORS).map(([library, vectorOf]) => ({
      name: `${call}, ${library}`,
      target: atMost(1.2),
      measure: () => compare(work, vectorOf),
    })),
  ),
};
