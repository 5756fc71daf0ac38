// Runs in Node.js and in the browser. Each side has a loop of its own, so that no call site sees both.
import { KeyedHistory, KeyedWindow, SlidingWindow } from 'windrow';
import { checkAgreement, disposing, race } from '../harness/race.mjs';
import { atLeast } from '../harness/rows.mjs';
import { addToBucket, bucketTotals, Candles, Hopping, Recent, RecentPairs } from './by-hand.mjs';
import { column, irregularTimes, LENGTH, randomKeys, randomValues } from './data.mjs';

const FOUR = ['sum', 'mean', 'max', 'std'];
const OTHERS = ['count', 'variance', 'first', 'last'];
/** Events between two reads, as when a page reads once for each frame that it draws. */
const FRAME = 1000;
const DURATION = 1000;
const KEYED_DURATION = 100_000;

const ofFour = ({ sum, mean, max, std }) => sum + mean + max + std;
const ofOthers = ({ count, variance, first, last }) => count + variance + first + last;
const ofPairs = ({ sumY, weightedMean, covariance }) => sumY + weightedMean + covariance;
const volumes = () => column(LENGTH, (_, random) => 1 + random(), 6);

/** The first reads are left out: the spread of one or two values is all rounding when sums subtract. */
function compare(ours, peer, { tolerance = 1e-6, from = 9 } = {}) {
  const check = (results) => checkAgreement(results.ours, results.peer, { tolerance, from });
  return race({ ours, peer }, { units: LENGTH, check });
}

/** Room for a number from each read, on each side. */
const outputs = (every = FRAME) => [new Float64Array(LENGTH / every), new Float64Array(LENGTH / every)];

function timed({ every = FRAME, others = false, timeUnit = 'ms', times = irregularTimes(), tolerance } = {}) {
  const values = randomValues();
  const [ourOut, peerOut] = outputs(every);
  function ours(window) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + every; i < end; i++) window.push(values[i], times[i]);
      ourOut[row] = others ? ofOthers(window.read()) : ofFour(window.read());
    }
    return ourOut;
  }
  function peer(recent) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + every; i < end; i++) recent.push(values[i], times[i]);
      peerOut[row] = others ? ofOthers(recent.readOthers()) : ofFour(recent.read());
    }
    return peerOut;
  }
  return compare(
    disposing(() => new SlidingWindow({ duration: DURATION, timeUnit, stats: others ? OTHERS : FOUR }), ours),
    { prepare: () => new Recent(timeUnit === 'us' ? 1000 * DURATION : DURATION), run: peer },
    { tolerance },
  );
}

/** The peer keeps its usual four, so only the mean is compared. */
function longWindow() {
  const [values, times, duration] = [randomValues(), irregularTimes(), 300 * DURATION];
  const [ourOut, peerOut] = outputs();
  function ours(window) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) window.push(values[i], times[i]);
      ourOut[row] = window.read().mean;
    }
    return ourOut;
  }
  function peer(recent) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) recent.push(values[i], times[i]);
      peerOut[row] = recent.read().mean;
    }
    return peerOut;
  }
  const make = () => new SlidingWindow({ duration, stats: ['count', 'min', 'mean', 'last', 'timeOfMax'] });
  return compare(disposing(make, ours), { prepare: () => new Recent(duration), run: peer });
}

/** The peer keeps a late event until those that came before it have left, so the two agree only roughly. */
function fewLate() {
  const ordered = irregularTimes();
  const times = column(LENGTH, (i, random) => ordered[i] - (random() < 0.01 ? random.int(1, 20) : 0), 4);
  return timed({ times, tolerance: 0.05 });
}

/** Each side reads the wall clock, so their windows differ: only the greatest maximum is compared. */
function untimed() {
  const values = randomValues();
  const duration = 20;
  function ours(window) {
    let greatest = 0;
    for (let i = 0; i < LENGTH;) {
      for (const end = i + FRAME; i < end; i++) window.push(values[i]);
      greatest = Math.max(greatest, window.read().max || 0);
    }
    return [greatest];
  }
  function peer(recent) {
    let greatest = 0;
    for (let i = 0; i < LENGTH;) {
      for (const end = i + FRAME; i < end; i++) recent.push(values[i], Date.now());
      greatest = Math.max(greatest, recent.read().max);
    }
    return [greatest];
  }
  return compare(
    disposing(() => new SlidingWindow({ duration, stats: FOUR }), ours),
    { prepare: () => new Recent(duration), run: peer },
    { from: 0, tolerance: 1e-4 },
  );
}

