import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ingester } from 'windrow/feed';
import { publisher, remote, serve } from 'windrow/nats';
import { assertSameAnswers, START, until, withServer } from './support/checks.mjs';
import { connectTo, startServer } from './support/server.mjs';

const site = withServer();
const history = { partition: '1s', retain: '1h' };

function errorOf(call) {
  try {
    call();
  } catch ({ name, code, message }) {
    return { name, code, message };
  }
}

for (const [title, options, key] of [
  ['history', { history: { tiers: { '1m': '1d' }, timeZone: 'Asia/Kolkata', dimensions: ['route'] } }, { route: '/' }],
  ['window', { window: { duration: '1d', stats: ['count', 'sum'], timeUnit: 's' } }, 'tea'],
]) {
  test(`the publisher of a ${title} refuses what the class does, in its words, and takes the rest`, async (t) => {
    const { out, shards, object, errors } = await site.open(t, options);
    const date = new Date(START);
    const refused = [
      ['push', key, 1, options.history ? START / 1000 : START],
      ['push', null, 1, date],
      ['push', { route: NaN }, 1, date],
      ['push', 'k'.repeat(5000), 1, date],
      ['push', key, '1,5', date],
      ['push', key, {}, date],
      ['push', key, 1, '01/02/2024'],
      ['push', key, 1, NaN],
      ['pushPair', key, 1, 'y', date],
      ['pushMany', [key, key], [1, 'two'], [date, date]],
      ['pushMany', [key], [1, 2]],
      ['pushMany', [key, key], [1, 2], [date, undefined]],
      ['pushRows', [{ amount: 1 }], { key: () => key, value: 'amuont' }],
      ['advance', 'soon'],
    ];
    for (const [method, ...args] of refused) {
      const expected = errorOf(() => object[method](...args));
      assert.match(expected.code, /^WINDROW_/);
      assert.deepEqual(
        errorOf(() => out[method](...args)),
        expected,
      );
    }
    for (const target of [out, object]) {
      target.push(key, ' 1.5 ', '2024-03-29 05:31');
      target.pushMany([key, key, key], [2n, '', undefined], [date, date, date]);
      target.pushRows([{ amount: 4, at: date }], { key: () => key, value: 'amount', time: 'at' });
    }
    await out.flush();
    await assertSameAnswers(shards, object, [['groups'], [options.history ? 'query' : 'read', key]]);
    assert.equal((await shards.top('sum'))[0].value, 7.5);
    assert.deepEqual(errors, []);
  });
}

test("a time that was taken is not refused later for being a shard's first", async (t) => {
  const { both, out, shards, object, errors } = await site.open(t, { history });
  both('push', 'first', 1, new Date(1_700_000_000));
  for (let i = 0; i < 20; i++) both('push', i, 1, 1_700_000_000 + i);
  await out.flush();
  await assertSameAnswers(shards, object, [['groups']]);
  assert.equal((await shards.queryAll()).stats.count, 21);
  assert.deepEqual(errors, []);
});

test('a bad question is refused as the class refuses it', async (t) => {
  const { both, out, shards, object } = await site.open(t, { history: { ...history, dimensions: ['route'] } });
  both('push', { route: '/' }, 1, START);
  await out.flush();
  const questions = [
    ['query', 'tea'],
    ['queryAll', { lats: '1h' }],
    ['queryAll', { where: { rout: '/' } }],
    ['queryAll', { from: START / 1000 }],
    ['query', { route: '/' }, { from: START / 1000 }],
    ['groups', { by: 'route' }],
    ['top', 'p99'],
    ['top', 'sum', -1],
    ['seriesAll', null],
  ];
  for (const [method, ...args] of questions) assert.throws(() => object[method](...args));
  await assertSameAnswers(shards, object, questions);
  await assert.rejects(shards.groups({ where: () => true }), {
    code: 'WINDROW_INVALID_ARGUMENT',
    message: /function in where/,
  });
  await assert.rejects(shards.readAll(), {
    code: 'WINDROW_INVALID_ARGUMENT',
    message: /is a history, which has no readAll/,
  });
  const route = Array.from({ length: 300_000 }, (_, i) => i);
  await assert.rejects(shards.groups({ where: { route } }), { code: 'WINDROW_LIMIT' });
  await Promise.all([shards.close(), out.close()]);
  await assert.rejects(shards.queryAll(), { code: 'WINDROW_DISPOSED' });
  assert.throws(() => out.push({ route: '/' }, 1), { code: 'WINDROW_DISPOSED' });
});

