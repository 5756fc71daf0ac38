const { AggregatorRegistry, register, Registry } = require('prom-client');
const { Cube, CustomWindow, KeyedHistory, KeyedWindow, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { ingester } = require('windrow/feed');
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

test('a histogram has a cumulative series for each bucket', async () => {
  const window = new KeyedWindow({ size: 9, stats: ['histogram'], buckets: [0.5, 10] });
  window.pushMany(['a', 'a', 'a'], [0.5, 11, 12]);
  expect(await exposed(window)()).toEqual([
    'm_bucket{key="a",le="0.5"} 1',
    'm_bucket{key="a",le="10"} 1',
    'm_bucket{key="a",le="+Inf"} 3',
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

test.each([
  [KeyedWindow, { duration: '5m' }],
  [KeyedHistory, { tiers: { '1s': '5m' } }],
])('by, where and a list of spans slice a %p', async (Class, options) => {
  const source = new Class({ dimensions: ['window', 'status'], stats: ['mean'], ...options });
  source.push({ window: 'a', status: 200 }, 10, 0);
  source.push({ window: 'a', status: 201 }, 20, 100_000);
  source.push({ window: 'a', status: 500 }, 90, 100_000);
  expect(await exposed(source, { by: ['window'], where: { status: [200, 201] }, last: [60_000, '5m'] })()).toEqual([
    'm_mean{key_window="a",window="60000ms"} 20',
    'm_mean{key_window="a",window="5m"} 15',
  ]);
  expect(await exposed(source, { by: [] })()).toEqual(['m_mean 40']);
  expect(await exposed(source, { where: ({ status }) => status > 499 })()).toEqual([
    'm_mean{window="a",status="500"} 90',
  ]);
});

test('where keeps a key that only holds a value', async () => {
  const window = new KeyedWindow({ dimensions: ['room'], duration: '1m', stats: ['timeWeightedMean'] });
  window.pushMany([{ room: 'hall' }, { room: 'shed' }], [19, 4], [0, 600_000]);
  expect(await exposed(window, { where: { room: 'hall' } })()).toEqual(['m_time_weighted_mean{room="hall"} 19']);
});

test.each([
  [{ by: ['rout'] }, 'INVALID_ARGUMENT', "'route'"],
  [{ by: 'route' }, 'INVALID_ARGUMENT', 'array'],
  [{ where: { status: 1 } }, 'INVALID_ARGUMENT', 'status'],
  [{ last: ['1m', '1h'] }, 'INVALID_ARGUMENT', 'longer'],
  [{ last: ['1m', '60s'] }, 'INVALID_OPTION', 'different spans'],
  [{ last: [] }, 'INVALID_OPTION', 'different spans'],
])('the question %j is refused before there are events', (options, code, words) => {
  const window = new KeyedWindow({ dimensions: ['route'], duration: '5m', stats: ['sum'] });
  expect(() => exposed(window, options)).toBeRefused(code, words);
});

test('by is refused where there are no keys', () => {
  expect(() => exposed(new SlidingWindow({ stats: ['sum'] }), { by: [] })).toBeRefused('INVALID_OPTION', 'has none');
});

test.each([
  [{ tiers: { '1h': '2d' } }, ['1h', '2d', '40h30m'], ['1m', '90m', '3d']],
  [{ tiers: { '1m': '1h', '1d': '1y' } }, ['5m', '1h', '7d'], ['90s', '2h']],
  [{ partition: '1h', retain: '2d' }, ['3h'], ['1m', '3d']],
])('a history with %j gives only spans that its cells can', (options, given, refused) => {
  exposed(new TiltedHistory(options), { last: given });
  for (const last of refused) expect(() => exposed(new TiltedHistory(options), { last })).toBeRefused('INEXACT', last);
});

describe('a source that hears nothing', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  test('loses the series of each span that has passed, and keeps its clock', async () => {
    const window = new SlidingWindow({ duration: '5m', stats: ['sum'] });
    const scrape = exposed(window, { last: ['1m', '5m'] });
    window.push(1, 1000);
    jest.advanceTimersByTime(59_000);
    expect(await scrape()).toHaveLength(2);
    jest.advanceTimersByTime(2000);
    expect(await scrape()).toEqual(['m_summed{window="5m"} 1']);
    jest.advanceTimersByTime(240_000);
    expect([await scrape(), window.now]).toEqual([[], 1000]);
  });

  test.each([
    ['a push', (window) => window.push(1, 0)],
    ['a batch', (window) => window.pushMany([1], [0])],
    ['a merge', (window) => window.merge(restore(window.snapshot()))],
    ['a feed', (window) => ingester({ into: window, value: 'v', time: 't' })('{"v":1,"t":0}')],
  ])('counts from %s, however seldom it is scraped', async (_, hear) => {
    const window = new SlidingWindow({ duration: 60_000, stats: ['max'] });
    const scrape = exposed(window);
    window.push(1, 0);
    jest.advanceTimersByTime(50_000);
    hear(window);
    jest.advanceTimersByTime(59_000);
    expect(await scrape()).toEqual(['m_max 1']);
    jest.advanceTimersByTime(2000);
    expect(await scrape()).toEqual([]);
    hear(window);
    expect(await scrape()).toEqual(['m_max 1']);
  });

  test('keeps its series if it has no span, and the remover ends the timer', async () => {
    const [window, registry] = [new SlidingWindow({ size: 1, stats: ['sum'] }), new Registry()];
    const remove = expose(window, { name: 'm', registry });
    jest.advanceTimersByTime(3_600_000);
    expect(await registry.metrics()).toContain('m_summed 0');
    remove();
    jest.runAllTicks();
    expect(jest.getTimerCount()).toBe(0);
  });
});

test("a worker's NaN does not reach the cluster as 0", async () => {
  const sent = [[NaN], [5]].map(async (values) => {
    const [window, registry] = [new SlidingWindow({ stats: ['sum', 'min'] }), new Registry()];
    expose(window, { name: 'm', registry });
    window.pushMany(values);
    return JSON.parse(JSON.stringify(await registry.getMetricsAsJSON()));
  });
  const text = await AggregatorRegistry.aggregate(await Promise.all(sent)).metrics();
  expect(text.match(/^m.*/gm)).toEqual(['m_summed Nan', 'm_min Nan']);
});

describe('a cube', () => {
  const measures = { requests: 'count()', slowest: 'max(ms)', msEach: 'sum(ms) / count(ms)', worstAt: 'timeOfMax(ms)' };

  test.each([{ duration: '1m' }, { tiers: { '1s': '1m' } }])(
    'with %j has a gauge for each measure, and none for null',
    async (kept) => {
      const cube = new Cube({ time: 't', dimensions: ['route', 'status'], measures, ...kept });
      const scrape = exposed(cube, { by: ['route'], where: 'status < 500' });
      const whole = exposed(cube, { by: [] });
      expect([await scrape(), await whole()]).toEqual([[], ['m_requests 0']]);
      cube.pushMany([
        { t: 1500, route: '/', status: 200, ms: 8 },
        { t: 2000, status: 200 },
        { t: 2000, route: '/', status: 500, ms: 90 },
      ]);
      expect(await scrape()).toEqual([
        ...['m_requests{route="/"} 1', 'm_requests{route=""} 1'],
        ...['m_slowest{route="/"} 8', 'm_ms_each{route="/"} 8', 'm_worst_at{route="/"} 1.5'],
      ]);
    },
  );

  test('is joined in a cluster by the kind of each measure', async () => {
    const registry = new Registry();
    expose(new Cube({ size: 1, measures: { ...measures, same: 'requests' } }), { name: 'm', registry });
    expect((await registry.getMetricsAsJSON()).map(({ aggregator }) => aggregator)).toEqual([
      'sum',
      'max',
      'omit',
      'omit',
      'sum',
    ]);
  });

  test('loses its series when it hears nothing', async () => {
    const cube = new Cube({ time: 't', duration: 60_000, measures });
    const scrape = exposed(cube);
    const wall = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
    const silent = await scrape();
    cube.push({ t: 0 });
    const heard = await scrape().finally(() => wall.mockRestore());
    expect([silent, heard]).toEqual([[], ['m_requests 1']]);
  });

  test('is refused if two measures would have one name, or its cells cannot give the span', () => {
    const twins = new Cube({ measures: { aB: 'count()', a_b: 'count()' } });
    expect(() => exposed(twins)).toBeRefused('INVALID_OPTION', 'm_a_b');
    expect(() => exposed(new Cube({ measures, tiers: { '1h': '1d' } }), { last: '1m' })).toBeRefused('INEXACT', '1h');
    const clashing = new Cube({ measures: { h: 'histogram(v, [1])', hBucket: 'count()' }, duration: '1m' });
    expect(() => exposed(clashing)).toBeRefused('INVALID_OPTION', '_h_bucket');
  });
});
