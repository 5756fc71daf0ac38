// A stream with wrong times gives the results of the stream without them, or a coded error.
const { Cube, CustomWindow, KeyedHistory, KeyedWindow, restore, SlidingWindow, TiltedHistory } = require('windrow');
const { ingester } = require('windrow/feed');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const [WALL, PAST, TYPO] = [Date.UTC(2025, 8, 9, 14), Date.UTC(2021, 2, 1), Date.UTC(2052, 2, 1)];
const SUM = { empty: () => 0, unit: (x) => x, combine: (a, b) => a + b, finalize: (sum) => sum };
const range = (length, make) => Array.from({ length }, (_, i) => make(i));

let wall;
const realNow = Date.now;
beforeEach(() => {
  wall = WALL;
  Date.now = () => wall;
});
afterEach(() => (Date.now = realNow));

const stats = ['sum'];
const KINDS = [
  ['a window', SlidingWindow, { duration: '10m', stats }],
  ['a window with a size', SlidingWindow, { duration: '10m', size: 50, stats }],
  ['a keyed step window', KeyedWindow, { duration: '10m', step: '1m', stats }],
  ['a session', SlidingWindow, { gap: '10m', stats }],
  ['a history', TiltedHistory, { partition: '1s', retain: '10m', stats }],
  ['a keyed history in a zone', KeyedHistory, { tiers: { '1s': '2m', '1m': '10m' }, timeZone: 'Asia/Kolkata', stats }],
  ['a custom window', CustomWindow, { duration: '10m' }],
];

/** One face for every class. An event is `[value, time]`, and a negative value marks a stray. */
class Subject {
  heard = [];

  constructor(Class, options) {
    this.listeners = { onDrop: ({ reason, value }) => this.heard.push([reason, value]) };
    const all = { ...options, ...this.listeners };
    this.isCustom = Class === CustomWindow;
    this.isKeyed = Class.name.startsWith('Keyed');
    this.target = this.isCustom ? new Class(SUM, all) : new Class(all);
  }

  push([value, time]) {
    this.target.push(...(this.isKeyed ? [value % 5] : []), value, time);
  }

  pushMany(events) {
    if (this.isCustom) return events.forEach((event) => this.push(event));
    const [values, times] = [0, 1].map((column) => events.map((event) => event[column]));
    this.target.pushMany(...(this.isKeyed ? [values.map((value) => value % 5)] : []), values, times);
  }

  feed(events) {
    if (this.isCustom) return this.pushMany(events);
    const records = events.map(([value, time]) => ({ key: value % 5, value, time }));
    ingester({ key: this.isKeyed ? 'key' : undefined, value: 'value', time: 'time', into: this.target })(records);
  }

  reload() {
    if (this.isCustom) return;
    const bytes = this.target.snapshot();
    this.target.dispose();
    this.target = restore(bytes, this.listeners);
  }

  /** In runs of any length and by any way, with snapshots between. */
  deliver(random, events, afterRun = () => {}) {
    for (let from = 0; from < events.length;) {
      const run = events.slice(from, (from += random.pick([1, 1, 3, 20, 90])));
      const way = random.int(0, 2);
      if (way === 0) run.forEach((event) => this.push(event));
      else this[way === 1 ? 'pushMany' : 'feed'](run);
      if (random() < 0.3) this.reload();
      afterRun();
    }
  }

  get sum() {
    const { target } = this;
    const results = target.readAll?.() ?? target.read?.() ?? (target.queryAll?.() ?? target.query()).stats;
    return results.sum ?? results;
  }

  get outcome() {
    const { sum, target, heard } = this;
    const values = (wanted) => heard.flatMap(([reason, value]) => (reason === wanted ? value : [])).sort();
    return { sum, now: target.now, dropped: target.dropped, late: values('late'), ahead: values('ahead') };
  }
}

