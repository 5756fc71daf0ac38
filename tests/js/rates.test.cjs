const { KeyedWindow, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { range, START } = require('./support/data.cjs');
const { DELIVERIES } = require('./support/deliveries.cjs');
require('./support/matchers.cjs');

const DAY = 86_400_000;
const ELAPSED = { duration: 2000, stats: ['rate', 'sumRate'], rateOver: 'elapsed' };

describe.each(DELIVERIES)('delivered %s', (_, deliver) => {
  test.each([{}, { algorithm: 'daba' }, { step: 500 }, { step: 500, origin: 130 }])(
    'a rate over elapsed time divides by what the window covers, with %j',
    (more) => {
      const { step, origin = 0 } = more;
      const events = range(130, (i) => ({ x: 3, time: START + 70 + 20 * i }));
      for (const [Class, key] of [[SlidingWindow], [KeyedWindow, 'a']]) {
        const keyed = events.map((event) => ({ ...event, key }));
        deliver(Class, { ...ELAPSED, ...more, clock: 'event' }, keyed, (window, pushed) => {
          const now = events[pushed - 1].time;
          for (const last of [undefined, 1000]) {
            const start = (step ? now - ((now - origin) % step) + step : now) - (last ?? 2000);
            const count = events.slice(0, pushed).filter(({ time }) => (step ? time >= start : time > start)).length;
            const rate = (1000 * count) / Math.max(now - Math.max(start, events[0].time), 1000);
            const read = key ? window.readAll({ last }) : window.read({ last });
            expect(read).toEqualToRounding({ rate, sumRate: 3 * rate });
          }
        });
      }
    },
  );
});

test("it counts from the object's first event: not the key's, nor the first advance, nor one before clear", () => {
  const window = new KeyedWindow(ELAPSED);
  window.push('old', 1, 0);
  window.clear();
  window.advance(100);
  window.pushMany([...'ab'], [1, 1], [500, 1000]);
  expect([window.get('b', 'rate'), window.get('nobody', 'rate')]).toEqual([1, 0]);
  const other = new KeyedWindow(ELAPSED);
  other.push('c', 1, 0);
  window.merge(other);
  expect(restore(window.snapshot()).readAll().rate).toBe(3);
});

test('a step that closes reports its rate over the time that it covered, and at least a second', () => {
  const rates = [];
  const window = new SlidingWindow({ ...ELAPSED, step: 1000, onStep: ({ stats }) => rates.push(stats.rate) });
  range(26, (i) => window.push(1, 500 + 100 * i));
  expect(rates).toEqual([5, 10, 10]);
});

test.each([START + 6 * DAY, '2024-01-07', new Date(START - DAY), '2030-01-06'])(
  'weeks start at the origin %p',
  (origin) => {
    const steps = [];
    const onStep = ({ from, stats }) => steps.push([from, stats.count]);
    let window = new SlidingWindow({ duration: '1w', step: '1w', origin, timeUnit: 's', stats: ['count'], onStep });
    for (let day = 0; day < 14; day++) {
      window.push(1, (START + day * DAY) / 1000);
      window = restore(window.snapshot(), { onStep });
    }
    expect(steps).toEqual([
      [START - DAY, 6],
      [START + 6 * DAY, 7],
    ]);
  },
);

test('windows merge if their steps lie on one grid', () => {
  const create = (origin) => new SlidingWindow({ duration: 20, step: 10, origin, stats: ['sum'] });
  expect(() => create(3).merge(create(4))).toBeRefused('OPTIONS_DIFFER', 'origin');
  for (const origins of [
    [3, 23],
    [3, -7],
    [undefined, 0],
  ]) {
    const [ours, theirs] = origins.map(create);
    ours.pushMany([1, 2], [104, 114]);
    theirs.pushMany([4, 8], [105, 125]);
    ours.merge(theirs);
    expect([ours.get('sum'), ours.read({ last: 10 }).sum]).toEqual([10, 8]);
  }
});

test.each([
  [{ size: 3, rateOver: 'elapsed' }, 'duration'],
  [{ duration: 3, rateOver: 'window' }, 'elapsed'],
  [{ duration: 3, origin: 0 }, 'step'],
])('%j is refused', (options, words) => {
  expect(() => new SlidingWindow({ stats: ['sum'], ...options })).toBeRefused('INVALID_OPTION', words);
});

test('the first moments of a cell or a session divide by a second, but for the share of a rise', () => {
  const history = new TiltedHistory({ tiers: { '1m': '1h' }, stats: ['rate'] });
  const session = new SlidingWindow({ gap: '1m', stats: ['rate'] });
  const meter = new TiltedHistory({ tiers: { '1m': '1h' }, counter: true, stats: ['sumRate'] });
  for (const target of [history, session, meter]) target.pushMany([0, 1], [START, START + 2]);
  expect([history.query().stats.rate, session.get('rate'), meter.query().stats.sumRate]).toEqual([2, 2, 500]);
});
