import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ingester } from 'windrow/feed';
import { publisher, serve } from 'windrow/nats';
import { seeded } from '../js/support/random.cjs';
import { assertClose, assertSameAnswers, objectFor, START, withServer } from './support/checks.mjs';

const site = withServer();
const [MINUTE, HOUR] = [60_000, 3_600_000];

const API = {
  time: 'ts',
  dimensions: { route: 'route', region: 'client.region', class: 'floor(status / 100)' },
  filter: "route != '/health'",
  missing: ['-'],
  measures: {
    requests: 'count()',
    errorRatio: 'mean(status >= 500)',
    bytes: 'sum(bytesIn + bytesOut)',
    bytesEach: 'bytes / requests',
    posts: "sum(method == 'POST')",
    slow: 'approxP90(ms)',
    users: 'approxDistinct(user)',
    latest: 'last(ms, id)',
    weighted: 'weightedStd(ms, bytesIn)',
    spread: 'histogram(ms, [10, 100])',
    perSecond: 'rate()',
  },
};

/** Over an hour, a little out of order, with fields that are absent, text or both. */
function requests(count = 2000) {
  const random = seeded(count);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  return Array.from({ length: count }, (_, id) => ({
    id,
    ts: START + (Math.floor(id / 2 - (id > 20 && random() < 0.2 ? 3 : 0)) * 2 * HOUR) / count,
    route: pick('/cart', '/a.b *>', '/health', 'null', '\0n1', 7, '7', 10, undefined, id < count / 3 ? '/old' : '/'),
    client: pick({ region: 'eu' }, { region: 'us' }, {}),
    status: pick(200, 200, '200', 404, 503),
    method: pick('GET', 'POST', 5),
    user: pick(`user ${Math.floor(40 * random() ** 2)}`, 3, null),
    ms: pick(Math.round(random() * 2000) / 8, '12.5', '-'),
    bytesIn: Math.floor(random() * 100),
    bytesOut: pick(Math.floor(random() * 1e4), undefined),
  }));
}

const CHOICES = [
  {},
  { by: ['route'] },
  { by: [] },
  { by: ['region', 'class'], where: { route: [7, '/cart', null] } },
  { by: ['route'], where: "class >= 4 && region != 'us'" },
  { where: { route: 'none' } },
  { orderBy: '-bytesEach', limit: 5 },
  { by: ['route'], orderBy: ['-errorRatio', '-route'], limit: 3 },
  { by: ['route'], having: 'requests > 40 && errorRatio < 0.22', measures: ['bytes'] },
  { by: ['class'], measures: { typical: 'approxP50(ms)', share: 'posts / requests' }, orderBy: 'share' },
  { by: ['rout'] },
  { having: 'reqests > 1' },
];

const questionsOver = (ranges) =>
  ranges.flatMap((range) => [
    ...CHOICES.map((choice) => ['rows', { ...choice, ...range }]),
    ...[{}, { where: { region: null } }, { where: { route: 'none' } }].map((it) => ['total', { ...it, ...range }]),
  ]);

const exact = { p99: 'p99(ms)', people: 'distinct(user)', busiest: 'topK(user, 3)', methods: 'topK(method, 2)' };

for (const [title, options, ranges] of [
  ['of events', { duration: '20m', measures: { ...API.measures, ...exact } }, [{}, { last: '5m' }]],
  ['with a step', { duration: '20m', step: '1m' }, [{}, { last: '5m' }]],
  ['of sessions', { gap: '3m' }, [{}]],
  [
    'with tiers',
    { tiers: { '1m': '30m', '10m': '1d' }, timeZone: 'Asia/Kolkata' },
    [
      {},
      { last: '7m' },
      { from: START + 3 * MINUTE, to: new Date(START + 45 * MINUTE) },
      { from: START + 3 * MINUTE, exact: true },
      { period: '10m', shift: '10m' },
      { every: '10m' },
      { every: '1m', last: '5m', fill: 'empty' },
      { every: '10m', over: '20m', fill: 'previous' },
    ],
  ],
]) {
  test(`a cube ${title} answers as one object does, from a checkpoint too`, async (t) => {
    const { name, both, out, worker, shards, object, errors } = await site.open(t, { cube: { ...API, ...options } });
    await assertSameAnswers(shards, object, [['rows'], ['total']]);
    const rows = requests();
    for (const row of rows.slice(0, 700)) both('push', row);
    await out.flush();
    await shards.now;
    await worker.close();
    const next = await serve(site.nats, { name, onError: (error) => errors.push(error) });
    t.after(() => next.close());
    both('pushMany', rows.slice(700));
    await out.flush();
    await assertSameAnswers(shards, object, questionsOver(ranges));
    assert.deepEqual(await Promise.all([shards.now, shards.dropped, shards.absent]), [
      object.now,
      object.dropped,
      object.absent,
    ]);
    assert.deepEqual(errors, []);
  });
}

