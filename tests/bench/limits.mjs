import { SlidingWindow } from 'windrow';
import { checkAgreement, race } from './harness/race.mjs';
import { timeRatio } from './harness/rows.mjs';
import { nativeRolling } from './native/rolling.mjs';
import { windrowRolling } from './work/arrays.mjs';
import { LENGTH, randomValues, SIZE } from './work/data.mjs';
import { lastValues, spotCheck } from './work/recompute.mjs';
import { accumulatorStream, checkFullWindows, fourStats, windrowStream } from './work/streams.mjs';
import { twoStackMax, twoStackMean } from './work/two-stacks.mjs';

async function againstCopy() {
  const values = randomValues();
  const copy = new Float64Array(LENGTH);
  function check({ ours, peer }) {
    spotCheck(ours, 'max', lastValues(values, SIZE));
    checkAgreement(peer, values);
  }
  const sides = { ours: windrowRolling(values, 'max', { size: SIZE }), peer: { run: () => (copy.set(values), copy) } };
  const { ours, peer } = await race(sides, { units: LENGTH, check });
  return timeRatio(ours, peer);
}

async function againstNative(stat) {
  const values = randomValues();
  const native = nativeRolling(values, stat, SIZE);
  const check = ({ ours }) => checkAgreement(ours, native.results);
  const { ours } = await race({ ours: windrowRolling(values, stat, { size: SIZE }) }, { units: LENGTH, check });
  return timeRatio(ours, native.ns);
}

async function againstHandWritten(makeOurs, stat, makeAccumulator) {
  const values = randomValues();
  const sides = {
    ours: makeOurs(values, stat, { size: SIZE }),
    peer: accumulatorStream(values, makeAccumulator(SIZE)),
  };
  const { ours, peer } = await race(sides, { units: LENGTH, check: checkFullWindows });
  return timeRatio(ours, peer);
}

/** As in an application, where the code that builds results has seen other lists of statistics. */
async function amongOtherLists() {
  for (const stats of [['mean'], ['max', 'min'], ['count', 'sum', 'p99'], ['std', 'mean', 'min', 'sum']]) {
    const window = new SlidingWindow({ stats, size: SIZE });
    for (const value of randomValues(10 * SIZE)) {
      window.push(value);
      window.read();
    }
  }
  const { ours, peer } = await fourStats(1);
  return timeRatio(ours, peer);
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'The limits: time for each value, window of 1,000 (below 1×, windrow is the slower)',
  columns: ['windrow', 'limit', 'speed-up'],
  rows: [
    { name: 'rolling max (plain copy of the array)', measure: againstCopy },
    ...['mean', 'max', 'std'].map((stat) => ({
      name: `rolling ${stat} (the same C++, native)`,
      measure: () => againstNative(stat),
    })),
    ...Object.entries({ rolling: windrowRolling, 'push + get': windrowStream }).flatMap(([style, makeOurs]) =>
      Object.entries({ mean: twoStackMean, max: twoStackMax }).map(([stat, makeAccumulator]) => ({
        name: `${style} ${stat} (two stacks in plain JavaScript)`,
        measure: () => againstHandWritten(makeOurs, stat, makeAccumulator),
      })),
    ),
    { name: 'push + read of four, among other lists (stdlib)', measure: amongOtherLists },
  ],
};