test('options that are wrong, or are not those stored, are refused with the reason', async () => {
  const { nats } = site;
  const good = { name: site.newName(), shards: 2, history: { ...history, stats: ['sum', 'count'] } };
  const [first, second] = await Promise.all([publisher(nats, good), publisher(nats, good)]);
  const respelled = await publisher(nats, {
    ...good,
    history: { stats: ['count', 'sum'], retain: '60m', partition: 1000, clock: 'event' },
  });
  await Promise.all([first, second, respelled].map((it) => it.close()));
  const { name } = good;
  const other = (changes) => ({ ...good, history: { ...good.history, ...changes } });
  for (const [call, options, code, message] of [
    [publisher, { ...good, shards: 3 }, 'OPTIONS_DIFFER', /shards is 3 here and 2 there/],
    [publisher, other({ retain: '2h' }), 'OPTIONS_DIFFER', /retain is 7200000 here and 3600000 there/],
    [
      publisher,
      { name, shards: 2, window: { size: 1, stats: ['sum'] } },
      'OPTIONS_DIFFER',
      /the class is "window" here/,
    ],
    [publisher, other({ clock: 'live' }), 'INVALID_OPTION', /event clock/],
    [publisher, other({ clock: Date.now }), 'INVALID_OPTION', /event clock/],
    [publisher, other({ onDrop() {} }), 'INVALID_OPTION', /Give it to serve/],
    [publisher, other({ stats: ['p99'] }), 'INVALID_OPTION', /p99/],
    [publisher, { name, shards: 2 }, 'INVALID_OPTION', /either history/],
    [publisher, { ...good, shards: 5000 }, 'LIMIT', /shards/],
    [publisher, { ...good, name: 'a.>' }, 'INVALID_OPTION', /name must be/],
    [serve, { name: 'absent' }, 'INVALID_OPTION', /Nothing named "absent"/],
    [serve, { name, shards: [2] }, 'INVALID_OPTION', /no shard 2/],
    [serve, { name, shards: 2 }, 'INVALID_OPTION', /must list/],
    [serve, { name, onStep() {} }, 'UNKNOWN_OPTION', /onStep/],
    [remote, { name: 'absent' }, 'INVALID_OPTION', /Nothing named "absent"/],
    [remote, { name, timout: '1s' }, 'UNKNOWN_OPTION', /timeout/],
  ]) {
    await assert.rejects(call(nats, options), { code: `WINDROW_${code}`, message });
  }
  await assert.rejects(remote(Promise.resolve(nats), { name }), {
    code: 'WINDROW_INVALID_ARGUMENT',
    message: /Await it/,
  });
});

test('foreign, damaged and repeated messages change no answer, and the bad ones are counted and reported', async (t) => {
  const { name, out, worker, shards, errors } = await site.open(t, { shards: 1, history });
  const pairs = await site.open(t, { shards: 1, history: { ...history, stats: ['slope'] } });
  out.push('tea', 1, START);
  pairs.out.pushPair('tea', 1, 1, START);
  await Promise.all([out.flush(), pairs.out.flush()]);
  const [{ data }, ofOtherOptions] = await Promise.all(
    [name, pairs.name].map((it) => site.streams.getMessage(`windrow-${it}-0`, { seq: 1 })),
  );
  const flipped = data.map((byte, i) => (i === data.length - 12 ? byte ^ 1 : byte));
  const bad = ['', '{"key":"tea","value":1}', data.subarray(0, -1), flipped, ofOtherOptions.data];
  for (const message of [...bad, data]) await site.js.publish(`windrow.${name}.events.0`, message);
  out.push('tea', 2, START);
  await out.flush();
  assert.deepEqual((await shards.queryAll()).stats, { count: 2, sum: 3, min: 1, max: 2 });
  assert.deepEqual(worker.counts, { events: 2, refused: 0, badMessages: 5 });
  assert.deepEqual(
    errors.map(({ code, shards }) => [code, shards]),
    bad.map(() => ['WINDROW_INVALID_FRAME', [0]]),
  );
  assert.match(errors[3].message, /^Shard 0: Message 5 is skipped. Its checksum/);

  site.nats.publish(`windrow.${name}.ask.0`, 'hello');
  assert.equal((await shards.query('tea')).stats.sum, 3);
  assert.match(errors[5].message, /A request went unanswered/);
});

