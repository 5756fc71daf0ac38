import { rolling } from 'windrow';
import { checkAgreement, collectGarbage, race } from './harness/race.mjs';
import { atLeast, timeRatio } from './harness/rows.mjs';
import { polars } from './peers/polars.mjs';
import { windrowRolling } from './work/arrays.mjs';
import { column, irregularTimes, LENGTH, randomKeys, randomValues, SIZE } from './work/data.mjs';

const FOUR = ['sum', 'mean', 'max', 'std'];
const DURATION = 1000;

/** By hand: running sums that subtract, and a queue of the rows that may yet be the maximum. NaN is left out. */
function loopByDuration(values, times, duration, candidates, { sum, mean, max, std }) {
  let [oldest, first, end, count, total, squares] = [0, 0, 0, 0, 0, 0];
  for (let row = 0; row < values.length; row++) {
    const x = values[row];
    if (!Number.isNaN(x)) {
      count++;
      total += x;
      squares += x * x;
      while (end > first && values[candidates[end - 1]] <= x) end--;
      candidates[end++] = row;
    }
    for (; times[oldest] <= times[row] - duration; oldest++) {
      const old = values[oldest];
      if (Number.isNaN(old)) continue;
      count--;
      total -= old;
      squares -= old * old;
      if (candidates[first] === oldest) first++;
    }
    sum[row] = total;
    mean[row] = total / count;
    max[row] = values[candidates[first]];
    std[row] = Math.sqrt((squares - (total * total) / count) / (count - 1));
  }
}

function fourByDuration(name, target, { missing = 0, timeUnit = 'ms' } = {}) {
  async function measure() {
    const values = column(LENGTH, (_, random) => (random() < missing ? NaN : 100 * random()));
    const perMs = timeUnit === 'us' ? 1000 : 1;
    const times = irregularTimes().map((time) => time * perMs);
    const [out, theirs] = [0, 1].map(() => Object.fromEntries(FOUR.map((stat) => [stat, new Float64Array(LENGTH)])));
    const candidates = new Int32Array(LENGTH);
    const options = { stats: FOUR, duration: DURATION, times, timeUnit, out, ...(missing && { nan: 'skip' }) };
    const sides = {
      windrow: { run: () => rolling(values, options) },
      peer: { run: () => (loopByDuration(values, times, DURATION * perMs, candidates, theirs), theirs) },
    };
    const check = ({ windrow, peer }) => FOUR.forEach((stat) => checkAgreement(windrow[stat], peer[stat], { from: 9 }));
    const { windrow, peer } = await race(sides, { units: LENGTH, check });
    return timeRatio(windrow, peer);
  }
  return { name: `rolling ${name} (a loop)`, target, measure };
}

/** `make` gives windrow's options, and a function that gives Polars' series. Building its inputs is not timed. */
function besidePolars(name, target, stat, make) {
  async function measure() {
    const values = randomValues();
    const [options, run] = make(polars.Series('x', values));
    const sides = {
      windrow: windrowRolling(values, stat, options),
      peer: { run, result: (series) => series.toArray().map((value) => value ?? NaN), release: collectGarbage },
    };
    const check = ({ windrow, peer }) => checkAgreement(windrow, peer, { from: 1 });
    const { windrow, peer } = await race(sides, { units: LENGTH, check });
    return timeRatio(windrow, peer);
  }
  return { name: `rolling ${name} (Polars)`, target, measure };
}

function byKey(name, target, stat, makeKeys) {
  return besidePolars(name, target, stat, (series) => {
    const by = makeKeys();
    const frame = polars.DataFrame([series, polars.Series('key', by)]);
    const method = stat === 'mean' ? 'rollingMean' : 'rollingMedian';
    const rolled = polars.col('x')[method]({ windowSize: SIZE, minPeriods: 1 }).over('key');
    return [{ size: SIZE, by }, () => frame.select(rolled).getColumn('x')];
  });
}

const decayed = (method) => (series) => [{ decay: { alpha: 0.1 } }, () => series[method]({ alpha: 0.1 })];

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'rolling by time, by key and under decay: time for each row',
  columns: ['windrow', 'Peer', 'Speed-up'],
  rows: [
    { ...fourByDuration('four statistics by duration', atLeast(2, 4)), charted: true },
    fourByDuration('four statistics by duration, 5% missing', undefined, { missing: 0.05 }),
    fourByDuration('four statistics by duration, in microseconds', undefined, { timeUnit: 'us' }),
    { ...byKey('mean by 100 keys', atLeast(2, 4), 'mean', () => randomKeys(LENGTH, 100)), charted: true },
    byKey('mean by 100 numeric keys', undefined, 'mean', () =>
      Int32Array.from(column(LENGTH, (_, random) => 100 * random(), 2)),
    ),
    byKey('mean by 50,000 keys', undefined, 'mean', () => randomKeys(LENGTH, 50_000)),
    byKey('median by 100 keys', undefined, 'median', () => randomKeys(LENGTH, 100)),
    besidePolars('exponential mean', atLeast(2), 'mean', decayed('ewmMean')),
    besidePolars('exponential std', undefined, 'std', decayed('ewmStd')),
  ],
};
