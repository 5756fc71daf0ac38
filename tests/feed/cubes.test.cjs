const { Cube, SlidingWindow } = require('windrow');
const { ingester } = require('windrow/feed');
const { seeded } = require('../js/support/random.cjs');
const { recorder, watch } = require('./support/recorder.cjs');

const T = Date.UTC(2025, 0, 6);
const cubeOf = (options) =>
  new Cube({ ...(!options?.tiers && { duration: '1h' }), measures: { n: 'count()', sum: 'sum(v)' }, ...options });
const feed = (into, options) => watch({ value: undefined, into, ...options });

describe('text gives a cube what push gives it', () => {
  const DEFINITIONS = [
    { time: 't', dimensions: ['k', 'a.b'], measures: { n: 'count()', sum: 'sum(v * 2)', kinds: 'distinct(w)' } },
    {
      time: 't',
      dimensions: { big: 'v > 2' },
      filter: "k != 'x'",
      measures: { top: 'topK(w, 3)', at: "sum(v == 'x')" },
    },
    { time: 't', dimensions: ['v'], missing: ['-', '-999'], measures: { w: 'mean(w)', n: 'count(v)' } },
    { time: 't', tiers: { '1h': '2d' }, timeZone: 'Asia/Tokyo', measures: { sum: 'sum(v)' } },
    { time: 't', timeUnit: 's', dateOrder: 'dmy', measures: { last: 'last(v)', t: 'count(t)' } },
    { measures: { sum: "sum(a['b'] + w)" } },
    { time: 't', timeUnit: 's', duration: '20s', dimensions: ['k'], measures: { sum: 'sum(v)', top: 'topK(w, 2)' } },
  ];
  const VALUES = [1, 2.5, '3', '03', ' 4', '-', '-999', -999, '', 'x', 'é"', null, undefined, true, { b: 1 }, [1]];

  test.each(DEFINITIONS)('%j', (definition) => {
    for (let seed = 0; seed < 4; seed++) {
      const random = seeded(seed);
      const timeAt = (time) => {
        const [iso, number] = [new Date(time).toISOString(), definition.timeUnit ? time / 1000 : time];
        return random.pick([number, number, String(number), iso, iso, iso.slice(0, -1), 'soon', null]);
      };
      const value = () => random.pick(random() < 0.6 ? VALUES.slice(0, 3) : VALUES);
      const records = Array.from({ length: 200 }, (_, i) => {
        const fields = {
          t: timeAt(T + (i - random.pick([0, 0, 0, 30])) * 1000),
          k: value(),
          v: value(),
          w: value(),
          a: { b: value() },
        };
        return Object.fromEntries(random.shuffled(Object.entries(fields)));
      });
      const [pushed, fed, filtered] = [1, 2, 3].map(() => cubeOf(definition));
      const refusals = records.flatMap((record) => {
        try {
          return pushed.push(record) ?? [];
        } catch (error) {
          return error.code;
        }
      });
      for (const [cube, options] of [[fed], [filtered, { filter: () => true }]]) {
        const { ingest, errors } = feed(cube, options);
        for (let i = 0; i < records.length; i += 7) ingest(JSON.stringify(records.slice(i, i + 7)));
        expect([cube.rows(), cube.absent, cube.dropped]).toEqual([pushed.rows(), pushed.absent, pushed.dropped]);
        expect(errors.map(({ code }) => code)).toEqual(refusals);
      }
      for (const cube of [pushed, fed, filtered]) cube.dispose();
    }
  });
});

test('long whole numbers keep their digits as dimensions, items, comparisons and readings', () => {
  const measures = { users: 'distinct(n)', hits: "sum(n == '9007199254740993001')", rise: 'sum(rise(n))' };
  const cube = cubeOf({ time: 't', dimensions: ['k'], measures });
  const record = (n, t) => `{"k":18446744073709551001,"n":900719925474099300${n},"t":${T + t}}`;
  feed(cube).ingest(`[${record(1, 0)},${record(4, 1)}]`);
  expect(cube.rows()).toEqual([{ k: '18446744073709551001', users: 2, hits: 1, rise: 3 }]);
});

test('each record is counted once, by what became of it', () => {
  const cube = cubeOf({ time: 't', filter: 'v != 0' });
  const { ingest, counters, skips, errors } = feed(cube, { id: 'id' });
  const records = [`{"t":${T},"v":1,"id":1}`, `{"t":${T},"v":1,"id":1}`, `{"t":${T},"v":0}`, '{"ack":1}', '"pong"'];
  ingest(
    [...records, '{"v":1}', `{"t":${T},"v":1e999}`, `{"t":${T},"v":"x","id":2}`, `{"t":${T},"v":2,"id":2}`].join('\n'),
  );
  expect([cube.total(), counters]).toMatchObject([
    { n: 2, sum: 3 },
    { events: 2, skipped: 4, invalid: 3 },
  ]);
  expect(skips).toEqual(['duplicate', 'filtered', 'no-value', 'no-value']);
  expect(errors.map(({ line }) => line)).toEqual([6, 7, 8]);
  expect(ingest.countersByTarget()).toMatchObject([
    { events: 2, invalid: 3, skipped: { filtered: 1, 'no-value': 2, duplicate: 1 } },
  ]);
});

test.each([
  ['its dimensions', { dimensions: ['symbol'] }, {}],
  ['a dimension that is a formula', { dimensions: { isA: "symbol == 'A'" } }, {}],
  ["the feed's key", {}, { key: 'symbol' }],
])('ids are scoped by %s', (_, definition, options) => {
  const cube = cubeOf(definition);
  feed(cube, { id: 'id', ...options }).ingest(JSON.stringify([...'ABA'].map((symbol) => ({ symbol, id: 1, v: 1 }))));
  expect(cube.total().n).toBe(2);
});

