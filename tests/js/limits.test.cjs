const { KeyedHistory, KeyedWindow, memoryUsage, rolling, SlidingWindow, TiltedHistory } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');

const stats = ['sum'];
const frame = { partition: '1s', retain: '30d' };

test.each([
  ['size', () => new SlidingWindow({ stats, size: 100_000_001 })],
  ['size', () => rolling([1], { stats, size: 2 ** 53 })],
  ['maxKeys', () => new KeyedWindow({ stats, size: 1, maxKeys: 10_000_001 })],
  ['key', () => new KeyedHistory(frame).push('k'.repeat(4097), 1, 0)],
  ['step', () => new SlidingWindow({ stats, duration: 1_000_001, step: 1 })],
  ['drawers', () => new TiltedHistory({ ...frame, drawers: 65_537 })],
  ['partition', () => new TiltedHistory({ partition: 1, retain: 10_000_001, drawers: Infinity })],
  ['partition', () => new TiltedHistory({ partition: 1, retain: 2 ** 50 })],
  ['points', () => new TiltedHistory(frame).series({ points: 1_000_001 })],
  ['stat', () => new SlidingWindow({ stats: range(257, (i) => `p${i / 4}`) })],
  ['k', () => new SlidingWindow({ stats: ['topK'], k: 1_000_001 })],
])('past the limit on %s, the error says so (%#)', (words, call) => {
  expect(call).toThrow(RangeError);
  expect(call).toBeRefused('LIMIT', words);
});

test('objects at the limits work, and take memory only for what they hold', () => {
  const before = memoryUsage().used;
  const windows = [
    new SlidingWindow({ stats: ['sum', 'median', 'std'], size: 100_000_000 }),
    new SlidingWindow({ stats, size: 100_000_000, algorithm: 'daba' }),
    new SlidingWindow({ stats, duration: 1_000_000, step: 1 }),
    new SlidingWindow({ stats: [...stats, ...range(255, (i) => `p${i / 4}`)] }),
  ];
  const histories = [
    new TiltedHistory({ ...frame, drawers: 65_536 }),
    new TiltedHistory({ partition: 1, retain: 10_000_000, drawers: Infinity }),
  ];
  for (const target of [...windows, ...histories]) target.pushMany([1, 2], [0, 900_000]);
  expect(windows.map((window) => window.get('sum'))).toEqual([3, 3, 3, 3]);
  expect(histories.map((history) => history.query().stats.sum)).toEqual([3, 3]);
  expect([...rolling([1, 2], { stats: ['sum', 'median'], size: 100_000_000 }).sum]).toEqual([1, 3]);
  expect(memoryUsage().used - before).toBeLessThan(4e6);
});

test('a key of the greatest length works', () => {
  const [window, key] = [new KeyedWindow({ stats, size: 1, maxKeys: 10_000_000 }), 'k'.repeat(4096)];
  window.push(key, 1);
  expect(window.top('sum', 1)).toEqual([{ key, value: 1 }]);
});

test('a series over all of time, by the millisecond, has one span for each drawer', () => {
  const history = new TiltedHistory(frame);
  history.push(1, 0);
  const { from, sum } = history.series({ from: -8e15, to: 8e15, every: 1 });
  const closed = history.layout();
  expect(from).toEqual([...closed.map((drawer) => drawer.from), 0]);
  expect(sum).toEqual([...closed.map(() => 0), 1]);
});

test('times at the ends of the range of Date work', () => {
  const targets = [{}, { step: 500 }].map((more) => new SlidingWindow({ stats, duration: 1000, ...more }));
  const history = new TiltedHistory({ partition: 4, retain: '1h' });
  for (const target of [...targets, history]) target.pushMany([1, 2, 4], [-8.64e15, 8.64e15 - 1, 8.64e15]);
  expect([...targets.map((window) => window.get('sum')), history.query().stats.sum]).toEqual([6, 6, 6]);
});

test('a time is refused where its partition could not be numbered exactly', () => {
  const history = new TiltedHistory({ partition: 1, retain: '1h' });
  expect(() => history.push(1, 8.64e15)).toThrow(expect.objectContaining({ code: 'WINDROW_INVALID_TIME' }));
});
