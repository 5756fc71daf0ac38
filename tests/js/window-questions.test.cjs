const { KeyedWindow, restore, SlidingWindow } = require('windrow');
const { delayed, orderedEvents, range, SHAPES, withOddities } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { pushBatch, pushInRuns } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { DIMENSIONS, grouped, requests, someBy, someWhere, topByMax } = require('./support/requests.cjs');
const { BASIC, EVERY, MERGEABLE, RATES, UNTIMED, without } = require('./support/stat-names.cjs');
const { WindowModel } = require('./support/window-model.cjs');

const buckets = [-1, 2, 7.5];
const OF_EVENTS = [...without(UNTIMED, 'rank'), ...RATES, 'histogram'];
const OF_PANES = [...MERGEABLE, ...RATES, 'histogram'];
const byTime = (events) => events.toSorted((a, b) => a.time - b.time);

/** The events of the `last` before `now`, for a window with these options. */
function recent(events, now, last, { step }) {
  const end = step && (Math.floor(now / step) + 1) * step;
  return byTime(events.filter(({ time }) => (step ? time >= end - last : time > now - last)));
}

function verifyQuestions(random, window, options, events) {
  const { duration, step = 1 } = options;
  const last = random.pick([undefined, duration / 2, step * random.int(1, duration / step)]);
  const [[where, matches], by] = [someWhere(random), someBy(random)];
  const held = recent(events, window.now, last ?? duration, options);
  const wanted = held.filter(({ key }) => matches(key));
  const asked = { ...options, duration: last ?? duration };
  const label = JSON.stringify({ where, by, last, events: events.length });

  expect(window.readAll({ where, last })).toBeStatsOf(wanted, asked, `readAll ${label}`);
  const [rows, groups] = [window.groups({ where, by, last }), grouped(wanted, by)];
  expect(rows.map(({ key }) => key)).toEqual(groups.map(({ key }) => key));
  rows.forEach(({ stats }, i) => expect(stats).toBeStatsOf(groups[i].events, asked, `groups ${label}`));
  if (wanted.every(({ x }) => x === null || Number.isFinite(x))) {
    expect(window.top('max', 3, { where, by, last })).toEqual(topByMax(groups, 3));
  }
  const { key } = random.pick(events);
  const own = held.filter((it) => it.key.route === key.route && it.key.status === key.status);
  expect(window.read(key, { last })).toBeStatsOf(own, asked, `read ${label}`);
}

describe.each([
  ['two stacks', { stats: OF_EVENTS, buckets }],
  ['DABA', { stats: OF_EVENTS, buckets, algorithm: 'daba' }],
  ['few statistics', { stats: ['sum', 'max'] }],
  ['steps', { stats: OF_PANES, buckets, step: 100 }],
  ['steps with grace', { stats: BASIC, step: 50, grace: 300 }],
])('with %s', (_, more) => {
  const options = { ...more, duration: 1200, dimensions: DIMENSIONS, rateOver: 'duration' };

  test.each([
    ['missing values', undefined],
    ['repeated values', SHAPES['a few repeated values']],
  ])('every question equals recomputation from late events with %s, through snapshots', (_, shape) => {
    const random = seeded(1);
    const events = requests(random, 300, { lateBy: 1500, shape });
    let window = new KeyedWindow(options);
    for (let from = 0; from < events.length; from += 150) {
      pushInRuns(random, window, options.stats, events.slice(from, from + 150), 100, (_, pushed) =>
        verifyQuestions(random, window, options, events.slice(0, from + pushed)),
      );
      window = restore(window.snapshot());
    }
  });

  test('a merge of any split of a stream equals the whole, and carries on', () => {
    for (let seed = 0; seed < 3; seed++) {
      const random = seeded(seed);
      const events = requests(random, 260, { lateBy: 1500 });
      const parts = range(random.int(2, 4), () => []);
      const placeOf = [() => random(), (i) => i / 200, (i) => 0.999 - i / 201][seed % 3];
      events.slice(0, 200).forEach((event, i) => parts[Math.floor(placeOf(i) * parts.length)].push(event));
      const [merged, ...others] = parts.map((part) => {
        const window = new KeyedWindow(options);
        pushInRuns(random, window, options.stats, part, 30);
        return window;
      });
      for (const other of others) {
        const before = other.groups();
        merged.merge(other);
        expect(other.groups()).toEqual(before);
      }
      verifyQuestions(random, merged, options, events.slice(0, 200));
      pushBatch(merged, options.stats, events.slice(200));
      verifyQuestions(random, merged, options, events);
    }
  });
});

