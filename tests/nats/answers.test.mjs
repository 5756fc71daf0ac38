import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { remote, serve } from 'windrow/nats';
import { seeded } from '../js/support/random.cjs';
import { assertClose, assertSameAnswers, objectFor, START, until, withServer } from './support/checks.mjs';

const site = withServer();
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const ROUTES = ['/cart', '/a.b *>', '', '\0n1', '\ud800', 7, '7', -Infinity];
const dimensions = ['route', 'status'];

/** Events over `span`, a little out of order, and with ties in time within a key. Some keys fall silent on the way. */
function fill(both, { span, count = 3000, hasDimensions, draw = (random) => Math.round(random() * 1000) / 8 }) {
  const random = seeded(count);
  const keys = [];
  for (let i = 0; i < count; i++) {
    const index = Math.floor(random() * (i < count / 3 ? 32 : 24));
    const route = ROUTES[index % ROUTES.length];
    const key = hasDimensions
      ? { route, status: 200 + 100 * (index >> 3), other: i }
      : index < 8
        ? route
        : `key ${index}`;
    const time = START + (Math.floor(i / 3 - (i > 30 && random() < 0.2 ? 3 : 0)) * 3 * span) / count + index / 32;
    both(
      'pushPair',
      (keys[index] = key),
      random() < 0.05 ? null : draw(random),
      random() < 0.05 ? null : random(),
      time,
    );
  }
  return [keys[0], keys[3], keys[4], keys[7], keys[30], hasDimensions ? { route: 'none', status: 0 } : 'none'];
}

const selections = (hasDimensions) =>
  hasDimensions
    ? [{}, { where: { status: [300, 500] } }, { where: { route: -Infinity } }, { where: { route: 'none' } }]
    : [{}];
const groupings = (hasDimensions) =>
  hasDimensions ? [{}, { by: ['route'] }, { by: ['status', 'route'] }, { by: [] }] : [{}];

function historyQuestions({ keys, hasDimensions, span, every }) {
  const ranges = [
    {},
    { last: span / 7 },
    { last: 1 },
    { exact: true },
    { from: START + span / 1.9, to: new Date(START + span / 1.2) },
    { from: START + span / 1.9, to: START + span / 1.2, exact: true },
    { from: START - span, to: START + span / 20 },
    { to: BigInt(Math.round(START + span / 1.1)) },
    { from: START + 9 * span },
    { period: every, ago: 1, stats: ['count', 'rate'] },
  ];
  const spacings = [
    { points: 7 },
    { points: 9, spacing: 'age' },
    { every },
    { every, over: 3 * every },
    { every, skipEmpty: true, limit: 4 },
  ];
  return [
    ...keys.map((key) => ['layout', key]),
    ...ranges.flatMap((range) => [
      ...keys.flatMap((key) => [
        ['query', key, range],
        ['series', key, { ...range, every }],
      ]),
      ...selections(hasDimensions).flatMap((where, i) => [
        ['queryAll', { ...range, ...where }],
        ...spacings.slice(i).map((spacing) => ['seriesAll', { ...range, ...where, ...spacing }]),
        ...groupings(hasDimensions)
          .slice(0, 4 - i)
          .flatMap((by) => [
            ['groups', { ...range, ...where, ...by }],
            ['top', 'count', i ? Infinity : 3, { ...range, ...where, ...by }],
            ['top', 'rate', 30, { ...range, ...where, ...by, stats: ['rate'] }],
          ]),
      ]),
    ]),
  ];
}

function windowQuestions({ keys, hasDimensions, stats: [stat], last }) {
  return [
    ...keys.map((key) => ['get', key, stat]),
    ...[{}, { last }, { stats: [stat, 'count'] }].flatMap((read) => [
      ...keys.map((key) => ['read', key, read]),
      ...selections(hasDimensions).flatMap((where) => [
        ['readAll', { ...read, ...where }],
        ...groupings(hasDimensions).flatMap((by) => [
          ['groups', { ...read, ...where, ...by }],
          ['top', stat, 40, { ...read, ...where, ...by }],
        ]),
      ]),
    ]),
  ];
}

async function assertSameMembers(shards, object) {
  assert.equal(await shards.now, object.now);
  assert.deepEqual(await shards.dropped, object.dropped);
  assert.deepEqual(new Set(await shards.keys()), new Set(object.keys()));
}

/** Moves one shard on by an event, and asks before the others have heard of it. */
async function assertSameWhileShardsLag({ both, out, worker, shards, object }, key, time, questions) {
  const { events } = worker.counts;
  both('pushPair', key, 1, 1, time);
  await until(() => worker.counts.events > events);
  await assertSameMembers(shards, object);
  const ofAll = questions.filter(([method]) => /All$|groups|top/.test(method));
  await assertSameAnswers(
    shards,
    object,
    ofAll.filter((_, i) => i % 11 < 3),
  );
  await out.flush();
}

