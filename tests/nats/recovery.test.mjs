import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kvm } from '@nats-io/kv';
import { publisher, remote, serve } from 'windrow/nats';
import { START, until, withServer } from './support/checks.mjs';
import { ORDERS, startTraffic } from './support/traffic.mjs';
import { forkWorker } from './support/worker.mjs';

const site = withServer();

const nextOn = (subject) => new Promise((callback) => site.nats.subscribe(subject, { max: 1, callback }));

async function subjectsOfObjects(name) {
  const { state } = await site.streams.info(`OBJ_windrow-${name}`, { subjects_filter: '>' });
  return Object.keys(state.subjects ?? {});
}

test('workers that are killed at any moment lose nothing, double nothing, and leave nothing for long', async (t) => {
  const name = site.newName();
  const out = await publisher(site.nats, { name, shards: 2, ...ORDERS });
  const traffic = startTraffic(out, 12_000);
  t.after(traffic.stop);
  const start = () => forkWorker(site.server.address, { name, checkpoint: '50ms' });
  const moments = {
    'amid the chunks of a checkpoint': () => nextOn(`$O.windrow-${name}.C.>`),
    'between an object and its pointer': () => nextOn(`$O.windrow-${name}.M.>`),
    'as a pointer moves': () => nextOn(`$KV.windrow-${name}.checkpoint.*`),
    'while it replays': () => nextOn('$JS.API.CONSUMER.MSG.NEXT.>'),
    'at some other time': (worker) => worker.ready.then(() => sleep(Math.random() * 300)),
  };
  for (const moment of Object.values(moments)) {
    const worker = start();
    await moment(worker);
    await worker.kill();
  }
  // As a writer leaves them, in case no kill came early enough.
  await site.js.publish(`$O.windrow-${name}.C.abandoned`, 'chunk');
  const worker = start();
  t.after(worker.kill);
  await worker.ready;
  await traffic.check(await remote(site.nats, { name, timeout: '30s' }));

  // Two objects for each shard stay, each with a subject for its chunks and one for its description.
  await until(async () => {
    out.push('tea', 1, START);
    await sleep(500);
    return (await subjectsOfObjects(name)).length === 8;
  }, 40_000);
  await out.close();
});

test('with two workers on a shard, questions go on being answered when either is killed', async (t) => {
  const name = site.newName();
  const out = await publisher(site.nats, { name, shards: 3, ...ORDERS });
  const shards = await remote(site.nats, { name, timeout: '30s' });
  const traffic = startTraffic(out, 500);
  const workers = [0, 1].map(() => forkWorker(site.server.address, { name, checkpoint: '100ms' }));
  t.after(() => Promise.all([traffic.stop(), ...workers.map((worker) => worker.kill())]));
  await Promise.all(workers.map((worker) => worker.ready));
  for (let i = 0; i < 40; i++) {
    const flushed = traffic.count;
    await out.flush();
    const answers = Array.from({ length: 4 }, () => shards.queryAll());
    if (i === 20) await nextOn(`windrow.${name}.ask.*.*`).then(workers[0].kill);
    for (const { stats } of await Promise.all(answers))
      assert.ok(stats.count >= flushed && stats.count <= traffic.count);
  }
  await traffic.check(shards);
  await out.close();
});

test('a replay gives the same state whenever it runs, since the publisher stamps events', async (t) => {
  const { name, out, worker, shards } = await site.open(t, {
    window: { duration: '200ms', stats: ['count', 'timeOfMax'] },
  });
  const before = Date.now();
  out.pushMany(['a', 'b', 'c'], [1, 2, 3]);
  out.push('d', 4);
  await out.close();
  const first = await shards.groups();
  assert.equal(first.length, 4);
  assert.ok(first.every(({ stats }) => stats.timeOfMax >= before && stats.timeOfMax <= Date.now()));
  await worker.close();
  await site.streams.purge(`KV_windrow-${name}`, { filter: `$KV.windrow-${name}.checkpoint.*` });
  await sleep(300);
  const second = await serve(site.nats, { name });
  assert.deepEqual(await shards.groups(), first);
  await second.close();
});

