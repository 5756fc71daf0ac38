import { KeyedHistory, memoryUsage, TiltedHistory } from 'windrow';
import { watchMemory } from './harness/memory.mjs';
import { checkAgreement, race } from './harness/race.mjs';
import { atMost, counted, duration, KB, MB, size, timeRatio } from './harness/rows.mjs';
import { column, evenTimes, LENGTH, randomKeys, randomValues, START } from './work/data.mjs';

const DAY = 86_400_000;
// Its rows run for years past today.
const TIERS = {
  tiers: { '1s': '10m', '1m': '2d', '1h': '90d', '1d': '5y' },
  timeZone: 'Europe/Berlin',
  maxAhead: Infinity,
};
const FRAME = { partition: '1s', retain: '30d' };

/** An event in every drawer: they run for three retentions, and come closer together as the drawers get finer. */
function fullHistory(days, options = {}) {
  const history = new TiltedHistory({ ...FRAME, retain: days * DAY, ...options });
  const end = START + 3 * days * DAY;
  for (let age = end - START; age >= 0; age -= Math.max(1000, Math.floor(age / 2000))) history.push(1, end - age);
  if (history.layout().some((drawer) => drawer.count === 0)) throw new Error('The history has an empty drawer.');
  return history;
}

function fullSize(days) {
  // The first history also pays for buffers that all objects share.
  fullHistory(1).dispose();
  const grown = watchMemory();
  const history = fullHistory(days);
  const { module } = grown();
  history.dispose();
  return module;
}

function tenTimesRetention() {
  const [month, tenMonths] = [fullSize(30), fullSize(300)];
  return { cells: [size(month), size(tenMonths)], figure: 100 * (tenMonths / month - 1) };
}

function keyedMemory(spread) {
  const [keys, events] = [100_000, 1_000_000];
  const grown = watchMemory();
  const history = new KeyedHistory(FRAME);
  for (let i = 0; i < events; i++) history.push(`key-${i % keys}`, i, START + Math.floor((i * spread) / events));
  checkAgreement([history.queryAll().stats.count], [events]);
  const { module, heap, total } = grown();
  history.dispose();
  return { cells: [`${size(module)} module`, `${size(heap)} heap`], figure: total / MB };
}

/** `known` keys are there beforehand; the timed pushes go to the first `active` of them, ten to a partition. */
function keyedPushes(known, active) {
  const values = randomValues();
  const times = evenTimes(LENGTH, 100);
  const keys = randomKeys(LENGTH, active);
  return {
    prepare() {
      const history = new KeyedHistory(FRAME);
      for (let i = 0; i < known; i++) history.push(`key-${i}`, 0, START);
      history.query('key-0');
      return history;
    },
    run(history) {
      for (let i = 0; i < LENGTH; i++) history.push(keys[i], values[i], times[i]);
      history.query('key-0');
      return history;
    },
    result: (history) => history.queryAll().stats.count - known,
    release: (history) => history.dispose(),
  };
}

async function pushCost(active) {
  const check = ({ few, many }) => checkAgreement([few, many], [LENGTH, LENGTH]);
  const sides = { few: keyedPushes(100, 100), many: keyedPushes(100_000, active) };
  const { few, many } = await race(sides, { units: LENGTH, check, rounds: 3 });
  return timeRatio(few, many);
}

const QUERIES = 1000;

function queries(history, last) {
  function run() {
    let count = 0;
    for (let i = 0; i < QUERIES; i++) count += history.query({ last: last + (i % 2) }).stats.count;
    return count / QUERIES;
  }
  return { run };
}

function unmerged(seconds) {
  const history = new TiltedHistory({ ...FRAME, drawers: Infinity });
  history.pushMany(column(seconds, Math.sqrt), evenTimes(seconds, 1000));
  return history;
}

async function queryAgainstLength() {
  const sides = { short: queries(unmerged(1000), 60_000), long: queries(unmerged(1_000_000), 60_000) };
  const { short, long } = await race(sides, { units: QUERIES, check: (n) => checkAgreement([n.short], [n.long]) });
  return timeRatio(short, long);
}

async function queryAgainstRange() {
  const history = fullHistory(30);
  function check({ minute, month }) {
    if (!(minute >= 60 && month > minute)) throw new Error(`The queries counted ${minute} and ${month} events.`);
  }
  const sides = { minute: queries(history, 60_000), month: queries(history, 30 * DAY) };
  const { minute, month } = await race(sides, { units: QUERIES, check });
  return { cells: [duration(minute), duration(month)], figure: month / minute };
}

/** An event in every cell, for longer than the last tier keeps them. */
function fullTiers() {
  const history = new TiltedHistory(TIERS);
  const end = START + 2200 * DAY;
  const stepAt = (age) => (age > 200 * DAY ? DAY / 2 : age > 5 * DAY ? DAY / 24 : age > DAY / 12 ? 60_000 : 1000);
  for (let age = end - START; age >= 0; age -= stepAt(age)) history.push(1, end - age);
  if (history.layout().some((drawer) => drawer.count === 0)) throw new Error('The history has an empty cell.');
  return history;
}

/** What disposing of it frees. */
function bytesOf(history) {
  history.query();
  const { used } = memoryUsage();
  history.dispose();
  return used - memoryUsage().used;
}

/** A month of log-normal latencies, one a second. */
function sketchMemory() {
  const count = 30 * 86_400;
  const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const latencies = column(count, (_, random) => 50 * Math.exp(0.6 * normal(random)));
  const history = new TiltedHistory({ ...FRAME, stats: ['approxP99'] });
  history.pushMany(latencies, evenTimes(count, 1000));
  return { cells: ['', ''], figure: bytesOf(history) / KB };
}

