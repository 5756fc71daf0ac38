import { Histogram, Summary } from 'prom-client';
import { KeyedHistory, KeyedWindow, memoryUsage, SlidingWindow } from 'windrow';
import { watchMemory } from './harness/memory.mjs';
import { checkAgreement, disposing, race } from './harness/race.mjs';
import { atLeast, atMost, MB, size, timeRatio } from './harness/rows.mjs';
import { column, evenTimes, irregularTimes, LENGTH, randomKeys, randomValues, START } from './work/data.mjs';

const FOUR = ['sum', 'mean', 'max', 'std'];
const DIMENSIONS = ['route', 'status'];
const STATUSES = [200, 201, 404, 500];
const MANY_KEYS = LENGTH / 10;

/** Times two sides whose results are equal columns, and gives the second as a multiple of the first. */
async function ratio(first, second, { units, tolerance, rounds, check }) {
  check ??= (results) => checkAgreement(results.first, results.second, { tolerance });
  const ns = await race({ first, second }, { units, check, rounds });
  return timeRatio(ns.first, ns.second);
}

/** `theirs` gives, from prom-client's record of one set of labels, what `ours` gives from windrow's statistics. */
function besidePromClient({ options, ours, Metric, settings, theirs, tolerance }) {
  const values = randomValues();
  const labels = randomKeys(LENGTH, 25).map((route, i) => ({ route, status: STATUSES[i % STATUSES.length] }));
  const [{ route, status }] = labels;
  const windrow = disposing(
    () => new KeyedWindow({ dimensions: DIMENSIONS, duration: '10m', step: '2m', ...options }),
    (window) => {
      for (let i = 0; i < LENGTH; i++) window.push(labels[i], values[i]);
      return ours(window.read({ route, status }));
    },
  );
  const peer = {
    prepare: () => new Metric({ name: 'latency', help: 'Latency', labelNames: DIMENSIONS, registers: [], ...settings }),
    run(metric) {
      for (let i = 0; i < LENGTH; i++) metric.observe(labels[i], values[i]);
      return metric;
    },
    // Its public `get` is asynchronous, and a race's results are not.
    result: ({ hashMap }) =>
      theirs(Object.values(hashMap).find(({ labels }) => labels.route === route && labels.status === status)),
  };
  return ratio(windrow, peer, { units: LENGTH, tolerance, rounds: 3 });
}

const summary = () =>
  besidePromClient({
    options: { stats: ['approxP99'] },
    ours: ({ approxP99 }) => [approxP99],
    Metric: Summary,
    settings: { percentiles: [0.99], maxAgeSeconds: 600, ageBuckets: 5 },
    theirs: ({ td }) => [td.percentile(0.99)],
    tolerance: 0.02,
  });

function histogram() {
  const buckets = [1, 2, 5, 10, 20, 40, 60, 80, 95];
  return besidePromClient({
    options: { stats: ['histogram'], buckets },
    ours: (stats) => stats.histogram.slice(0, -1),
    Metric: Histogram,
    settings: { buckets },
    theirs: ({ bucketValues }) => buckets.map((bound) => bucketValues[bound]),
  });
}

/** A full window gains an event and loses one before each read, so that no answer can be kept from the last. */
function lastAgainstWhole() {
  const reads = 3000;
  function side(spans) {
    const window = new SlidingWindow({ duration: LENGTH, stats: ['count', ...FOUR] });
    window.pushMany(randomValues(), evenTimes(LENGTH, 1));
    let time = START + LENGTH;
    function run() {
      let counted = 0;
      for (let i = 0; i < reads; i++) {
        window.push(i % 100, time++);
        counted += (spans ? window.read(spans[i % spans.length]) : window.read()).count;
      }
      return counted / reads;
    }
    return { run };
  }
  const spans = [0.1, 0.3, 0.8].map((share) => ({ last: share * LENGTH }));
  const check = ({ first, second }) => checkAgreement([first, second], [LENGTH, 0.4 * LENGTH]);
  return ratio(side(), side(spans), { units: reads, check });
}

/** Five events for each key. There are 1,000 routes. */
function labelledWindow(keyCount) {
  const window = new KeyedWindow({ dimensions: ['route', 'user'], duration: '1h', stats: FOUR });
  const keys = Array.from({ length: keyCount }, (_, user) => ({ route: `/route-${user % 1000}`, user }));
  randomValues(5 * keyCount).forEach((value, i) => window.push(keys[i % keyCount], value, START + i));
  return window;
}

function againstLoop(ask, loop) {
  const window = labelledWindow(MANY_KEYS);
  const keys = window.keys();
  return ratio({ run: () => ask(window) }, { run: () => loop(window, keys) }, { units: 1, rounds: 5 });
}

