const { KeyedHistory, KeyedWindow, restore } = require('windrow');
const { ingester } = require('windrow/feed');
const { inChild } = require('./support/child.cjs');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const dimensions = ['route', 'status'];
const CART = { route: '/cart', status: 200 };

describe.each([
  ['a window', KeyedWindow, { duration: 1000 }],
  ['a step window', KeyedWindow, { duration: 1000, step: 100 }],
  ['a session window', KeyedWindow, { gap: 1000 }],
  ['a history', KeyedHistory, { partition: 100, retain: 1000 }],
])('in %s', (_, Class, frame) => {
  const create = (more) => new Class({ ...frame, dimensions, stats: ['sum'], ...more });
  const together = (target) => target.readAll?.() ?? target.queryAll().stats;
  const sums = (target) => target.groups().map(({ key, stats }) => [key, stats.sum]);

  test('a row is its own key, and keys come back as new objects with just the dimensions', () => {
    const target = create();
    const row = { ms: 3, status: 200, route: '/cart' };
    target.push(row, 1, START);
    row.status = '200';
    target.pushRows([row], { value: 'ms', time: () => START });
    target.keys()[0].route = 'changed';
    expect(sums(target)).toStrictEqual([
      [CART, 1],
      [{ ...CART, status: '200' }, 3],
    ]);
    expect([target.delete(row), target.delete(row), target.keys()]).toStrictEqual([true, false, [CART]]);
  });

  test.each([{ route: '/' }, { route: '/', status: null }, { route: '/', status: NaN }, { route: '/', status: [] }])(
    'the key %p is refused by the name of its field, and its batch with it',
    (key) => {
      const target = create();
      expect(() => target.push(key, 1, START)).toBeRefused('INVALID_KEY', 'status');
      expect(() => target.pushMany([CART, key], [1, 1], [START, START])).toBeRefused('INVALID_KEY', /\[1\].*status/);
      expect([target.keys(), target.now]).toEqual([[], -Infinity]);
    },
  );

  test('a feed builds such keys, and onDrop gives them back', () => {
    const onDrop = jest.fn();
    const target = create({ onDrop, clock: 'event' });
    const ingest = ingester({ key: { route: 'r.path', status: 'code' }, value: 'ms', time: 't', into: target });
    const record = (ms, t) => ({ r: { path: '/cart' }, code: 200, ms, t });
    ingest(JSON.stringify([record(1, START), record(2, START - 1e6), { ...record(4, START), code: undefined }]));
    expect(sums(target)).toEqual([[CART, 1]]);
    expect(onDrop.mock.calls).toStrictEqual([[{ reason: 'late', key: CART, value: 2, time: START - 1e6 }]]);
  });

  test('a tie between keys for first or last has one answer, through restores and reused slots', () => {
    for (let seed = 0; seed < 10; seed++) {
      const random = seeded(seed);
      const target = create({ stats: ['first', 'last'] });
      const keys = range(8, (status) => ({ route: '/', status }));
      for (const key of random.shuffled(keys)) target.push(key, key.status, START);
      for (const key of random.shuffled(keys).slice(5)) target.delete(key);
      for (const status of [20, 21]) target.push({ route: '/', status }, status, START);
      const answers = (it) => [together(it), it.groups({ by: ['route'] })[0].stats];
      const [answer] = answers(target);
      expect([...answers(target), ...answers(restore(target.snapshot()))]).toEqual(Array(4).fill(answer));
    }
  });

  test('where finds keys whose values have gone and come back', () => {
    const [random, target, live] = [seeded(1), create(), new Map()];
    for (let i = 0; i < 500; i++) {
      const key = { route: `/${random.int(0, 15)}`, status: random.int(0, 3) };
      const name = JSON.stringify(key);
      if (live.delete(name)) target.delete(key);
      else if (random() < 0.3) target.push(live.set(name, key).get(name), 1, START);
      const wanted = [...live.values()].filter(({ route }) => route === key.route).sort((a, b) => a.status - b.status);
      expect(target.groups({ where: { route: key.route } }).map((row) => row.key)).toEqual(wanted);
    }
  });

  test('a merge does not count toward maxKeys the keys that it expires, and else is refused whole', () => {
    const [ours, near, far] = [0, 1, 1e6].map((delay, status) => {
      const target = create({ maxKeys: 1, ...(frame.gap && { gap: undefined, duration: 1000 }) });
      target.push({ route: '/', status }, 1, START + delay);
      return target;
    });
    expect(() => ours.merge(near)).toBeRefused('LIMIT', 'maxKeys');
    expect([ours.keys(), ours.now]).toEqual([[{ route: '/', status: 0 }], START]);
    ours.merge(far);
    ours.merge(near);
    expect(ours.keys()).toEqual([{ route: '/', status: 2 }]);
  });
});

