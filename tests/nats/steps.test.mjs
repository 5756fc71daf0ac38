import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { publisher, serve } from 'windrow/nats';
import { seeded } from '../js/support/random.cjs';
import { assertSameAnswers, objectFor, START, until, withServer } from './support/checks.mjs';
import { connectThrough } from './support/proxy.mjs';

const site = withServer();
const SECONDS = { duration: '1s', step: '1s', stats: ['count', 'sum'] };
const totalOf = (steps) => steps.reduce((total, { stats }) => total + stats.count, 0);

/** A name with a second publisher, `other`, behind a link of its own. */
async function withTwoPublishers(t, window, { shards = 2, link: settings, ...serving } = {}) {
  const steps = [];
  const rig = await site.open(t, { shards, window }, { onStep: (step) => steps.push(step), ...serving });
  const link = await connectThrough(t, site.server, settings);
  return { ...rig, steps, link, other: await publisher(link.nats, { name: rig.name, shards, window }) };
}

// Most of their time is spent waiting.
describe('time on shards', { concurrency: true }, () => {
  for (const window of [{ duration: '1h' }, { size: 1000 }, { duration: '1h', step: '1h' }]) {
    test(`a counter's readings of one instant all count, under ${JSON.stringify(window)}`, async (t) => {
      const { both, out, shards, object } = await site.open(t, {
        window: { ...window, counter: true, stats: ['sum'] },
      });
      const readings = Array.from({ length: 100 }, (_, i) => 10 * i);
      for (const reading of readings) both('push', 'one by one', reading);
      both('pushMany', new Array(100).fill('at once'), readings);
      await out.flush();
      assert.deepEqual(await shards.readAll(), { sum: 2 * 990 });
      assert.deepEqual(await shards.dropped, object.dropped);
    });
  }

  test('a reading that repeats its own time is still late', async (t) => {
    const { out, shards } = await site.open(t, { window: { duration: '1h', counter: true, stats: ['sum'] } });
    out.pushMany(['a', 'a', 'a'], [0, 10, 20], [START, START + 1, START + 1]);
    await out.flush();
    assert.deepEqual([await shards.readAll(), (await shards.dropped).late], [{ sum: 10 }, 1]);
  });

  for (const [title, timeOf] of [
    ['stamp their events', () => undefined],
    ['are given the time', Date.now],
  ]) {
    test(`two publishers that ${title} lose nothing at the edges of steps`, async (t) => {
      const window = { ...SECONDS, duration: '100ms', step: '100ms' };
      const { out, other, shards, steps } = await withTwoPublishers(t, window, { link: { delay: 30 } });
      let count = 0;
      for (; count < 1000; await sleep(2)) for (const it of [out, other]) it.push(count++ % 7, 1, timeOf());
      await other.close();
      out.advance(Date.now() + 100);
      await out.flush();
      assert.deepEqual(await shards.dropped, { late: 0, ahead: 0 });
      assert.equal(totalOf(steps), count);
    });
  }

  for (const window of [
    { duration: 300, step: 100, grace: 20, origin: 7, stats: ['count', 'sum', 'first'] },
    { gap: 12, stats: ['count', 'sum', 'first'] },
  ]) {
    test(`under ${JSON.stringify(window)}, publishers in any order give one object's steps, across restarts`, async (t) => {
      const { name, out, other, worker, shards, steps } = await withTwoPublishers(t, window);
      const [random, expected] = [seeded(5), []];
      const object = objectFor({ window: { ...window, onStep: (step) => expected.push(step) } });
      const sources = [out, other].map((publisher) => ({ publisher, events: [] }));
      for (let time = 0; time < 3000; time++) {
        const event = [Math.floor(random() * 5), Math.floor(random() * 100), time];
        sources[Math.floor(random() * 2)].events.push(event);
        object.push(...event);
      }
      // Shards do not wait for a publisher that has fallen idle.
      const trickle = () =>
        sources.forEach(({ publisher, events }) => events.length && publisher.push(...events.shift()));
      const timer = setInterval(trickle, 200);
      t.after(() => clearInterval(timer));
      let current = worker;
      for (let round = 0; sources.some(({ events }) => events.length > 0); round++) {
        const { publisher, events } = sources[Math.floor(random() * 2)];
        for (const event of events.splice(0, random() * 300)) publisher.push(...event);
        await publisher.flush();
        await shards.readAll();
        if (round % 7 > 0) continue;
        await current.close();
        current = await serve(site.nats, { name, onStep: (step) => steps.push(step) });
      }
      t.after(() => current.close());
      await Promise.all([out.flush(), other.flush()]);
      await assertSameAnswers(shards, object, [['groups'], ['readAll'], ['read', 3]]);
      await other.close();
      assert.deepEqual(await shards.dropped, { late: 0, ahead: 0 });
      const sorted = (list) => list.map((step) => JSON.stringify(step)).sort();
      assert.deepEqual(sorted(steps), sorted(expected));
    });
  }

  test('a step waits for a publisher that is cut off for a while, and answers do not', async (t) => {
    const { out, other, link, shards, steps } = await withTwoPublishers(t, SECONDS, { shards: 1 });
    link.isCut = true;
    other.push('a', 1, START + 999);
    out.pushMany(['a', 'a', 'a'], [2, 4, 8], [START, START + 1000, START - 5000]);
    await out.flush();
    assert.deepEqual(await shards.read('a'), { count: 1, sum: 4 });
    assert.equal((await shards.dropped).late, 1);
    await sleep(1500);
    assert.deepEqual(steps, []);
    link.isCut = false;
    await other.close();
    assert.equal((await shards.dropped).late, 1);
    assert.deepEqual(steps, [{ key: 'a', from: START, to: START + 1000, stats: { count: 2, sum: 3 } }]);
  });

  for (const [title, end] of [
    ['has nothing to send', () => {}],
    ['has died', ({ link }) => link.nats.close()],
    ['has died, though no message follows', ({ link, out }) => link.nats.close().then(() => out.close())],
  ]) {
    test(`a step soon closes without a publisher that ${title}`, async (t) => {
      const rig = await withTwoPublishers(t, SECONDS, { shards: 1 });
      rig.other.push('a', 1, START);
      await rig.other.flush();
      rig.out.push('a', 2, START + 1000);
      await rig.out.flush();
      await end(rig);
      await until(() => totalOf(rig.steps) === 1);
    });
  }

  test('a quiet window empties, and its last step closes, while a publisher that stamps is open', async (t) => {
    const steps = [];
    const stamped = await site.open(t, { window: SECONDS }, { onStep: (step) => steps.push(step) });
    const [plain, timed] = [
      await site.open(t, { window: { duration: '1s', stats: ['count'] } }),
      await site.open(t, { window: SECONDS }),
    ];
    for (const { out } of [stamped, plain]) out.push('tea', 1);
    timed.out.push('tea', 1, START);
    await until(async () => totalOf(steps) === 1 && (await plain.shards.counts).events === 1);
    await until(async () => (await plain.shards.readAll()).count === 0);
    assert.deepEqual([await timed.shards.now, (await timed.shards.readAll()).count], [START, 1]);
  });

  test('a listener that never ends is reported, and holds up neither close nor the checkpoints of other shards', async (t) => {
    const onStep = ({ key }) => (key === 0 ? new Promise(() => {}) : undefined);
    const { name, out, worker, shards, errors } = await site.open(t, { window: SECONDS }, { onStep, checkpoint: '1h' });
    for (let key = 0; key < 20; key++) out.push(key, 1, START);
    out.advance(START + 1000);
    await out.flush();
    await shards.now;
    await worker.close();
    assert.equal(errors.length, 1);
    assert.match(errors[0].message, /onStep has not ended/);
    const heard = [];
    await (await serve(site.nats, { name, onStep: ({ key }) => heard.push(key) })).close();
    assert.ok(heard.includes(0) && heard.length < 10, `only its shard is replayed: ${heard}`);
  });

  test('a listener that fails is tried again, and no checkpoint passes it', async (t) => {
    const [attempts, heard] = [[], []];
    let isDown = true;
    async function onStep(step) {
      attempts.push(performance.now());
      if (isDown) throw new Error('the database is down');
      heard.push(step);
    }
    const options = { shards: 1, window: SECONDS };
    const { name, out, worker, errors } = await site.open(t, options, { onStep, checkpoint: '20ms' });
    out.pushMany(['a', 'a'], [1, 2], [START, START + 1000]);
    await until(() => attempts.length === 4);
    assert.ok(attempts[3] - attempts[2] >= 900, 'it backs off');
    await worker.close();
    assert.equal((await site.streams.info(`OBJ_windrow-${name}`)).state.messages, 0);
    assert.deepEqual(
      errors.map(({ code, shards }) => [code, shards]),
      [['WINDROW_LISTENER', [0]]],
    );

    const next = await serve(site.nats, { name, onStep, checkpoint: '20ms', onError: () => (isDown = false) });
    await until(async () => (await site.streams.info(`OBJ_windrow-${name}`)).state.messages > 0);
    await next.close();
    assert.deepEqual(heard, [{ key: 'a', from: START, to: START + 1000, stats: { count: 1, sum: 1 } }]);
  });
});
