import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { jetstreamManager } from '@nats-io/jetstream';
import { publisher, remote, serve } from 'windrow/nats';
import { START, until, withServer } from './support/checks.mjs';
import { connectThrough } from './support/proxy.mjs';
import { connectTo, freePorts, startServer } from './support/server.mjs';

const site = withServer();
const history = { partition: '1s', retain: '1h' };
const ORDERS = { name: 'orders', shards: 1, history };

async function ownServer(t, config, name) {
  const server = await startServer(config, name);
  const nats = await connectTo(server.address);
  t.after(() => nats.close().then(() => server.stop()));
  return { server, nats };
}

/** A message for each. */
async function pushEach(out, count) {
  for (let i = 0; i < count; i++) {
    out.push('tea', 1, START);
    await out.flush();
  }
}

async function countOf(nats, options) {
  const shards = await remote(nats, { timeout: '30s', ...options });
  return (await shards.queryAll()).stats.count;
}

/** From a publisher through a checkpoint to an answer. */
async function assertWorks(nats, where, storage = {}) {
  const out = await publisher(nats, { ...ORDERS, ...where, ...storage });
  const [options, errors] = [{ name: 'orders', ...where }, []];
  for (let round = 1; round <= 3; round++) {
    await pushEach(out, 40);
    const worker = await serve(nats, { ...options, onError: (error) => errors.push(error) });
    assert.equal(await countOf(nats, options).finally(() => worker.close()), 40 * round);
  }
  await out.close();
  assert.deepEqual(errors, []);
}

