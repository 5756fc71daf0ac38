import assert from 'node:assert/strict';
import { Cube } from 'windrow';
import { seeded } from '../js/support/random.cjs';
import { atMost, duration } from './harness/rows.mjs';
import { START } from './work/data.mjs';

const GROUPS = 10_000;
const ROWS_A_SECOND = 2000;
const [SECONDS_TO_FILL, SECONDS] = [300, 120];
const MEASURES = { requests: 'count()', errorRatio: 'mean(status >= 500)', meanMs: 'mean(ms)' };

const burning = { when: 'errorRatio > 0.2 && requests >= 5', last: ['1m', '5m'], for: '10s', every: '1s' };
const slow = { when: 'meanMs > 900', last: '5m', every: '1s' };
const gone = { silent: '1m', every: '1s' };

/** `failing` is the share of the routes that have errors. With `churn`, the oldest routes give way to new ones. */
function rowsOf(random, second, { failing = 0.01, churn = 0, length = ROWS_A_SECOND }) {
  return Array.from({ length }, (_, i) => {
    const route = random.int(0, GROUPS - 1) + churn * second;
    const status = route % 100 < 100 * failing && random() < 0.5 ? 500 : 200;
    return { ts: START + 1000 * second + (1000 * i) / length, route: `/${route}`, status, ms: random.int(1, 1000) };
  });
}

function cpuTime(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return 1000 * (user + system);
}

/** The same rows go to a cube with the alerts and to one without, a second's worth to each in turn. */
function shareOfCore(kept, alerts, stream = {}) {
  const random = seeded(1);
  let changes = 0;
  const options = { ...kept, time: 'ts', dimensions: ['route'], measures: MEASURES };
  const cubes = [new Cube(options), new Cube({ ...options, alerts, onAlert: () => changes++ })];
  const ns = [0, 0];
  for (let second = 0; second < SECONDS_TO_FILL + SECONDS; second++) {
    const rows = rowsOf(random, second, stream);
    cubes.forEach((cube, i) => {
      const time = cpuTime(() => rows.forEach((row) => cube.push(row)));
      if (second >= SECONDS_TO_FILL) ns[i] += time / SECONDS;
    });
  }
  assert.ok(changes > 50 && cubes[1].rows().length >= GROUPS);
  return { cells: ns.map(duration), figure: (100 * (ns[1] - ns[0])) / 1e9 };
}

const EVENTS = { duration: '5m' };
const STEPS = { ...EVENTS, step: '1s' };
const BUSY = { length: 10 * ROWS_A_SECOND };
const WORK = {
  'two conditions, events': [EVENTS, { burning, slow }],
  'two conditions, steps of a second': [STEPS, { burning, slow }],
  'two conditions, cells of a second': [{ tiers: { '1s': '5m', '1m': '1d' } }, { burning, slow }],
  'two conditions, events, ten times the rows': [EVENTS, { burning, slow }, BUSY],
  'two conditions, steps, ten times the rows': [STEPS, { burning, slow }, BUSY],
  'a condition and silence': [EVENTS, { burning, gone }],
  'the same, with nearly every group firing': [EVENTS, { burning, gone }, { failing: 1 }],
  'the same, as keys come and go': [EVENTS, { burning, gone }, { churn: 5 }],
};

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Two alerts on 10,000 groups, looked at each second: CPU time a second, at 2,000 rows a second',
  columns: ['no alerts', 'alerts', 'their share of a core'],
  rows: Object.entries(WORK).map(([name, work]) => ({
    name,
    unit: '%',
    target: atMost(5),
    measure: () => shareOfCore(...work),
  })),
};
