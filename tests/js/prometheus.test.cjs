const { register, Registry } = require('prom-client');
const { CustomWindow, KeyedHistory, KeyedWindow, SlidingWindow, TiltedHistory } = require('windrow');
const { expose } = require('windrow/prometheus');
require('./support/matchers.cjs');

/** Gives a function that scrapes, and gives the lines that are not comments. */
function exposed(source, options) {
  const registry = new Registry();
  expose(source, { name: 'm', help: 'A test.', registry, ...options });
  return async () => (await registry.metrics()).split('\n').filter((line) => /^\w/.test(line));
}

test('each statistic is a gauge that is read at the scrape, with times in seconds', async () => {
  const window = new SlidingWindow({ duration: '1m', stats: ['count', 'sum', 'p99.9', 'timeOfMax', 'topK'], k: 1 });
  const scrape = exposed(window);
  window.pushMany([4, 4], [1500, 2000]);
  expect(await scrape()).toEqual(['m_values 2', 'm_summed 8', 'm_p99_9 4', 'm_time_of_max 1.5', 'm_top_k{item="4"} 2']);
  window.clear();
  const pending = scrape();
  window.push(1, 0);
  expect([(await scrape())[0], (await pending)[0]]).toEqual(['m_values 1', 'm_values 0']);
});

test('a scrape reads the source once', async () => {
  let now = 0;
  const window = new SlidingWindow({ duration: 100, stats: ['count', 'sum', 'max'], clock: () => now++ });
  const scrape = exposed(window);
  const before = now;
  await scrape();
  expect(now - before).toBe(1);
});

test('a histogram has a series for each bucket', async () => {
  const window = new KeyedWindow({ size: 9, stats: ['histogram'], buckets: [0.5, 10] });
  window.pushMany(['a', 'a', 'a'], [0.5, 11, 12]);
  expect(await exposed(window)()).toEqual([
    'm_histograms{key="a",upper="0.5"} 1',
    'm_histograms{key="a",upper="10"} 0',
    'm_histograms{key="a",upper="+Inf"} 2',
  ]);
});

test.each([
  [TiltedHistory, { partition: '1s', retain: '1m' }, [], 'm_summed'],
  [KeyedHistory, { partition: '1s', retain: '1m' }, ['a'], 'm_summed{key="a"}'],
  [SlidingWindow, { duration: '1m' }, [], 'm_summed'],
  [KeyedWindow, { duration: '1m' }, ['a'], 'm_summed{key="a"}'],
])('last narrows a %p', async (Class, options, key, series) => {
  const source = new Class({ stats: ['sum'], ...options });
  source.push(...key, 1, 0);
  source.push(...key, 2, 20_000);
  expect([await exposed(source, { last: '5s' })(), await exposed(source)()]).toEqual([
    [`${series} 2`],
    [`${series} 3`],
  ]);
});

test.each([[[7, '7']], [['7', 7]]])('the keys %j stay apart, and go when they do', async (keys) => {
  const window = new KeyedWindow({ size: 9, stats: ['sum'] });
  const scrape = exposed(window);
  for (const key of keys) window.push(key, key === 7 ? 1 : 2);
  expect(await scrape()).toEqual(['m_summed{key="7"} 1', 'm_summed{key="7",twin="1"} 2']);
  window.delete(7);
  expect(await scrape()).toEqual(['m_summed{key="7"} 2']);
});

test('dimensions whose labels would be one are refused', () => {
  const window = new KeyedWindow({ dimensions: ['statusCode', 'status.code'], size: 1, stats: ['sum'] });
  expect(() => exposed(window)).toBeRefused('INVALID_OPTION', 'status_code');
});

test('a source that is disposed of has no series, and does not fail the scrape', async () => {
  const window = new SlidingWindow({ size: 1, stats: ['sum'] });
  const scrape = exposed(window);
  window.dispose();
  expect(await scrape()).toEqual([]);
});

test('gauges go into the global registry all or none, and only their own remover takes them out', () => {
  const publish = (...stats) => expose(new SlidingWindow({ stats }), { name: 'm' });
  const names = () => register.getMetricsAsArray().map(({ name }) => name);
  const remove = publish('max');
  expect(() => publish('min', 'max')).toBeRefused('INVALID_OPTION', 'm_max');
  expect(names()).toEqual(['m_max']);
  remove();
  const removeHeir = publish('max');
  remove();
  expect(names()).toEqual(['m_max']);
  removeHeir();
  expect(names()).toEqual([]);
});

test.each([
  [{ name: 'request-seconds' }, 'INVALID_OPTION', 'name'],
  [{ name: undefined }, 'INVALID_OPTION', 'name'],
  [{ help: '' }, 'INVALID_OPTION', 'help'],
  [{ registry: null }, 'INVALID_OPTION', 'registry'],
  [{ registery: register }, 'UNKNOWN_OPTION', "'registry'"],
  [{ last: 'soon' }, 'INVALID_DURATION', 'last'],
])('%j is refused at once', (options, code, words) => {
  expect(() => exposed(new KeyedHistory({ partition: 1, retain: 9 }), options)).toBeRefused(code, words);
});

test('only a window or history is taken', () => {
  const custom = new CustomWindow({ empty: () => 0, unit: Number, combine: Math.max, finalize: Number });
  for (const source of [custom, {}, undefined])
    expect(() => exposed(source)).toBeRefused('INVALID_ARGUMENT', 'KeyedWindow');
});
