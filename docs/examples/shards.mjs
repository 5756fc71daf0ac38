// Worker threads each summarize a shard of a stream. Their snapshots merge into the answer that one pass gives.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { KeyedHistory, restore } from 'windrow';

const ORDERS = 200_000;
const SHARDS = 4;
const START = Date.UTC(2024, 2, 1);

/**
 * Summarizes every `shards`th order of a made-up stream, starting at order number `shard`.
 * @param {{ shard: number, shards: number }} share
 */
function summarize({ shard, shards }) {
  const history = new KeyedHistory({
    partition: '1s',
    retain: '7d',
    stats: ['count', 'sum', 'max', 'approxP99', 'approxDistinct'],
  });
  for (let order = shard; order < ORDERS; order += shards) {
    const product = `product-${(order * order) % 53}`;
    const cents = 100 + ((order * 7919) % 9973);
    history.push(product, cents, START + order * 700);
  }
  return history;
}

/** @param {KeyedHistory} history */
function report(history) {
  return {
    all: history.queryAll().stats,
    lastHour: history.queryAll({ last: '1h' }).stats,
    top: history.top('sum', 3),
  };
}

/** @param {number} shard */
async function summarizeInWorker(shard) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { shard, shards: SHARDS } });
  const [snapshot] = await once(worker, 'message');
  return restore(snapshot);
}

if (isMainThread) {
  const [merged, ...others] = await Promise.all(Array.from({ length: SHARDS }, (_, shard) => summarizeInWorker(shard)));
  for (const other of others) {
    merged.merge(other);
    other.dispose();
  }
  const onePass = summarize({ shard: 0, shards: 1 });
  console.log(JSON.stringify({ merged: report(merged), onePass: report(onePass) }, null, 2));
} else {
  const snapshot = summarize(workerData).snapshot();
  parentPort.postMessage(snapshot, [snapshot.buffer]);
}
