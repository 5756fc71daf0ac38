import assert from 'node:assert/strict';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { KeyedHistory, memoryUsage } from 'windrow';
import { publisher, remote, serve } from 'windrow/nats';
import { connectTo, startServer } from '../nats/support/server.mjs';
import { forkWorker } from '../nats/support/worker.mjs';
import { atLeast, counted, duration, rounded, size } from './harness/rows.mjs';

const START = Date.UTC(2024, 2, 1);
const HISTORY = { tiers: { '1m': '2h', '1h': '7d', '1d': '1y' }, stats: ['count', 'sum', 'min', 'max'] };
const RUNS = 3;

const keysOf = (count) => Array.from({ length: count }, (_, i) => `customer-${i}`);
const keyAt = (keys, i) => keys[(i * 7919) % keys.length];
const perSecond = (rate) => `${rounded(rate)} /s`;

/** Each run has a server of its own. Gives the median. */
async function median(measure) {
  const figures = [];
  for (let run = 0; run < RUNS; run++) figures.push(await withServer(measure));
  return figures.sort((a, b) => a - b)[RUNS >> 1];
}

async function withServer(use) {
  const server = await startServer();
  const nats = await connectTo(server.address);
  try {
    return await use(nats, server);
  } finally {
    await nats.close();
    await server.stop();
  }
}

async function millisecondsOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function publishAll(out, keys, events, spacing) {
  for (let i = 0; i < events; i++) {
    out.push(keyAt(keys, i), i % 1000, START + i * spacing);
    // As events that come from a socket would, it lets the connection work.
    if (i % 10_000 === 0) await new Promise(setImmediate);
  }
  await out.flush();
}

/** Events a second, from the first `push` to an answer that has them all. Publisher, worker and remote share a thread. */
const inColumns = (keyCount) => async (nats) => {
  const [name, keys, events] = ['bench', keysOf(keyCount), 2_000_000];
  const out = await publisher(nats, { name, shards: 4, history: HISTORY });
  const worker = await serve(nats, { name });
  const shards = await remote(nats, { name, timeout: '1m' });
  const ms = await millisecondsOf(async () => {
    await publishAll(out, keys, events, 0.1);
    assert.equal((await shards.queryAll()).stats.count, events);
  });
  await Promise.all([out.close(), worker.close(), shards.close()]);
  return (1000 * events) / ms;
};

/** The same with a JSON message for each event, of which up to 1,000 await their acknowledgement at once. */
const asJson = (keyCount) => async (nats) => {
  const [js, keys, events] = [jetstream(nats), keysOf(keyCount), 50_000];
  await (await jetstreamManager(nats)).streams.add({ name: 'json', subjects: ['json'] });
  const history = new KeyedHistory(HISTORY);
  const messages = await (await js.consumers.get('json')).consume({ max_messages: 1000 });
  async function consume() {
    for await (const message of messages) {
      const { key, value, time } = message.json();
      history.push(key, value, time);
      if (message.seq === events) return;
    }
  }
  let next = 0;
  async function produce() {
    for (let i; (i = next++) < events;) {
      await js.publish('json', JSON.stringify({ key: keyAt(keys, i), value: i % 1000, time: START + i * 0.1 }));
    }
  }
  const ms = await millisecondsOf(async () => {
    await Promise.all([consume(), ...Array.from({ length: 1000 }, produce)]);
    assert.equal(history.queryAll().stats.count, events);
  });
  history.dispose();
  return (1000 * events) / ms;
};

const throughputRows = (keyCount) => [
  {
    name: `publisher to answer, ${counted(keyCount)} keys`,
    unit: '/s',
    target: atLeast(500_000),
    measure: async () => ({ cells: [''], figure: await median(inColumns(keyCount)) }),
  },
  {
    name: `against a JSON message for each event, ${counted(keyCount)} keys`,
    target: atLeast(20),
    async measure() {
      const [columns, json] = [await median(inColumns(keyCount)), await median(asJson(keyCount))];
      return { cells: [`${perSecond(columns)} against ${perSecond(json)}`], figure: columns / json };
    },
  },
];

const [SHARD_KEYS, SHARD_EVENTS] = [100_000, 2_000_000];

/** One shard whose keys each have 20 events over a day, in as many cells. */
const ofShard = (measure) => () =>
  withServer(async (nats, server) => {
    const out = await publisher(nats, { name: 'bench', shards: 1, history: HISTORY });
    await publishAll(out, keysOf(SHARD_KEYS), SHARD_EVENTS, 86_400_000 / SHARD_EVENTS);
    await out.close();
    const { streams } = await jetstreamManager(nats);
    const bytesIn = async (stream) => (await streams.info(stream)).state.bytes;
    async function recover() {
      const times = [];
      for (let run = 0; run < RUNS; run++) {
        const worker = forkWorker(server.address, { name: 'bench', checkpoint: '1h' });
        times.push(await worker.ready.finally(worker.kill));
      }
      return times.sort((a, b) => a - b)[RUNS >> 1];
    }
    return measure({ nats, bytesIn, recover });
  });

function memoryInUse() {
  globalThis.gc();
  return memoryUsage().used + process.memoryUsage().heapUsed;
}

const shardRows = [
  {
    name: `recover ${counted(SHARD_KEYS)} keys from a checkpoint`,
    unit: 'ms',
    measure: ofShard(async ({ nats, bytesIn, recover }) => {
      const worker = await serve(nats, { name: 'bench', checkpoint: '1h' });
      const writing = duration(1e6 * (await millisecondsOf(() => worker.close())));
      return { cells: [`${size(await bytesIn('OBJ_windrow-bench'))}, written in ${writing}`], figure: await recover() };
    }),
  },
  {
    name: `recover ${counted(SHARD_KEYS)} keys from ${counted(SHARD_EVENTS)} events`,
    unit: 'ms',
    measure: ofShard(async ({ bytesIn, recover }) => ({
      cells: [`${rounded((await bytesIn('windrow-bench-0')) / SHARD_EVENTS)} bytes an event`],
      figure: await recover(),
    })),
  },
  {
    name: `top of ${counted(SHARD_KEYS)} keys`,
    unit: 'ms',
    measure: ofShard(async ({ nats }) => {
      const before = memoryInUse();
      const worker = await serve(nats, { name: 'bench', checkpoint: '1h' });
      const bytes = (memoryInUse() - before) / SHARD_KEYS;
      const shards = await remote(nats, { name: 'bench' });
      const times = [];
      for (let run = 0; run < 9; run++) times.push(await millisecondsOf(() => shards.top('sum', 10, { last: '6h' })));
      await worker.close();
      return { cells: [`${rounded(bytes)} bytes a key`], figure: times.sort((a, b) => a - b)[4] };
    }),
  },
];

/** @type {import('./harness/rows.mjs').Section} */
export default {
  title: 'Shards of a history on one NATS server, on loopback',
  columns: ['detail', 'figure'],
  rows: [...throughputRows(1000), ...throughputRows(100_000), ...shardRows],
};