function keyed(keys, { batched = false } = {}) {
  const [values, times] = [randomValues(), irregularTimes()];
  const [ourOut, peerOut] = outputs();
  const batches = Array.from({ length: batched ? LENGTH / FRAME : 0 }, (_, row) =>
    [keys, values, times].map((whole) => whole.slice(row * FRAME, (row + 1) * FRAME)),
  );
  // A key with one event has no std.
  const summed = (stats) => stats.sum + stats.mean + stats.max + (stats.sum === stats.mean ? 0 : stats.std);
  function ours(window) {
    for (let row = 0, end = FRAME; end <= LENGTH; row++, end += FRAME) {
      if (batched) window.pushMany(...batches[row]);
      else for (let i = end - FRAME; i < end; i++) window.push(keys[i], values[i], times[i]);
      ourOut[row] = summed(window.read(keys[end - 1]));
    }
    return ourOut;
  }
  function peer(byKey) {
    for (let i = 0, row = 0, recent; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) {
        recent = byKey.get(keys[i]);
        if (!recent) byKey.set(keys[i], (recent = new Recent(KEYED_DURATION)));
        recent.push(values[i], times[i]);
      }
      peerOut[row] = summed(recent.read());
    }
    return peerOut;
  }
  const window = () => new KeyedWindow({ duration: KEYED_DURATION, stats: FOUR });
  return compare(disposing(window, ours), { prepare: () => new Map(), run: peer });
}

function candles() {
  const [keys, prices, sizes, times] = [randomKeys(LENGTH, 100), randomValues(), volumes(), irregularTimes()];
  const [step, stats] = [60_000, ['first', 'max', 'min', 'last', 'sumY', 'weightedMean']];
  let total = 0;
  const add = ({ first, max, min, last }, volume, average) => (total += first + max + min + last + volume + average);
  function ours(window) {
    total = 0;
    for (let i = 0; i < LENGTH; i++) window.pushPair(keys[i], prices[i], sizes[i], times[i]);
    window.advance(times[LENGTH - 1] + step);
    return [total];
  }
  function peer(all) {
    total = 0;
    for (let i = 0; i < LENGTH; i++) all.push(keys[i], prices[i], sizes[i], times[i]);
    all.closeAll();
    return [total];
  }
  const onStep = ({ stats }) => add(stats, stats.sumY, stats.weightedMean);
  const onClose = (candle) => add(candle, candle.volume, candle.turnover / candle.volume);
  return compare(
    disposing(() => new KeyedWindow({ duration: step, step, stats, onStep }), ours),
    { prepare: () => new Candles(step, onClose), run: peer },
    { from: 0 },
  );
}

function keyedHistory() {
  const [keys, values, times] = [randomKeys(LENGTH, 100), randomValues(), irregularTimes()];
  function ours(history) {
    for (let i = 0; i < LENGTH; i++) history.push(keys[i], values[i], times[i]);
    const { count, sum, min, max } = history.queryAll().stats;
    return [count, sum, min, max];
  }
  function peer(byKey) {
    for (let i = 0; i < LENGTH; i++) {
      let buckets = byKey.get(keys[i]);
      if (!buckets) byKey.set(keys[i], (buckets = new Map()));
      addToBucket(buckets, values[i], times[i]);
    }
    return byKey;
  }
  const result = (byKey) => bucketTotals([...byKey.values()].flatMap((buckets) => [...buckets.values()]));
  return compare(
    disposing(() => new KeyedHistory({ partition: '1s', retain: '30d' }), ours),
    { prepare: () => new Map(), run: peer, result },
    { from: 0 },
  );
}

