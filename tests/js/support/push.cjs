// Pushes events `{ key?, x, y, time? }` into any of the four classes, as pairs if its statistics need them.
const { columnOf } = require('./data.cjs');
const { PAIRS } = require('./stat-names.cjs');

const takesPairs = (stats = []) => stats.some((stat) => PAIRS.includes(stat));

function pushOne(target, stats, { key, x, y, time }) {
  const keys = key === undefined ? [] : [key];
  if (takesPairs(stats)) target.pushPair(...keys, x, y, time);
  else target.push(...keys, x, time);
}

function pushBatch(target, stats, events) {
  if (events.length === 0) return;
  const keys = events[0].key === undefined ? [] : [events.map((event) => event.key)];
  const times = events[0].time === undefined ? undefined : columnOf(events, 'time');
  if (takesPairs(stats)) target.pushPairs(...keys, columnOf(events, 'x'), columnOf(events, 'y'), times);
  else target.pushMany(...keys, columnOf(events, 'x'), times);
}

/** Pushes runs of random length, singly or as a batch, and calls `afterRun` with each. */
function pushInRuns(random, target, stats, events, longest, afterRun = () => {}) {
  for (let from = 0; from < events.length;) {
    const run = events.slice(from, from + Math.round(longest ** random()));
    if (random() < 0.5) pushBatch(target, stats, run);
    else for (const event of run) pushOne(target, stats, event);
    from += run.length;
    afterRun(run, from);
  }
}

module.exports = { takesPairs, pushOne, pushBatch, pushInRuns };
