// A cube of many measures over several columns, against recomputation from the rows that it should hold.
const { Cube, KeyedWindow, memoryUsage, restore } = require('windrow');
const { thrownBy } = require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { pack, unpack } = require('./support/snapshot-bytes.cjs');
const { MERGEABLE, PAIRS, QUANTILES, RATES, without } = require('./support/stat-names.cjs');

const T = Date.UTC(2025, 2, 3);
const DIMENSIONS = ['site', 'kind'];
const BUCKETS = [-2, 10];
const COLUMNS = { a: (row) => row.a, 'b - 2 * w': ({ b, w }) => (b === null || w === null ? null : b - 2 * w) };
const EXACT = [...MERGEABLE, ...QUANTILES, 'distinct'];

const formulaOf = (stat, x) =>
  `${stat.replace('.', '_')}(${x}${PAIRS.includes(stat) ? ', w' : stat === 'histogram' ? `, [${BUCKETS}]` : ''})`;
const measuresOf = (stats) => {
  const formulas = ['count()', ...Object.keys(COLUMNS).flatMap((x) => stats.map((stat) => formulaOf(stat, x)))];
  return Object.fromEntries(formulas.map((formula) => [formula, formula]));
};

/** `late` is the most by which a row is out of order. Without `ties`, no two have the same time. */
function recordsOf(random, length, { late = 0, ties = true } = {}) {
  const maybe = (value) => (random() < 0.15 ? null : value);
  let newest = T;
  return Array.from({ length }, (_, i) => {
    newest += random() < 0.02 ? 4000 : 50 * random.int(0, 3);
    const at = newest - (i > 0 && random() < 0.2 ? 50 * random.int(0, late / 50) : 0) + (ties ? 0 : i / 1024);
    const [site, kind] = [maybe(random.pick(['9', '10', 'x'])), random.pick(['p', 'q'])];
    const [a, b, w] = [random.int(-5, 5), random.int(0, 4e4) / 1000, random.int(1, 9)].map(maybe);
    return { at, site, kind, a, b, w };
  });
}

const keyOf = (row, by = DIMENSIONS) => JSON.stringify(by.map((name) => row[name]));
const rank = (value) => ['9', '10', 'p', 'q', 'x', null].indexOf(value);

function groupsOf(records, by) {
  const groups = new Map();
  for (const record of records) {
    const key = keyOf(record, by);
    if (!groups.get(key)?.push(record)) groups.set(key, [record]);
  }
  const order = ([a], [b]) => by.map((name) => rank(a[name]) - rank(b[name])).find(Boolean) ?? 0;
  return [...groups.values()].sort(order);
}

function checkRow(row, records, options, where) {
  expect([where, row['count()']]).toEqual([where, records.length]);
  for (const [x, valueOf] of Object.entries(COLUMNS)) {
    const results = Object.fromEntries(options.stats.map((stat) => [stat, row[formulaOf(stat, x)] ?? NaN]));
    const events = records.map((record) => ({ x: valueOf(record), y: record.w, time: record.at }));
    expect(results).toBeStatsOf(events, { buckets: BUCKETS, ...options }, `${where}, ${x}`);
  }
}

function lastOfEachKey(records, size) {
  const held = new Set(groupsOf(records, DIMENSIONS).flatMap((group) => group.slice(-size)));
  return records.filter((record) => held.has(record));
}

const byEvent = (records, now, span) => records.filter(({ at }) => at > now - span);
const byPane = (records, now, span) => records.filter(({ at }) => at >= (Math.floor(now / 500) + 1) * 500 - span);
const OF_PANES = [...MERGEABLE, 'histogram'];
const timed = { duration: 3000, rateOver: 'duration' };

