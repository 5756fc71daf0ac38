import { SlidingWindow } from 'windrow';
import { median } from './harness/race.mjs';
import { atMost, counted, duration } from './harness/rows.mjs';
import { randomValues } from './work/data.mjs';
import { lastValues, spotCheck } from './work/recompute.mjs';

const LARGE = 4_000_000;
const PUSHES = 2.1 * LARGE;
const PASSES = 3;

function timeEachPush(window, values, fastest, out) {
  let before = performance.now();
  for (let i = 0; i < values.length; i++) {
    window.push(values[i]);
    out[i] = window.get('mean');
    const after = performance.now();
    fastest[i] = Math.min(fastest[i], after - before);
    before = after;
  }
}

/**
 * The slowest push and get, in nanoseconds, while a window fills and then turns over. Each push counts at its best of
 * several passes: the algorithm is slow at the same push every time, while the operating system interrupts at random.
 */
function slowestPush(algorithm, size) {
  const values = randomValues(PUSHES);
  const fastest = new Float32Array(PUSHES).fill(Infinity);
  const out = new Float64Array(PUSHES);
  for (let pass = 0; pass < PASSES; pass++) {
    const window = new SlidingWindow({ stats: ['mean'], size, algorithm });
    timeEachPush(window, values, fastest, out);
    window.dispose();
  }
  spotCheck(out, 'mean', lastValues(values, size));
  // The first push of a pass also pays for setting the window up.
  const steady = fastest.subarray(1);
  return { slowest: 1e6 * steady.reduce((a, b) => Math.max(a, b)), usual: 1e6 * median(steady.slice(-100_000)) };
}

function measure(algorithm) {
  const [small, large] = [slowestPush(algorithm, LARGE / 100), slowestPush(algorithm, LARGE)];
  return { cells: [large.usual, small.slowest, large.slowest].map(duration), figure: large.slowest / small.slowest };
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'The slowest single push + get of the mean (each time includes one reading of the timer)',
  columns: ['usual push', `w = ${counted(LARGE / 100)}`, `w = ${counted(LARGE)}`, 'growth'],
  rows: [
    { name: 'two-stacks', measure: () => measure('two-stacks') },
    // Work that grew with w would show as 100×. The margin is for cache misses.
    { name: 'daba', target: atMost(3), measure: () => measure('daba') },
  ],
};