test('a key whose last step a merge closes makes room for the keys that it brings', () => {
  const onStep = jest.fn();
  const [ours, theirs] = [onStep, undefined].map(
    (listener) => new KeyedWindow({ duration: 10, step: 10, stats: ['sum'], maxKeys: 1, onStep: listener }),
  );
  ours.push('old', 1, 0);
  theirs.push('new', 2, 50);
  ours.merge(theirs);
  expect(restore(ours.snapshot()).groups()).toEqual([{ key: 'new', stats: { sum: 2 } }]);
  expect(onStep.mock.calls).toEqual([[{ key: 'old', from: 0, to: 10, stats: { sum: 1 } }]]);
});

test('onStep gives such keys, after a restore too', () => {
  const onStep = jest.fn();
  const window = new KeyedWindow({ dimensions, duration: 10, step: 10, stats: ['sum'] });
  window.push({ ...CART, more: true }, 2, 3);
  restore(window.snapshot(), { onStep }).advance(10);
  expect(onStep.mock.calls).toStrictEqual([[{ key: CART, from: 0, to: 10, stats: { sum: 2 } }]]);
});

test.each([[[]], ['route'], [['a', 'a']], [[1]], [['__proto__']]])('dimensions: %j is refused', (names) => {
  expect(() => new KeyedWindow({ size: 1, stats: ['sum'], dimensions: names })).toBeRefused(
    'INVALID_OPTION',
    'dimensions',
  );
});

test('values that pass through leave memory flat, though nothing is read', () => {
  const growth = inChild(
    ({ KeyedWindow, memoryUsage }) => {
      const window = new KeyedWindow({ dimensions: ['user', 'status'], duration: 100, stats: ['sum'] });
      function usedAfter(from, to) {
        for (let i = from; i < to; i++) window.push({ user: `user-${i}`, status: i % 3 }, 1, i);
        globalThis.gc();
        return process.memoryUsage().heapUsed + memoryUsage().used;
      }
      const early = usedAfter(0, 30_000);
      return usedAfter(30_000, 130_000) - early;
    },
    { flags: ['--expose-gc'] },
  );
  expect(growth).toBeLessThan(1e6);
});

test.each([
  ['few combinations', (n) => [n(3), n(5), n(2)]],
  ['values that come in turn', (n, i) => [n(1 + i / 40), n(1 + i / 300), 0]],
  ['values that go together, and then apart', (n, i, a = n(60)) => (i < 1000 ? [a, a, a % 2] : [a, n(60), n(2)])],
])('keys are found as they come and go, with %s', (_, valuesAt) => {
  const random = seeded(7);
  const below = (limit) => Math.floor(random() * limit);
  const window = new KeyedWindow({ size: 1e4, dimensions: ['a', 'b', 'c'], stats: ['sum'] });
  const sums = new Map();
  for (let i = 0; i < 6000; i++) {
    const [a, b, c] = valuesAt(below, i);
    const [key, name] = [{ a, b: `b${b}`, c }, `${a} ${b} ${c}`];
    if (below(8) === 0) expect(window.delete(key)).toBe(sums.delete(name));
    else {
      window.push(key, i);
      sums.set(name, (sums.get(name) ?? 0) + i);
    }
    expect(window.get(key, 'sum')).toBe(sums.get(name) ?? 0);
  }
  expect(window.keys()).toHaveLength(sums.size);
});