const KINDS = {
  size: { options: { size: 7 }, stats: [...EXACT, 'histogram'], held: (records) => lastOfEachKey(records, 7) },
  'size under DABA': { options: { size: 7, algorithm: 'daba' }, stats: EXACT, held: (all) => lastOfEachKey(all, 7) },
  duration: { options: timed, stats: [...EXACT, ...RATES, 'histogram'], held: byEvent, late: 4000, spans: [500, 3000] },
  'duration and size': {
    options: { ...timed, size: 3 },
    stats: EXACT,
    held: (records, now) => byEvent(lastOfEachKey(records, 3), now, 3000),
  },
  step: { options: { ...timed, step: 500 }, stats: OF_PANES, held: byPane, late: 4000, spans: [1000, 3000] },
  tiers: { options: { tiers: { '500ms': '4s', '2s': '1h' } }, stats: OF_PANES, late: 9000, spans: [1200, 9000] },
  partition: { options: { partition: 250, retain: '1h', drawers: 3 }, stats: OF_PANES, late: 9000, spans: [700, 9000] },
};

function checkQuestions(cube, records, { stats, held, spans }, random, where) {
  const [by, last] = [random.pick([[], ['site'], ['kind', 'site'], DIMENSIONS]), spans && random.pick(spans)];
  const [choice, matches] = random.pick([
    [undefined, () => true],
    [{ kind: 'p', site: [9, null] }, ({ kind, site }) => kind === 'p' && (site === '9' || site === null)],
    ["site >= 10 || kind == 'q'", ({ kind, site }) => site === '10' || kind === 'q'],
  ]);
  const total = cube.total({ where: choice, last });
  const inSpan = held ? held(records, cube.now, last) : records.filter(({ at }) => at >= total.from && at < total.to);
  const groups = groupsOf(inSpan.filter(matches), by);
  const rows = cube.rows({ by, where: choice, last });
  checkRow(total, inSpan.filter(matches), { stats, duration: last }, `${where}, total`);
  expect(rows.map((row) => keyOf(row, by))).toEqual(groups.map(([record]) => keyOf(record, by)));
  rows.forEach((row, i) => checkRow(row, groups[i], { stats, duration: last }, `${where}, ${keyOf(row, by)}`));

  const sign = random.pick([1, -1]);
  const kept = rows.filter((row) => row['count()'] > 1);
  const score = (row) => (row['max(a)'] === null ? 99 : sign * row['max(a)']);
  const orderBy = `${sign < 0 ? '-' : ''}max(a)`;
  const ranked = cube.rows({ by, where: choice, last, having: 'count() > 1', orderBy, limit: 3 });
  expect(ranked).toEqualToRounding(kept.sort((x, y) => score(x) - score(y)).slice(0, 3));
}

const cubeOf = ({ options, stats }, more) =>
  new Cube({ ...options, time: 'at', dimensions: DIMENSIONS, measures: measuresOf(stats), ...more });

test.each(Object.keys(KINDS))('a cube by %s follows its rows through pushes, deletes and snapshots', (name) => {
  for (let seed = 0; seed < 3; seed++) {
    const [random, kind] = [seeded(seed), KINDS[name]];
    const waiting = recordsOf(random, 300, kind);
    let [cube, records] = [cubeOf(kind), []];
    while (waiting.length > 0) {
      const batch = waiting.splice(0, random.int(1, 50));
      if (random() < 0.5) cube.pushMany(batch);
      else for (const record of batch) cube.push(record);
      records.push(...batch);
      if (random() < 0.3) cube = restore(cube.snapshot());
      if (random() < 0.1) {
        cube.delete({ site: '9', kind: 'p' });
        records = records.filter(({ site, kind }) => site !== '9' || kind !== 'p');
      }
      checkQuestions(cube, records, kind, random, `seed ${seed}, ${waiting.length} to go`);
    }
  }
});

test.each(['duration', 'step', 'tiers', 'partition'])('cubes by %s merge into that of all their rows', (name) => {
  const [random, kind] = [seeded(7), KINDS[name]];
  const records = recordsOf(random, 200, { ...kind, ties: false });
  const [cube, ...others] = [0, 1, 2].map(() => cubeOf(kind));
  for (const record of records) random.pick([cube, ...others]).push(record);
  for (const other of others) cube.merge(other);
  for (let i = 0; i < 5; i++) checkQuestions(cube, records, kind, random, `question ${i}`);
});

