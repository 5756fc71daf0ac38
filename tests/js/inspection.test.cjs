const { inspect } = require('node:util');
const { CustomWindow, KeyedHistory, KeyedWindow, SlidingWindow, TiltedHistory } = require('windrow');

const shown = (target) => inspect(target, { breakLength: Infinity });

test('console.log says what an object is and what it holds', () => {
  const window = new KeyedWindow({ duration: '5m', stats: ['mean'] });
  window.pushMany(['a', 'b'], [1, 2], ['2024-03-01T10:00Z', '2024-03-01T10:01Z']);
  expect(shown(window)).toBe(
    "KeyedWindow { stats: [ 'mean' ], duration: '5m', events: 2, keys: 2, now: 2024-03-01T10:01:00.000Z }",
  );
  window.dispose();
  expect(shown(window)).toBe('KeyedWindow { disposed }');
  const last = new SlidingWindow({ size: 3, stats: ['sum'] });
  last.pushMany([1, 2, 3, 4]);
  expect(shown(last)).toBe("SlidingWindow { stats: [ 'sum' ], size: 3, events: 3 }");
  expect(shown(new TiltedHistory({ partition: '1s', retain: '1h' }))).toMatch(/^TiltedHistory .*retain: '1h'/);
  expect(shown(new KeyedHistory({ tiers: { '1d': '5y' } }))).toMatch(/^KeyedHistory .*'1d': '5y'.*keys: 0/);
  const custom = new CustomWindow(
    { empty: () => 0, unit: (x) => x, combine: (a, b) => a + b, finalize: (x) => x },
    { size: 2 },
  );
  custom.push(1);
  expect(shown(custom)).toMatch(/^CustomWindow .*size: 2.*events: 1/);
});

test('it reads no clock and runs no listener', () => {
  const [clock, onStep] = [jest.fn(() => 0), jest.fn()];
  const window = new SlidingWindow({ duration: 10, step: 10, stats: ['sum'], clock, onStep });
  window.push(1);
  clock.mockClear().mockReturnValue(100);
  shown(window);
  expect([clock.mock.calls, onStep.mock.calls]).toEqual([[], []]);
});