async function dailyRows() {
  const [history, format] = [fullTiers(), new Intl.DateTimeFormat('en-US', { timeZone: TIERS.timeZone })];
  const times = history.series({ every: '1d', last: '364d' }).from;
  const repeated = (count) => ({ run: () => column(100, count)[99] });
  const sides = {
    intl: repeated(() => times.map((time) => format.format(time)).length),
    ours: repeated(() => history.series({ every: '1d', last: '364d' }).from.length),
  };
  const { intl, ours } = await race(sides, { units: 100, check: (n) => checkAgreement([n.intl], [n.ours]) });
  return timeRatio(intl, ours);
}

/** Each push comes a gap after the last. The zone's rules for those years were looked up in the first round. */
async function gaps() {
  const pushes = (gap) => ({
    prepare: () => Array.from({ length: 200 }, () => new TiltedHistory(TIERS)),
    run(histories) {
      for (const history of histories) for (const time of [START, START + gap]) history.push(1, time);
      return histories;
    },
    result: (histories) => histories[0].query({ period: '1s' }).stats.count,
    release: (histories) => histories.forEach((history) => history.dispose()),
  });
  const check = ({ hour, century }) => checkAgreement([hour, century], [1, 1]);
  const { hour, century } = await race(
    { hour: pushes(DAY / 24), century: pushes(36_525 * DAY) },
    { units: 200, check },
  );
  return timeRatio(hour, century);
}

async function backfill(reorder) {
  const count = 500_000;
  const [values, inOrder] = [column(count, () => 1), evenTimes(count, 1000)];
  const side = (times) => ({
    prepare: () => new TiltedHistory({ ...FRAME, drawers: Infinity }),
    run(history) {
      history.pushMany(values, times);
      history.query({ last: 1 });
      return history;
    },
    result: (history) => history.query().stats.count,
    release: (history) => history.dispose(),
  });
  const check = ({ oldest, other }) => checkAgreement([oldest, other], [count, count]);
  const sides = { oldest: side(inOrder), other: side(reorder(inOrder.slice())) };
  const { oldest, other } = await race(sides, { units: count, check, rounds: 3 });
  return timeRatio(oldest, other);
}

function shuffle(times) {
  const chances = column(times.length, (_, random) => random());
  for (let i = times.length - 1; i > 0; i--) {
    const j = Math.floor(chances[i] * (i + 1));
    [times[i], times[j]] = [times[j], times[i]];
  }
  return times;
}

async function mergeAgainstLength() {
  const other = unmerged(100);
  const merges = (history) => ({ run: () => column(QUERIES, () => (history.merge(other), 1)).length });
  const sides = { short: merges(unmerged(1000)), long: merges(unmerged(1_000_000)) };
  const { short, long } = await race(sides, { units: QUERIES, check: (n) => checkAgreement([n.short], [n.long]) });
  return timeRatio(short, long);
}

async function seriesAgainstOver() {
  const history = unmerged(100_000);
  const rows = (over) => ({ run: () => history.series({ every: '1s', over }).sum.length });
  const check = (n) => checkAgreement([n.short, n.long], [100_000, 100_000]);
  const { short, long } = await race({ short: rows('10s'), long: rows('6h') }, { units: 100_000, check });
  return timeRatio(short, long);
}

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Histories, at 1 s partitions, 30 days and the default statistics and drawers',
  columns: ['first', 'second', 'figure'],
  rows: [
    {
      name: 'module memory of a full history',
      unit: 'KB',
      target: atMost(48),
      measure: () => ({ cells: ['', ''], figure: fullSize(30) / KB }),
    },
    { name: 'memory added, 30 days to 300', unit: '%', target: atMost(25), measure: tenTimesRetention },
    ...Object.entries({ 'a minute': 60_000, '29 days': 29 * DAY }).map(([name, spread]) => ({
      name: `memory of ${counted(100_000)} keys, ten events each over ${name}`,
      unit: 'MB',
      target: atMost(100),
      measure: () => keyedMemory(spread),
    })),
    { name: 'push with 100 keys, then with 99,900 idle ones too', target: atMost(1.5), measure: () => pushCost(100) },
    { name: 'push with 100 keys, then with 100,000 busy ones', measure: () => pushCost(100_000) },
    { name: 'query of a minute among 1,000 drawers, then 1,000,000', target: atMost(2), measure: queryAgainstLength },
    { name: 'query of a minute, then of 30 days', measure: queryAgainstRange },
    {
      name: 'module memory of full tiers, seconds to five years',
      unit: 'KB',
      target: atMost(700),
      measure: () => ({ cells: ['', ''], figure: bytesOf(fullTiers()) / KB }),
    },
    { name: 'module memory of a month of approxP99', unit: 'KB', target: atMost(217), measure: sketchMemory },
    { name: '365 calls of Intl.DateTimeFormat, then a year of daily rows', target: atMost(1), measure: dailyRows },
    { name: 'two pushes in a zone an hour apart, then a century', measure: gaps },
    {
      name: 'backfill oldest first, then newest first',
      target: atMost(5),
      measure: () => backfill((it) => it.reverse()),
    },
    { name: 'backfill oldest first, then shuffled', target: atMost(5), measure: () => backfill(shuffle) },
    { name: 'merge of 100 drawers into 1,000, then 1,000,000', target: atMost(2), measure: mergeAgainstLength },
    { name: 'a row for each second over 10 s, then over 6 h', target: atMost(2), measure: seriesAgainstOver },
  ],
};
