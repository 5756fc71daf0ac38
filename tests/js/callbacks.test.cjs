// A user's code can run in the middle of a call: in onStep, in a clock, or in a getter of an array.
const { KeyedWindow, memoryUsage, restore, rolling, SlidingWindow } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');

describe.each([SlidingWindow, KeyedWindow])('when the onStep of a %p', (Class) => {
  const key = Class === KeyedWindow ? ['k'] : [];

  /** A tumbling window of 10 ms. `act` runs inside each report. */
  function create(act) {
    const reports = [];
    function onStep({ to, stats }) {
      reports.push([to, stats.sum]);
      act(window, reports.length);
    }
    const window = new Class({ stats: ['sum'], duration: 10, step: 10, onStep });
    const send = (values, times) => window.pushMany(...key.map((k) => values.map(() => k)), values, times);
    return { window, reports, send, sum: () => window.get(...key, 'sum') };
  }

  test('throws, the error reaches the caller, the call stands, and no report is lost or repeated', () => {
    const { window, reports, send, sum } = create((_, count) => {
      if (count === 1) throw new Error('from onStep');
    });
    expect(() => send([1, 2, 4, 8], [0, 10, 20, 30])).toThrow('from onStep');
    expect(sum()).toBe(8);
    window.advance(40);
    expect(reports).toEqual([
      [10, 1],
      [20, 2],
      [30, 4],
      [40, 8],
    ]);
  });

  test('reads, it sees the whole call already in effect', () => {
    const seen = [];
    create((window) => seen.push(window.get(...key, 'sum'))).send([1, 2, 4], [0, 10, 20]);
    expect(seen).toEqual([4, 4]);
  });

  test('pushes, the reports stay in order', () => {
    const { reports, send, sum } = create((window, count) => count === 1 && window.push(...key, 8, 30));
    send([1, 2, 4], [0, 10, 20]);
    expect([reports, sum()]).toEqual([
      [
        [10, 1],
        [20, 2],
        [30, 4],
      ],
      8,
    ]);
  });

  test('keeps closing the next pane, the stack does not overflow', () => {
    const { reports, send } = create((window, count) => count < 20_000 && window.push(...key, 1, 10 * count + 10));
    send([1, 1], [0, 10]);
    expect(reports.at(-1)).toEqual([200_000, 1]);
  });

  test('disposes of it, the call returns and later ones are refused', () => {
    const { reports, send, sum } = create((window) => window.dispose());
    send([1, 2, 4], [0, 10, 20]);
    expect(reports[0]).toEqual([10, 1]);
    expect(sum).toBeRefused('DISPOSED');
  });

  test('clears it or takes a snapshot, both see a whole window', () => {
    let bytes;
    const { window, send, sum } = create((self) => {
      bytes = self.snapshot();
      self.clear();
    });
    send([1, 2], [0, 10]);
    window.push(...key, 4, 11);
    expect([restore(bytes).get(...key, 'sum'), sum()]).toEqual([2, 4]);
  });

  test('uses other objects and grows the memory, later reports are intact', () => {
    const large = new SlidingWindow({ stats: ['max'] });
    const { reports, send } = create((_, count) => {
      if (count === 1) large.pushMany(new Float64Array(memoryUsage().reserved / 8));
      rolling([9, 9, 9], { stats: ['sum'], size: 2 });
    });
    send(
      range(3000),
      range(3000, (i) => 10 * i),
    );
    expect(reports).toEqual(range(2999, (i) => [10 * i + 10, i]));
    large.dispose();
  });

  test('runs inside a read and uses another window, the read gives its own answer', () => {
    let time = 0;
    const other = new SlidingWindow({ stats: ['sum'] });
    const onStep = () => (other.push(100), other.read());
    const window = new Class({ stats: ['sum'], duration: 20, step: 10, clock: () => time, onStep });
    window.push(...key, 3);
    time = 10;
    expect([window.read(...key), other.length]).toEqual([{ sum: 3 }, 1]);
  });
});

test('a clock that disposes of its window makes the push fail cleanly', () => {
  let armed = false;
  const window = new SlidingWindow({ stats: ['sum'], duration: 10, clock: () => (armed && window.dispose(), 0) });
  armed = true;
  expect(() => window.push(1)).toBeRefused('DISPOSED');
});

test('an array whose getter uses the module is still read correctly', () => {
  const other = new SlidingWindow({ stats: ['sum'] });
  const get = () => (other.pushMany([100, 100, 100]), rolling([7, 7], { stats: ['sum'], size: 2 }), 2);
  const values = Object.defineProperty([1, 0, 4], 1, { get });
  const window = new SlidingWindow({ stats: ['sum'] });
  window.pushMany(values);
  expect([window.get('sum'), ...rolling(values, { stats: ['sum'], size: 3 }).sum]).toEqual([7, 1, 3, 7]);
});

test('a step that fell due during a refused push is delivered before a snapshot can lose it', () => {
  let now = 0;
  const ends = [];
  const live = { clock: () => now, onStep: ({ to }) => ends.push(to) };
  const window = new KeyedWindow({ duration: 200, step: 100, stats: ['sum'], maxKeys: 1, ...live });
  window.push('a', 1);
  now = 150;
  expect(() => window.push('b', 1)).toBeRefused('LIMIT');
  const restored = restore(window.snapshot(), live);
  window.dispose();
  now = 250;
  restored.read('a');
  expect(ends).toEqual([100, 200]);
});
