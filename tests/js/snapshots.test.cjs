const { KeyedWindow, restore, SlidingWindow } = require('windrow');
const { withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { KINDS, observe } = require('./support/objects.cjs');
const { pushBatch, pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { pack, unpack } = require('./support/snapshot-bytes.cjs');

describe.each(KINDS)('$name', (kind) => {
  const { stats, step, gap } = kind.options;

  test.each([
    ['ordinary values', undefined],
    ['NaNs and infinities', (random) => (random() < 0.004 ? random.pick([NaN, Infinity, -Infinity]) : random())],
  ])('carries on as if never stopped, through many snapshots of %s', (_, shape) => {
    const random = seeded(1);
    const reports = [[], []];
    const [original, copy] = reports.map((list) => ((step ?? gap) ? { onStep: (report) => list.push(report) } : {}));
    const first = kind.create(original);
    let second = restore(kind.create().snapshot(), copy);
    pushInRuns(random, first, stats, kind.events(random, 1200, { shape }), 150, (run) => {
      pushBatch(second, stats, run);
      const bytes = second.snapshot();
      second.dispose();
      second = restore(bytes, copy);
      expect(observe(second)).toEqualToRounding(observe(first));
    });
    expect(second).toBeInstanceOf(kind.Class);
    const inOrder = (list) =>
      list.toSorted((a, b) => a.to - b.to || JSON.stringify([a.key]).localeCompare(JSON.stringify([b.key])));
    expect(inOrder(reports[1])).toEqualToRounding(inOrder(reports[0]));
  });

  test('is written in the documented frame', () => {
    const target = kind.create();
    const events = kind.events(seeded(2), 100, { shape: withOddities(0.1) });
    pushBatch(target, stats, kind.options.counter ? events.filter(({ x }) => !(x < 0)) : events);
    const bytes = target.snapshot();
    const parts = unpack(bytes);
    expect(parts).toMatchObject({
      magic: 'WROW',
      version: 3,
      header: expect.stringMatching(/^\{[ -~]*\}$/),
    });
    expect(pack(parts)).toStrictEqual(bytes);
    expect(bytes.buffer.byteLength).toBe(bytes.length);
  });
});

test('string items come back as they went in, and still match new ones', () => {
  const items = ['a', 'é', '🌾', '\ud800', '"\\', '__proto__', '7', 7];
  const window = new KeyedWindow({ stats: ['topK', 'distinct', 'approxDistinct'], size: 16 });
  window.pushMany(
    items.map(() => '\ud800'),
    items,
  );
  const restored = restore(window.snapshot());
  for (const either of [window, restored])
    either.pushMany(
      items.map(() => '\ud800'),
      items,
    );
  expect(restored.read('\ud800')).toEqual({ ...window.read('\ud800'), distinct: 8, approxDistinct: 8 });
});

test('a large window keeps its events, its options and its count of arrivals', () => {
  const window = new SlidingWindow({ stats: ['count', 'timeOfMax', 'median'], size: 30_000, nan: 'skip' });
  window.pushMany(Float64Array.from({ length: 50_000 }, (_, i) => i));
  const restored = restore(window.snapshot());
  restored.pushMany([NaN, 1e6]);
  expect(restored.read()).toEqual({ count: 29_999, timeOfMax: 50_001, median: 35_001 });
});

test('restore takes a Buffer or a view at any offset, and keeps no hold on it', () => {
  const window = new SlidingWindow({ stats: ['sum'] });
  window.pushMany([1, 2]);
  const padded = Buffer.concat([Buffer.alloc(3), window.snapshot(), Buffer.alloc(2)]);
  const restored = restore(padded.subarray(3, -2));
  padded.fill(0);
  expect(restored.get('sum')).toBe(3);
});

test('a copy that lacks a function with a time of its own refuses to stamp by the wall clock', () => {
  const copyUnder = (clock) => {
    const window = new SlidingWindow({ stats: ['sum'], duration: 60_000, clock });
    window.push(2);
    return restore(restore(window.snapshot()).snapshot());
  };
  const [simulated, real] = [copyUnder(() => 50), copyUnder(Date.now)];
  expect(() => simulated.push(1)).toBeRefused('INVALID_TIME', 'restore(bytes, { clock })');
  simulated.push(1, 60);
  real.push(1);
  expect([simulated.get('sum'), real.get('sum')]).toEqual([3, 3]);
});

test('a function clock is not saved, and restore takes one again', () => {
  const window = new SlidingWindow({ stats: ['sum'], duration: 100, clock: () => 50 });
  window.pushMany([1, 2], [0, 50]);
  const bytes = window.snapshot();
  expect(restore(bytes).get('sum')).toBe(3);
  expect(() => restore(bytes, { clok: () => 0 })).toBeRefused('UNKNOWN_OPTION', "'clock'");
  expect(restore(bytes, { clock: () => 120 }).get('sum')).toBe(2);
});