test('a checkpoint waits for what onStep has promised, so that a step is heard at least once', async (t) => {
  const steps = [];
  let finish;
  const onStep = (step) => new Promise((resolve) => (steps.push(step), (finish = resolve)));
  const { name, out, worker } = await site.open(
    t,
    { shards: 1, window: { duration: 10, step: 10, stats: ['sum'] } },
    { onStep, checkpoint: '20ms' },
  );
  out.pushMany(['a', 'a'], [1, 2], [0, 10]);
  await until(() => steps.length === 1);
  await sleep(200);
  const stepsOfNewWorker = async () => {
    const heard = [];
    await (await serve(site.nats, { name, onStep: (step) => heard.push(step) })).close();
    return heard;
  };
  assert.deepEqual(await subjectsOfObjects(name), []);
  assert.deepEqual(await stepsOfNewWorker(), [{ key: 'a', from: 0, to: 10, stats: { sum: 1 } }]);
  finish();
  await worker.close();
  assert.deepEqual(await stepsOfNewWorker(), []);
});

/** One shard with the values 1, 2, 4 and 8, a message each, and checkpoints after the first two. */
async function stoppedShard(t) {
  const { name, out, worker, shards } = await site.open(t, { shards: 1, ...ORDERS });
  await worker.close();
  for (const value of [1, 2, 4, 8]) {
    out.push('tea', value, START);
    await out.flush();
    if (value <= 2) await (await serve(site.nats, { name })).close();
  }
  const errors = [];
  async function sumOfNewWorker() {
    const next = await serve(site.nats, { name, onError: (error) => errors.push(error) });
    return (await shards.queryAll().finally(() => next.close())).stats.sum;
  }
  return { name, out, shards, errors, sumOfNewWorker, stream: `windrow-${name}-0` };
}

test('a stream may lose what the checkpoint has', async (t) => {
  const { stream, sumOfNewWorker } = await stoppedShard(t);
  await site.streams.purge(stream, { seq: 3 });
  assert.equal(await sumOfNewWorker(), 15);
});

for (const [title, damage, message] of [
  [
    'its start',
    ({ stream }) => site.streams.purge(stream, { seq: 4 }),
    /no longer has message 3, which follows the checkpoint/,
  ],
  ['everything', ({ stream }) => site.streams.purge(stream), /no longer has message 3/],
  ['its last message', ({ stream }) => site.streams.deleteMessage(stream, 4), /no longer has message 4/],
  ['its existence', ({ stream }) => site.streams.delete(stream), /has been deleted/],
  [
    'its identity',
    async ({ name, stream }) => {
      await site.streams.delete(stream);
      await site.streams.add({ name: stream, subjects: [`windrow.${name}.events.0`] });
    },
    /deleted and made again/,
  ],
  [
    'its start, with no checkpoint',
    async ({ name, stream }) => {
      await (await new Kvm(site.nats).open(`windrow-${name}`)).delete('checkpoint.0');
      await site.streams.purge(stream, { seq: 2 });
    },
    /no longer has message 1, which is needed for want of a checkpoint/,
  ],
]) {
  test(`a worker refuses a stream that has lost ${title}, and says why`, async (t) => {
    const shard = await stoppedShard(t);
    await damage(shard);
    await assert.rejects(shard.sumOfNewWorker(), { code: 'WINDROW_STREAM_GAP', shards: [0], message });
  });
}

test('a damaged checkpoint is reported, passed over and replaced', async (t) => {
  const { name, errors, sumOfNewWorker } = await stoppedShard(t);
  const objects = `OBJ_windrow-${name}`;
  const { state } = await site.streams.info(objects);
  // The newest object's one chunk comes just before its description.
  await site.streams.deleteMessage(objects, state.last_seq - 1);
  assert.equal(await sumOfNewWorker(), 15);
  assert.equal(await sumOfNewWorker(), 15);
  assert.deepEqual(
    errors.map(({ code }) => code),
    ['WINDROW_BAD_SNAPSHOT'],
  );
});

test('a running worker whose stream is deleted says so, and stops answering for that shard', async (t) => {
  const { name, worker, shards, errors } = await site.open(t, { shards: 2, ...ORDERS });
  await site.streams.delete(`windrow-${name}-1`);
  await until(() => errors.length > 0);
  assert.equal(errors[0].code, 'WINDROW_STREAM_GAP');
  assert.deepEqual(worker.shards, [0]);
  await assert.rejects(shards.queryAll(), { code: 'WINDROW_SHARD_MISSING', shards: [1] });
});
