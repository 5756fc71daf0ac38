const { CustomWindow, KeyedWindow, restore, SlidingWindow } = require('windrow');
const { ingester } = require('windrow/feed');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { KINDS, observe } = require('./support/objects.cjs');
const { pushBatch, pushInRuns, pushOne, takesPairs } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { SUBJECTS } = require('./support/subjects.cjs');

const DAY = 86_400_000;
const TIMED = KINDS.filter(({ options }) => !options.size && !options.decay);

describe.each(TIMED)('$name', (kind) => {
  const { stats } = kind.options;
  const options = { maxAhead: 5000, clock: 'event' };
  /** Each has a value of its own. Some are far too early or late, and the last is neither. */
  function strays(random) {
    const events = kind.events(random, 250, { shape: (_, i) => i });
    const shifted = (event, i) => (i % 249 && random() < 0.1 ? random.pick([-DAY, -DAY, DAY * i]) : 0) + event.time;
    return events.map((event, i) => ({ ...event, y: 1, time: i % 3 ? shifted(event, i) : event.time }));
  }

  test('tells onDrop of each event in dropped, as it was pushed, by the next read', () => {
    const [random, drops] = [seeded(1), []];
    const [events, target] = [strays(random), kind.create({ ...options, onDrop: (drop) => drops.push(drop) })];
    const heard = (reason) => drops.filter((drop) => drop.reason === reason).length;
    pushInRuns(random, target, stats, events, 60, () => {
      observe(target);
      expect(heard('late')).toBe(target.dropped.late);
    });
    expect(target.dropped).toEqual({ late: heard('late'), ahead: heard('ahead') });
    expect(Math.min(heard('late'), heard('ahead'), 3)).toBe(3);
    expect(new Set(drops.map(({ value }) => value)).size).toBe(drops.length);
    for (const { reason, ...drop } of drops) {
      const { key, x, y, time } = events[drop.value];
      expect([reason, drop]).toEqual([reason, { key, value: x, y: takesPairs(stats) ? y : undefined, time }]);
    }
  });

  test("tells a feed's onSkip of the same events, with their records", () => {
    const [drops, skips, events] = [[], [], strays(seeded(2))];
    const into = kind.create({ ...options, onDrop: ({ reason, value }) => drops.push(`${reason} ${value}`) });
    const fields = { value: 'x', time: 'time', y: takesPairs(stats) ? 'y' : undefined };
    const key = kind.options.dimensions ? { name: 'key.name', side: 'key.side' } : kind.keyed ? 'key' : undefined;
    const onSkip = (reason, record) => skips.push(`${reason} ${record.x}`);
    const ingest = ingester({ ...fields, key, into, onSkip });
    const fed = events.filter((event) => (event.key?.name ?? event.key) !== '');
    for (let i = 0; i < fed.length; i += 7) ingest(JSON.stringify(fed.slice(i, i + 7)));
    observe(into);
    expect(skips.sort()).toEqual(drops.sort());
    expect(ingest.counters).toMatchObject({ events: fed.length, skipped: 0, invalid: 0 });
    expect(ingest.countersByTarget()[0].skipped.late).toBe(into.dropped.late);
  });
});

describe.each(SUBJECTS)('$name', ({ Class, options, events, sumOf }) => {
  const push = (target, ...pairs) => events(...pairs).forEach((event) => pushOne(target, [], event));

  test('has a now that is read-only, in milliseconds, and kept by a snapshot', () => {
    const target = new Class({ ...options, timeUnit: 's' });
    expect(target.now).toBe(-Infinity);
    push(target, [1, START / 1000], [1, START / 1000 - 5]);
    expect(Reflect.set(target, 'now', 0)).toBe(false);
    expect([target.now, restore(target.snapshot()).now]).toEqual([START, START]);
    target.clear();
    expect([target.now, new Class({ ...options, clock: () => START + 7 }).now]).toEqual([-Infinity, START + 7]);
  });

  test('lets onDrop push the event again, and passes on what it throws', () => {
    const target = new Class({
      ...options,
      onDrop({ value }) {
        push(target, [value, START]);
        if (value === 2) throw new Error('from the listener');
      },
    });
    expect(() => {
      pushBatch(target, [], events([1, START], [2, START - DAY], [4, START - DAY]));
      sumOf(target);
    }).toThrow('from the listener');
    expect([sumOf(target), target.dropped.late]).toEqual([7, 2]);
  });

  test.each(['clear', 'dispose', 'snapshot'])('tells of its last drops before %s', (call) => {
    const onDrop = jest.fn();
    const target = new Class({ ...options, onDrop });
    push(target, [1, START], ...range(5, () => [1, START - DAY]));
    target[call]();
    expect(onDrop).toHaveBeenCalledTimes(5);
  });
});

test.each(['topK', 'approxDistinct', 'count'])('a dropped item of %s comes back as its text', (stat) => {
  const [values, items] = [[], range(5000, (i) => `item ${i}`)];
  const window = new SlidingWindow({ duration: 10, stats: [stat], onDrop: ({ value }) => values.push(value) });
  window.advance(100);
  for (const item of [...items, null]) window.push(item, 0);
  window.read();
  expect(values).toEqual([...items, null]);
});

test('an event that a full window has no place for is dropped under its key', () => {
  const onDrop = jest.fn();
  const window = new KeyedWindow({ duration: 100, size: 1, stats: ['sum'], onDrop });
  window.pushMany([...'aba'], [1, 2, 4], [50, 10, 20]);
  expect(onDrop.mock.calls).toEqual([[{ reason: 'late', key: 'a', value: 4, time: 20 }]]);
});

test('a CustomWindow has now and onDrop too', () => {
  const onDrop = jest.fn();
  const text = { empty: () => '', unit: String, combine: (a, b) => a + b, finalize: String };
  const window = new CustomWindow(text, { duration: '1m', onDrop });
  expect(window.now).toBe(-Infinity);
  expect(() => window.push('a', START / 1000)).toBeRefused('TIME_UNIT', "'s'");
  window.push('a', START);
  window.push('b', START - DAY);
  expect([window.now, onDrop.mock.calls]).toEqual([START, [[{ reason: 'late', value: 'b', time: START - DAY }]]]);
});