const MERGEABLE = [
  'count',
  'sum',
  'min',
  'max',
  'first',
  'last',
  'timeOfMax',
  'std',
  'rate',
  'approxP90',
  'approxDistinct',
  'correlation',
];

for (const [title, history, span, every] of [
  ['by partition', { partition: '1m', retain: '3h', drawers: 4, stats: MERGEABLE }, 12 * HOUR, 10 * MINUTE],
  [
    'with tiers, a zone and dimensions',
    {
      tiers: { '1m': '2h', '1h': '2d', '1d': '1mo' },
      timeZone: 'Europe/Berlin',
      dimensions,
      stats: [...MERGEABLE, 'histogram'],
      buckets: [10, 100],
    },
    5 * DAY,
    DAY,
  ],
  [
    'of counters, from an origin',
    { partition: '1m', retain: '1h', origin: START + 90_000, counter: true, staleAfter: '4h', stats: ['count', 'sum'] },
    2 * HOUR,
    5 * MINUTE,
  ],
]) {
  test(`a history ${title} answers as one object does`, async (t) => {
    const rig = await site.open(t, { history });
    const hasDimensions = 'dimensions' in history;
    await assertSameAnswers(rig.shards, rig.object, [['queryAll'], ['seriesAll'], ['groups'], ['top', 'sum']]);
    const keys = fill(rig.both, { span, hasDimensions });
    await rig.out.flush();
    const questions = historyQuestions({ keys, hasDimensions, span, every });
    await assertSameMembers(rig.shards, rig.object);
    await assertSameAnswers(rig.shards, rig.object, questions);
    await assertSameWhileShardsLag(rig, keys[0], START + 1.4 * span, questions);
    assert.deepEqual(rig.errors, []);
  });
}

const word = (random) => (random() < 0.2 ? Math.floor(random() * 5) : `é\0${Math.floor(40 * random() ** 2)}`);

for (const [title, window, draw] of [
  ['with exact quantiles', { duration: '20m', dimensions, stats: ['median', 'p99', 'distinct', ...MERGEABLE] }],
  ['of text items', { duration: '20m', dimensions, stats: ['distinct', 'topK', 'approxDistinct'], k: 3 }, word],
  ['of hashed text', { duration: '20m', stats: ['approxDistinct'] }, word],
  ['with rates over the elapsed time', { duration: '5h', rateOver: 'elapsed', dimensions, stats: ['rate', 'sumRate'] }],
  ['with a step', { duration: '20m', step: '1m', dimensions, stats: MERGEABLE }],
  ['by size', { size: 7, stats: ['mean', 'first', 'last', 'timeOfMin'] }],
  ['of sessions', { gap: '1m', grace: '30s', dimensions, stats: ['count', 'rate', 'max'] }],
  ['under decay', { decay: { halfLife: '30s' }, stats: ['mean', 'rate'] }],
  ['with what belongs to one series', { duration: '20m', stats: ['timeWeightedMean', 'rank', 'count'] }],
]) {
  test(`a window ${title} answers as one object does`, async (t) => {
    const rig = await site.open(t, { window });
    const hasDimensions = 'dimensions' in window;
    await assertSameAnswers(rig.shards, rig.object, [['readAll'], ['groups'], ['top', window.stats[0]]]);
    const keys = fill(rig.both, { span: HOUR, hasDimensions, draw });
    await rig.out.flush();
    const questions = windowQuestions({ keys, hasDimensions, stats: window.stats, last: '5m' });
    await assertSameMembers(rig.shards, rig.object);
    await assertSameAnswers(rig.shards, rig.object, questions);
    await assertSameWhileShardsLag(rig, keys[0], START + 79 * MINUTE, questions);
    assert.deepEqual(rig.errors, []);
  });
}

test('steps and drops are those of one object, on shards that get no events too', async (t) => {
  const window = { duration: '10s', step: '10s', maxAhead: '1m', stats: ['sum'] };
  const [heard, expected] = [[], []];
  const hear = (list) => ({
    onStep: (step) => list.push(JSON.stringify(step)),
    onDrop: (drop) => list.push(JSON.stringify(drop)),
  });
  const { out, shards } = await site.open(t, { window }, hear(heard));
  const object = objectFor({ window: { ...window, ...hear(expected) } });
  for (const target of [out, object]) {
    for (let i = 0; i < 12; i++) target.push(`key ${i}`, i, START + i);
    target.push('key 0', 1, START + 50_000);
    target.push('key 1', 2, START + 1000);
    target.pushMany(['key 2', 'key 3'], [3, 4], [START + DAY, START + 100_000]);
    // Each shard sees a jump of more than maxAhead here, and the whole stream none.
    for (let i = 0; i < 8; i++) target.push(`key ${i}`, i, START + 150_000 + 50_000 * i);
    for (let i = 0; i < 3; i++) target.push(`key ${i}`, i, START + DAY + i);
    target.advance(START + 2 * DAY);
    target.push('key 4', 5, START + DAY + 5);
  }
  await out.flush();
  assert.deepEqual(await shards.dropped, { late: 2, ahead: 1 });
  await assertSameMembers(shards, object);
  assert.deepEqual(heard.sort(), expected.sort());
});