test('a series has a row for each group and span with events, by time and then by key', () => {
  const kind = { options: { tiers: { '500ms': '1h' } }, stats: ['sum', 'last', 'std', 'approxP50', 'histogram'] };
  const [cube, records] = [cubeOf(kind), recordsOf(seeded(8), 200, { late: 9000 })];
  cube.pushMany(records);
  const [from, to] = [T + 2000, T + 14_000];
  for (const [over, fill] of [[1000], [3000], [1000, 'empty']]) {
    const rows = cube.rows({ by: ['kind'], from, to, every: 1000, over, fill });
    const expected = Array.from({ length: 12 }, (_, i) => from + 1000 * (i + 1))
      .flatMap((end) => ['p', 'q'].map((kind) => ({ kind, from: end - over, to: end })))
      .map((row) => [row, records.filter(({ at, kind }) => kind === row.kind && at >= row.from && at < row.to)])
      .filter(([, part]) => fill || part.length > 0);
    expect(rows).toMatchObject(expected.map(([row]) => ({ ...row, exact: true })));
    rows.forEach((row, i) => checkRow(row, expected[i][1], kind, `over ${over}, row ${i}`));
  }
});

test('each closed step is heard once, as a row, across a snapshot', () => {
  const kind = { options: { duration: 1000, step: 500, grace: 300 }, stats: OF_PANES };
  const [records, steps] = [recordsOf(seeded(9), 120, { late: 250 }), []];
  const onStep = (row) => steps.push(row);
  const first = cubeOf(kind, { onStep });
  first.pushMany(records.slice(0, 60));
  const cube = restore(first.snapshot(), { onStep });
  for (const record of records.slice(60)) cube.push(record);
  cube.advance(cube.now + 5000);
  const endsOf = (record) => [1, 2].map((n) => `${keyOf(record)} ${(Math.floor(record.at / 500) + n) * 500}`);
  expect(steps.map((row) => `${keyOf(row)} ${row.to}`).sort()).toEqual([...new Set(records.flatMap(endsOf))].sort());
  for (const row of steps) {
    const part = records.filter((it) => keyOf(it) === keyOf(row) && it.at >= row.from && it.at < row.to);
    checkRow(row, part, kind, `${keyOf(row)} to ${row.to}`);
  }
});

// These belong to one key's events, and the keyed window is checked against their definitions elsewhere.
test.each([
  [{ gap: 400 }, without(OF_PANES, 'histogram')],
  [{ decay: { span: 5 } }, ['mean', 'std', 'correlation']],
  [{ decay: { halfLife: '2s' } }, ['mean', 'variance', 'covariance', ...RATES]],
  [{ duration: 3000 }, ['timeWeightedMean', 'integral', 'rank', 'weightedStd']],
  [{ duration: 3000, step: 500, staleAfter: 900 }, ['timeWeightedMean', 'integral']],
])('with %j, each column gives what a window of its own gives', (options, stats) => {
  const formula = (stat, x) => (stat === 'weightedStd' ? `${stat}(${x}, w)` : formulaOf(stat, x));
  const pairs = Object.keys(COLUMNS).flatMap((x) => stats.map((stat) => [`${stat} ${x}`, formula(stat, x)]));
  let cube = new Cube({ ...options, time: 'at', dimensions: ['kind'], measures: Object.fromEntries(pairs) });
  const windows = Object.keys(COLUMNS).map(() => new KeyedWindow({ ...options, stats }));
  recordsOf(seeded(10), 150).forEach((record, i) => {
    if (i === 70) cube = restore(cube.snapshot());
    cube.push(record);
    const [row] = cube.rows({ where: { kind: record.kind } });
    Object.entries(COLUMNS).forEach(([x, valueOf], column) => {
      windows[column].pushPair(record.kind, valueOf(record), record.w, record.at);
      const results = Object.fromEntries(stats.map((stat) => [stat, row[`${stat} ${x}`] ?? NaN]));
      expect({ i, x, ...results }).toEqualToRounding({ i, x, ...windows[column].read(record.kind) });
    });
  });
});

