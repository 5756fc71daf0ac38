const { KeyedHistory, KeyedWindow, rolling, SlidingWindow, TiltedHistory } = require('windrow');
const { delayed, orderedEvents, START, withKeys } = require('./support/data.cjs');
const { DELIVERIES } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

/** The events that readings become, and those that are late. */
function risesOf(readings, staleAfter = Infinity) {
  const [rises, late, lastByKey] = [[], [], new Map()];
  for (const reading of readings) {
    const { key, x, time } = reading;
    const last = lastByKey.get(key);
    if (time <= last?.time) late.push(reading);
    else {
      rises.push({ key, time, x: time - last?.time < staleAfter ? x - (x < last.x ? 0 : last.x) : null });
      lastByKey.set(key, reading);
    }
  }
  return { rises, late };
}

function readings(random, keyed) {
  let total = 500;
  const shape = () => (total = (random() < 0.05 ? 0 : total) + random.int(0, 30));
  const events = delayed(random, orderedEvents(random, 130, { shape }), 0.1, 60);
  return keyed ? withKeys(random, events, [...'abc']) : events;
}

const stats = ['count', 'sum', 'max', 'last'];
/** A duration spreads `sum` over time, which meter-windows.test.cjs follows. */
const unspread = ['count', 'mean', 'max', 'last'];
const FRAME = { stats, partition: 100, retain: 10_000 };

describe.each(DELIVERIES)('delivered %s', (_, deliver) => {
  test.each([
    ['a window by size', SlidingWindow, { stats, size: 7 }],
    ['a keyed window by size', KeyedWindow, { stats: [...stats, 'median'], size: 7 }],
    ['a window by duration', SlidingWindow, { stats: [...unspread, 'rate'], duration: 200, algorithm: 'daba' }],
    ['a keyed window whose keys empty', KeyedWindow, { stats: unspread, duration: 70 }],
    ['a step window', KeyedWindow, { stats: unspread, duration: 300, step: 100 }],
    ['sessions', KeyedWindow, { stats, gap: 70 }],
    ['decay', SlidingWindow, { stats: ['mean', 'sumRate'], decay: { halfLife: '1s' } }],
    ['a history', TiltedHistory, FRAME],
    ['a keyed history', KeyedHistory, FRAME],
    ['a window with staleAfter', KeyedWindow, { stats: unspread, duration: 200, staleAfter: 100 }],
    ['a history with staleAfter', KeyedHistory, { ...FRAME, staleAfter: 100 }],
  ])('a counter in %s is as if it had been pushed its rises', (_, Class, { staleAfter, ...options }) => {
    const events = readings(seeded(1), Class.name.startsWith('Keyed'));
    const read = (target, key) => (target.read ? target.read(key) : target.query(key));
    const drops = [];
    const onDrop = (drop) => drops.push(drop);
    const counting = { ...options, clock: 'event', counter: { dip: 0 }, staleAfter, onDrop };
    const plain = new Class(options);
    let taken = 0;
    deliver(Class, counting, events, (target, pushed) => {
      const { rises, late } = risesOf(events.slice(0, pushed), staleAfter);
      for (const { key, x, time } of rises.slice(taken)) plain.push(...(key ? [key] : []), x, time);
      taken = rises.length;
      const { key } = events[pushed - 1];
      expect(read(target, key)).toEqualToRounding(read(plain, key));
      expect([target.dropped.late, drops.length]).toEqual([late.length, late.length]);
    });
    const { late } = risesOf(events, staleAfter);
    expect(drops).toEqual(late.map(({ key, x, time }) => ({ reason: 'late', key, value: x, time })));
  });
});

test('readings with no time count in their order of arrival, and as numbers if they are text', () => {
  for (const [stat, expected] of Object.entries({ sum: 100, distinct: 2 })) {
    const window = new SlidingWindow({ size: 9, counter: true, stats: [stat] });
    for (const reading of [500, '530', '560']) window.push(reading);
    window.pushMany(['10', 40]);
    expect([window.get(stat), window.dropped.late]).toEqual([expected, 0]);
    expect(rolling(['500', '530', '560', '10', '40'], { size: 9, counter: true, stats: [stat] })[stat][4]).toBe(
      expected,
    );
  }
});

test('a missing reading leaves the last one in force, and adjoining ranges add up', () => {
  const history = new TiltedHistory({ tiers: { '1s': '1m' }, counter: true, stats: ['sum'] });
  history.pushMany(
    [500, 530, null, 560, 10, 40],
    [0, 900, 1100, 1900, 2000, 3500].map((time) => START + time),
  );
  expect([history.series({ every: '1s' }).sum, history.query().stats.sum]).toEqual([[33, 37, 20, 10], 100]);
});

test('a key keeps its reading until that is stale, or the key is deleted', () => {
  const window = new KeyedWindow({ duration: 10, counter: true, staleAfter: 100, stats: ['sum'], maxKeys: 2 });
  window.pushMany([...'ab'], [5, 5], [0, 0]);
  window.push('a', 8, 99);
  expect([window.get('a', 'sum'), window.keys()]).toEqual([30 / 99, [...'ab']]);
  window.push('c', 9, 100);
  window.delete('a');
  window.push('a', 20, 101);
  expect(window.top('sum')).toEqual([...'ac'].map((key) => ({ key, value: 0 })));
  window.advance(201);
  expect(window.keys()).toEqual([]);
});

test('clear forgets the last reading', () => {
  const window = new SlidingWindow({ duration: 100, counter: true, stats: ['sum'] });
  window.push(5, 50);
  window.clear();
  window.pushMany([7, 8], [1, 2]);
  expect([window.get('sum'), window.dropped.late]).toEqual([1, 0]);
});

test('a counter takes no text, and does not merge or replace', () => {
  for (const create of [
    () => new SlidingWindow({ duration: 10, counter: true, stats: ['sum'] }),
    () => new TiltedHistory({ ...FRAME, counter: true }),
  ]) {
    expect(() => create().merge(create())).toBeRefused('INVALID_ARGUMENT', 'Counters');
  }
  const window = new SlidingWindow({ size: 5, counter: true, stats: ['count'] });
  window.pushMany(['1', '3']);
  expect(() => window.push('tea')).toBeRefused('INVALID_VALUE', 'tea');
  expect(() => window.replaceLast(4)).toBeRefused('INVALID_ARGUMENT', 'counter');
  expect(() => new SlidingWindow({ size: 5, counter: true, staleAfter: 5, stats })).toBeRefused(
    'INVALID_OPTION',
    'clock',
  );
});

test('readings with no time are not late for coming in one millisecond', () => {
  for (const clock of [undefined, () => 5]) {
    const window = new SlidingWindow({ duration: '1m', counter: true, stats: ['sum'], clock });
    window.pushMany([500, 530, 560]);
    for (const reading of [10, 40]) window.push(reading);
    expect([window.get('sum'), window.dropped.late]).toEqual([100, 0]);
  }
});