function pairs() {
  const [xs, ys, times] = [randomValues(), volumes(), irregularTimes()];
  const [ourOut, peerOut] = outputs();
  function ours(window) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) window.pushPair(xs[i], ys[i], times[i]);
      ourOut[row] = ofPairs(window.read());
    }
    return ourOut;
  }
  function peer(recent) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) recent.push(xs[i], ys[i], times[i]);
      peerOut[row] = ofPairs(recent.read());
    }
    return peerOut;
  }
  const window = () => new SlidingWindow({ duration: DURATION, stats: ['sumY', 'weightedMean', 'covariance'] });
  return compare(disposing(window, ours), { prepare: () => new RecentPairs(DURATION), run: peer });
}

function hopping() {
  const [values, times] = [randomValues(), irregularTimes()];
  const [step, paneCount] = [1000, 10];
  let steps;
  const record = (stats) => steps.push(ofFour(stats));
  function ours(window) {
    steps = [];
    for (let i = 0; i < LENGTH; i++) window.push(values[i], times[i]);
    return steps;
  }
  function peer(panes) {
    steps = [];
    for (let i = 0; i < LENGTH; i++) panes.push(values[i], times[i]);
    return steps;
  }
  const options = { duration: paneCount * step, step, stats: FOUR, onStep: ({ stats }) => record(stats) };
  return compare(
    disposing(() => new SlidingWindow(options), ours),
    { prepare: () => new Hopping(step, paneCount, record), run: peer },
  );
}

function inTurn(count) {
  const [values, times] = [randomValues(), irregularTimes()];
  const [ourOut, peerOut] = outputs();
  const several = (make) => () => Array.from({ length: count }, make);
  // A window expires by its own newest event on both sides, so each frame reads a different one.
  function ours(windows) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) windows[i % count].push(values[i], times[i]);
      ourOut[row] = ofFour(windows[row % count].read());
    }
    return ourOut;
  }
  function peer(recents) {
    for (let i = 0, row = 0; i < LENGTH; row++) {
      for (const end = i + FRAME; i < end; i++) recents[i % count].push(values[i], times[i]);
      peerOut[row] = ofFour(recents[row % count].read());
    }
    return peerOut;
  }
  const prepare = several(() => new SlidingWindow({ duration: KEYED_DURATION, stats: FOUR }));
  return compare(
    { prepare, run: ours, release: (windows) => windows.forEach((window) => window.dispose()) },
    { prepare: several(() => new Recent(KEYED_DURATION)), run: peer },
  );
}

const named = (count) => randomKeys(LENGTH, count);
const numbered = (count) => Array.from(column(LENGTH, (_, random) => random.int(1, count), 2));

/** What live feeds most often bring. Each `race` gives `{ ours, peer }` in nanoseconds an event. */
const COMMON = [
  { name: 'timed stream, read each frame', target: atLeast(2, 4), race: () => timed() },
  { name: 'events with no time', target: atLeast(1.1, 1.5), race: untimed },
  { name: 'timed stream, read each event', target: atLeast(0.6, 1), race: () => timed({ every: 1 }) },
  { name: '100 keys', target: atLeast(1.5, 2.5), race: () => keyed(named(100)) },
  { name: '100 keys, in batches', target: atLeast(1.5, 2.5), race: () => keyed(named(100), { batched: true }) },
  { name: '10,000 keys', target: atLeast(2.5, 6), race: () => keyed(named(10_000)) },
  { name: 'candles for 100 keys', target: atLeast(0.75, 1), race: candles },
  { name: 'history of 100 keys', target: atLeast(1.5, 2.5), race: keyedHistory },
];

/** These show that the speed does not depend on the shape of the work above. */
const VARIATIONS = Object.entries({
  'count, variance, first and last': () => timed({ others: true }),
  'five minutes of count, min, mean, last and timeOfMax': longWindow,
  'times in microseconds': () => timed({ timeUnit: 'us', times: irregularTimes().map((time) => 1000 * time) }),
  '100 numeric keys': () => keyed(numbered(100)),
  pairs,
  'a hopping window of ten steps': hopping,
  '1% of events up to 20 ms late': fewLate,
  '100 windows fed in turn': () => inTurn(100),
}).map(([name, race]) => ({ name, target: atLeast(1), race }));

export const LIVE_WORK = [...COMMON.map((work) => ({ ...work, charted: true })), ...VARIATIONS];