test('while events flow, every answer is at one now', async (t) => {
  const { out, shards } = await site.open(t, {
    shards: 6,
    window: { duration: 50, stats: ['timeOfMin', 'timeOfMax'] },
  });
  let isFlowing = true;
  const flow = (async () => {
    for (let time = 0; isFlowing; await sleep(1)) for (let i = 0; i < 20; i++) out.push(time % 97, time, time++);
  })();
  await until(async () => (await shards.now) > 100);
  const ask = async () => {
    for (let i = 0; i < 30; i++) {
      const { timeOfMin, timeOfMax } = await shards.readAll();
      // A shard that was read at a now of its own would add older events.
      assert.ok(!(timeOfMax - timeOfMin >= 50), `from ${timeOfMin} to ${timeOfMax}`);
    }
  };
  await Promise.all([ask(), ask(), ask()]).finally(() => (isFlowing = false));
  await flow;
});

test('an answer includes all that was flushed before it was asked', async (t) => {
  const { out, shards } = await site.open(t, { window: { size: 1000, stats: ['count'] } });
  for (let i = 1; i <= 100; i++) {
    out.push('tea', i);
    await out.flush();
    assert.equal(i % 2 ? await shards.get('tea', 'count') : (await shards.readAll()).count, i);
  }
});

for (const [title, keyOf, long, short] of [
  ['many keys', (i) => `customer number ${i}`, [['groups']], ['top', 'sum', 5]],
  [
    'many drawers',
    () => 'one',
    [
      ['seriesAll', { every: '1s' }],
      ['series', 'one', { every: '1s' }],
    ],
    ['queryAll'],
  ],
]) {
  test(`replies of over 1 MiB about ${title} arrive whole, and ${short[0]} sends only aggregates`, async (t) => {
    const { both, out, shards, object } = await site.open(t, {
      shards: 2,
      history: { partition: '1s', retain: '1d', drawers: Infinity },
    });
    const times = Float64Array.from({ length: 30_000 }, (_, i) => START + 1000 * i);
    both(
      'pushMany',
      Array.from(times, (_, i) => keyOf(i)),
      times,
      times,
    );
    await out.flush();
    const sizes = [];
    const spy = site.nats.subscribe('_INBOX.>', {
      callback: (_, { headers }) => sizes.push(Number(headers?.get('Windrow-Length') ?? 0)),
    });
    for (const question of long) {
      await assertSameAnswers(shards, object, [question]);
      assert.ok(Math.max(...sizes.splice(0)) > 2 ** 20, question[0]);
    }
    await assertSameAnswers(shards, object, [short]);
    assert.ok(Math.max(...sizes) < 2000);
    spy.unsubscribe();
  });
}

test('a shard with no worker is named, and the others still answer for their keys', async (t) => {
  const { name, out, shards } = await site.open(t, { history: { partition: '1s', retain: '1h' } }, { shards: [0, 2] });
  const keys = Array.from({ length: 8 }, (_, i) => `key ${i}`);
  out.pushMany(
    keys,
    keys.map(() => 1),
  );
  await out.flush();
  await assert.rejects(shards.top('sum'), {
    code: 'WINDROW_SHARD_MISSING',
    shards: [1, 3],
    message: /No worker serves shards 1, 3 of/,
  });
  const results = await Promise.allSettled(keys.map((key) => shards.query(key)));
  // Stored streams depend on where each key goes.
  assert.deepEqual(
    results.map(({ value, reason }) => value?.stats.sum ?? reason.shards),
    [[3], [3], [3], 1, 1, [1], 1, 1],
  );

  const rest = await serve(site.nats, { name, shards: [1, 3] });
  assertClose((await shards.queryAll()).stats, { count: 8, sum: 8, min: 1, max: 1 });
  await rest.close();

  const deaf = [1, 3].map((shard) => site.nats.subscribe(`windrow.${name}.ask.${shard}`));
  const hasty = await remote(site.nats, { name, timeout: '300ms' });
  await assert.rejects(hasty.queryAll(), { code: 'WINDROW_SHARD_MISSING', message: /shards 1, 3 .* within 300 ms/ });
  for (const subscription of deaf) subscription.unsubscribe();
});

test('keys with dimensions keep their shards, since stored streams depend on it', async (t) => {
  const { shards } = await site.open(
    t,
    { shards: 5, window: { size: 1, dimensions, stats: ['sum'] } },
    { shards: [0] },
  );
  const shardOf = (route, i) =>
    shards.read({ route, status: 200 + i }).then(
      () => 0,
      (error) => error.shards[0],
    );
  assert.deepEqual(await Promise.all(ROUTES.map(shardOf)), [3, 0, 0, 2, 0, 4, 4, 3]);
});