test('a limit on whole keys brings only the best from each shard', async (t) => {
  const cube = { dimensions: ['id'], duration: '1h', measures: { n: 'count()', total: 'sum(x)', each: 'total / n' } };
  const { both, out, shards, object } = await site.open(t, { cube });
  both(
    'pushMany',
    Array.from({ length: 20_000 }, (_, i) => ({ id: i % 9000, x: (i * 7919) % 10_007 })),
  );
  await out.flush();
  const sizes = [];
  const spy = site.nats.subscribe('_INBOX.>', {
    callback: (_, { headers }) => sizes.push(Number(headers?.get('Windrow-Length') ?? 0)),
  });
  await assertSameAnswers(shards, object, [['rows', { having: 'n > 2', orderBy: '-each', limit: 5 }]]);
  spy.unsubscribe();
  assert.ok(Math.max(...sizes) < 2000);
});

const METERS = {
  time: 'at',
  dimensions: ['site', 'meter'],
  measures: {
    used: 'sum(rise(kwh))',
    net: "sum(rise(balance, 'signed'))",
    joules: 'integral(watts)',
    level: 'timeWeightedMean(watts)',
  },
};

/** Each meter is read now and then. Readings dip a little, restart, and pass 2^53. */
function readings() {
  const [random, totals] = [seeded(3), new Array(12).fill(1000n)];
  return Array.from({ length: 300 }, (_, i) => {
    const meter = Math.floor(random() * (i < 150 ? 12 : 9));
    totals[meter] = random() < 0.03 ? 5n : totals[meter] + BigInt(Math.floor(random() * 60) - 10);
    const kwh = (totals[meter] < 0n ? 0n : totals[meter]) + (meter === 0 ? 2n ** 60n : 0n);
    return { at: START + 17_000 * i, site: meter % 3, meter, kwh, balance: random() - 0.5, watts: random() * 100 };
  });
}

for (const [title, options, ranges] of [
  ['window', { duration: '30m' }, [{}, { last: '4m' }]],
  [
    'history',
    { tiers: { '1m': '1d' } },
    [{}, { last: '4m' }, { every: '10m' }, { from: START + HOUR / 3, to: START + HOUR }],
  ],
]) {
  test(`meters in a cube's ${title} answer as one object's do`, async (t) => {
    const { both, out, shards, object } = await site.open(t, { cube: { ...METERS, ...options } });
    both('pushMany', readings());
    await out.flush();
    const questions = ranges.flatMap((range) => [{}, { by: ['site'] }].map((by) => ['rows', { ...range, ...by }]));
    await assertSameAnswers(shards, object, [...questions, ['total']]);
  });
}

for (const counter of [true, 'signed', { dip: 0 }, { wrap: 2 ** 32 }]) {
  test(`a history with counter: ${JSON.stringify(counter)} answers as one object does`, async (t) => {
    const history = { tiers: { '1m': '1d' }, counter, stats: ['sum', 'sumRate'] };
    const { both, out, shards, object } = await site.open(t, { history });
    for (const { meter, kwh, at } of readings()) if (meter > 0 || !counter.wrap) both('push', meter, kwh, at);
    await out.flush();
    await assertSameAnswers(shards, object, [
      ['groups'],
      ['queryAll', { last: '9m' }],
      ['seriesAll', { every: '10m' }],
    ]);
  });
}

test('a history of gauges holds its values across shards, and fills with them', async (t) => {
  const history = { tiers: { '1m': '1d' }, stats: ['timeWeightedMean', 'integral', 'last', 'mean'] };
  const { both, out, shards, object } = await site.open(t, { history });
  for (const { meter, watts, at } of readings()) both('push', meter, watts, at);
  await out.flush();
  await assertSameAnswers(shards, object, [
    ['groups', { last: '3m' }],
    ['top', 'integral', 3, { last: '3m' }],
    ['queryAll', { last: '3m', stats: ['integral'] }],
    ['series', 11, { every: '5m', fill: 'previous' }],
    ['seriesAll', { every: '1m', last: '20m', stats: ['integral', 'last'], fill: 'previous' }],
  ]);
});

