// Random alerts on random streams, however those arrive, against a model that looks at every instant.
const { Cube, restore } = require('windrow');
const { AlertModel, CONDITIONS, MEASURES } = require('./support/alert-model.cjs');
const { seeded } = require('./support/random.cjs');
const { edgesOf } = require('./support/temporal.cjs');

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const T = Date.UTC(2025, 2, 3);

/** Cells of one length. Lengths are given to it as numbers of cells. */
const evenCells = (unit, origin = 0) => ({
  unit,
  length: (cells) => cells * unit,
  after: (cells) => (time) => origin + (Math.floor((time - origin) / (cells * unit)) + 1) * cells * unit,
  start: (cells) => (instant) => instant - cells * unit,
});

/** Cells with these edges. */
const listedCells = (unit, name, edges) => ({
  unit,
  everies: [1],
  length: (cells) => `${cells}${name}`,
  after: () => (time) => edges.find((edge) => edge > time),
  start: (cells) => (instant) => edges[edges.indexOf(instant) - cells],
});

const isOutOfWindow = (time, now) => time <= now - 12 * SECOND;
const isOutOfSteps = (origin) => (time, now) =>
  Math.floor((time - origin) / SECOND) <= Math.floor((now - origin) / SECOND) - 12;

const KINDS = {
  'a window': { options: { duration: '12s' }, cells: evenCells(SECOND), isLate: isOutOfWindow },
  steps: { options: { duration: '12s', step: '1s' }, cells: evenCells(SECOND), isLate: isOutOfSteps(0) },
  'steps with an origin and a listener': {
    options: { duration: '12s', step: '1s', origin: 250, onStep() {} },
    cells: evenCells(SECOND, 250),
    isLate: isOutOfSteps(250),
  },
  partitions: { options: { partition: '1m', retain: '30d', drawers: 13 }, cells: evenCells(MINUTE) },
  tiers: { options: { tiers: { '1m': '12m', '1h': '30d' } }, cells: evenCells(MINUTE) },
  'hours in India': {
    options: { tiers: { '1h': '12h', '1d': '1y' }, timeZone: 'Asia/Kolkata' },
    cells: evenCells(HOUR, -5.5 * HOUR),
  },
  'days in New York': {
    options: { tiers: { '1d': '12d', '1mo': '10y' }, timeZone: 'America/New_York' },
    cells: listedCells(DAY, 'd', edgesOf('America/New_York', '1d', T - 30 * DAY, T + 900 * DAY)),
    start: T - 8 * DAY,
  },
  months: {
    options: { tiers: { '1mo': '100y' } },
    cells: listedCells(
      30 * DAY,
      'mo',
      Array.from({ length: 900 }, (_, i) => Date.UTC(1948, i)),
    ),
    start: Date.UTC(1950, 0),
  },
};

const WHERES = [
  [undefined, () => true],
  [{ kind: 'p' }, ({ kind }) => kind === 'p'],
  ["site != 'b'", ({ site }) => site !== 'b'],
];

/** As the cube takes it, and as the model does. */
function randomAlert(random, name, { cells, isLate }) {
  const by = random.pick([['site'], ['site', 'kind'], ['kind', 'site'], []]);
  const [where, matches] = random.pick(WHERES);
  const every = random.pick(cells.everies ?? [1, 1, 2, 3]);
  const spans = random.pick([[1], [2], [12], [2, 7], [12, 3]]);
  const isWhole = isLate && String(spans) === '12';
  const test =
    random() < 0.35 ? { silent: random.int(1, 20) * cells.unit } : { when: random.pick(Object.keys(CONDITIONS)) };
  const wait = random.pick([0, 0, 1, 2.5, 15]) * cells.unit;
  const last = isWhole ? undefined : spans.map(cells.length);
  return {
    options: { by, where, ...test, for: wait, every: cells.length(every), last },
    rule: { name, by, matches, ...test, for: wait, after: cells.after(every), starts: spans.map(cells.start) },
  };
}

/** Events, some of them late and many on the edges of cells, with gaps, and calls of `advance` and `delete`. */
function randomSteps(random, { cells, start = T }) {
  const quarter = cells.unit / 4;
  let now = start;
  return Array.from({ length: 150 }, (_, i) => {
    const key = { site: random.pick(['a', 'a', 'a', 'b', 'b', 'c']), kind: random.pick(['p', 'q']) };
    now += quarter * (random() < 0.03 ? random.int(20, 200) : random.int(0, 3));
    const chance = i === 0 ? 1 : random();
    if (chance < 0.03) return { advance: now };
    if (chance < 0.06) return { delete: key };
    const at = chance < 0.2 ? Math.max(now - quarter * random.int(1, 60), start) : now;
    return { event: { ...key, at, x: random.int(0, 9) } };
  });
}