describe.each(KINDS)('%s', (_, Class, options) => {
  const create = (more) => new Subject(Class, { ...options, ...more });
  const CLOCKS = Class === CustomWindow ? [{}] : [{}, { clock: 'live' }];

  /** What an object with no guard makes of the events that are not strays, with the strays counted. */
  function cleanOutcome(events) {
    const clean = create({ maxAhead: Infinity });
    clean.pushMany(events.filter(([value]) => value > 0));
    const { outcome } = clean;
    const ahead = events.flatMap(([value]) => (value < 0 ? value : [])).sort();
    return { ...outcome, ahead, dropped: { ...outcome.dropped, ahead: ahead.length } };
  }

  /** From the past, a little out of order, with some events too late and, if `gaps`, some real gaps. */
  function replay(random, length, gaps) {
    let time = PAST;
    return range(length, (i) => {
      time += random() < gaps ? random.pick([HOUR, 3 * DAY]) : random.int(0, 4000);
      return [i + 1, time - (i > 0 && random() < 0.1 ? random.pick([5 * SECOND, 5 * SECOND, 2 * HOUR]) : 0)];
    });
  }

  test('takes real gaps as an object with no guard does, whenever it is read', () => {
    for (let seed = 0; seed < 8; seed++) {
      const [random, subject] = [seeded(seed), create()];
      const events = replay(random, 400, random.pick([0.01, 0.05, 0.9]));
      subject.deliver(random, events, () => random() < 0.3 && subject.sum);
      expect(subject.outcome).toEqual(cleanOutcome(events));
    }
  });

  test('drops strays within the past, alone or in short runs', () => {
    for (let seed = 0; seed < 8; seed++) {
      const [random, subject] = [seeded(seed), create()];
      const events = replay(random, 400, 0).flatMap(([value, time], i) => {
        const strays = i > 100 && i < 360 && random() < 0.02 ? random.int(1, 3) : 0;
        return [[value, time], ...range(strays, (j) => [-value - j / 4, time + random.pick([3 * HOUR, 700 * DAY])])];
      });
      subject.deliver(random, events);
      expect(subject.outcome).toEqual(cleanOutcome(events));
    }
  });

  test('throws once for a stray that a read has believed, and carries on from the stream', () => {
    const [subject, errors] = [create(), []];
    const events = range(900, (i) => [i + 1, PAST + i * SECOND]);
    events.forEach((event, i) => {
      if (i === 150) subject.push([-1, PAST + 730 * DAY]);
      if (i % 10 === 0 && i < 200) [subject.sum, subject.reload()];
      try {
        subject.push(event);
      } catch (error) {
        errors.push([i, error.code, error.message.includes('2023-03-01')]);
      }
    });
    expect(errors).toEqual([[181, 'WINDROW_INVALID_TIME', true]]);
    const clean = create();
    clean.pushMany(events.slice(182));
    const { sum, now, dropped, late } = subject.outcome;
    expect([sum, now, dropped.late, late.length]).toEqual([clean.sum, clean.target.now, 31, 31]);
  });

  test('in a sparse stream drops a far stray, and throws once for one that is like its gaps', () => {
    const events = range(300, (i) => [i + 1, PAST + i * HOUR]);
    events.splice(200, 0, [-1, PAST + 900 * DAY]);
    const subject = create();
    for (const event of events) subject.push(event);
    expect(subject.outcome).toEqual(cleanOutcome(events));

    const last = PAST + 299 * HOUR;
    expect(() => {
      for (const event of [[-2, last + 3 * HOUR], ...range(100, (i) => [1, last + i])]) subject.push(event);
    }).toBeRefused('INVALID_TIME', new Date(last + 3 * HOUR).toISOString());
    subject.push([7, last]);
    expect(subject.sum).toBe(7);
  });

  test('does not follow senders that are each a little further ahead', () => {
    const subject = create();
    const right = (from) => range(40, (i) => [from + i, WALL - 100 + i]);
    subject.pushMany([...right(1), ...range(13, (i) => [-i - 1, WALL + (i + 1) * 50 * SECOND]), ...right(41)]);
    expect(subject.outcome).toMatchObject({ now: WALL + 50 * SECOND, dropped: { ahead: 12 } });
  });

  test.each(CLOCKS)('loses nothing to fast senders that are under half, under %j', (clock) => {
    for (let seed = 0; seed < 10; seed++) {
      const [random, subject, isFast] = [seeded(seed), create(clock), []];
      const share = random.pick([0.05, 0.4, 1]);
      const events = range(200, (i) => {
        isFast.push(i < 170 && random() < share && isFast.slice(-31).filter(Boolean).length < 15);
        const lead = random.pick([2 * MINUTE, 8 * MINUTE, HOUR, 20 * HOUR]);
        return isFast[i] ? [-i - 1, WALL + lead] : [i + 1, WALL - 200 + i];
      });
      subject.deliver(random, events, () => subject.sum);
      expect(subject.outcome).toEqual(cleanOutcome(events));
    }
  });

  test.each(CLOCKS)('follows senders that are all ahead, from the start or from later on, under %j', (clock) => {
    for (let seed = 0; seed < 10; seed++) {
      const [random, subject] = [seeded(seed), create(clock)];
      const [lead, start] = [random.pick([61 * SECOND, 5 * MINUTE, 9 * HOUR]), random.pick([0, 5, 120])];
      const events = range(200, (i) => [i + 1, WALL + (i < start ? 0 : lead - random.int(0, 3000))]);
      subject.deliver(random, events, () => subject.sum);
      expect(subject.outcome).toEqual(cleanOutcome(events));
    }
  });

  test.each([0, 30])('still drops a fast sender once it follows the others, from event %i', (at) => {
    const subject = create();
    const events = range(200, (i) => (i % 50 === at ? [-i - 1, WALL + 3 * HOUR] : [i + 1, WALL + 5 * MINUTE + i]));
    subject.deliver(seeded(1), events);
    expect(subject.outcome).toEqual(cleanOutcome(events));
  });

  test('shows at once each event of a simulation that starts at the wall clock', () => {
    const [subject, clean] = [create(), create({ maxAhead: Infinity })];
    for (const event of range(100, (i) => [i + 1, WALL + i * 2 * MINUTE])) {
      for (const side of [subject, clean]) side.push(event);
      expect(subject.outcome).toEqual(clean.outcome);
    }
  });

  test('refuses a time over a day past the wall clock, unless told to expect one', () => {
    const subject = create();
    expect(() => subject.push([1, TYPO])).toBeRefused('INVALID_TIME', 'maxAhead: Infinity');
    subject.push([2, PAST]);
    expect(() => subject.push([4, WALL + DAY + 1])).toBeRefused('INVALID_TIME', '2025-09-10');
    expect(() => subject.push([8, WALL * 1000])).toBeRefused('TIME_UNIT', "'us'");
    expect(subject.outcome).toMatchObject({ sum: 2, now: PAST, dropped: { late: 0, ahead: 0 } });

    const [bounded, unbounded, advanced] = [create({ maxAhead: '1h' }), create({ maxAhead: Infinity }), create()];
    expect(() => bounded.push([1, TYPO])).toBeRefused('INVALID_TIME', '2052');
    advanced.target.advance(TYPO - HOUR);
    for (const each of [bounded, unbounded, advanced]) each.pushMany([[1, PAST], ...range(40, () => [2, TYPO])]);
    expect([bounded, unbounded, advanced].map(({ target }) => target.now)).toEqual([PAST, TYPO, TYPO]);
    expect(bounded.outcome.ahead).toHaveLength(40);
  });

  test('refuses an absent time that would end a replay, and stamps an event with no time argument', () => {
    const subject = create();
    subject.push([1, WALL - 2 * MINUTE]);
    subject.reload();
    expect(() => subject.push([2, undefined])).toBeRefused('INVALID_TIME', 'no time');
    expect(() => subject.pushMany([[2, undefined]])).toBeRefused('INVALID_TIME', 'no time');
    subject.target.push(...(subject.isKeyed ? [0] : []), 4);
    subject.push([8, undefined]);
    expect(subject.outcome).toMatchObject({ sum: 13, now: WALL });
  });
});

