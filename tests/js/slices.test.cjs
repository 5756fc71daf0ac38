// A call that closes very many steps delivers them as it goes, so its listener runs in the middle of it.
const { KeyedWindow, restore } = require('windrow');
const { inChild } = require('./support/child.cjs');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');

const [KEYS, PANES] = [100, 200];
const [STEPS, END] = [KEYS * PANES, 10_000];

describe.each([
  ['advance', (window) => window.advance(END), 0],
  ['push', (window) => window.push('new', 5, END), 5],
  ['pushMany', (window) => window.pushMany(['new', 7], [2, 3], [END - 1, END]), 5],
  ['merge', (window, create) => window.merge(create((other) => other.push('new', 5, END))), 5],
  ['a read', (window, _, clock) => ((clock.now = END), window.read(0)), 0],
])('when %s closes thousands of steps', (name, call, added) => {
  /** Runs the call, with `act` in the middle. */
  function run(act) {
    const [steps, clock] = [[], { now: 0 }];
    const options = { duration: PANES, step: 1, stats: ['sum'] };
    function create(fill, more) {
      const window = new KeyedWindow({ ...options, ...more });
      fill(window);
      return window;
    }
    const window = create((it) => range(KEYS, (key) => it.push(key, 1, 0)), {
      clock: name === 'a read' ? () => clock.now : 'event',
      onStep: (step) => steps.push(step) === 150 && act(window),
    });
    let error;
    try {
      call(window, create, clock);
    } catch (thrown) {
      error = thrown;
    }
    return { window, steps: steps.filter(({ to }) => to <= PANES), error };
  }

  function expectAllInOrder(steps) {
    expect(new Set(steps.map(({ key, to }) => `${key} ${to}`)).size).toBe(STEPS);
    expect(steps.every(({ to, stats }, i) => to === 1 + Math.floor(i / KEYS) && stats.sum === 1)).toBe(true);
  }

  test('a listener that reads or takes a snapshot sees a whole window', () => {
    let seen;
    const { window, steps, error } = run((it) => {
      seen = [it, restore(it.snapshot())].map((either) => [
        either.now,
        either.readAll(),
        either.read(3),
        either.groups(),
      ]);
    });
    expect([error, seen[1], window.now, window.readAll().sum]).toEqual([undefined, seen[0], END, added]);
    expectAllInOrder(steps);
  });

  test('what a listener pushes or deletes takes effect after the call', () => {
    const { window, steps, error } = run((it) => {
      it.push(3, 10, END);
      it.pushMany(['more', 'gone'], [20, 40], [END, END]);
      it.delete('gone');
      it.delete(4);
    });
    expect([error, window.readAll().sum]).toEqual([undefined, added + 30]);
    expectAllInOrder(steps);
  });

  test('what a listener throws comes at the end, and nothing is lost', () => {
    const thrown = new Error('from the listener');
    const { window, steps, error } = run(() => {
      throw thrown;
    });
    expect([error, window.now, window.readAll().sum]).toEqual([thrown, END, added]);
    expectAllInOrder(steps);
  });

  test('a listener that clears it ends the call, and what it pushes then stays', () => {
    const { window, steps, error } = run((it) => {
      it.clear();
      it.push('fresh', 9, END);
    });
    expect([error, steps.length, window.groups()]).toEqual([undefined, 150, [{ key: 'fresh', stats: { sum: 9 } }]]);
  });

  test('a listener that disposes of it ends the call', () => {
    const { window, steps, error } = run((it) => it.dispose());
    expect([error?.code, steps.length]).toEqual([name === 'a read' ? 'WINDROW_DISPOSED' : undefined, 150]);
    expect(() => window.keys()).toBeRefused('DISPOSED');
  });
});

test('changes that listeners ask for take effect in order, even if they close as many steps again', () => {
  let steps = 0;
  const window = new KeyedWindow({
    duration: PANES,
    step: 1,
    stats: ['last'],
    onStep({ key }) {
      if (key === 'log') return;
      if (++steps === 1) {
        range(KEYS, (again) => window.push(again, 1, END));
        window.advance(2 * END);
      }
      if (steps % 1000 === 0) window.push('log', steps, 2 * END);
    },
  });
  range(KEYS, (key) => window.push(key, 1, 0));
  window.advance(END);
  expect([steps, window.groups(), window.dropped.late]).toEqual([
    2 * STEPS,
    [{ key: 'log', stats: { last: 2 * STEPS } }],
    0,
  ]);
});

test('a long batch of late items reaches a listener that pushes others meanwhile', () => {
  const [items, heard] = [range(40_000, (i) => `item ${i}`), []];
  const window = new KeyedWindow({
    duration: 10,
    stats: ['topK', 'distinct'],
    k: 1,
    onDrop: ({ key, value }) => heard.push(value) % 10 === 0 && window.push('again', `${value} of ${key}`, 100),
  });
  window.advance(100);
  window.pushMany(range(items.length), items, Array(items.length).fill(0));
  expect(heard.join()).toBe(items.join());
  expect(window.groups()).toEqual([
    { key: 'again', stats: { topK: [{ value: 'item 10009 of 10009', count: 1 }], distinct: 4000 } },
  ]);
});

test('an idle hour over many keys fits in a small heap', () => {
  const steps = inChild(
    ({ KeyedWindow }) => {
      let count = 0;
      const window = new KeyedWindow({ duration: '1h', step: '1s', stats: ['sum'], onStep: () => count++ });
      for (let key = 0; key < 150; key++) window.push(key, 1, 0);
      window.advance(3_600_000);
      return count;
    },
    { flags: ['--max-old-space-size=32'] },
  );
  expect(steps).toBe(150 * 3600);
});
