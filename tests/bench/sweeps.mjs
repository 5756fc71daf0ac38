import { KeyedWindow } from 'windrow';
import { race } from './harness/race.mjs';
import { atMost, counted, timeRatio } from './harness/rows.mjs';
import { windrowRolling } from './work/arrays.mjs';
import { column, LENGTH, randomKeys, randomValues, SIZE, START } from './work/data.mjs';
import { lastValues, recentValues, spotCheck } from './work/recompute.mjs';
import { windrowStream } from './work/streams.mjs';
import { windrowTimedStream } from './work/timed.mjs';

const KEYS = 100;
const MEAN_GAP = 10;

function keyedStream(keys, values, stat) {
  const window = new KeyedWindow({ stats: [stat], size: SIZE });
  const out = new Float64Array(values.length);
  function run() {
    for (let i = 0; i < values.length; i++) {
      window.push(keys[i], values[i]);
      out[i] = window.get(keys[i], stat);
    }
    return out;
  }
  return { run };
}

const STYLES = {
  rolling: {
    sized: (values, stat, size) => windrowRolling(values, stat, { size }),
    timed: (values, times, stat, duration) => windrowRolling(values, stat, { duration, times }),
    keyed: (by, values, stat) => windrowRolling(values, stat, { size: SIZE, by }),
  },
  'push + get': {
    sized: (values, stat, size) => windrowStream(values, stat, { size }),
    timed: windrowTimedStream,
    keyed: keyedStream,
  },
};

const sized = (makeValues, size) => (style, stat) => {
  const values = makeValues();
  return { side: style.sized(values, stat, size), windowAt: lastValues(values, size) };
};

const shaped = (valueAt) => sized(() => column(LENGTH, valueAt), SIZE);

function irregular(style, stat) {
  const values = randomValues();
  let now = START;
  const times = column(LENGTH, (_, random) => (now += Math.round(-MEAN_GAP * Math.log(1 - random()))), 3);
  const duration = SIZE * MEAN_GAP;
  return { side: style.timed(values, times, stat, duration), windowAt: recentValues(values, times, duration) };
}

function keyed(style, stat) {
  const values = randomValues();
  const keys = randomKeys(LENGTH, KEYS);
  const windowAt = (row) => values.filter((_, i) => i <= row && keys[i] === keys[row]).slice(-SIZE);
  return { side: style.keyed(keys, values, stat), windowAt };
}

// The input is at least three windows long, so that most rows evict.
const SIZES = [2, 3, 10, 100, 10_000, 100_000, 1_000_000].map((size) => [
  `w = ${counted(size)}`,
  sized(() => randomValues(Math.max(LENGTH, 3 * size)), size),
]);

const CASES = [
  ...SIZES,
  ['rising', shaped((i) => i)],
  ['falling', shaped((i) => -i)],
  ['constant', shaped(() => 42.5)],
  ['1% NaN', shaped((_, random) => (random() < 0.01 ? NaN : random() * 100))],
  ['irregular times', irregular],
  [`${KEYS} keys`, keyed],
  ['ten times the input', sized(() => randomValues(10 * LENGTH), SIZE)],
];

async function againstHeadline(style, stat, makeCase) {
  const base = sized(randomValues, SIZE)(style, stat);
  const swept = makeCase(style, stat);
  function check(results) {
    spotCheck(results.base, stat, base.windowAt);
    spotCheck(results.swept, stat, swept.windowAt);
  }
  const ns = await race({ base: base.side, swept: swept.side }, { units: LENGTH, check, rounds: 5 });
  return timeRatio(ns.base, ns.swept);
}

const rowsFor = (stat, cases, target) =>
  Object.entries(STYLES).flatMap(([styleName, style]) =>
    cases.map(([name, makeCase]) => ({
      name: `${styleName} ${stat}, ${name}`,
      target,
      measure: () => againstHeadline(style, stat, makeCase),
    })),
  );

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'No cliffs: time for each value, beside the same statistic on random values at w = 1,000',
  columns: ['headline', 'this case', 'cost'],
  rows: [
    ...['mean', 'max', 'std'].flatMap((stat) => rowsFor(stat, CASES, atMost(3))),
    // The median costs O(log w), so it has no target here.
    ...rowsFor(
      'median',
      CASES.filter(([name]) => ['w = 10', 'w = 100,000', 'rising'].includes(name)),
    ),
  ],
};