test('keys together keep NaNs and spikes to the spans that hold them', () => {
  const random = seeded(2);
  const options = {
    stats: [...BASIC, 'median', 'distinct', 'histogram'],
    buckets,
    duration: 600,
    dimensions: DIMENSIONS,
  };
  const [window, events] = [
    new KeyedWindow(options),
    requests(random, 400, { lateBy: 500, shape: withOddities(0.04) }),
  ];
  pushInRuns(random, window, options.stats, events, 40, (_, pushed) =>
    verifyQuestions(random, window, options, events.slice(0, pushed)),
  );
});

describe.each(['two-stacks', 'daba'])('under %s', (algorithm) => {
  test.each([
    ['every statistic', { stats: [...EVERY, 'histogram'], buckets, duration: 900 }, 300, 20],
    ['a size too', { stats: [...BASIC, 'rank', 'median'], duration: 900, size: 60 }, 300, 20],
    ['thousands of events', { stats: [...BASIC, 'histogram'], buckets, duration: 60_000 }, 14_000, 5000],
  ])('the same few spans, read again and again, follow a window with %s', (_, more, length, longest) => {
    const random = seeded(3);
    const options = { ...more, algorithm };
    const { duration, stats } = options;
    const [window, model] = [new SlidingWindow(options), new WindowModel(options)];
    const events = delayed(random, orderedEvents(random, length), 0.03, duration);
    pushInRuns(random, window, stats, events, longest, (run, pushed) => {
      run.forEach((event) => model.push(event));
      if (random() < 0.3) [window, model].forEach((either) => either.replaceLast(pushed % 9));
      if (random() < 0.2 && stats.length < EVERY.length) [window, model].forEach((either) => either.pop(1));
      for (const last of [duration / 15, duration / 3, random.int(1, duration)]) {
        const before = model.events.findLast(({ x, time }) => x !== null && time <= model.now - last) ?? model.before;
        const asked = { ...options, duration: last, now: model.now, before };
        expect(window.read({ last })).toBeStatsOf(
          recent(model.events, model.now, last, {}),
          asked,
          `${last} at ${pushed}`,
        );
      }
    });
  });
});

test.each([{}, { algorithm: 'daba' }, { staleAfter: 25 }])('windows of every statistic merge, with %j', (more) => {
  for (let seed = 0; seed < 12; seed++) {
    const random = seeded(seed);
    const options = { stats: EVERY, duration: 300, ...more };
    const [windows, model] = [range(2, () => new SlidingWindow(options)), new WindowModel(options)];
    for (const { x, y, time } of requests(random, 80, { lateBy: 100 })) {
      windows[Number(random() < seed / 11)].pushPair(x, y, time);
      model.push({ x, y, time });
    }
    windows[0].merge(windows[1]);
    model.verify(windows[0].read(), `seed ${seed}`);
  }
});

test('text items are the same items across keys and merges', () => {
  const create = () => new KeyedWindow({ duration: 100, stats: ['distinct', 'topK', 'approxDistinct'], k: 2 });
  const [ours, theirs] = [create(), create()];
  ours.pushMany(['a', 'b', 'b'], ['tea', 'tea', 7], [1, 2, 3]);
  theirs.pushMany(['b', 'c', 'c'], ['7', 'tea', '7'], [4, 5, 6]);
  ours.merge(theirs);
  theirs.dispose();
  const topK = [
    { value: 'tea', count: 3 },
    { value: '7', count: 2 },
  ];
  expect(ours.readAll()).toEqual({ distinct: 3, approxDistinct: 3, topK });
});

test.each([
  [['mean'], ['sum', 'sumRate', 'count', 'rate']],
  [['sumRate'], ['mean']],
  [['sem'], ['variance', 'std']],
  [['approxP50'], ['approxP0', 'approxP90']],
  [['max'], ['count', 'rate']],
  [['median'], ['p12.5', 'p100']],
])('a window that keeps %j can be asked for %j', (stats, chosen) => {
  for (const step of stats.includes('median') ? [undefined] : [undefined, 100]) {
    const options = { stats, duration: 1000, step };
    const events = requests(seeded(4), 200, { lateBy: 300 });
    const [keyed, plain] = [new KeyedWindow({ ...options, dimensions: DIMENSIONS }), new SlidingWindow(options)];
    pushBatch(keyed, stats, events);
    events.forEach(({ x, time }) => plain.push(x, time));
    for (const last of [400, 1000]) {
      for (const answer of [plain.read({ stats: chosen, last }), keyed.readAll({ stats: chosen, last })]) {
        expect(Object.keys(answer)).toEqual(chosen);
        expect(answer).toBeStatsOf(recent(events, plain.now, last, options), { stats: chosen, duration: last });
      }
    }
    expect(Object.keys(plain.read())).toEqual(stats);
    expect(() => plain.read({ stats: ['kurtosis'] })).toBeRefused('UNKNOWN_STAT', 'kurtosis');
  }
});

