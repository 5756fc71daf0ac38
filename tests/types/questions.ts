// Compiled, never run. A line under @ts-expect-error must fail to compile.
import { KeyedHistory, KeyedWindow, restore, SlidingWindow } from 'windrow';

type Same<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

type Request = { route: string | number; status: string | number };

const window = new KeyedWindow({
  dimensions: ['route', 'status'],
  duration: '5m',
  stats: ['mean', 'p99', 'histogram'],
  buckets: [10, 100],
  onDrop: ({ key, reason }) => [typeOf(key).is<Request>(true), typeOf(reason).is<'late' | 'ahead'>(true)],
});
window.push({ route: '/', status: 200, ms: 3 }, 3);
window.replaceLast({ route: '/', status: 200 }, 4);
typeOf(window.keys()).is<Request[]>(true);
typeOf(window.now).is<number>(true);
typeOf(window.readAll({ where: { status: [500, 503] }, last: '1m' }).histogram).is<number[]>(true);
typeOf(window.readAll({ stats: ['sum', 'median', 'count'] })).is<{ sum: number; median: number; count: number }>(true);
typeOf(window.groups({ by: ['route'] })[0].key).is<{ route: string | number }>(true);
typeOf(window.groups({ where: (key) => key.status === 200 })[0].key).is<Request>(true);
typeOf(window.top('p99', 3, { by: ['status'] })[0].key).is<{ status: string | number }>(true);
window.top('count', 3, { stats: ['count'] });
window.merge(restore<typeof window>(window.snapshot(), { onDrop: ({ key }) => typeOf(key).is<Request>(true) }));
// @ts-expect-error a field is absent
window.push({ route: '/' }, 1);
// @ts-expect-error a key has fields
window.read('/');
// @ts-expect-error there is no such dimension
window.readAll({ where: { stauts: 200 } });
// @ts-expect-error there is no such dimension
window.groups({ by: ['method'] });
// @ts-expect-error max does not follow from what is kept
window.readAll({ stats: ['max'] });
// @ts-expect-error a histogram is no number
window.top('histogram');
// @ts-expect-error it is read-only
window.now = 0;

const plain = new KeyedWindow({
  gap: '30m',
  stats: ['sum'],
  onStep: ({ key }) => typeOf(key).is<string | number>(true),
});
typeOf(plain.groups({ where: (key) => key !== 'tea' })[0].key).is<string | number>(true);
// @ts-expect-error it has no dimensions
plain.groups({ by: ['route'] });
// @ts-expect-error it has no dimensions
plain.readAll({ where: { route: '/' } });
// @ts-expect-error their keys and statistics differ
plain.merge(window);

const history = new KeyedHistory({
  dimensions: ['route', 'status'],
  tiers: { '1m': '1d' },
  stats: ['approxP99', 'histogram'],
  buckets: [10],
  counter: true,
});
typeOf(history.queryAll({ where: { route: '/' }, stats: ['approxP50'] }).stats).is<{ approxP50: number }>(true);
typeOf(history.seriesAll({ every: '1m' }).histogram).is<number[][]>(true);
typeOf(history.groups({ by: ['route'], period: '1d', ago: 1 })[0].exact).is<boolean>(true);
// @ts-expect-error a sketch gives no exact quantile
history.queryAll({ stats: ['p99'] });
// @ts-expect-error there is no such dimension
history.top('approxP99', 3, { by: ['method'] });

const average = new SlidingWindow({ decay: { span: 12, adjust: false }, stats: ['std'] });
typeOf(average.read({ stats: ['variance'] })).is<{ variance: number }>(true);
// @ts-expect-error a half-life is text
new SlidingWindow({ decay: { halfLife: 10 }, stats: ['mean'] });
// @ts-expect-error a half-life is always adjusted
new SlidingWindow({ decay: { halfLife: '10s', adjust: false }, stats: ['mean'] });
// @ts-expect-error there is no such divisor
new SlidingWindow({ duration: '1m', rateOver: 'window', stats: ['rate'] });
// @ts-expect-error it has no keys
new SlidingWindow({ size: 3, dimensions: ['route'], stats: ['rank'] });