describe('events that wait', () => {
  function established(options, start = PAST) {
    const window = new KeyedWindow({ duration: '1m', stats: ['count', 'topK'], ...options });
    for (let i = 0; i < 120; i++) window.push('old', 'a', start - 120 + i);
    return window;
  }

  test('are merged, with their text', () => {
    const [window, other] = [established(), established()];
    other.push('new', 'b', PAST + DAY);
    window.merge(other);
    expect(window.readAll()).toEqual({ count: 1, topK: [{ value: 'b', count: 1 }] });

    const [ours, theirs] = [established({}, WALL), established({}, WALL)];
    theirs.push('new', 'c', WALL + HOUR);
    ours.merge(theirs);
    expect([ours.readAll().count, ours.dropped.ahead]).toEqual([240, 1]);
    for (let i = 0; i < 15; i++) ours.push('old', 'a', WALL + HOUR);
    expect([ours.get('new', 'topK'), ours.dropped.ahead]).toEqual([[{ value: 'c', count: 1 }], 0]);
  });

  test.each(['dispose', 'clear'])('are given to onDrop at %s', (end) => {
    const onDrop = jest.fn();
    const window = established({ onDrop }, WALL);
    window.push('fast', 'b', WALL + HOUR);
    window[end]();
    expect(onDrop.mock.calls).toEqual([[{ reason: 'ahead', key: 'fast', value: 'b', time: WALL + HOUR }]]);
  });

  test('do not put off the error for maxKeys to a read', () => {
    const window = established({ maxKeys: 2 });
    window.push('one', 'b', PAST + DAY);
    window.push('two', 'b', PAST + DAY);
    expect(() => window.push('three', 'b', PAST + DAY)).toBeRefused('LIMIT', 'maxKeys');
    expect(window.keys().sort()).toEqual(['one', 'two']);
  });

  test('do not put off a step, though a batch is judged as a whole', () => {
    const onStep = jest.fn();
    const window = established({ stats: ['count'], step: '1m', onStep });
    window.pushMany(Array(5).fill('old'), Array(5).fill(1), [PAST + DAY, ...range(4, () => PAST - 1)]);
    expect([onStep.mock.calls.length, window.dropped.ahead]).toEqual([0, 1]);
    window.push('old', 1, PAST + DAY);
    expect(onStep.mock.calls).toEqual([[{ key: 'old', from: PAST - MINUTE, to: PAST, stats: { count: 124 } }]]);
  });

  test("reach a feed's onSkip once each, if they turn out to be late or ahead", () => {
    const [window, skips] = [established({ stats: ['count'] }), []];
    const onSkip = (reason, { at }) => skips.push([reason, at]);
    const ingest = ingester({ key: 'key', time: 'at', into: window, onSkip });
    const times = [PAST + DAY, ...range(20, () => PAST), PAST + HOUR, PAST + 1, ...range(20, () => PAST + HOUR)];
    ingest(times.map((at) => ({ key: 'old', at })));
    expect(skips).toEqual([
      ['ahead', PAST + DAY],
      ['late', PAST + 1],
    ]);
  });

  test('fail one call at most if a custom combine throws for them', () => {
    const combine = (a, b) => (b === 13 ? JSON.parse('{') : a + b);
    const window = new CustomWindow({ ...SUM, combine }, { duration: '1m' });
    for (let i = 0; i < 120; i++) window.push(0, PAST);
    window.push(1, PAST + DAY);
    window.push(13, PAST + DAY);
    expect(() => window.read()).toThrow('JSON');
    expect(window.read()).toBe(1);
  });
});

