const { KeyedWindow, SlidingWindow } = require('windrow');
const { delayed, orderedEvents, START, withKeys, withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { BASIC, MERGEABLE, RATES } = require('./support/stat-names.cjs');

/** A step window as a plain list, with the reports that it owes. */
class PaneModel {
  events = [];
  reports = [];
  late = 0;
  now = -Infinity;

  constructor({ duration, step, grace = 0 }) {
    Object.assign(this, { duration, step, grace });
  }

  #endOfPane(time) {
    return (Math.floor(time / this.step) + 1) * this.step;
  }

  #held(to, key) {
    return this.events.filter(({ time, key: its }) => its === key && time >= to - this.duration && time < to);
  }

  advance(time) {
    for (
      let to = this.#endOfPane(this.now - this.grace);
      this.events.length && to + this.grace <= time;
      to += this.step
    ) {
      for (const key of new Set(this.events.map((event) => event.key))) {
        const events = this.#held(to, key);
        if (events.length) this.reports.push({ from: to - this.duration, to, key, events });
      }
      this.events = this.events.filter((event) => event.time >= to + this.step - this.duration);
    }
    this.now = Math.max(this.now, time);
  }

  push(event) {
    this.advance(event.time);
    if (event.time < this.#endOfPane(this.now - this.grace) - this.duration) this.late++;
    else this.events.push(event);
  }

  open(key) {
    return this.#held(this.#endOfPane(this.now), key);
  }
}

function follow(random, options, events, longest) {
  const keys = [...new Set(events.map((event) => event.key))];
  const keyed = keys[0] !== undefined;
  const reports = [];
  const window = new (keyed ? KeyedWindow : SlidingWindow)({ ...options, onStep: (report) => reports.push(report) });
  const model = new PaneModel(options);
  const inOrder = (list) => list.toSorted((a, b) => a.to - b.to || keys.indexOf(a.key) - keys.indexOf(b.key));
  const heading = ({ from, to, key }) => `${from} ${to} ${key}`;
  pushInRuns(random, window, options.stats, events, longest, (run, pushed) => {
    run.forEach((event) => model.push(event));
    expect(reports.length).toBe(model.reports.length);
    const key = random.pick(keys);
    expect(window.read(key)).toBeStatsOf(model.open(key), options, `after ${pushed} events`);
  });
  [window, model].forEach((either) => either.advance(START * 2));
  expect(reports.map(({ to }) => to)).toEqual(model.reports.map(({ to }) => to));
  const [actual, expected] = [inOrder(reports), inOrder(model.reports)];
  expect(actual.map(heading)).toEqual(expected.map(heading));
  actual.forEach((report, i) => expect(report.stats).toBeStatsOf(expected[i].events, options, heading(report)));
  expect(window.dropped.late).toBe(model.late);
}

describe.each([
  ['tumbling', { duration: 100, step: 100 }],
  ['tumbling with grace', { duration: 100, step: 100, grace: 30 }],
  ['hopping', { duration: 400, step: 50 }],
  ['hopping under DABA', { duration: 400, step: 50, algorithm: 'daba' }],
  ['hopping with a grace of several panes', { duration: 200, step: 50, grace: 320 }],
])('a %s window reads and reports what a plain list would', (_, bounds) => {
  const stream = (random, more) => delayed(random, orderedEvents(random, 400, more), 0.2, 600);

  test('across 1970, with late events', () => {
    const random = seeded(1);
    follow(random, { stats: [...MERGEABLE, ...RATES], ...bounds }, stream(random, { start: -2000 }), 8);
  });

  test('with gaps, NaNs and spikes', () => {
    const random = seeded(2);
    const shape = (next) => withOddities(0.05)(next) ?? 0;
    follow(random, { stats: BASIC, ...bounds }, stream(random, { gap: 500, shape }), 8);
  });

  test('for each key', () => {
    const random = seeded(3);
    const events = stream(random, { shape: (next) => next() });
    follow(random, { stats: [...BASIC, 'weightedMean'], ...bounds }, withKeys(random, events, ['a', 'b', 3, 4, 5]), 30);
  });
});

test('batches of tens of thousands close their panes one by one', () => {
  const random = seeded(4);
  const events = delayed(random, orderedEvents(random, 50_000, { gap: 1, shape: (next) => next() }), 0.01, 3000);
  follow(random, { stats: BASIC, duration: 3000, step: 1000, grace: 500 }, events, 40_000);
});

test('a window of thousands of panes is right', () => {
  const random = seeded(5);
  const options = { stats: BASIC, duration: 50_000, step: 10 };
  const events = delayed(random, orderedEvents(random, 15_000), 0.05, 20_000);
  const window = new SlidingWindow(options);
  let now = -Infinity;
  pushInRuns(random, window, BASIC, events, 4000, (run, pushed) => {
    now = run.reduce((newest, { time }) => Math.max(newest, time), now);
    const from = now - (now % 10) + 10 - options.duration;
    expect(window.read()).toBeStatsOf(
      events.slice(0, pushed).filter(({ time }) => time >= from),
      options,
    );
  });
});

test('one-minute candles come out with their volume', () => {
  const onStep = jest.fn();
  const stats = ['first', 'max', 'min', 'last', 'sumY'];
  const candles = new KeyedWindow({ stats, duration: '1m', step: '1m', grace: '2s', onStep });
  candles.pushPairs(['X', 'X', 'X', 'X'], [10, 12, 50, 9], [1, 2, 100, 3], [5000, 59_999, 61_999, 1000]);
  expect(onStep).not.toHaveBeenCalled();
  candles.advance(62_000);
  const candle = { first: 9, max: 12, min: 9, last: 12, sumY: 6 };
  expect(onStep.mock.calls).toEqual([[{ key: 'X', from: 0, to: 60_000, stats: candle }]]);
});

test('a read closes the panes that a clock has passed', () => {
  let time = 0;
  const onStep = jest.fn();
  const window = new SlidingWindow({ stats: ['sum'], duration: 20, step: 10, clock: () => time, onStep });
  window.push(3);
  time = 1e12;
  expect(window.get('sum')).toBe(0);
  expect(onStep.mock.calls.flat()).toEqual([
    { from: -10, to: 10, stats: { sum: 3 } },
    { from: 0, to: 20, stats: { sum: 3 } },
  ]);
});

test('a step window has no single events to pop', () => {
  const window = new SlidingWindow({ stats: ['sum'], duration: 20, step: 10 });
  window.push(1, 0);
  expect(() => window.pop()).toBeRefused('.+', 'step');
});