test('keys past maxKeys are counted and reported, and their neighbours go in, in a replay too', async (t) => {
  const { name, out, worker, shards, errors } = await site.open(t, { shards: 1, history: { ...history, maxKeys: 2 } });
  out.pushMany([...'abcadb'], [1, 2, 4, 8, 16, 32], new Array(6).fill(START));
  await out.flush();
  assert.deepEqual(await shards.top('sum'), [
    { key: 'b', value: 34 },
    { key: 'a', value: 9 },
  ]);
  assert.match(errors[0].message, /2 events of message 1 are refused.*maxKeys/);
  assert.deepEqual(await shards.dropped, { late: 0, ahead: 0, refused: 2 });
  assert.deepEqual(await shards.counts, worker.counts);
  const replay = await serve(site.nats, { name, onError() {} });
  for (const { counts } of [worker, replay]) assert.deepEqual(counts, { events: 4, refused: 2, badMessages: 0 });
  await replay.close();
});

test('long keys and items are spread over messages, and one that fits in none is refused', async (t) => {
  const { both, out, shards, object } = await site.open(t, {
    shards: 1,
    window: { size: 500, stats: ['distinct', 'topK'], k: 1 },
  });
  for (let i = 0; i < 300; i++) both('push', `${i % 250}`.padEnd(4096, '\x01'), `${i}`.padEnd(3000, '€'));
  both('push', 'tea', 'x'.repeat(900_000));
  assert.throws(() => out.pushMany(['a', 'b'], ['short', 'x'.repeat(2 ** 20)]), {
    code: 'WINDROW_LIMIT',
    message: /^values\[1\]/,
  });
  await out.flush();
  await assertSameAnswers(shards, object, [['readAll'], ['read', 'tea'], ['read', 'a']]);
});

test('a listener that throws is reported, and stops nothing', async (t) => {
  const onStep = ({ key }) => (key === 'a' ? Promise.reject(new Error('later')) : assert.fail('at once'));
  const { out, shards, errors } = await site.open(
    t,
    { window: { duration: 10, step: 10, stats: ['sum'] } },
    { onStep },
  );
  out.pushMany([...'abc'], [1, 2, 4], [0, 1, 15]);
  await out.flush();
  assert.deepEqual(await shards.readAll(), { sum: 4 });
  assert.deepEqual(errors.map(({ code, cause }) => `${code} ${cause.message}`).sort(), [
    'WINDROW_LISTENER at once',
    'WINDROW_LISTENER later',
  ]);
});

test('a publisher is the target of a feed', async (t) => {
  const { out, shards } = await site.open(t, { history: { ...history, dimensions: ['route'], maxAhead: '1m' } });
  const skipped = [];
  const ingest = ingester({
    into: out,
    key: { route: 'path' },
    value: 'ms',
    time: 'at',
    onSkip: (reason) => skipped.push(reason),
  });
  const records = [
    [1, START],
    ['slow', START],
    [2, START + 1e9],
    [4, START + 1],
  ];
  ingest(JSON.stringify(records.map(([ms, at]) => ({ path: '/', ms, at }))));
  await out.flush();
  assert.deepEqual(await shards.top('sum'), [{ key: { route: '/' }, value: 5 }]);
  assert.deepEqual([skipped, ingest.counters.invalid], [['ahead'], 1]);
});

test('a publisher that cannot reach the server holds a bounded amount, says so, and loses none of it', async (t) => {
  const server = await startServer();
  const nats = await connectTo(server.address);
  t.after(() => nats.close().then(() => server.stop()));
  const out = await publisher(nats, { name: 'held', shards: 2, history, maxPending: 2 ** 20, timeout: '300ms' });
  await server.kill();
  let count = 0;
  assert.throws(
    () => {
      for (; count < 1e6; count++) out.push(count % 100, 1, START);
    },
    { code: 'WINDROW_LIMIT', message: /maxPending/ },
  );
  assert.ok(count > 40_000 && count < 2 ** 20 / 19);
  await assert.rejects(out.flush(), {
    code: 'WINDROW_CONNECTION',
    message: new RegExp(`not confirmed ${count} events`),
  });

  await server.start();
  await until(() =>
    out.flush().then(
      () => true,
      () => false,
    ),
  );
  const worker = await serve(nats, { name: 'held' });
  assert.equal(worker.counts.events, count);
  await worker.close();

  out.push('tea', 1, START);
  await nats.close();
  assert.throws(() => out.push('tea', 1, START), { code: 'WINDROW_CONNECTION' });
  await assert.rejects(out.close(), { code: 'WINDROW_CONNECTION', message: /1 events: the connection is closed/ });
});
