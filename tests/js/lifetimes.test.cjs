const { memoryUsage, restore, rolling, SlidingWindow, TiltedHistory } = require('windrow');
const { inChild } = require('./support/child.cjs');
const { thrownBy } = require('./support/matchers.cjs');
const { KINDS, observe } = require('./support/objects.cjs');
const { pushBatch, pushOne } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');

/** A call of each member that a live object would take, after the key if there is one. */
const KEYED_CALLS = {
  push: [1],
  pushPair: [1, 1],
  get: ['count'],
  read: [],
  delete: [],
  query: [],
  series: [],
  layout: [],
};
const OTHER_CALLS = { pop: [0], advance: [0], keys: [], top: ['count'], queryAll: [], clear: [], snapshot: [] };

function usesOf(target, { keyed, create, options }) {
  const [key, keys] = keyed ? [['a'], [['a']]] : [[], []];
  const calls = [
    ...Object.entries(KEYED_CALLS).map(([member, args]) => [member, [...key, ...args]]),
    ...Object.entries(OTHER_CALLS),
    ['pushMany', [...keys, [1]]],
    ['pushPairs', [...keys, [1], [1]]],
    ['pushRows', [[{ x: 1 }], { value: 'x', y: 'x', ...(keyed && { key: 'x' }) }]],
    ['merge', [create()]],
  ];
  return [
    ...calls.map(([member, args]) => [member, () => target[member](...args)]),
    ...['length', 'dropped'].map((member) => [member, () => target[member]]),
  ].filter(([member]) => member in target && !(member === 'pop' && options.step));
}

describe.each(KINDS)('$name', (kind) => {
  const { stats } = kind.options;
  const events = kind.events(seeded(1), 500);

  test('refuses every use after dispose, even once its memory is reused, and can be disposed of twice', () => {
    const target = kind.create();
    pushOne(target, stats, events[0]);
    target.dispose();
    const [heir, twin] = [kind.create(), kind.create()];
    for (const either of [heir, twin]) pushBatch(either, stats, events);
    target.dispose();
    expect(() => pushOne(target, stats, events[0])).toBeRefused('DISPOSED');
    expect(() => pushBatch(target, stats, events)).toBeRefused('DISPOSED');
    expect(() => observe(target)).toBeRefused('DISPOSED');
    for (const [member, use] of usesOf(target, kind)) {
      expect([member, thrownBy(use)?.code]).toEqual([member, 'WINDROW_DISPOSED']);
    }
    expect(observe(heir)).toEqual(observe(twin));
  });

  test('gives all its memory back', () => {
    function useOnce() {
      const target = kind.create();
      pushBatch(target, stats, events);
      observe(target);
      restore(target.snapshot()).dispose();
      target.dispose();
      return memoryUsage().used;
    }
    const settled = useOnce();
    for (let i = 0; i < 10; i++) useOnce();
    expect(useOnce()).toBe(settled);
  });
});

test('a disposed window refuses a push on its fastest path too', () => {
  const window = new SlidingWindow({ stats: ['mean'], size: 5 });
  window.push(1);
  window.dispose();
  expect(() => window.push(1)).toBeRefused('DISPOSED');
  expect(() => window.get('mean')).toBeRefused('DISPOSED');
});

test('Symbol.dispose frees an object, and garbage collection frees those that were never disposed of', () => {
  async function script({ KeyedHistory, KeyedWindow, memoryUsage, SlidingWindow, TiltedHistory }) {
    const values = Float64Array.from({ length: 20_000 }, (_, i) => i);
    function create() {
      const window = { stats: ['sum'], duration: 1e5 };
      const frame = { partition: 1, retain: 1e5, drawers: Infinity };
      const stepped = new SlidingWindow({ ...window, step: 1, onStep: () => stepped.length });
      const plain = [new SlidingWindow(window), new TiltedHistory(frame), stepped];
      const keyed = [new KeyedWindow(window), new KeyedHistory(frame)];
      plain.forEach((target) => target.pushMany(values, values));
      keyed.forEach((target) => target.pushMany([...values], values, values));
      // The last push may still be staged.
      plain[0].push(1, 20_000);
      return [...plain, ...keyed];
    }
    create().forEach((target) => target.dispose());
    const before = memoryUsage().used;
    create().forEach((target) => target[Symbol.dispose]());
    const disposed = memoryUsage().used - before;
    create();
    const alive = memoryUsage().used - before;
    for (let i = 0; i < 100 && memoryUsage().used - before > 0; i++) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      globalThis.gc();
    }
    return { disposed, alive, collected: memoryUsage().used - before };
  }
  const { disposed, alive, collected } = inChild(script, { flags: ['--expose-gc'] });
  expect(alive).toBeGreaterThan(1e6);
  expect({ disposed, collected }).toEqual({ disposed: 0, collected: 0 });
});

test('results and staged pushes survive the growth of memory', () => {
  const window = new SlidingWindow({ stats: ['sum'], size: 10 });
  const history = new TiltedHistory({ partition: 10, retain: 100 });
  window.push(1);
  const [bytes, { sum }] = [window.snapshot(), rolling([1, 2], { stats: ['sum'], size: 2 })];
  history.push(4, 0);
  window.push(2);
  const { reserved } = memoryUsage();
  const large = new SlidingWindow({ stats: ['sum'] });
  large.pushMany(new Float64Array(reserved / 8));
  expect(memoryUsage().reserved).toBeGreaterThan(reserved);
  window.push(8);
  expect([window.get('sum'), history.query().stats.sum, restore(bytes).get('sum'), ...sum]).toEqual([11, 4, 1, 1, 3]);
  large.dispose();
});

test('memoryUsage follows what a window holds, up and down', () => {
  const before = memoryUsage().used;
  const window = new SlidingWindow({ stats: ['sum'] });
  window.pushMany(new Float64Array(1e6));
  const { used, reserved } = memoryUsage();
  expect(used - before).toBeGreaterThanOrEqual(8e6);
  expect(used).toBeLessThanOrEqual(reserved);
  window.pop(1e6 - 10);
  expect(window.get('sum')).toBe(0);
  expect(memoryUsage().used - before).toBeLessThan(1e6);
});