test('cubes and windows share a feed, each with its own filter', () => {
  const [all, large] = [cubeOf(), cubeOf()];
  const [window, values] = [new SlidingWindow({ size: 9, stats: ['sum'] }), recorder()];
  const into = [all, { target: large, filter: 'v > 5' }, window, { target: values, filter: "side == 'buy'" }];
  const { ingest, counters } = watch({ filter: "type == 'trade'", into });
  ingest('{"type":"trade","v":"2","side":"buy"}\n{"type":"quote","v":100}\n{"type":"trade","v":9}');
  expect([all.total().sum, large.total().sum, window.get('sum'), values.values]).toEqual([11, 9, 11, ['2']]);
  expect(counters).toMatchObject({ events: 2, skipped: 1 });
});

test('a filter that needs a number refuses other text, and one with a wrong name is told', () => {
  const [strict, misspelt] = [watch({ filter: 'size > 0' }), watch({ filter: "tpye == 'a'" })];
  strict.ingest('[{"v":1,"size":"big"},{"v":2,"size":"1"}]');
  misspelt.ingest(JSON.stringify(Array(200).fill({ v: 1, type: 'a' })));
  expect([strict.values, strict.errors]).toMatchObject([[2], [{ code: 'WINDROW_INVALID_VALUE' }]]);
  expect(misspelt.errors).toMatchObject([{ path: 'tpye', message: expect.stringMatching(/Did you mean 'type'/) }]);
});

test('a misspelt field of a cube is told to onError, and does not read as 0', () => {
  const cube = cubeOf({ measures: { sum: 'sum(amuont)', rare: "count(field('error'))" } });
  const { ingest, errors } = feed(cube);
  ingest(JSON.stringify(Array(200).fill({ amount: 1 })));
  expect(errors.map(({ path }) => path)).toEqual(['amuont']);
  expect(() => cube.total()).toThrow(/"amuont", but rows have "amount"/);
});

test('onSkip hears of a drop with its own record, even after later frames', () => {
  const cube = cubeOf({ time: 't', clock: 'live' });
  const onSkip = jest.fn();
  const { ingest } = feed(cube, { onSkip });
  const [late, ahead] = [-1e7, 1e7].map((offset) => ({ v: 100, t: Date.now() + offset }));
  const good = () => Array.from({ length: 40 }, () => ({ v: 1, t: Date.now() }));
  for (const record of [...good(), late, ahead, ...good()]) ingest(JSON.stringify(record));
  expect(cube.total().sum).toBe(80);
  expect(onSkip.mock.calls.map(([reason, record, target]) => [reason, record, target === cube])).toEqual([
    ['late', late, true],
    ['ahead', ahead, true],
  ]);
});

test("the feed's unit overrides the cube's", () => {
  const cube = cubeOf({ time: 't' });
  feed(cube, { timeUnit: 's' }).ingest(`{"v":1,"t":${T / 1000}}`);
  expect(cube.now).toBe(T);
});

test('what onStep throws reaches the caller once the frame is in', () => {
  const cube = cubeOf({ time: 't', step: '1m', onStep: () => JSON.parse('{') });
  const frame = JSON.stringify([0, 1, 2].map((minute) => ({ v: 1, t: T + minute * 60_000 })));
  expect(() => feed(cube).ingest(frame)).toThrow(/JSON/);
  expect(cube.total().n).toBe(3);
});

test('a disposed cube does not starve the others', () => {
  const [gone, kept] = [cubeOf(), cubeOf()];
  const { ingest, errors } = feed([gone, kept]);
  gone.dispose();
  ingest('{"v":4}');
  expect([kept.total().sum, errors.map(({ code }) => code)]).toEqual([4, ['WINDROW_DISPOSED']]);
});

test.each([
  [(into) => ({ into, value: 'v' }), /nothing would read value/],
  [(into) => ({ into, time: 't' }), /nothing would read the feed's time/],
  [(target) => ({ into: { target, key: 'k' } }), /nothing would read into\[0\].key/],
])('a field that a cube would ignore is refused (%#)', (options, message) => {
  expect(() => ingester(options(cubeOf()))).toThrow(message);
});

test('a replay counts once, however it spells a dimension', () => {
  const cube = cubeOf({ dimensions: ['k'] });
  const { ingest } = feed(cube, { id: 'id' });
  ingest(JSON.stringify([1001, '1001', true, 'true', '', null, undefined].map((k) => ({ k, id: 1, v: 2 }))));
  expect(cube.total()).toEqual({ n: 3, sum: 6 });
});

test('a dimension that has been rounded is refused, not taken for its neighbour', () => {
  const cube = cubeOf({ dimensions: { k: 'k', isLarge: 'v > 1' } });
  const { ingest, errors } = feed(cube);
  ingest('{"k":9007199254740993,"v":1e20}\n{"k":1e999,"v":1}');
  ingest({ k: 2 ** 53, v: -(2 ** 53) });
  expect(cube.rows()).toMatchObject([{ k: '9007199254740993', n: 1, sum: 1e20 }]);
  expect(errors.map(({ code }) => code)).toEqual(['WINDROW_INVALID_KEY', 'WINDROW_INVALID_KEY']);
});

test('an item that has been rounded is refused too', () => {
  const cube = cubeOf({ measures: { users: 'distinct(user)' } });
  const { ingest, errors } = feed(cube);
  ingest('[{"user":1152921504606846976},{"user":1152921504606846977}]');
  ingest({ user: 2 ** 60 });
  expect([cube.total().users, errors.map(({ code }) => code)]).toEqual([2, ['WINDROW_INVALID_KEY']]);
});
