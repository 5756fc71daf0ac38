const { KeyedHistory, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { orderedEvents, range, withKeys } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { KEYS, observe } = require('./support/objects.cjs');
const { pushBatch } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { MERGEABLE } = require('./support/stat-names.cjs');

describe.each([TiltedHistory, KeyedHistory])('%p', (Class) => {
  const keyed = Class === KeyedHistory;
  const base = { partition: 50, retain: 6000, drawers: 3, stats: MERGEABLE };

  /** No two share a time, since ties between two streams have no order. */
  function stream(random, length) {
    const events = orderedEvents(random, length).map((event, i) => ({ ...event, time: event.time + i }));
    return keyed ? withKeys(random, events, KEYS) : events;
  }

  function holding(events, more) {
    const history = new Class({ ...base, ...more });
    pushBatch(history, MERGEABLE, events);
    return history;
  }

  test.each([2, 32, Infinity])('with %d drawers, merges shards that have reached different times', (drawers) => {
    const random = seeded(1);
    const shards = [[], [], [], []];
    const events = stream(random, 2000);
    // The last shard is long out of date, and the one before it somewhat behind.
    events.forEach((event, i) => shards[random.int(0, i < 100 ? 3 : i < 1700 ? 2 : 1)].push(event));
    const expected = observe(holding(events, { drawers }));
    for (let round = 0; round < 4; round++) {
      const [first, ...rest] = random.shuffled([[], ...shards]).map((shard) => holding(shard, { drawers }));
      for (const other of rest) first.merge(restore(other.snapshot()));
      expect(observe(first)).toEqualToRounding(expected);
    }
  });

  test('leaves the other as it was, shares nothing with it, and carries on', () => {
    const events = stream(seeded(2), 600);
    const [history, other] = [holding(events.slice(0, 300)), holding(events.slice(300, 400))];
    const [before, ahead] = [observe(history), observe(other)];
    other.merge(history);
    expect(observe(history)).toEqual(before);
    expect(observe(other)).not.toEqual(ahead);
    history.dispose();
    pushBatch(other, MERGEABLE, events.slice(400));
    expect(observe(other)).toEqualToRounding(observe(holding(events)));
  });

  test.each([
    ['partition', 100],
    ['retain', 9000],
    ['drawers', 4],
    ['origin', 0],
    ['stats', ['sum']],
    ['accuracy', 0.02],
    ['precision', 10],
  ])('refuses to merge a different %s, by name', (option, value) => {
    const history = holding(stream(seeded(3), 50));
    const before = observe(history);
    expect(() => history.merge(new Class({ ...base, [option]: value }))).toBeRefused('OPTIONS_DIFFER', option);
    expect(observe(history)).toEqual(before);
  });

  test('merges one whose options differ only in spelling, order or time unit', () => {
    const events = stream(seeded(4), 50);
    const history = new Class({ ...base, partition: '50ms', stats: MERGEABLE.toReversed(), timeUnit: 's' });
    history.merge(holding(events));
    expect(observe(history)).toEqualToRounding(observe(holding(events)));
  });

  test('refuses to merge anything but a live history of its own class', () => {
    const [history, disposed] = [new Class(base), new Class(base)];
    disposed.dispose();
    const otherClass = new (keyed ? TiltedHistory : KeyedHistory)(base);
    for (const other of [otherClass, new SlidingWindow({ stats: ['sum'] }), disposed, history.snapshot(), {}, null]) {
      expect(() => history.merge(other)).toBeRefused('.+');
    }
  });
});

test('a merge that would pass maxKeys is refused whole', () => {
  const [history, other] = [3, 10].map((maxKeys) => new KeyedHistory({ partition: 10, retain: 1000, maxKeys }));
  history.push(0, 1, 0);
  other.pushMany(range(4), range(4), range(4));
  expect(() => history.merge(other)).toBeRefused('LIMIT', 'maxKeys');
  expect([history.keys(), history.queryAll().stats.count]).toEqual([[0], 1]);
});
