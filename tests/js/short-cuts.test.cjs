// A full window that is read after every push takes short cuts. These runs get onto them, and are interrupted by
// everything else that a caller can do.
const { KeyedWindow, restore, SlidingWindow } = require('windrow');
const { inChild } = require('./support/child.cjs');
const { range, SHAPES, withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { WindowModel } = require('./support/window-model.cjs');

const GLIDING = ['count', 'sum', 'mean', 'min', 'max', 'variance', 'std'];
const STAT_LISTS = [
  ...GLIDING.map((stat) => [stat]),
  GLIDING,
  ['std', 'max', 'mean'],
  ['median'],
  ['p25', 'mean', 'p87.5', 'max'],
  ['median', 'distinct'],
];

function drive(options, shape, { steps, checkEvery = 1 }) {
  const { stats, size } = options;
  const random = seeded(size);
  let window = new SlidingWindow(options);
  const model = new WindowModel(options);
  let count = 0;
  const next = () => {
    const x = shape(random, count++);
    model.push({ x: options.nan === 'skip' && Number.isNaN(x) ? null : x });
    return x;
  };
  const interruptions = [
    () => window.push(next()),
    () => window.pushMany(range(random.int(0, size + 1), next)),
    () => (window.pop(), model.pop(1)),
    () => expect(window.length).toBe(model.events.length),
    () => (window = restore(window.snapshot())),
    () => (window.clear(), model.pop(Infinity)),
    () => expect(() => window.get('skew')).toBeRefused('UNKNOWN_STAT'),
  ];
  for (let step = 0; step < steps; step++) {
    window.push(next());
    if (random() < 0.3 / size) random.pick(interruptions)();
    const read = random() < 0.5 ? window.read() : Object.fromEntries(stats.map((stat) => [stat, window.get(stat)]));
    if (step % checkEvery === 0) model.verify(read, `step ${step}`);
  }
}

describe.each(STAT_LISTS.map((stats) => [stats.join(), stats]))('%s', (_, stats) => {
  test.each([1, 3, 6, 37])('is right after every push into a window of %i', (size) => {
    for (const shape of [SHAPES['values of all sizes'], SHAPES['a few repeated values'], withOddities(0.4 / size)]) {
      drive({ stats, size }, shape, { steps: 1200 });
    }
  });

  test.each([1024, 5000])('is right across the chunks of a window of %i', (size) => {
    drive({ stats, size }, SHAPES['1e9 plus noise'], { steps: 4 * size, checkEvery: 509 });
  });
});

test.each(Object.entries(SHAPES))('quantiles and extremes follow %s', (_, shape) => {
  for (const stats of [['median', 'p87.5'], ['max'], ['min']]) {
    drive({ stats, size: 700 }, shape, { steps: 5000, checkEvery: 41 });
  }
});

test('the options still apply', () => {
  drive({ stats: GLIDING, size: 9, ddof: 0, nan: 'skip' }, withOddities(0.05), { steps: 2000 });
  drive({ stats: ['median', 'max'], size: 9, nan: 'skip' }, withOddities(0.05), { steps: 2000 });
  drive({ stats: ['median', 'max'], size: 9, algorithm: 'daba' }, withOddities(0.05), { steps: 2000 });
});

test.each([
  ['max', [-0, 0], 0],
  ['min', [0, -0], -0],
])('%s tells the two zeros apart', (stat, [common, rare], wanted) => {
  const window = new SlidingWindow({ stats: [stat], size: 6 });
  for (let i = 0; i < 200; i++) {
    window.push(i % 11 === 0 ? rare : common);
    expect(window.get(stat)).toBe(i % 11 < 6 ? wanted : common);
  }
});

test('a NaN is a value whatever its bits', () => {
  const [marked] = new Float64Array(BigUint64Array.of(0x7ff8000057524f57n).buffer);
  for (const stats of [['mean'], ['median']]) {
    const window = new SlidingWindow({ stats: [...stats, 'count'], size: 4 });
    for (const value of [1, 2, 3, 4, 5, marked, 6]) window.push(value);
    expect(window.read()).toEqual({ [stats[0]]: NaN, count: 4 });
  }
});

test('a window that was taking short cuts refuses use once disposed of', () => {
  for (const stat of ['max', 'median']) {
    const window = new SlidingWindow({ stats: [stat], size: 8 });
    for (let i = 0; i < 20; i++) expect((window.push(i), window.get(stat))).toBeLessThanOrEqual(i);
    window.dispose();
    for (const use of [() => window.push(1), () => window.get(stat), () => window.read()]) {
      expect(use).toBeRefused('DISPOSED');
    }
  }
});

test('a key with a window of its own reads as a lone window does', () => {
  const options = { stats: [...GLIDING, 'median'], size: 300 };
  const [keyed, lone, random] = [new KeyedWindow(options), new SlidingWindow(options), seeded(1)];
  for (let i = 0; i < 3000; i++) {
    const value = withOddities(0.001)(random);
    keyed.push('a', value);
    keyed.push('b', i);
    lone.push(value);
    expect(keyed.read('a')).toEqualToRounding(lone.read());
  }
});

test('results keep their names and order however often, and however many, lists are read', () => {
  const answers = { std: 1, max: 3, count: 3, mean: 2, min: 1, sum: 6, first: 1, last: 3 };
  const entries = Object.entries(answers);
  const lists = [1, 2, 3, 6].flatMap((length) => [entries.slice(0, length), entries.slice(-length)]);
  const readOften = (windrow, input) =>
    input.map((list) => {
      const window = new windrow.SlidingWindow({ stats: list.map(([stat]) => stat), size: 3 });
      window.pushMany([1, 2, 3]);
      return [...new Set(Array.from({ length: 5000 }, () => JSON.stringify(window.read())))];
    });
  expect(inChild(readOften, { input: lists })).toEqual(lists.map((list) => [JSON.stringify(Object.fromEntries(list))]));
});
