// Sends a long stream with spikes, NaNs and late events through windows and histories. At every check their
// results must equal exact recomputation, and at the end memory must be where it was after the first tenth.
import { parseArgs } from 'node:util';
import { KeyedHistory, KeyedWindow, memoryUsage, SlidingWindow, TiltedHistory } from 'windrow';
import { mismatches } from '../js/support/oracle.cjs';
import { seeded } from '../js/support/random.cjs';

const { values: flags } = parseArgs({ options: { events: { type: 'string', default: '1e9' } } });
const BATCH = 100_000;
const BATCHES = Math.ceil(Number(flags.events) / BATCH);
const CHECKS = 50;
const ALLOWED_GROWTH = 2 ** 20;
const START = Date.UTC(2024, 0, 1);
if (!(BATCHES >= 2 * CHECKS)) throw new Error(`--events must be at least ${2 * CHECKS * BATCH}.`);

const random = seeded(1);
const values = new Float64Array(BATCH);
const times = new Float64Array(BATCH);
const keys = new Array(BATCH);

/** An event a millisecond, with a key that lives for a second. Every third batch is clean, to show recovery. */
function nextBatch(batch) {
  for (let i = 0; i < BATCH; i++) {
    values[i] = 1e6 + random();
    times[i] = START + batch * BATCH + i;
    keys[i] = Math.floor(times[i] / 1000) % 1e6;
  }
  if (batch % 3 === 0) return;
  for (let n = 0; n < 20; n++) {
    values[random.int(0, BATCH - 1)] = random.pick([1e20, -1e20, NaN, Infinity]);
    times[random.int(500, BATCH - 2)] -= random.int(1, 500);
  }
}

const now = () => times.at(-1);
const lastKey = () => keys.at(-1);
const between = (from, to) => (event) => event.time >= from && event.time < to;
const fromQuery = ({ stats, from, to }) => [stats, between(from, to)];
const forLastKey = ([stats, holds]) => [stats, (event) => event.key === lastKey() && holds(event)];
const lastArrivals = (size) => (_, i) => i >= BATCH - size;

const MOMENTS = ['count', 'sum', 'mean', 'min', 'max', 'std'];
const FRAME = { partition: '1s', retain: '2h', nan: 'propagate' };

/** `read` gives the statistics, and a test for which events of the batch they are of. */
const SUBJECTS = [
  {
    name: 'window by size',
    Class: SlidingWindow,
    options: { stats: MOMENTS, size: 4000 },
    read: (window) => [window.read(), lastArrivals(4000)],
  },
  {
    name: 'DABA window',
    Class: SlidingWindow,
    options: { stats: ['mean'], size: 4000, algorithm: 'daba' },
    read: (window) => [window.read(), lastArrivals(4000)],
  },
  {
    name: 'window by duration',
    Class: SlidingWindow,
    options: { stats: MOMENTS, duration: 4000 },
    read: (window) => [window.read(), between(now() - 3999, Infinity)],
  },
  {
    name: 'step window',
    Class: SlidingWindow,
    options: { stats: MOMENTS, duration: 4000, step: 500 },
    read: (window) => [window.read(), between(now() - 3999, Infinity)],
  },
  {
    name: 'keyed window',
    Class: KeyedWindow,
    options: { stats: MOMENTS, duration: 4000 },
    read: (window) => forLastKey([window.read(lastKey()), between(now() - 3999, Infinity)]),
  },
  {
    name: 'history',
    Class: TiltedHistory,
    options: { stats: MOMENTS, ...FRAME },
    read: (history) => fromQuery(history.query({ last: '4s' })),
  },
  {
    name: 'keyed history',
    Class: KeyedHistory,
    options: { stats: MOMENTS, ...FRAME, retain: '10m' },
    read: (history) => forLastKey(fromQuery(history.query(lastKey(), { last: '4s' }))),
  },
].map((subject) => ({ ...subject, target: new subject.Class(subject.options) }));

function pushBatch() {
  for (const { Class, target } of SUBJECTS) {
    if (Class === KeyedWindow || Class === KeyedHistory) target.pushMany(keys, values, times);
    else target.pushMany(values, times);
    // Windows put their work off until they are read.
    if (Class === SlidingWindow) target.read();
  }
}

function wrongResults() {
  const events = Array.from(values, (x, i) => ({ x, time: times[i], key: keys[i] }));
  return SUBJECTS.flatMap(({ name, options, read, target }) => {
    const [stats, holds] = read(target);
    const { late, ahead } = target.dropped;
    const wrong = [...mismatches(stats, events.filter(holds), options), ...(late + ahead ? ['it dropped events'] : [])];
    return wrong.map((sentence) => `${name}: ${sentence}`);
  });
}

function memory() {
  globalThis.gc();
  return { module: memoryUsage().used, reserved: memoryUsage().reserved, heap: process.memoryUsage().heapUsed };
}

const inKilobytes = (usage) =>
  Object.entries(usage)
    .map(([name, bytes]) => `${name} ${Math.round(bytes / 1024)} KB`)
    .join(', ');

const began = performance.now();
const problems = [];
let settled;
for (let check = 1, batch = 0; check <= CHECKS; check++) {
  for (; batch < (BATCHES * check) / CHECKS; batch++) {
    nextBatch(batch);
    pushBatch();
  }
  problems.push(...wrongResults().map((sentence) => `after ${batch * BATCH} events, ${sentence}`));
  if (check % (CHECKS / 10) !== 0) continue;
  const usage = memory();
  settled ??= usage;
  console.log(`${(batch * BATCH).toLocaleString('en-US')} events: ${inKilobytes(usage)}`);
}
for (const [name, bytes] of Object.entries(memory())) {
  if (bytes - settled[name] > ALLOWED_GROWTH)
    problems.push(`${name} memory grew from ${settled[name]} to ${bytes} bytes`);
}

const seconds = Math.round((performance.now() - began) / 1000);
const passed = `Each of ${SUBJECTS.length} objects equalled recomputation at all ${CHECKS} checks, and memory is flat.`;
console.log(`${problems.join('\n') || passed}\nIt took ${seconds} s.`);
process.exitCode = problems.length ? 1 : 0;
