import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { publisher, remote } from 'windrow/nats';
import { until } from './support/checks.mjs';
import { connectTo, startCluster } from './support/server.mjs';
import { ORDERS, startTraffic } from './support/traffic.mjs';
import { forkWorker } from './support/worker.mjs';

test('in a cluster of three, the death of a leader or of the host of a consumer loses and doubles nothing', async (t) => {
  const servers = await startCluster();
  const addresses = servers.map((server) => server.address);
  const nats = await connectTo(addresses);
  const manager = await jetstreamManager(nats, { checkAPI: false, timeout: 6000 });
  const [name, stream] = ['orders', 'windrow-orders-0'];
  let [worker, traffic] = [];
  t.after(async () => {
    traffic?.stop();
    await Promise.all([worker?.kill(), nats.close()]);
    await Promise.all(servers.map((server) => server.stop()));
  });
  // They race to create it.
  const [out, ...rivals] = await Promise.all(
    [0, 1, 2, 3].map(() => publisher(nats, { name, shards: 3, timeout: '60s', ...ORDERS })),
  );
  await Promise.all(rivals.map((rival) => rival.close()));
  assert.equal((await manager.streams.info(stream)).config.num_replicas, 3);
  const shards = await remote(nats, { name, timeout: '60s' });
  const startWorker = () => (worker = forkWorker(addresses, { name, checkpoint: '200ms' })).ready;
  await startWorker();
  traffic = startTraffic(out, 2000);

  const isHealthy = async () => {
    const infos = await manager.streams
      .list()
      .next()
      .catch(() => []);
    const isCurrent = ({ cluster }) => cluster?.leader && cluster.replicas?.filter((it) => it.current).length === 2;
    return infos.length === 5 && infos.every(isCurrent);
  };
  const leaderOfStream = async () => (await manager.streams.info(stream)).cluster.leader;
  const hostOfConsumer = async () => (await manager.consumers.list(stream).next()).at(-1).cluster.leader;

  for (const choose of [leaderOfStream, hostOfConsumer]) {
    await until(isHealthy, 60_000);
    await sleep(500);
    // A list of consumers waits four seconds for any that died with a server, and may fail.
    let chosen;
    await until(async () => (chosen = await choose().catch(() => undefined)), 60_000);
    const victim = servers.find((server) => server.name === chosen);
    await victim.kill();
    await sleep(200);
    const flushed = traffic.count;
    await out.flush();
    assert.ok((await shards.queryAll()).stats.count >= flushed);
    if (choose === leaderOfStream) await victim.start();
  }
  // A worker recovers while a server is down.
  await worker.kill();
  await startWorker();
  await traffic.check(shards);
  await out.close();
});
