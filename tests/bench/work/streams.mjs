// Runs in Node.js and in the browser. Each side has a loop of its own, so that no call site sees both.
import { SlidingWindow, TiltedHistory } from 'windrow';
import { checkAgreement, race } from '../harness/race.mjs';
import { atLeast } from '../harness/rows.mjs';
import { movingMax, movingMean, movingMedian, movingStd, movingSum } from '../peers/streams.mjs';
import { addToBucket, bucketTotals } from './by-hand.mjs';
import { evenTimes, LENGTH, randomValues, SIZE } from './data.mjs';

export const ACCUMULATORS = { sum: movingSum, mean: movingMean, max: movingMax, std: movingStd, median: movingMedian };

function pushAndGet(window, stat, values, out) {
  for (let i = 0; i < values.length; i++) {
    window.push(values[i]);
    out[i] = window.get(stat);
  }
  return out;
}

/** @returns {import('../harness/race.mjs').Side} */
export function windrowStream(values, stat, options) {
  const window = new SlidingWindow({ stats: [stat], ...options });
  const out = new Float64Array(values.length);
  return { run: () => pushAndGet(window, stat, values, out), units: values.length };
}

function accumulate(accumulator, values, out) {
  for (let i = 0; i < values.length; i++) out[i] = accumulator(values[i]);
  return out;
}

/** @returns {import('../harness/race.mjs').Side} */
export function accumulatorStream(values, accumulator) {
  const out = new Float64Array(values.length);
  return { run: () => accumulate(accumulator, values, out) };
}

/** Both sides' full windows must agree; on the first rows the libraries differ by design. */
export const checkFullWindows = ({ ours, peer }) => checkAgreement(ours, peer, { from: SIZE - 1 });

function oneStat(stat, rounds) {
  const values = randomValues();
  const ours = windrowStream(values, stat, { size: SIZE });
  const peer = accumulatorStream(values, ACCUMULATORS[stat](SIZE));
  return race({ ours, peer }, { units: LENGTH, check: checkFullWindows, rounds });
}

function pushAndRead(window, values, every, out) {
  for (let i = 0, due = every, row = 0; i < values.length; i++) {
    window.push(values[i]);
    if (--due > 0) continue;
    due = every;
    const { sum, mean, max, std } = window.read();
    out[row++] = sum + mean + max + std;
  }
  return out;
}

function accumulateFour([sum, mean, max, std], values, every, out) {
  for (let i = 0, due = every, row = 0; i < values.length; i++) {
    const value = values[i];
    const total = sum(value) + mean(value) + max(value) + std(value);
    if (--due > 0) continue;
    due = every;
    out[row++] = total;
  }
  return out;
}

export function fourStats(every) {
  const stats = ['sum', 'mean', 'max', 'std'];
  const values = randomValues();
  const window = new SlidingWindow({ stats, size: SIZE });
  const accumulators = stats.map((stat) => ACCUMULATORS[stat](SIZE));
  const [ourOut, peerOut] = [new Float64Array(LENGTH / every), new Float64Array(LENGTH / every)];
  return race(
    {
      ours: { run: () => pushAndRead(window, values, every, ourOut) },
      peer: { run: () => accumulateFour(accumulators, values, every, peerOut) },
    },
    { units: LENGTH, check: ({ ours, peer }) => checkAgreement(ours, peer, { from: SIZE / every }) },
  );
}

function fillBuckets(buckets, values, times) {
  for (let i = 0; i < values.length; i++) addToBucket(buckets, values[i], times[i]);
  return buckets;
}

function historyBatch() {
  const values = randomValues();
  const times = evenTimes(LENGTH, 10);
  const ours = {
    prepare: () => new TiltedHistory({ partition: '1s', retain: '30d' }),
    // The query is timed too, in case pushMany put work off.
    run: (history) => (history.pushMany(values, times), history.query().stats),
    result: ({ count, sum, min, max }) => [count, sum, min, max],
    release: (history) => history.dispose(),
  };
  const peer = {
    run: () => fillBuckets(new Map(), values, times),
    result: (buckets) => bucketTotals([...buckets.values()]),
  };
  return race({ ours, peer }, { units: LENGTH, check: (results) => checkAgreement(results.ours, results.peer) });
}

/** The headline's work on streams. Each `race` gives `{ ours, peer }` in nanoseconds an event. */
export const STREAM_WORK = [
  ...['mean', 'max', 'std'].map((stat) => ({
    name: `push + get ${stat} (stdlib)`,
    target: atLeast(stat === 'std' ? 1 : 0.8, 2),
    race: () => oneStat(stat),
  })),
  { name: 'push + read of four (stdlib)', target: atLeast(2, 4), race: () => fourStats(1) },
  { name: 'push, read of four every 1,000th (stdlib)', target: atLeast(5, 15), race: () => fourStats(1000) },
  { name: 'push + get median (moving-median)', target: atLeast(12, 30), race: () => oneStat('median', 3) },
  { name: 'TiltedHistory.pushMany (Map of buckets)', target: atLeast(3, 8), race: historyBatch },
];
