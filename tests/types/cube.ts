// Compiled, never run. A line under @ts-expect-error must fail to compile.
import { Cube, type CubeOptions, restore } from 'windrow';

type Same<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

type Text = string | null;
type Value = number | null;

const api = new Cube({
  time: 'ts',
  dimensions: ['route', 'region'],
  duration: '1h',
  step: '1m',
  measures: { requests: 'count()', sizes: 'histogram(bytes, [10])' },
  onStep: ({ route, requests, to }) => [
    typeOf(route).is<Text>(true),
    typeOf(requests).is<Value>(true),
    typeOf(to).is<number>(true),
  ],
  onDrop: ({ key }) => typeOf(key).is<{ route: Text; region: Text }>(true),
});
api.push({ ts: 1, anything: [] });
api.pushMany(new Set([{ ts: 1 }]));
typeOf(api.rows()[0]).is<{ route: Text; region: Text; requests: Value; sizes: number[] }>(true);
typeOf(api.rows({ by: ['route'], measures: ['requests'] })[0]).is<{ route: Text; requests: Value }>(true);
typeOf(api.rows({ by: [], measures: { twice: '2 * requests' }, orderBy: '-twice' })[0]).is<{ twice: Value }>(true);
typeOf(api.total({ where: { route: ['/', 7, null] }, last: '5m' })).is<{ requests: Value; sizes: number[] }>(true);
api.rows({ where: "region == 'eu'", having: 'requests > 1', orderBy: ['-requests', 'route'], limit: 3 });
// @ts-expect-error No such dimension.
api.rows({ by: ['rout'] });
// @ts-expect-error No such dimension.
api.rows({ where: { rout: '/' } });
// @ts-expect-error No such measure.
api.rows({ orderBy: '-request' });
// @ts-expect-error No such measure.
api.rows({ measures: ['request'] });
// @ts-expect-error The rows are not grouped by it.
api.rows({ by: ['route'], orderBy: 'region' });
// @ts-expect-error Only a history has spans.
api.rows({ every: '1m' });
// @ts-expect-error A total has no groups.
api.total({ by: ['route'] });
// @ts-expect-error No such option.
new Cube({ duration: '1m', measures: { n: 'count()' }, stats: ['sum'] });

const shop = new Cube({
  dimensions: { sku: 'item.sku' },
  tiers: { '1d': '5y' },
  measures: { revenue: 'sum(price)' },
});
const [day] = shop.rows({ every: '1d', period: '1w', shift: '1w', fill: 'empty', orderBy: '-from' });
typeOf([day.sku, day.revenue, day.from, day.exact] as const).is<readonly [Text, Value, number, boolean]>(true);
typeOf(new Cube({ partition: '1s', retain: '1d', measures: { n: 'count()' } }).total().to).is<number>(true);
typeOf(new Cube({ size: 9, measures: { top: 'topK(page)' } }).total().top[0].value).is<string>(true);

declare const loaded: CubeOptions;
new Cube(loaded).rows({ by: ['any'], where: { any: 1 }, every: '1d', orderBy: '-other' })[0].other?.toString();
const restored = restore(api.snapshot());
if (restored instanceof Cube) restored.rows({ by: ['route'] });

new Cube({
  dimensions: ['day'],
  tiers: { '1h': '2d' },
  measures: { n: 'count()' },
  alerts: { busy: { when: 'n > 9', last: '1h', where: { day: new Date(0) } } },
  onAlert: ({ row }): number | undefined => row?.from,
});