test('with lengths that are numbers, the first time says whether times are dates', () => {
  const create = () => new SlidingWindow({ duration: 1000, stats });
  const [ticks, dates] = [create(), create()];
  ticks.push(1, 5);
  ticks.push(1, WALL);
  const copy = restore(ticks.snapshot());
  copy.push(2, TYPO);
  expect(copy.get('sum')).toBe(2);
  dates.push(1, PAST);
  expect(() => dates.push(1, TYPO)).toBeRefused('INVALID_TIME', '2052');
  expect(() => create().push(1, new Date(TYPO))).toBeRefused('INVALID_TIME', '2052');
  expect(() => create().pushMany([1, 1], ['2052-03-01', '2025-03-01'])).toBeRefused('INVALID_TIME', 'times[0]');
});

test('a custom window refuses an argument that it would ignore', () => {
  const window = new CustomWindow(SUM, { duration: '1m' });
  for (const [name, ...args] of [['push', 1, PAST], ['pop', 0], ['advance', PAST], ['read']]) {
    expect(() => window[name](...args, '1m')).toBeRefused('INVALID_ARGUMENT', `${name}(`);
  }
  expect(window.now).toBe(-Infinity);
});

test('senders that are all ahead, and out of order, have each step reported once', () => {
  const ends = [];
  const window = new SlidingWindow({
    duration: '1s',
    step: '1s',
    stats,
    onStep: ({ to }) => ends.push(to - WALL - HOUR),
  });
  for (const second of [0, 5, 2, ...range(20, (i) => 6 + i)]) window.push(1, WALL + HOUR + second * SECOND);
  expect(ends).toEqual([1, ...range(20, (i) => 6 + i)].map((second) => second * SECOND));
});

test('the present is no stray to a history', () => {
  const history = new TiltedHistory({ tiers: { '1d': '1y' } });
  for (let i = 0; i < 300; i++) history.push(1, i === 150 ? WALL - HOUR : PAST + i);
  expect([history.now, history.dropped]).toEqual([WALL - HOUR, { late: 149, ahead: 0 }]);
});

test('a wall clock that steps back holds up no event', () => {
  const window = new SlidingWindow({ duration: '1m', stats: ['count'] });
  for (let i = 0; i < 400; i++) {
    wall += i === 200 ? -HOUR : SECOND;
    window.push(1, WALL + i * SECOND);
    expect(window.get('count')).toBe(Math.min(i + 1, 60));
  }
});

