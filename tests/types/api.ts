// Compiled, never run. A line under @ts-expect-error must fail to compile.
import { CustomWindow, KeyedHistory, KeyedWindow, memoryUsage, restore, rolling } from 'windrow';
import { SlidingWindow, TiltedHistory } from 'windrow';
import { connect, ingester } from 'windrow/feed';

type Same<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;

/** `typeOf(x).is<T>(true)` compiles only if x is exactly a T, and not `any`. */
export declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

const window = new SlidingWindow({ size: 10, stats: ['mean', 'p99.9', 'approxP50'] });
typeOf(window.read()).is<{ mean: number; 'p99.9': number; approxP50: number }>(true);
typeOf(window.get('mean')).is<number>(true);
window.push('12.5', new Date());
window.pushMany(new Float32Array(2));
window.pushMany([1, null, '2', 3n], [1, 2, 3, 4]);
window[Symbol.dispose]();
// @ts-expect-error max was not asked for
window.get('max');
// @ts-expect-error max was not asked for
typeOf(window.read().max);
// @ts-expect-error a boolean is not a value
window.push(true);
// @ts-expect-error there is no such statistic
new SlidingWindow({ size: 10, stats: ['avg'] });
// @ts-expect-error there is no such option
new SlidingWindow({ sise: 10, stats: ['mean'] });

const items = new SlidingWindow({ size: 10, stats: ['topK'] });
typeOf(items.get('topK')[0].count).is<number>(true);

new SlidingWindow({
  duration: '1m',
  step: '1m',
  stats: ['sum'],
  onStep({ from, stats }) {
    typeOf(from).is<number>(true);
    typeOf(stats).is<{ sum: number }>(true);
  },
});

const keyed = new KeyedWindow({ duration: '5m', stats: ['sum'] });
typeOf(keyed.read('tea')).is<{ sum: number }>(true);
typeOf(keyed.top('sum', 3)[0].value).is<number>(true);
// @ts-expect-error mean was not asked for
keyed.top('mean', 3);
// @ts-expect-error an object is not a key
keyed.push({}, 1);

const history = new TiltedHistory({ partition: '1s', retain: '1d' });
typeOf(history.query().stats).is<{ count: number; sum: number; min: number; max: number }>(true);
typeOf(history.series({ points: 10 }).max).is<(number | null)[]>(true);
typeOf(history.query({ last: '1h' }).bounds.sum[0]).is<number>(true);
// @ts-expect-error mean was not asked for
typeOf(history.series().mean);
// @ts-expect-error exact quantiles do not merge
new TiltedHistory({ partition: '1s', retain: '1d', stats: ['median'] });

const keyedHistory = new KeyedHistory({ partition: '1s', retain: '1d', stats: ['mean'] });
typeOf(keyedHistory.queryAll().stats).is<{ mean: number }>(true);
// @ts-expect-error sum was not asked for
typeOf(keyedHistory.query('tea').stats.sum);

const columns = rolling([1, 2, 3], { size: 2, stats: ['std'] });
typeOf<Float64Array>(columns.std);
// @ts-expect-error mean was not asked for
typeOf(columns.mean);
// @ts-expect-error topK does not fit in a Float64Array
rolling([1, 2, 3], { size: 2, stats: ['topK'] });

const longest = new CustomWindow(
  {
    empty: () => 0,
    unit: (word: string) => word.length,
    combine: (older, newer) => Math.max(older, newer),
    finalize: (length) => ({ length }),
  },
  { size: 3 },
);
typeOf(longest.read()).is<{ length: number }>(true);
// @ts-expect-error it takes strings
longest.push(1);

const rows = [{ shop: 'east', price: 2, at: new Date() }];
keyed.pushRows(rows, { key: 'shop', value: (row) => row.price, time: 'at' });
// @ts-expect-error a Date is no value
window.pushRows(rows, { value: (row) => row.at });
// @ts-expect-error it has no keys
window.pushRows(rows, { key: 'shop' });

const restored = restore(window.snapshot());
if (restored instanceof TiltedHistory) restored.query();
typeOf(memoryUsage()).is<{ used: number; reserved: number }>(true);

const feed = connect('wss://example.test', { key: 's', value: 'p', into: [window, keyed, history, keyedHistory] });
typeOf(feed.counters.events).is<number>(true);
ingester({ into: [{ target: keyed, key: 'product' }] })('{}');
typeOf(feed.countersByTarget()[0].skipped.late).is<number>(true);
ingester({ into: keyed, key: { route: 'request.path', status: (record) => record.code } });
// @ts-expect-error only what has push can be fed
ingester({ into: 'window' });