describe.each([{ duration: '1h' }, { duration: '1h', step: '1s' }, { tiers: { '1s': '1h' } }])('with %j', (options) => {
  test('each counter of a row keeps its own last reading and rule', () => {
    const measures = {
      plain: 'sum(rise(a))',
      bits: 'sum(8 * rise(a))',
      wrapped: 'sum(rise(b, 2 ** 8))',
      net: "sum(rise(c, 'signed'))",
      large: 'sum(rise(d))',
      n: 'count()',
    };
    let cube = new Cube({ ...options, time: 'at', measures });
    cube.push({ at: T, a: 100, b: 250, c: -1, d: 2n ** 62n });
    cube.push({ at: T + 1000, a: 110, c: -5 });
    cube = restore(cube.snapshot());
    cube.push({ at: T + 500, a: 900, b: 254 });
    cube.push({ at: T + 3000, a: 4, b: 3, c: -3, d: String(2n ** 62n + 7n) });
    expect(cube.total()).toMatchObject({ plain: 14, bits: 112, wrapped: 9, net: -2, large: 7, n: 4 });
    expect(cube.dropped.late).toBe(0);
  });

  test('first and last go by their second argument, in any order of arrival', () => {
    const random = seeded(11);
    const trades = Array.from({ length: 9 }, (_, id) => ({ at: T, id, side: id % 3, price: random() }));
    const measures = { open: 'first(price, id)', close: 'last(price, id)' };
    const cube = new Cube({ ...options, time: 'at', dimensions: ['side'], measures });
    cube.pushMany(random.shuffled(trades));
    expect(cube.total()).toMatchObject({ open: trades[0].price, close: trades[8].price });
  });

  test('dispose frees all of it', () => {
    function use() {
      const measures = { n: 'sum(rise(w))', x: "sum(kind == 'p' ? a : a > 9 ? kind : 0)", d: 'approxDistinct(kind)' };
      const dimensions = { site: 'site', big: 'a > 0' };
      const cube = new Cube({ ...options, time: 'at', filter: 'b > 1', dimensions, measures });
      cube.pushMany(recordsOf(seeded(12), 100));
      cube.rows({ where: 'big == 1', having: 'n > 0', orderBy: '-x' });
      cube.dispose();
      return memoryUsage().used;
    }
    expect(use()).toBe(use());
  });
});

test('topK gives its texts back after many others have come and gone, and after a snapshot or a merge', () => {
  const make = () =>
    new Cube({ duration: 10, time: 'at', measures: { top: 'topK(page, 1)', users: 'distinct(user)' } });
  const cube = make();
  for (let at = 0; at < 5000; at++) cube.push({ at, page: at % 2 ? `/${at}` : '/cart', user: `user ${at}` });
  const merged = make();
  merged.merge(restore(cube.snapshot()));
  for (const it of [cube, merged]) expect(it.total()).toEqual({ top: [{ value: '/cart', count: 5 }], users: 10 });
});

test.each([{ duration: 3000 }, { duration: 3000, step: 500 }, { gap: 400 }, { tiers: { '1s': '1h' } }])(
  'a snapshot with %j whose formulas or state are damaged is refused, or opens as a cube that works',
  (options) => {
    const random = seeded(13);
    const measures = { a: 'std(a * w) / count()', b: 'sum(rise(w)) + last(b, a)', c: 'approxP50(b)' };
    const cube = new Cube({ ...options, time: 'at', filter: 'b > 1', dimensions: { big: 'a > 0' }, measures });
    const records = recordsOf(random, 60);
    cube.pushMany(records.slice(0, 40));
    const parts = unpack(cube.snapshot());
    const formulasAt = parts.header.indexOf('std(');
    const outcomes = new Set();
    for (let i = 0; i < 150; i++) {
      const [state, header] = [Buffer.from(parts.state), [...parts.header]];
      if (i % 2) state[random.int(0, state.length - 1)] ^= 1 << random.int(0, 7);
      else header[formulasAt + random.int(0, 70)] = random.pick('abw12+*,() ');
      let opened;
      const error = thrownBy(() => {
        opened = restore(pack({ ...parts, header: header.join(''), state }));
        opened.pushMany(records.slice(40));
        opened.rows();
      });
      opened?.dispose();
      if (error) expect(error.code).toMatch(/^WINDROW_/);
      outcomes.add(opened ? 'opened' : error.code);
    }
    expect([...outcomes].sort()).toEqual(['WINDROW_BAD_SNAPSHOT', 'opened']);
  },
);