const topTen = () =>
  againstLoop(
    (window) => window.top('sum', 10).map(({ value }) => value),
    (window, keys) => {
      const best = [];
      for (const key of keys) {
        const { sum } = window.read(key);
        if (best.length === 10 && sum <= best[9]) continue;
        best.splice(best.findLastIndex((other) => other >= sum) + 1, 0, sum);
        best.length = Math.min(best.length, 10);
      }
      return best;
    },
  );

const byRoute = () =>
  againstLoop(
    (window) => Float64Array.from(window.groups({ by: ['route'] }), ({ stats }) => stats.sum).sort(),
    (window, keys) => {
      const sums = new Map();
      for (const key of keys) sums.set(key.route, (sums.get(key.route) ?? 0) + window.read(key).sum);
      return Float64Array.from(sums.values()).sort();
    },
  );

function whereAgainstAll() {
  const window = labelledWindow(MANY_KEYS);
  const count = (options) => ({ run: () => window.readAll({ stats: ['count', ...FOUR], ...options }).count });
  const check = ({ first, second }) => checkAgreement([1000 * first, second], [5 * MANY_KEYS, 5 * MANY_KEYS]);
  return ratio(count({ where: { route: '/route-7' } }), count(), { units: 1, check });
}

function passingValues() {
  const window = new KeyedWindow({ dimensions: DIMENSIONS, duration: '1s', stats: FOUR });
  const grown = watchMemory();
  const [early, late] = [0, LENGTH].map((from) => {
    const to = from ? 10 * LENGTH : LENGTH;
    for (let i = from; i < to; i++) window.push({ route: `/order/${i}`, status: 200 }, 1, START + i);
    checkAgreement([window.readAll().sum], [1000]);
    return grown().heap + memoryUsage().reserved;
  });
  return { cells: [size(early), size(late)], figure: (late - early) / MB };
}

/** Pushes a million events to what `make` gives, then asks it. */
function pushing(make, keys, values, times, ask) {
  return disposing(make, (target) => {
    for (let i = 0; i < LENGTH; i++) target.push(keys[i], values[i], times[i]);
    return ask(target);
  });
}

function counterAgainstPlain() {
  const [keys, times] = [randomKeys(LENGTH, 100), evenTimes(LENGTH, 1)];
  const [rises, latest] = [randomValues().map(Math.floor), new Map()];
  const readings = rises.map((rise, i) => latest.set(keys[i], (latest.get(keys[i]) ?? 0) + rise).get(keys[i]));
  const side = (values, counter) => {
    const make = () => new KeyedWindow({ duration: LENGTH / 10, stats: ['sum', 'max'], counter });
    // A counter's sum has only a share of the oldest rises, and its mean has each whole.
    return pushing(make, keys, values, times, (window) => [window.readAll({ stats: ['mean'] }).mean]);
  };
  return ratio(side(rises, false), side(readings, true), { units: LENGTH });
}

function tiersAgainstPartition() {
  const events = [randomKeys(LENGTH, 100), randomValues(), irregularTimes()];
  const side = (options) =>
    pushing(
      () => new KeyedHistory(options),
      ...events,
      (history) => [history.queryAll().stats.sum],
    );
  const tiers = { tiers: { '1s': '10m', '1m': '2d', '1h': '90d', '1d': '5y' }, timeZone: 'Europe/Berlin' };
  return ratio(side(tiers), side({ partition: '1s', retain: '30d' }), { units: LENGTH });
}

function bytesForDecayedKey() {
  const grown = watchMemory();
  const window = new KeyedWindow({ decay: { halfLife: '1h' }, stats: ['mean', 'std'] });
  for (let i = 0; i < 2 * MANY_KEYS; i++) window.push(i % MANY_KEYS, i, START + i);
  checkAgreement([window.keys().length], [MANY_KEYS]);
  const { module, heap } = grown();
  window.dispose();
  return { cells: [`${size(module)} module`, `${size(heap)} heap`], figure: module / MANY_KEYS };
}

/** Each push opens a session and closes the oldest, so `open` of them are held all along. */
function sessions(open) {
  const pushes = 2 * MANY_KEYS;
  let [next, closed] = [0, 0];
  const window = new KeyedWindow({ gap: open, stats: ['count', 'sum'], onStep: () => closed++ });
  function run() {
    for (const end = next + pushes; next < end; next++) window.push(next, 1, START + next);
    return next - closed;
  }
  return { run, units: pushes };
}

function sessionCost() {
  const check = ({ first, second }) => checkAgreement([first, second], [100, MANY_KEYS]);
  return ratio(sessions(100), sessions(MANY_KEYS), { check, rounds: 5 });
}

function passingSessions() {
  const { run } = sessions(MANY_KEYS);
  const grown = watchMemory();
  const [early, late] = [2, 8].map((runs) => {
    checkAgreement([column(runs, run).at(-1)], [MANY_KEYS]);
    return grown().total;
  });
  return { cells: [size(early), size(late)], figure: late / early };
}

