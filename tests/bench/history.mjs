import { KeyedHistory, TiltedHistory } from 'windrow';
import { watchMemory } from './harness/memory.mjs';
import { checkAgreement, race } from './harness/race.mjs';
import { atMost, counted, duration, KB, MB, size, timeRatio } from './harness/rows.mjs';
import { column, evenTimes, LENGTH, randomKeys, randomValues, START } from './work/data.mjs';

const DAY = 86_400_000;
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
  ],
};