for (const options of [{ duration: '10m' }, { duration: '10m', step: '1m' }, { gap: '30s' }]) {
  test(`under clock: 'key' and ${JSON.stringify(options)}, only advance moves another key`, async (t) => {
    const cube = {
      ...METERS,
      ...options,
      clock: 'key',
      measures: { n: 'count()', each: 'rate()', most: 'max(watts)' },
    };
    const { both, out, shards, object } = await site.open(t, { cube });
    const bySensor = readings().sort((a, b) => a.meter - b.meter);
    for (const change of [() => both('pushMany', bySensor), () => both('advance', START + 45 * MINUTE)]) {
      change();
      await out.flush();
      await assertSameAnswers(shards, object, [['rows'], ['rows', { by: ['site'] }], ['total']]);
      assert.deepEqual([await shards.now, await shards.dropped], [object.now, { late: 0, ahead: 0 }]);
    }
  });
}

test('between shards, first and last of one instant go by value', async (t) => {
  const { out, shards } = await site.open(t, { window: { duration: '1m', stats: ['first', 'last'] } });
  // These keys are on three shards.
  out.pushMany(['key 0', 'key 3', 'key 5'], [2, 3, 1], [START, START, START]);
  await out.flush();
  assert.deepEqual(await shards.readAll(), { first: 1, last: 3 });
});

test("a cube's steps and drops are one object's", async (t) => {
  const cube = { ...API, duration: '1m', step: '1m', measures: { n: 'count()', each: 'sum(ms) / n' } };
  const [heard, expected] = [[], []];
  const hear = (list) =>
    Object.fromEntries(['onStep', 'onDrop'].map((it) => [it, (news) => list.push(JSON.stringify(news))]));
  const { out, shards } = await site.open(t, { cube }, hear(heard));
  const object = objectFor({ cube: { ...cube, ...hear(expected) } });
  for (const target of [out, object]) target.pushMany(requests(500));
  await out.flush();
  assert.deepEqual(await shards.dropped, object.dropped);
  assert.ok(object.dropped.late > 0);
  assert.deepEqual(heard.sort(), expected.sort());
});

test("a cube's publisher refuses what the class does, a batch whole, and is a feed's target", async (t) => {
  const { out, shards, object } = await site.open(t, { cube: { ...API, duration: '1h' } });
  const [good, ...rest] = requests(50).filter(({ route }) => route !== '/health');
  for (const [method, input] of [
    ['push', { ...good, ms: 'slow' }],
    ['push', { ...good, ts: undefined }],
    ['push', 5],
    ['pushMany', [good, { ...good, ts: 'soon' }]],
  ]) {
    let expected;
    assert.throws(
      () => object[method](input),
      ({ code, message }) => Boolean((expected = { code, message })),
    );
    assert.throws(() => out[method](input), expected);
  }
  for (const into of [out, object]) ingester({ into })(JSON.stringify(rest));
  await out.flush();
  assert.ok(object.total().requests > 30);
  assertClose(await shards.rows(), object.rows());
  assert.deepEqual(await shards.absent, object.absent);
  await assert.rejects(shards.groups(), {
    code: 'WINDROW_INVALID_ARGUMENT',
    message: /is a cube, which has no groups/,
  });
});

test('a misspelt field is named by a remote too', async (t) => {
  const cube = { dimensions: ['route'], duration: '1h', measures: { n: 'count()', slow: 'mean(latncy)' } };
  const { both, out, shards, object } = await site.open(t, { cube });
  both('push', { route: '/', latency: 5 });
  await out.flush();
  await assert.rejects(shards.rows(), { message: /latncy.*latency/ });
  await assertSameAnswers(shards, object, [['rows'], ['total', { measures: ['n'] }]]);
});

test("alerts and another cube's options are refused with the reason", async () => {
  const cube = { dimensions: ['route', 'region'], duration: '1h', measures: { n: 'count()' } };
  const good = { name: site.newName(), shards: 2, cube };
  await (await publisher(site.nats, good)).close();
  for (const [changes, code, message] of [
    [{ alerts: { quiet: { silent: '1m' } } }, 'INVALID_OPTION', /alerts.*no shard/s],
    [{ clock: 'key' }, 'OPTIONS_DIFFER', /clock/],
    [{ measures: { n: 'count(x)' } }, 'OPTIONS_DIFFER', /measures/],
    [{ dimensions: ['region', 'route'] }, 'OPTIONS_DIFFER', /dimensions/],
    [{ duration: '2h' }, 'OPTIONS_DIFFER', /duration/],
  ])
    await assert.rejects(publisher(site.nats, { ...good, cube: { ...cube, ...changes } }), {
      code: `WINDROW_${code}`,
      message,
    });
});
