import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import cluster from 'node:cluster';
import { once } from 'node:events';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { AggregatorRegistry, Registry } from 'prom-client';
import { Cube, KeyedHistory, KeyedWindow, SlidingWindow } from 'windrow';
import { expose } from 'windrow/prometheus';
import { EVERY } from '../js/support/stat-names.cjs';
import { scrapedByPrometheus } from './server.mjs';

const START = Date.UTC(2025, 2, 3);
const STATS = [...EVERY, 'histogram'];
const ODD_TEXT = ['a"b\\n\n', '} 1\n# TYPE x counter', ' grün 🌾\r\t', '\0', '__proto__'];
const ODD_LABELS = {
  statusCode: 'status_code',
  'http.route': 'http_route',
  __name__: 'name',
  le: 'key_le',
  quantile: 'key_quantile',
  job: 'key_job',
  instance: 'key_instance',
  twin: 'key_twin',
  item: 'key_item',
  '2xx': 'key_2xx',
  地区: 'u5730_u533a',
};

const registry = new Registry();
function published(name, source, options) {
  expose(source, { name, help: 'Two\nlines, and a \\.', registry, ...options });
  return source;
}

const every = published('every', new SlidingWindow({ duration: '1m', stats: STATS, buckets: [2, 5] }));
every.pushPairs(
  [1, 4, 4, 9, 3],
  [2, 1, 5, 3, 8],
  [0, 1500, 2000, 3000, 4000].map((time) => START + time),
);
published('empty', new SlidingWindow({ duration: '1m', stats: STATS, buckets: [2, 5] }));

const keys = published('keys', new KeyedWindow({ size: 9, stats: ['max'] }));
[...ODD_TEXT, 7, '7', '\ud800', '\ud801', ''].forEach((key, i) => keys.push(key, i));

const named = published('named', new KeyedWindow({ dimensions: Object.keys(ODD_LABELS), size: 9, stats: ['topK'] }));
named.push(Object.fromEntries(Object.entries(ODD_LABELS)), 'tea');

const history = new KeyedHistory({ dimensions: ['a', 'b'], partition: '1s', retain: '1h', stats: ['sum'] });
published('past', history, { last: '1m' }).push({ a: 'x,b:y', b: 'z' }, 100, START);
history.push({ a: 'x,b:y', b: 'z' }, 1, START + 120_000);
history.push({ a: 'x', b: 'y,b:z' }, 2, START + 120_000);

const requests = new KeyedWindow({
  dimensions: ['route', 'status'],
  duration: '5m',
  stats: ['median', 'histogram'],
  buckets: [10, 20, 100],
});
published('sliced', requests, { by: ['route'], where: { status: [200, 500] }, last: ['1m', '5m'] });
for (const [status, value, time] of [
  [200, 5, 0],
  [200, 12, 200_000],
  [500, 18, 200_000],
  [500, 90, 200_000],
  [404, 99, 200_000],
]) {
  requests.push({ route: '/', status }, value, START + time);
}

const measures = {
  errorRatio: 'mean(status >= 500)',
  latency: 'histogram(ms, [10, 20])',
  paths: 'topK(path, 1)',
  none: 'mean(x)',
};
const cube = new Cube({ dimensions: ['job', 'status'], duration: '5m', measures });
published('cube', cube, { by: ['job'], where: 'status != 404', last: ['1m'] });
cube.pushMany([200, 200, 200, 500, 404].map((status, i) => ({ job: 'api', status, ms: 9 + i, path: '/' })));

const prometheus = await scrapedByPrometheus(registry);
after(() => prometheus.stop());

/** Prometheus takes five seconds to start scraping. The series are compared in the order of their values. */
async function assertScraped(query, expected) {
  const ask = async () => (await prometheus.query(query)).sort((a, b) => a.value - b.value);
  for (let i = 0; i < 150 && !isDeepStrictEqual(await ask(), expected); i++) await sleep(100);
  assert.deepEqual(await ask(), expected, query);
}

const series = (value, labels = {}) => ({ labels, value });

test('promtool has nothing to say of any statistic or label', async () => {
  const { status, stdout, stderr } = spawnSync('promtool', ['check', 'metrics'], {
    input: await registry.metrics(),
    encoding: 'utf8',
  });
  assert.deepEqual({ status, said: stdout + stderr }, { status: 0, said: '' });
});

