import { Cube, restore } from 'windrow';
import { ingester } from 'windrow/feed';
import { useCube, useRows } from 'windrow/react';
import { keep } from 'windrow/store';
import { openCube, remote, type WorkerLike } from 'windrow/worker';

declare const worker: WorkerLike;
const options = { dimensions: ['product', 'region'], duration: '1h', measures: { revenue: 'sum(price)' } } as const;

export async function inWorker(): Promise<[string | null, number | null, number]> {
  const orders = openCube(worker, { cube: options, feed: { address: 'wss://example.com', id: 'id' } });
  // @ts-expect-error: there is no such measure.
  orders.subscribe({ orderBy: '-revenu' }, () => {});
  // @ts-expect-error: the rows are not by region.
  orders.subscribe({ by: ['product'] }, (rows) => rows[0].region);
  const [{ product, revenue }] = await orders.rows({ by: ['product'] });
  return [product, revenue, await remote<{ add(n: number): number }>(worker).call('add', 1)];
}

export async function saved(): Promise<number | null> {
  const create = () => new Cube(options);
  const kept = await keep('orders', {
    open: (bytes) => (bytes ? restore<ReturnType<typeof create>>(bytes) : create()),
    start: (cube, state) => ingester({ into: [cube], state }),
  });
  kept.source?.('{}');
  return kept.object.total().revenue;
}

export function useRevenue(): [number | null, string | null] {
  const [here, there] = [useCube(() => new Cube(options)), useCube(() => openCube(worker, { cube: options }))];
  // @ts-expect-error: there is no such measure.
  useRows(here, { orderBy: 'revenu' });
  // @ts-expect-error: the rows are not by region.
  void useRows(there, { by: ['product'] }).rows[0].region;
  return [useRows(here, { last: '5m' }).rows[0].revenue, useRows(there, { by: ['product'] }).rows[0].product];
}
