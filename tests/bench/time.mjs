import { KeyedWindow, memoryUsage, SlidingWindow } from 'windrow';
import { seeded } from '../js/support/random.cjs';
import { watchMemory } from './harness/memory.mjs';
import { checkAgreement, race } from './harness/race.mjs';
import { atMost, MB, size, timeRatio } from './harness/rows.mjs';
import { column, evenTimes, LENGTH, randomValues, START } from './work/data.mjs';
import { recentValues, spotCheck } from './work/recompute.mjs';
import { windrowTimedStream } from './work/timed.mjs';

const FOUR_STATS = ['count', 'sum', 'mean', 'max'];

/** Times push and get for a million events on a window that already holds a million, one a millisecond. */
function onFullWindow(stat, values, times) {
  const stream = windrowTimedStream(values.subarray(LENGTH), times.subarray(LENGTH), stat, LENGTH);
  function prepare() {
    const window = stream.prepare();
    window.pushMany(values.subarray(0, LENGTH), times.subarray(0, LENGTH));
    window.get(stat);
    return window;
  }
  const windowAt = (row) => recentValues(values, times, LENGTH)(LENGTH + row);
  return { ...stream, prepare, check: (results) => spotCheck(results, stat, windowAt) };
}

async function compare(first, second) {
  const check = (results) => (first.check(results.first), second.check(results.second));
  const ns = await race({ first, second }, { units: LENGTH, check, rounds: 3 });
  return timeRatio(ns.first, ns.second);
}

function againstOrdered(stat, placesLate) {
  const values = randomValues(2 * LENGTH);
  const late = column(2 * LENGTH, (i, random) => START + i - placesLate(i, random), 4);
  return compare(onFullWindow(stat, values, evenTimes(2 * LENGTH, 1)), onFullWindow(stat, values, late));
}

const tenthLate = (_, random) => (random() < 0.1 ? random.int(1, 1000) : 0);
const oneLate = (i) => (i === LENGTH + 10 ? LENGTH / 2 : 0);

function shuffled(length) {
  const values = randomValues(length);
  const times = Float64Array.from(seeded(5).shuffled(evenTimes(length, 1)));
  const check = (results) => spotCheck(results, 'mean', recentValues(values, times, length));
  return { ...windrowTimedStream(values, times, 'mean', length), check };
}

/** Five minutes at the given rate, after an event in each of the day's other panes. */
function paneMemory(perSecond) {
  const values = randomValues(perSecond);
  const times = new Float64Array(perSecond);
  const grown = watchMemory();
  const window = new SlidingWindow({ duration: '24h', step: '1m', stats: FOUR_STATS });
  for (let minute = -1435; minute < 0; minute++) window.push(1, START + minute * 60_000);
  for (let second = 0; second < 300; second++) {
    for (let i = 0; i < perSecond; i++) times[i] = START + 1000 * (second + i / perSecond);
    window.pushMany(values, times);
  }
  checkAgreement([window.get('count')], [1435 + 300 * perSecond]);
  const { module } = grown();
  window.dispose();
  return module;
}

function panesAgainstRate() {
  // The first window also pays for buffers that all objects share.
  paneMemory(10);
  const [slow, fast] = [paneMemory(10), paneMemory(100_000)];
  return { cells: [size(slow), size(fast)], figure: fast / slow };
}

function liveKeys() {
  const grown = watchMemory();
  const window = new KeyedWindow({ duration: '1h', stats: ['sum', 'mean', 'max', 'std'] });
  for (let i = 0; i < 500_000; i++) window.push(`key-${i % 100_000}`, i, START + i);
  // Reading every key makes the window do the work that it puts off.
  checkAgreement([window.top('std', 100_000).length], [100_000]);
  const { module, heap, total } = grown();
  window.dispose();
  return { cells: [`${size(module)} module`, `${size(heap)} heap`], figure: total / MB };
}

function passingKeys() {
  const window = new KeyedWindow({ duration: '1s', stats: FOUR_STATS });
  const grown = watchMemory();
  function passKeys(from, to) {
    for (let i = from; i < to; i++) window.push(`key-${i}`, i, START + i);
    checkAgreement([window.keys().length], [1000]);
    return grown().heap + memoryUsage().reserved;
  }
  const [early, late] = [passKeys(0, 1_000_000), passKeys(1_000_000, 10_000_000)];
  return { cells: [size(early), size(late)], figure: (late - early) / MB };
}

/** Each push brings a new key and expires the oldest, so `alive` keys are held all along. */
function churn(alive) {
  const pushes = 200_000;
  const window = new KeyedWindow({ duration: alive, stats: FOUR_STATS });
  let next = 0;
  function run() {
    for (const end = next + pushes; next < end; next++) window.push(next, 1, START + next);
    return window.get(next - 1, 'count');
  }
  return { run, units: pushes, check: (count) => checkAgreement([count, window.keys().length], [1, alive]) };
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Late events (push + get, w = 1,000,000), panes and keys',
  columns: ['first', 'second', 'figure'],
  rows: [
    ...['mean', 'max', 'std'].map((stat) => ({
      name: `${stat} in order, then with 10% up to 1,000 places late`,
      target: atMost(8),
      measure: () => againstOrdered(stat, tenthLate),
    })),
    {
      name: 'mean in order, then after one late event',
      target: atMost(2),
      measure: () => againstOrdered('mean', oneLate),
    },
    {
      // A quadratic method would cost ten times as much for each event.
      name: 'an event among 30,000 shuffled, then among 300,000',
      target: atMost(3),
      measure: () => compare(shuffled(30_000), shuffled(300_000)),
    },
    {
      name: '24 h of 1 min panes at 10 events a second, then 100,000',
      target: atMost(1.05),
      measure: panesAgainstRate,
    },
    { name: 'memory of 100,000 keys, five events, four statistics', unit: 'MB', target: atMost(64), measure: liveKeys },
    {
      name: 'growth from one million passing keys to ten million',
      unit: 'MB',
      target: atMost(1),
      measure: passingKeys,
    },
    { name: 'expiring a key among 100, then among 100,000', measure: () => compare(churn(100), churn(100_000)) },
  ],
};
