const { KeyedWindow, memoryUsage, SlidingWindow } = require('windrow');
const { delayed, orderedEvents, range, START, withKeys } = require('./support/data.cjs');
const { DELIVERIES } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');
const { MERGEABLE, RATES } = require('./support/stat-names.cjs');

/** Sessions as plain lists. */
class SessionModel {
  open = [];
  closed = [];
  late = 0;
  now = -Infinity;

  constructor({ gap, grace }) {
    Object.assign(this, { gap, grace });
  }

  advance(time) {
    this.now = Math.max(this.now, time);
    this.open.sort((a, b) => a.to - b.to);
    while (this.open[0]?.to + this.grace <= this.now) this.closed.push(this.open.shift());
  }

  push(event, arrival) {
    const { key, time } = event;
    this.advance(time);
    const joined = this.open.filter((it) => it.key === key && time < it.to && time + this.gap > it.from);
    if (joined.length === 0 && time + this.gap + this.grace <= this.now) return this.late++;
    const events = [...joined.flatMap((it) => it.events), { ...event, arrival }].sort((a, b) => a.arrival - b.arrival);
    const times = events.map((it) => it.time);
    const session = { key, events, from: Math.min(...times), to: Math.max(...times) + this.gap };
    this.open = [...this.open.filter((it) => !joined.includes(it)), session].sort((a, b) => a.to - b.to);
  }
}

describe.each(DELIVERIES)('delivered %s', (_, deliver) => {
  test.each([
    ['one series', [undefined], { gap: 16, grace: 0 }, true],
    ['one series with grace', [undefined], { gap: 12, grace: 90 }, true],
    ['keys', [...'abcde'], { gap: 50, grace: 0 }, true],
    ['keys with grace', [...'abcde'], { gap: 40, grace: 130 }, true],
    ['keys with no listener', [...'abcde'], { gap: 40, grace: 130 }, false],
  ])('the sessions of %s are those of a plain list', (_, keys, bounds, listens) => {
    const random = seeded(1);
    const complete = orderedEvents(random, 110, { shape: random }).map((event) => ({ ...event, y: event.y ?? 1 }));
    const events = withKeys(random, delayed(random, complete, 0.3, 250), keys);
    const [reports, model] = [[], new SessionModel(bounds)];
    const stats = bounds.grace ? [...MERGEABLE, ...RATES, 'histogram'] : ['count', 'sum'];
    const options = { ...bounds, stats, clock: 'event', buckets: bounds.grace ? [0.5] : undefined };
    if (listens) options.onStep = (report) => reports.push(report);
    let taken = 0;
    const window = deliver(keys[0] ? KeyedWindow : SlidingWindow, options, events, (target, pushed) => {
      for (; taken < pushed; taken++) model.push(events[taken], taken);
      expect(reports).toHaveLength(listens ? model.closed.length : 0);
      const key = random.pick(keys);
      const newest = model.open.findLast((it) => it.key === key);
      const duration = newest ? Math.min(newest.to, model.now) - newest.from : 1;
      expect(target.read(key)).toBeStatsOf(
        newest?.events ?? [],
        duration ? { ...options, duration } : { stats: ['sum'] },
      );
      if (key) expect(target.keys().sort()).toEqual(keys.filter((name) => model.open.some((it) => it.key === name)));
    });
    [window, model].forEach((either) => either.advance(START + 1e6));
    expect(window.dropped).toEqual({ late: model.late, ahead: 0 });
    if (!listens) return;
    expect(reports.map(({ to }) => to)).toEqual(model.closed.map(({ to }) => to));
    for (const { key, from, to, events: own } of model.closed) {
      const report = reports.find((it) => it.key === key && it.from === from && it.to === to);
      expect(report.stats).toBeStatsOf(own, { ...options, duration: to - from });
    }
  });
});

test('events exactly a gap apart are two sessions, until one between them joins them', () => {
  const onStep = jest.fn();
  const window = new SlidingWindow({ gap: 10, grace: 20, stats: ['sum'], onStep });
  window.pushMany([1, 2], [0, 10]);
  expect(window.get('sum')).toBe(2);
  window.push(4, 5);
  window.advance(39);
  expect([window.get('sum'), onStep.mock.calls]).toEqual([7, []]);
  window.advance(40);
  expect([window.get('sum'), onStep.mock.calls]).toEqual([0, [[{ from: 0, to: 20, stats: { sum: 7 } }]]]);
});

test('one key can have thousands of sessions open, which late events join in pairs', () => {
  const sums = [];
  const onStep = ({ stats }) => sums.push(stats.sum);
  const window = new SlidingWindow({ gap: 10, grace: 1e6, stats: ['sum'], onStep });
  for (let i = 0; i < 10_000; i++) window.push(i, 15 * i);
  for (let i = 0; i < 10_000; i += 2) window.push(1, 15 * i + 7);
  window.advance(2e6);
  expect(sums).toEqual(range(5000, (pair) => 4 * pair + 2));
});

test('a clock closes a session that nothing follows, and a deleted key reports none', () => {
  let now = 0;
  const onStep = jest.fn();
  const window = new KeyedWindow({ gap: 10, stats: ['sum'], clock: () => now, onStep });
  window.pushMany([...'ab'], [1, 2]);
  window.delete('a');
  now = 10;
  expect([window.keys(), onStep.mock.calls]).toEqual([[], [[{ key: 'b', from: 0, to: 10, stats: { sum: 2 } }]]]);
});

test('100,000 open sessions close in order of their ends, and the next reuse their memory', () => {
  const [closed, keys] = [[], range(100_000)];
  const window = new KeyedWindow({ gap: 1e6, stats: ['sum'], onStep: ({ key }) => closed.push(key) });
  const times = seeded(2).shuffled(keys);
  const used = [0, 1e7].map((start) => {
    closed.length = 0;
    window.pushMany(
      keys,
      keys,
      times.map((time) => start + time),
    );
    const open = memoryUsage().used;
    window.advance(start + 1e6 + 49_999);
    expect([closed.length, window.keys().length]).toEqual([50_000, 50_000]);
    window.advance(start + 2e6);
    expect([closed.length, closed.every((key, i) => times[key] === i)]).toEqual([100_000, true]);
    expect(open - memoryUsage().used).toBeGreaterThan(100_000 * 50);
    return memoryUsage().used;
  });
  expect(used[1] - used[0]).toBeLessThan(100_000);
  window.dispose();
});

test.each([
  [{ size: 3 }, 'size'],
  [{ duration: '1m' }, 'duration'],
  [{ step: '1m' }, 'step'],
  [{ origin: 0 }, 'origin'],
  [{ stats: ['median'] }, 'approxP50'],
  [{ stats: ['rank'] }, 'rank'],
  [{ stats: ['timeWeightedMean'] }, 'timeWeightedMean'],
])('a gap with %j is refused', (options, words) => {
  expect(() => new KeyedWindow({ gap: '1m', stats: ['sum'], ...options })).toBeRefused('INVALID_OPTION', words);
});

test('sessions do not pop, replace or merge', () => {
  const [window, other] = range(2, () => new SlidingWindow({ gap: 10, stats: ['sum'] }));
  window.push(1, 0);
  expect(() => window.pop()).toBeRefused('INVALID_ARGUMENT', 'gap');
  expect(() => window.replaceLast(2)).toBeRefused('INVALID_ARGUMENT', 'gap');
  expect(() => window.merge(other)).toBeRefused('INVALID_ARGUMENT', 'duration');
});
