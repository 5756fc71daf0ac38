const { SlidingWindow } = require('windrow');
const { inChild } = require('./support/child.cjs');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');

test('an empty window takes at most 2 KB, in the module and the heap together', () => {
  const bytes = inChild(
    ({ memoryUsage, SlidingWindow }) => {
      const create = () => new SlidingWindow({ duration: '1m', stats: ['sum', 'mean', 'max', 'std'] });
      function used() {
        globalThis.gc();
        return memoryUsage().used + process.memoryUsage().heapUsed;
      }
      const windows = Array.from({ length: 500 }, create);
      const before = used();
      windows.push(...Array.from({ length: 5000 }, create));
      return (used() - before) / (windows.length - 500);
    },
    { flags: ['--expose-gc'] },
  );
  expect(bytes).toBeLessThanOrEqual(2048);
});

test('windows with the same options share no events, listeners or clock', () => {
  const heard = [[], []];
  const [first, second] = heard.map(
    (list, i) =>
      new SlidingWindow({
        duration: 10,
        stats: ['topK'],
        clock: () => 100 * i,
        onDrop: ({ value }) => list.push(value),
      }),
  );
  first.push('tea', 0);
  second.push('jam', 0);
  expect([first.read(), second.read(), heard]).toEqual([
    { topK: [{ value: 'tea', count: 1 }] },
    { topK: [] },
    [[], ['jam']],
  ]);
});

test('long items that differ only at the end are told apart, and none is kept under its text', () => {
  const items = range(300, (i) => String(i).padStart(17_000, 'x'));
  const window = new SlidingWindow({ size: 1000, stats: ['distinct', 'topK'], k: 1 });
  // A Map hashes text this long by its length, so finding one among many would compare it with all.
  const set = jest.spyOn(Map.prototype, 'set');
  window.pushMany([...items, items[7]]);
  const keys = set.mock.calls.map(([key]) => key);
  set.mockRestore();
  expect([keys.length > 0, keys.some((key) => key.length > 16_383)]).toEqual([true, false]);
  expect(window.read()).toEqual({ distinct: 300, topK: [{ value: items[7], count: 2 }] });
});

test('one stray time does not turn a long batch into objects', () => {
  const result = inChild(
    ({ SlidingWindow }) => {
      const window = new SlidingWindow({ duration: 1000, maxAhead: 10, stats: ['sum'] });
      window.pushMany(new Float64Array(1e6).fill(1), new Float64Array(1e6).with(5, 1e9));
      return [window.get('sum'), window.dropped.ahead];
    },
    { flags: ['--max-old-space-size=48'] },
  );
  expect(result).toEqual([999_999, 1]);
});

test('a snapshot over 1 GB is refused before it is read', () => {
  const [code, grown] = inChild(({ restore }) => {
    const [bytes, before] = [new Uint8Array(2 ** 30 + 1), process.memoryUsage().rss];
    try {
      restore(bytes);
    } catch (error) {
      return [error.code, process.memoryUsage().rss - before];
    }
  });
  expect([code, grown < 1e8]).toEqual(['WINDROW_LIMIT', true]);
});