describe('a stray only a few events ahead', () => {
  const events = (step, lead) => range(150, (i) => PAST + (i === 120 ? i + lead : i) * step);

  test.each([
    [MINUTE, 18],
    [HOUR, 9.5],
  ])('is dropped once the stream has crossed half of the gap, in steps of %i ms', (step, lead) => {
    const times = events(step, lead);
    for (const length of [1, 7, 150]) {
      const window = new SlidingWindow({ duration: '5m', stats });
      for (let i = 0; i < 150; i += length) window.pushMany(times.slice(i, i + length), times.slice(i, i + length));
      expect(window.dropped).toEqual({ late: 0, ahead: 1 });
    }
  });

  test.each([
    ['makes under 32 events late', MINUTE, 22],
    ['makes none late', SECOND, 300.5],
  ])('is named in an error if a read has believed it and it %s', (_, step, lead) => {
    let window = new SlidingWindow({ duration: '5m', stats });
    const times = [...events(step, lead), ...range(10, (i) => PAST + (150 + i) * step)];
    expect(() => {
      for (const [i, time] of times.entries()) {
        window.push(1, time);
        window.read();
        if (i > 120) window = restore(window.snapshot());
      }
    }).toBeRefused('INVALID_TIME', new Date(times[120]).toISOString());
  });
});

test.each([
  ['lag behind the first after each gap', (i) => i + 5000 * Math.floor(i / 150) - (i % 3 ? 70 : 0)],
  ['are often late anyway', (i, random) => i * 10 + random.int(0, 1000)],
])('senders that %s make no stray', (_, timeOf) => {
  for (let seed = 0; seed < 20; seed++) {
    const random = seeded(seed);
    const windows = [undefined, Infinity].map((maxAhead) => new SlidingWindow({ duration: 100, stats, maxAhead }));
    for (const time of range(600, (i) => PAST + timeOf(i, random))) for (const window of windows) window.push(1, time);
    const [guarded, plain] = windows.map((window) => [window.read(), window.dropped]);
    expect(guarded).toEqual(plain);
  }
});

test.each([1, 7])('senders that are all ahead, by leads on both sides of maxAhead, lose none in frames of %i', (n) => {
  const window = new SlidingWindow({ duration: '10m', stats: ['count'] });
  for (let i = 0; i < 280; i += n) {
    wall = WALL + (i + n) * SECOND;
    const times = range(n, (j) => WALL + (i + j + 20 + ((i + j) % 5) * 25) * SECOND);
    window.pushMany(times, times);
  }
  expect([window.get('count'), window.dropped]).toEqual([280, { late: 0, ahead: 0 }]);
});

test('a first stray is taken back although the wall clock reaches the senders that outvote it', () => {
  const window = new SlidingWindow({ duration: '1m', step: '1m', stats, onStep() {} });
  for (let i = 0; i < 60; i++) window.push(1, (wall += SECOND) + (i === 0 ? HOUR : 40 * SECOND));
  expect([window.now, window.dropped]).toEqual([wall + 40 * SECOND, { late: 0, ahead: 1 }]);
});

test.each(['fast right', 'right fast', 'none fast right', 'fast none fast right'])(
  "a fast sender's first events expire nothing in a merge of %s",
  (order) => {
    const [total, ...parts] = order.split(' ').map((kind) => {
      const window = new KeyedWindow({ duration: '1m', stats: ['count', 'topK'] });
      for (let i = 0; i < { none: 0, fast: 3, right: 10 }[kind]; i++)
        window.push(kind, kind, WALL + (kind === 'fast' ? HOUR : 0));
      return window;
    });
    for (const part of parts) total.merge(part);
    expect([total.now, total.readAll().topK]).toEqual([WALL, [{ value: 'right', count: 10 }]]);
    expect(total.dropped).toEqual({ late: 0, ahead: 3 * order.match(/fast/g).length });
  },
);

test('a mistyped year is refused where times matter but there is no now', () => {
  const counter = new SlidingWindow({ size: 5, counter: true, stats });
  const cube = new Cube({ time: 'at', measures: { last: 'last(x)' } });
  for (const push of [(x, at) => counter.push(x, at), (x, at) => cube.push({ x, at })]) {
    push(1, PAST);
    expect(() => push(2, TYPO)).toBeRefused('INVALID_TIME', '2052');
    push(4, PAST + 1);
  }
  expect([counter.get('sum'), cube.total().last]).toEqual([3, 4]);
  const forecast = new SlidingWindow({ size: 5, stats: ['last'], maxAhead: Infinity });
  forecast.pushMany([1, 2], [PAST, TYPO]);
  expect(forecast.get('last')).toBe(2);
});
