// Compiled, never run. A line under @ts-expect-error must fail to compile.
import type { NatsConnection } from '@nats-io/nats-core';
import type { Cube, Key, KeyedHistory, KeyedWindow } from 'windrow';
import { ingester } from 'windrow/feed';
import { publisher, remote, serve } from 'windrow/nats';
import { typeOf } from '../types/api.js';

export async function publishing(nats: NatsConnection): Promise<void> {
  const out = await publisher(nats, { name: 'a', shards: 8, history: { tiers: { '1m': '2d' }, stats: ['sum'] } });
  out.push('tea', 4.5, Date.now());
  out.pushMany(['tea'], new Float64Array(1));
  ingester({ into: out, key: 'item', value: 'price' });
  typeOf(await out.flush()).is<void>(true);
  // @ts-expect-error it has no dimensions
  out.push({ route: '/' }, 1);

  const window = { duration: '1m', dimensions: ['route'], stats: ['p99'] } as const;
  const requests = await publisher(nats, { name: 'b', shards: 8, window });
  requests.push({ route: '/', other: true }, 1);
  // @ts-expect-error the key lacks its dimension
  requests.push({ path: '/' }, 1);
  // @ts-expect-error shards are on the event clock
  await publisher(nats, { name: 'b', shards: 8, window: { ...window, clock: 'live' } });
  // @ts-expect-error a history keeps no exact quantiles
  await publisher(nats, { name: 'b', shards: 8, history: { partition: '1s', retain: '1h', stats: ['p99'] } });
  // @ts-expect-error it needs a window or a history
  await publisher(nats, { name: 'b', shards: 8 });
}

export async function serving(nats: NatsConnection): Promise<void> {
  const worker = await serve<'sum', string>(nats, {
    name: 'a',
    shards: [0, 1],
    onStep: (step) => typeOf([step.key, step.stats] as const).is<readonly [string, { sum: number }]>(true),
    onError: (error) => typeOf(error.shards).is<number[] | undefined>(true),
  });
  typeOf(worker.counts.badMessages).is<number>(true);
}

export async function asking(nats: NatsConnection): Promise<void> {
  const orders = await remote<KeyedHistory<'sum', 'shop' | 'item'>>(nats, { name: 'a', timeout: '5s' });
  typeOf((await orders.queryAll({ where: { shop: [1, 2] } })).stats).is<{ sum: number }>(true);
  typeOf((await orders.query({ shop: 1, item: 'tea' }, { stats: ['mean'] })).stats).is<{ mean: number }>(true);
  typeOf((await orders.top('sum', 3, { by: ['shop'] }))[0].key).is<{ shop: Key }>(true);
  typeOf((await orders.groups())[0].key).is<{ shop: Key; item: Key }>(true);
  typeOf(await orders.now).is<number>(true);
  // @ts-expect-error max is not kept
  await orders.top('max');
  // @ts-expect-error a function cannot be sent
  await orders.groups({ where: () => true });
  // @ts-expect-error it is no window
  await orders.readAll();

  const latency = await remote<KeyedWindow<'p99'>>(nats, { name: 'b' });
  typeOf(await latency.read('tea')).is<{ p99: number }>(true);

  const unnamed = await remote(nats, { name: 'c' });
  typeOf((await unnamed.top('sum', 10, { last: '1h' }))[0].value).is<number>(true);
  typeOf((await unnamed.query({ route: '/' })).stats.sum).is<number>(true);
  typeOf((await unnamed.readAll({ where: { status: 500 } })).median).is<number>(true);
}

export async function cubes(nats: NatsConnection): Promise<void> {
  const cube = { dimensions: ['route', 'region'], duration: '1h', measures: { requests: 'count()' } } as const;
  const out = await publisher(nats, { name: 'd', shards: 8, cube });
  out.push({ route: '/', region: 'eu' });
  // @ts-expect-error a cube takes records
  out.push('tea', 1);
  // @ts-expect-error no shard could look at an alert
  await publisher(nats, { name: 'd', shards: 8, cube: { ...cube, alerts: {} } });

  await serve<typeof cube.measures, 'route'>(nats, {
    name: 'd',
    onStep: (row) => typeOf(row.requests).is<number | null>(true),
  });

  const api = await remote<Cube<typeof cube.measures, 'route' | 'region'>>(nats, { name: 'd' });
  const [row] = await api.rows({ by: ['route'], orderBy: '-requests' });
  typeOf(row).is<{ route: string | null; requests: number | null }>(true);
  typeOf((await api.total()).requests).is<number | null>(true);
  // @ts-expect-error there is no such measure
  await api.rows({ orderBy: 'reqests' });
  await (await remote(nats, { name: 'd' })).rows({ by: ['route'], every: '1m' });
}