/** A history's rows also say what they cover. */
function withoutRange({ row, ...change }) {
  if (!row || !('exact' in row)) return { ...change, row };
  const { from, to, exact, ...rest } = row;
  return { ...change, row: exact && from < to && to === change.time ? rest : row };
}

function check(seed, kind) {
  const random = seeded(seed);
  const alerts = ['first', 'second', 'third'].slice(random.int(0, 2)).map((name) => randomAlert(random, name, kind));
  const model = new AlertModel(
    alerts.map(({ rule }) => rule),
    kind.isLate ?? (() => false),
  );
  const heard = [];
  let crash;
  // The process may end inside the listener, just after it has saved.
  const onAlert = (change) => {
    if (crash) return;
    heard.push(withoutRange(change));
    if (random() < 0.03) crash = cube.snapshot();
  };
  let cube = new Cube({
    ...kind.options,
    // Events that are merely late must not look like a stream that carries on after a stray.
    maxAhead: Infinity,
    time: 'at',
    dimensions: ['site', 'kind'],
    measures: MEASURES,
    alerts: Object.fromEntries(alerts.map(({ rule, options }) => [rule.name, options])),
    onAlert,
  });
  const reopen = (bytes) => {
    cube.dispose();
    crash = undefined;
    cube = restore(bytes, { onAlert, onStep: kind.options.onStep });
  };
  const call = (method, ...args) => {
    let result = cube[method](...args);
    while (crash) {
      reopen(crash);
      result = cube.alerts();
    }
    return result;
  };
  const [batch, endsBatch] = [[], random.pick([1, 1, 0.2, 0])];
  const flush = () => (batch.length === 1 ? call('push', batch.pop()) : call('pushMany', batch.splice(0)));
  for (const step of randomSteps(random, kind)) {
    if (step.event) {
      model.push(step.event);
      batch.push(step.event);
      if (random() >= endsBatch) continue;
    }
    flush();
    for (const method of ['advance', 'delete'].filter((name) => name in step)) {
      model[method](step[method]);
      call(method, step[method]);
    }
    if (random() < 0.1) expect([seed, call('alerts')]).toEqual([seed, model.alerts()]);
    if (random() < 0.05) call('rows');
    if (random() < 0.03) reopen(cube.snapshot());
  }
  flush();
  expect([seed, heard]).toEqual([seed, model.changes]);
  cube.dispose();
  return heard.length;
}

test.each(Object.keys(KINDS))('alerts on %s are those of the model', (name) => {
  const counts = Array.from({ length: 16 }, (_, seed) => check(seed, KINDS[name]));
  expect(counts.reduce((a, b) => a + b)).toBeGreaterThan(150);
});

// A cube that has just been restored remembers no results, and one that is advanced an instant at a time skips none.
test.each([
  ['rates', { duration: '12s' }, 'rate() > 0.7'],
  ['rates over the duration', { duration: '12s', step: '1s', rateOver: 'duration' }, 'sumRate(x) > 3'],
  ['rates in cells', { tiers: { '1s': '1h' } }, 'rate() > 0.7'],
  ['held values', { duration: '12s' }, 'integral(x) > 30'],
  ['rises', { duration: '12s', step: '1s' }, 'sum(rise(x)) > 12'],
  ['exact quantiles', { duration: '12s' }, 'median(x) > 4 && distinct(x) > 1'],
  ['a size', { duration: '12s', size: 3 }, 'max(x) > 7'],
  ['sessions', { gap: '3s' }, 'count() > 1'],
  ['decay', { decay: { halfLife: '1s' } }, 'rate() > 0.3'],
])('with %s, one batch gives what a fresh look at each instant does', (_, kept, formula) => {
  const last = kept.gap || kept.decay ? undefined : ['12s', '5s'];
  const by = kept.decay ? undefined : ['site'];
  const alerts = { it: { when: 'it', by, last, every: '1s', for: '1s' } };
  const options = { ...kept, time: 'at', dimensions: ['site', 'kind'], measures: { it: formula }, alerts };
  for (let seed = 0; seed < 2; seed++) {
    const events = randomSteps(seeded(seed), KINDS.steps).flatMap(({ event }) => event ?? []);
    const [atOnce, stepwise] = [[], []];
    new Cube({ ...options, maxAhead: Infinity, onAlert: (change) => atOnce.push(change) }).pushMany(events);
    const onAlert = (change) => stepwise.push(change);
    let cube = new Cube({ ...options, maxAhead: Infinity, onAlert });
    cube.push(events[0]);
    for (const event of events.slice(1)) {
      for (let time = cube.now - (cube.now % SECOND) + SECOND; time <= event.at; time += SECOND) {
        const bytes = cube.snapshot();
        cube.dispose();
        (cube = restore(bytes, { onAlert })).advance(time);
      }
      cube.push(event);
    }
    expect(atOnce.length).toBeGreaterThan(3);
    expect(atOnce).toEqual(stepwise);
  }
});