test('Prometheus stores every line as a series of its own', async () => {
  const lines = (await registry.metrics()).split('\n').filter((line) => /^\w/.test(line));
  await assertScraped('count({__name__=~"(every|empty|keys|named|past|sliced|cube)_.*"})', [series(lines.length)]);
});

test('every number comes back as the window gives it', async () => {
  const stored = await prometheus.query(
    'label_replace({__name__=~"every_.*",le="",item=""}, "stat", "$1", "__name__", "every_(.*)")',
  );
  const simplified = (name) => name.replaceAll(/[_.]/g, '').toLowerCase();
  const { count, sum, timeOfMin, timeOfMax, ...others } = every.read();
  const expected = { ...others, values: count, summed: sum, timeOfMin: timeOfMin / 1000, timeOfMax: timeOfMax / 1000 };
  assert.deepEqual(
    new Map(stored.map(({ labels, value }) => [simplified(labels.stat), value])),
    new Map(
      Object.entries(expected).flatMap(([stat, value]) =>
        typeof value === 'number' ? [[simplified(stat), value]] : [],
      ),
    ),
  );
  await assertScraped('empty_mean', [series(NaN)]);
  await assertScraped('every_bucket{le="5"}', [series(4, { le: '5' })]);
  await assertScraped('every_top_k > 1', [series(2, { item: '4' })]);
});

test('keys stay text, and those with one spelling stay apart', async () => {
  const twins = ['7', '\ufffd'].flatMap((key) => [{ key }, { key, twin: '1' }]);
  const labels = [...ODD_TEXT.map((key) => ({ key })), ...twins, {}];
  await assertScraped(
    'keys_max',
    labels.map((each, i) => series(i, each)),
  );
  await assertScraped('past_summed', [series(1, { a: 'x,b:y', b: 'z' }), series(2, { a: 'x', b: 'y,b:z' })]);
});

test('any dimension makes a valid label', async () => {
  const labels = Object.fromEntries(Object.values(ODD_LABELS).map((label) => [label, label]));
  await assertScraped('named_top_k', [series(1, { ...labels, item: 'tea' })]);
});

test('later scrapes follow the window', async () => {
  keys.clear();
  keys.push('new', Infinity);
  await assertScraped('keys_max', [series(Infinity, { key: 'new' })]);
});

test('each slice and span is a series, and histogram_quantile reads its buckets', async () => {
  const [short, long] = ['1m', '5m'].map((window) => ({ route: '/', window }));
  await assertScraped('sliced_median', [series(15, long), series(18, short)]);
  await assertScraped('histogram_quantile(0.5, sliced_bucket)', [series(15, long), series(17.5, short)]);
});

test("a cube's measures come back, and a null has no series", async () => {
  const labels = { key_job: 'api', window: '1m' };
  await assertScraped('cube_error_ratio', [series(0.25, labels)]);
  await assertScraped('histogram_quantile(0.75, cube_latency_bucket)', [series(15, labels)]);
  await assertScraped('cube_paths', [series(4, { ...labels, item: '/' })]);
  await assertScraped('cube_none', []);
});

test('a stream that stops has no series after its span, until it carries on', async () => {
  const window = published('stops', new SlidingWindow({ duration: '1s', stats: ['max'] }));
  const pushing = setInterval(() => window.push(7, START), 100);
  await assertScraped('stops_max', [series(7)]).finally(() => clearInterval(pushing));
  await assertScraped('stops_max', []);
  window.push(8, START - 500);
  assert.match(await registry.metrics(), /^stops_max 8$/m);
});

test('a span that the cells cannot give is refused', () => {
  const hourly = new KeyedHistory({ tiers: { '1h': '1d' } });
  assert.throws(() => published('hourly', hourly, { last: '1m' }), { code: 'WINDROW_INEXACT' });
});

test("a cluster's figures are those of all its events, and what cannot be joined is left out", async (t) => {
  const aggregator = new AggregatorRegistry();
  cluster.setupPrimary({ exec: fileURLToPath(new URL('worker.mjs', import.meta.url)), execArgv: [] });
  const workers = ['[1, 2]', '[9]', '[]'].map((VALUES) => cluster.fork({ VALUES }));
  t.after(() => workers.forEach((worker) => worker.kill()));
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  assert.deepEqual((await aggregator.clusterMetrics()).match(/^joined.*/gm), [
    ...['joined_values 3', 'joined_summed 12', 'joined_min 1', 'joined_max 9'],
    ...['joined_bucket{le="5"} 2', 'joined_bucket{le="+Inf"} 3'],
  ]);
});