// Most of their time is spent waiting.
describe('storage', { concurrency: true }, () => {
  test('a checkpoint knows its last message from one that took its number after a restore', async (t) => {
    const { server, nats } = await ownServer(t);
    const out = await publisher(nats, ORDERS);
    const files = path.join(server.folder, 'data/jetstream/$G/streams/windrow-orders-0');
    const backup = path.join(server.folder, 'backup');
    async function copy(from, to) {
      await server.kill();
      fs.rmSync(to, { recursive: true, force: true });
      fs.cpSync(from, to, { recursive: true });
      await server.start();
    }
    await pushEach(out, 5);
    await copy(files, backup);
    await pushEach(out, 5);
    await (await serve(nats, { name: 'orders' })).close();
    await copy(backup, files);
    await pushEach(out, 8);
    await out.close();
    await assert.rejects(serve(nats, { name: 'orders' }), {
      code: 'WINDROW_STREAM_GAP',
      shards: [0],
      message: /has another message 10 than the shard had/,
    });
  });

  for (const [maxAge, first] of [
    [undefined, 10],
    [Infinity, 1],
    ['1h', 1],
  ]) {
    test(`with maxAge ${maxAge}, checkpoints at 5, 10 and 15 leave the stream from message ${first}`, async (t) => {
      const { name, out, worker } = await site.open(t, { shards: 1, history, maxAge });
      await worker.close();
      for (let round = 0; round < 3; round++) {
        await pushEach(out, 5);
        await (await serve(site.nats, { name })).close();
      }
      assert.equal((await site.streams.info(`windrow-${name}-0`)).state.first_seq, first);

      // The older checkpoint is still enough.
      const objects = `OBJ_windrow-${name}`;
      await site.streams.deleteMessage(objects, (await site.streams.info(objects)).state.last_seq - 1);
      const next = await serve(site.nats, { name, onError() {} });
      assert.equal(await countOf(site.nats, { name }).finally(() => next.close()), 15);
    });
  }

  test('a stream that is trimmed again and again survives the death of its server', async (t) => {
    const { server, nats } = await ownServer(t);
    const out = await publisher(nats, ORDERS);
    let count = 0;
    for (const events of [1, 1, 300_000, 20_000, 200_000, 1]) {
      for (let i = 0; i < events; i++, count++) out.push('tea', 1, START);
      await out.flush();
      await server.kill();
      await server.start();
      await until(() =>
        nats
          .rtt()
          .catch(() => -1)
          .then((ms) => ms >= 0),
      );
      const worker = await serve(nats, { name: 'orders' });
      await worker.close();
      assert.equal(worker.counts.events, count);
    }
    await out.close();
    assert.equal((await (await jetstreamManager(nats)).streams.info('windrow-orders-0')).state.messages, 2);
  });

  test('a replica that falls behind the trim loads a checkpoint', async (t) => {
    const { name, out, worker, shards } = await site.open(t, { shards: 1, history }, { checkpoint: '20ms' });
    const [link, errors] = [await connectThrough(t, site.server), []];
    const slow = await serve(link.nats, { name, onError: (error) => errors.push(error) });
    link.isCut = true;
    let count = 0;
    await until(async () => {
      await pushEach(out, 1);
      return ++count > 10 && (await site.streams.info(`windrow-${name}-0`)).state.first_seq > 5;
    });
    await worker.close();
    link.isCut = false;
    assert.equal((await shards.queryAll().finally(() => slow.close())).stats.count, count);
    assert.deepEqual(errors, []);
  });

  test('a stream at its maxBytes refuses events until a worker has trimmed it, and none is lost', async () => {
    const name = site.newName();
    const out = await publisher(site.nats, { ...ORDERS, name, maxBytes: 2 ** 21, timeout: '5s' });
    for (let i = 0; i < 150_000; i++) out.push('tea', 1, START);
    await assert.rejects(out.flush(), { code: 'WINDROW_CONNECTION', message: /maximum bytes exceeded/ });
    const worker = await serve(site.nats, { name, checkpoint: '200ms' });
    await until(() => worker.counts.events === 150_000).finally(() => worker.close());
    await out.close();
  });

  test('a worker that is closed while its server is down tries one checkpoint, not one for each shard', async (t) => {
    const [{ server, nats }, errors] = [await ownServer(t), []];
    const out = await publisher(nats, { ...ORDERS, shards: 4 });
    for (let key = 0; key < 40; key++) out.push(key, 1, START);
    await out.close();
    const worker = await serve(nats, { name: ORDERS.name, checkpoint: '1h', onError: (error) => errors.push(error) });
    await server.kill();
    await worker.close();
    assert.deepEqual(
      errors.map(({ code, shards }) => [code, shards]),
      [['WINDROW_CONNECTION', [0]]],
    );
  });

  test('a publisher names a stream that has been deleted', async () => {
    const name = site.newName();
    const out = await publisher(site.nats, { ...ORDERS, name, timeout: '5s' });
    await site.streams.delete(`windrow-${name}-0`);
    out.push('tea', 1, START);
    await assert.rejects(out.close(), { code: 'WINDROW_CONNECTION', message: /stream windrow-\S+-0 has been deleted/ });
  });

  test('maxBytes satisfies an account that requires a limit on each stream', async (t) => {
    const { nats } = await ownServer(
      t,
      'no_auth_user: me\naccounts { shop { jetstream { max_bytes_required: true }, users: [{ user: me, password: me }] } }',
    );
    await assert.rejects(publisher(nats, ORDERS), { code: 'WINDROW_CONNECTION', message: /max bytes/ });
    await assertWorks(nats, {}, { maxBytes: 2 ** 22 });
  });

  test('a worker keeps to a limit on the messages of a request', async (t) => {
    const { nats } = await ownServer(t, 'jetstream { store_dir: data, limits { max_request_batch: 25 } }');
    await assertWorks(nats, {});
  });

  test("serve rejects while another has the only consumer, and outwaits a dead worker's", async (t) => {
    const { server, nats } = await ownServer(
      t,
      'no_auth_user: me\naccounts { shop { jetstream { max_consumers: 1 }, users: [{ user: me, password: me }] } }',
    );
    await assertWorks(nats, {});
    const doomed = await connectTo(server.address);
    await serve(doomed, { name: 'orders', onError() {} });
    const out = await publisher(nats, ORDERS);
    await pushEach(out, 1);
    await assert.rejects(serve(nats, { name: 'orders' }), {
      code: 'WINDROW_CONNECTION',
      shards: [0],
      message: /maximum consumers/,
    });
    await doomed.close();
    const worker = await serve(nats, { name: 'orders' });
    assert.equal(await countOf(nats, { name: 'orders' }).finally(() => worker.close()), 121);
    await out.close();
  });

  test('serve rejects if it may not make a consumer, even of an empty stream', async (t) => {
    const { nats } = await ownServer(
      t,
      'no_auth_user: me\nauthorization { users: [{ user: me, password: me, permissions: { publish: { deny: "$JS.API.CONSUMER.>" } } }] }',
    );
    await (await publisher(nats, ORDERS)).close();
    await assert.rejects(serve(nats, { name: 'orders' }), {
      code: 'WINDROW_CONNECTION',
      message: /Permissions Violation/,
    });
  });

  test('a lost race is known by the number that newer servers give it', async (t) => {
    let races = 0;
    const rewrite = (text) => text.replaceAll('"err_code":10071', () => (races++, '"err_code":10164'));
    const { nats } = await connectThrough(t, site.server, { rewrite });
    const [name, errors] = [site.newName(), []];
    const outs = await Promise.all([0, 1, 2, 3].map(() => publisher(nats, { ...ORDERS, name })));
    assert.ok(races > 0);
    await until(async () => {
      races = 0;
      await pushEach(outs[0], 1);
      const workers = await Promise.all(
        [0, 1].map(() => serve(nats, { name, onError: (error) => errors.push(error) })),
      );
      await Promise.all(workers.map((worker) => worker.close()));
      return races > 0;
    });
    await Promise.all(outs.map((out) => out.close()));
    assert.deepEqual(errors, []);
  });

  test("a named leaf node is one server, and reaches its hub's JetStream by domain or apiPrefix", async (t) => {
    const [port] = await freePorts(1);
    const hub = await ownServer(
      t,
      `jetstream { store_dir: data, domain: hub }\nleafnodes { listen: "127.0.0.1:${port}" }`,
      'hub',
    );
    const { nats } = await ownServer(
      t,
      `jetstream { store_dir: data, domain: edge }\nleafnodes { remotes: [{ url: "nats://127.0.0.1:${port}" }] }`,
      'edge',
    );
    assert.equal(nats.info.cluster, 'edge');
    await until(() => jetstreamManager(nats, { domain: 'hub' }).catch(() => false));
    await assertWorks(nats, { name: 'here' });
    await assertWorks(nats, { name: 'there', domain: 'hub' });
    await assertWorks(nats, { name: 'prefixed', apiPrefix: '$JS.hub.API' });
    const names = await (await jetstreamManager(hub.nats)).streams.names().next();
    assert.deepEqual(names.filter((it) => it.endsWith('-0')).sort(), ['windrow-prefixed-0', 'windrow-there-0']);
    for (const [options, message] of [
      [{ replicas: 3 }, /replicas: 3 needs a cluster/],
      [{ domain: 'a.>' }, /domain must be/],
      [{ apiPrefix: '' }, /apiPrefix must be/],
      [{ domain: 'hub', apiPrefix: 'JS' }, /not both/],
    ])
      await assert.rejects(publisher(nats, { ...ORDERS, ...options }), { code: 'WINDROW_INVALID_OPTION', message });
  });
});