test('top ranks empty keys too, but no empty group', () => {
  const window = new KeyedWindow({ duration: 100, stats: ['count'], dimensions: ['route'] });
  window.pushMany([{ route: 'old' }, { route: 'new' }], [1, 1], [0, 50]);
  expect(window.top('count', 5, { last: 10 }).map(({ value }) => value)).toEqual([1, 0]);
  expect(window.top('count', 5, { last: 10, by: ['route'] })).toEqual([{ key: { route: 'new' }, value: 1 }]);
});

test('keys of a window by size are taken together, and a function selects plain keys', () => {
  const window = new KeyedWindow({ size: 2, stats: ['sum', 'median'] });
  window.pushMany([...'aaabc'], [100, 1, 2, 4, 50]);
  expect(window.readAll({ where: (key) => key < 'c' })).toEqual({ sum: 7, median: 2 });
  expect(window.groups({ where: (key) => key > 'a', stats: ['mean'] })).toEqual([
    { key: 'b', stats: { mean: 4 } },
    { key: 'c', stats: { mean: 50 } },
  ]);
});

describe('a window refuses', () => {
  const create = (more) => new KeyedWindow({ duration: '1m', stats: ['mean'], dimensions: DIMENSIONS, ...more });

  test.each([
    ['a span longer than itself', {}, (it) => it.readAll({ last: '2m' }), 'last'],
    ['a part of a pane', { step: '10s' }, (it) => it.groups({ last: '15s' }), 'whole number'],
    ['a span with no duration', { duration: undefined, size: 3 }, (it) => it.readAll({ last: 5 }), 'duration'],
    ['an unknown dimension in where', {}, (it) => it.readAll({ where: { stauts: 1 } }), "'status'"],
    ['an unknown dimension in by', {}, (it) => it.top('mean', 1, { by: ['rout'] }), "'route'"],
    ['a value that no key can have', {}, (it) => it.groups({ where: { status: null } }), 'status'],
    ['a Map as where', {}, (it) => it.readAll({ where: new Map([['status', 1]]) }), 'where'],
    [
      'an async where',
      {},
      (it) => (it.push({ route: '/', status: 1 }, 1), it.readAll({ where: async () => 0 })),
      'promise',
    ],
    ['by without dimensions', { dimensions: undefined }, (it) => it.groups({ by: ['route'] }), 'dimensions'],
    ['a misspelt option', {}, (it) => it.groups({ were: {} }), "'where'"],
    ['to rank by a histogram', { stats: ['histogram'], buckets }, (it) => it.top('histogram'), 'list'],
    ['one rank for several keys', { stats: ['rank'] }, (it) => it.readAll(), 'rank'],
    [
      'one hold for several keys',
      { stats: ['timeWeightedMean'] },
      (it) => it.groups({ by: ['route'] }),
      'timeWeightedMean',
    ],
    ['one decay for several keys', { duration: undefined, decay: { span: 3 } }, (it) => it.readAll(), 'Decay'],
    ['to merge with itself', {}, (it) => it.merge(it), 'itself'],
    ['to merge with a size', { size: 3 }, (it) => it.merge(create({ size: 3 })), 'size'],
    ['to merge another duration', {}, (it) => it.merge(create({ duration: '2m' })), 'duration'],
    ['to merge other dimensions', {}, (it) => it.merge(create({ dimensions: ['route'] })), 'dimensions'],
    ['to merge another class', {}, (it) => it.merge(new SlidingWindow({ duration: '1m', stats: ['mean'] })), 'Sliding'],
  ])('%s', (_, options, ask, words) => {
    expect(() => ask(create(options))).toBeRefused('INVALID_.+|UNKNOWN_OPTION|OPTIONS_DIFFER', words);
  });

  test.each([undefined, [], [2, 1], [1, 1], [NaN], ['1']])('a histogram with buckets %j', (edges) => {
    expect(() => create({ stats: ['histogram'], buckets: edges })).toBeRefused('INVALID_OPTION', 'buckets');
  });
});