function replaceLastAgainstLength() {
  const replacements = 10_000;
  function side(length) {
    const window = new SlidingWindow({ size: length, stats: FOUR });
    window.pushMany(randomValues(length + length / 2));
    function run() {
      let total = 0;
      for (let i = 0; i < replacements; i++) {
        window.replaceLast(replacements + 100 - i);
        total += window.read().max;
      }
      return [total];
    }
    return { run };
  }
  return ratio(side(100), side(LENGTH), { units: replacements });
}

/** Each key has ten events, so ten times the keys are ten times the cells, and the rows too. */
function seriesOfAllKeys() {
  function side(keys) {
    const history = new KeyedHistory({ partition: 10, retain: 100 * keys, drawers: Infinity });
    for (let i = 0; i < 10 * keys; i++) history.push(i % keys, 1, START + i);
    return { run: () => history.seriesAll({ every: 10 }).sum.reduce((a, b) => a + b) / keys };
  }
  return ratio(side(1000), side(10_000), {
    units: 1,
    check: ({ first, second }) => checkAgreement([first, second], [10, 10]),
  });
}

function manySpans() {
  const reads = 2000;
  function side(count) {
    const window = new SlidingWindow({ duration: LENGTH, stats: ['count', ...FOUR] });
    window.pushMany(randomValues(), evenTimes(LENGTH, 1));
    let time = START + LENGTH;
    function run() {
      let share = 0;
      for (let i = 0; i < reads; i++) {
        const last = (LENGTH / 50) * (1 + (i % count));
        window.push(i % 100, time++);
        share += window.read({ last }).count / last;
      }
      return [share / reads];
    }
    return { run };
  }
  return ratio(side(8), side(40), { units: reads });
}

function shuffledSessions() {
  function side(count) {
    const times = Array.from({ length: count }, (_, i) => START + 10 * ((i * 7919) % count));
    const make = () =>
      new SlidingWindow({ gap: 5, grace: 10 * count, maxAhead: Infinity, stats: ['count'], onStep: () => closed++ });
    let closed = 0;
    const sessions = disposing(make, (window) => {
      closed = 0;
      for (const time of times) window.push(1, time);
      window.advance(START + 30 * count);
      return [closed / count];
    });
    return { ...sessions, units: count };
  }
  return ratio(side(MANY_KEYS / 10), side(MANY_KEYS), { rounds: 5 });
}

function emptyWindow() {
  const count = 10_000;
  const make = () => new SlidingWindow({ duration: '1m', stats: FOUR });
  // The first window also pays for buffers that all objects share.
  make().dispose();
  const grown = watchMemory();
  const windows = Array.from({ length: count }, make);
  const { module, heap, total } = grown();
  for (const window of windows) window.dispose();
  return { cells: [`${size(module / count)} module`, `${size(heap / count)} heap`], figure: total / count };
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Dimensions, questions, counters, decay and sessions',
  columns: ['first', 'second', 'figure'],
  rows: [
    { name: 'p99 by route and status, then prom-client Summary', target: atLeast(30), measure: summary },
    { name: 'histogram by route and status, then prom-client Histogram', target: atLeast(2), measure: histogram },
    { name: 'read of a million events, then read({ last })', target: atMost(5), measure: lastAgainstWhole },
    { name: 'top ten of 100,000 keys, then a loop of reads', target: atLeast(3), measure: topTen },
    { name: '1,000 groups of 100,000 keys, then a loop of reads', target: atLeast(3), measure: byRoute },
    { name: 'readAll where one route in 1,000 matches, then of all', measure: whereAgainstAll },
    {
      name: 'growth from one million passing dimension values to ten million',
      unit: 'MB',
      target: atMost(1),
      measure: passingValues,
    },
    { name: 'a plain push, then a counter', target: atMost(1.5), measure: counterAgainstPlain },
    { name: 'module memory of a key under decay', unit: 'bytes', target: atMost(200), measure: bytesForDecayedKey },
    { name: 'closing a session among 100, then among 100,000', measure: sessionCost },
    { name: 'memory of 100,000 open sessions, then 1,600,000 later', target: atMost(1.1), measure: passingSessions },
    { name: 'replaceLast and read among 100, then 1,000,000', target: atMost(2), measure: replaceLastAgainstLength },
    { name: 'seriesAll of 1,000 keys and rows, then 10,000', target: atMost(20), measure: seriesOfAllKeys },
    { name: 'read({ last }) of 8 spans in turn, then 40', target: atMost(5), measure: manySpans },
    { name: 'a session out of order among 10,000, then 100,000', target: atMost(3), measure: shuffledSessions },
    { name: 'memory of an empty window', unit: 'bytes', target: atMost(2048), measure: emptyWindow },
    { name: 'push to tiers in a time zone, then to partitions', target: atLeast(0.75), measure: tiersAgainstPartition },
  ],
};
