// Rises and held values in histories, against a plain list.
const { Cube, KeyedHistory, memoryUsage, TiltedHistory } = require('windrow');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { disordered, MeterModel, meterRecords, together } = require('./support/meter-model.cjs');
const { SUBJECTS } = require('./support/meter-subjects.cjs');
const { seeded } = require('./support/random.cjs');

const [MINUTE, DAY] = [60_000, 86_400_000];
const SEEDS = range(2);
const KEYS = [...'abcdef'];
const TIERS = { '15m': '6h', '1h': '2d', '1d': '2w' };

const FRAMES = [
  ['drawers that merge and leave', { partition: 50, retain: 2500, drawers: 3 }, { tick: 10 }, [50, 200, 1000]],
  ['drawers that never merge', { partition: 50, retain: 1e5, drawers: Infinity }, { tick: 10 }, [100, 650]],
  ...[
    ['Europe/Berlin', '2024-03-27'],
    ['America/Santiago', '2024-04-01'],
    ['Australia/Lord_Howe', '2024-10-01'],
  ].map(([timeZone, day]) => [
    `tiers as the clocks change in ${timeZone}`,
    { tiers: TIERS, timeZone },
    { tick: 15 * MINUTE, start: Date.parse(day) },
    ['1h', '1d', '1w'],
  ]),
];

/** Keeps a model of each key, and knows the cells from a history that only counts. */
class Fleet {
  constructor(frame, rules) {
    this.cells = new TiltedHistory({ ...frame, stats: ['count'], timeUnit: 'ms', maxAhead: Infinity });
    this.models = new Map(KEYS.map((key) => [key, new MeterModel(rules)]));
  }

  add(record) {
    const { key, time } = record;
    this.cells.push(1, time);
    const cell = this.cells.query({ from: time, to: time + 1 });
    this.models.get(key).addReading(record);
    this.models.get(key).addValue(record, cell.from <= time && cell);
  }

  over(key, { from, to }) {
    const of = (model) => model.over(from, Math.min(to, this.cells.now));
    return key ? of(this.models.get(key)) : together([...this.models.values()].map(of));
  }
}

describe.each(SUBJECTS)('%s', (_, make) => {
  describe.each(FRAMES)('in %s', (_, frame, timing, grids) => {
    const stale = { staleAfter: 30 * timing.tick, counter: 'signed' };

    test.each([{}, stale])('gives the true shares of any range and any series, with %j', (rules) => {
      for (const seed of SEEDS) {
        const random = seeded(seed);
        const [subject, fleet] = [make({ ...frame, ...rules }), new Fleet(frame, rules)];
        const records = disordered(random, meterRecords(random, 150, { ...timing, keys: KEYS }), 0.2, 60);
        subject.deliver(random, records, (run) => {
          for (const record of run) fleet.add(record);
          if (random() < 0.1) for (const it of [subject.target, fleet.cells]) it.advance(it.now + 77 * timing.tick);
          const key = random.pick([...KEYS, undefined, undefined]);
          const verify = (row) => subject.verify(row, fleet.over(key, row), `seed ${seed}, ${key} from ${row.from}`);
          const [from, to] = range(2, () => fleet.cells.now - timing.tick * random.int(-5, 400)).sort((a, b) => a - b);
          const answer = subject.query(key, { from, to });
          verify(answer);
          const asked = fleet.over(key, { from, to });
          if (answer.exact && from >= answer.from) subject.verify(answer, asked, `seed ${seed}, as asked`);

          const every = random.pick(grids);
          const rows = subject.series(key, { every, from, to });
          rows.forEach(verify);
          subject
            .series(key, { every, from, to, over: typeof every === 'number' ? 3 * every : every.replace('1', '3') })
            .forEach(verify);
          if (rows.length === 0) return;
          subject.verify(subject.query(key, { from: rows[0].from, to: rows.at(-1).to }), together(rows), 'adjoining');
        });
        const whole = subject.query(undefined, {});
        const kept = fleet.cells.query({ from: -Infinity });
        if (frame.tiers) subject.verify(whole, fleet.over(undefined, kept), `seed ${seed}, all that is kept`);
      }
    });
  });
});

describe.each(SUBJECTS.slice(1))('%s', (_, make) => {
  describe.each(FRAMES)('in %s', (_, frame, timing, [every]) => {
    const records = meterRecords(seeded(5), 90, timing).map((record) => ({ ...record, total: null }));
    const answers = (subject) => [...'abc'].map((key) => subject.series(key, { every, from: records[0].time }));
    const loaded = (some) => {
      const subject = make(frame);
      subject.deliver(seeded(6), some);
      return subject;
    };

    test('holds the same values, whether they come oldest or newest first', () => {
      expect(answers(loaded(records.toReversed()))).toEqualToRounding(answers(loaded(records)));
    });
  });
});

test.each(FRAMES)('gauges in %s merge, if one ends where the other begins', (_, frame, timing, [every]) => {
  const make = SUBJECTS[1][1];
  const records = meterRecords(seeded(7), 90, timing);
  const loaded = (some) => {
    const subject = make(frame);
    subject.pushMany(some);
    return subject;
  };
  const answers = (subject) => [...'abc'].map((key) => subject.series(key, { every, from: records[0].time }));
  for (const cut of [3, 45, 88]) {
    for (const parts of [
      [records.slice(0, cut), records.slice(cut)],
      [records.slice(cut), records.slice(0, cut)],
    ]) {
      const [into, from] = parts.map(loaded);
      into.target.merge(from.target);
      expect(answers(into)).toEqualToRounding(answers(loaded(records)));
    }
  }
});

test('gauges whose values alternate within a cell do not merge, and a value between two of its cell is late', () => {
  const [ours, theirs] = range(2, () => new TiltedHistory({ tiers: { '1h': '1d' }, stats: ['integral', 'count'] }));
  ours.pushMany([10, 0], [START, START + 2000]);
  theirs.push(99, START + 1000);
  expect(() => ours.merge(theirs)).toBeRefused('INVALID_ARGUMENT');
  ours.push(99, START + 1000);
  expect([ours.query().stats, ours.dropped.late]).toEqual([{ integral: 20, count: 2 }, 1]);
});

test('a meter that is read at each local midnight gives each day its own use, however long the day', () => {
  const history = new TiltedHistory({ tiers: TIERS, timeZone: 'Europe/Berlin', counter: true, stats: ['sum'] });
  history.pushMany([100, 111, 133, 166], ['2024-10-26', '2024-10-27', '2024-10-28', '2024-10-29']);
  const { sum: days, exact } = history.series({ every: '1d', from: '2024-10-26', to: '2024-10-29' });
  expect([days, exact]).toEqual([
    [11, 22, 33],
    [true, true, true],
  ]);
});

test.each([true, 'signed'])(
  'the bounds of a range that cuts a cell hold its true rise, with counter: %p',
  (counter) => {
    const random = seeded(1);
    const history = new TiltedHistory({ partition: 200, retain: 1e5, counter, stats: ['sum'] });
    const model = new MeterModel({ counter });
    for (const record of meterRecords(random, 80, { keys: ['a'] })) {
      history.push(record.total, record.time);
      model.addReading(record);
    }
    for (let i = 0; i < 200; i++) {
      const [from, to] = range(2, () => random.int(START, history.now)).sort((a, b) => a - b);
      const [[low, high], { rise }] = [history.query({ from, to }).bounds.sum, model.over(from, to)];
      expect([low <= rise + 1e-9, rise - 1e-9 <= high]).toEqual([true, true]);
    }
  },
);

describe("fill: 'previous'", () => {
  const FILLED = ['first', 'last', 'min', 'max', 'mean'];
  const frame = { tiers: { '1s': '10m' }, maxAhead: Infinity };

  test.each(SEEDS)('gives an empty span the last value before it, and changes nothing else (seed %i)', (seed) => {
    const random = seeded(seed);
    const records = meterRecords(random, 60, { tick: 100, keys: KEYS });
    const stats = [...FILLED, 'count', 'sum', 'std'];
    const history = new KeyedHistory({ ...frame, stats });
    const measures = Object.fromEntries(stats.map((name) => [`of_${name}`, `${name}(watts)`]));
    const cube = new Cube({ ...frame, time: 'time', dimensions: ['key'], measures });
    history.pushRows(records, { key: 'key', value: 'watts', time: 'time' });
    cube.pushMany(records);
    for (const key of [...KEYS, undefined]) {
      const from = START + 1000 * random.int(0, 15);
      const question = { every: random.pick(['1s', '3s']), from, over: random.pick([undefined, '6s']) };
      const series = (more) =>
        key ? history.series(key, { ...question, ...more }) : history.seriesAll({ ...question, ...more });
      const expected = series();
      const own = records.filter((it) => it.watts !== null && (!key || it.key === key));
      expected.from.forEach((start, i) => {
        const previous = own.findLast(({ time }) => time < start)?.watts ?? null;
        if (expected.count[i] === 0) for (const name of FILLED) expected[name][i] = previous;
      });
      expect(series({ fill: 'previous' })).toEqual(expected);
      const rows = cube
        .rows({ ...question, by: key ? ['key'] : [], fill: 'previous' })
        .filter((row) => row.key === key);
      for (const name of stats) expect(rows.map((row) => row[`of_${name}`])).toEqual(expected[name]);
    }
  });

  test('needs last', () => {
    const history = new TiltedHistory({ ...frame, stats: ['mean'] });
    expect(() => history.series({ every: '1s', fill: 'previous' })).toBeRefused('INVALID_(ARGUMENT|OPTION)', 'last');
  });
});

describe.each(SUBJECTS)('%s', (_, make) => {
  test.each([
    { duration: '1m' },
    { duration: '1m', step: 1 },
    { partition: 1, retain: '9000d' },
    { tiers: { '1s': '1d', '1h': '30y' }, timeZone: 'Europe/Berlin' },
  ])('takes no more memory for a gap of twenty years than for one of a minute, with %j', (frame) => {
    const [short, long] = [MINUTE, 7300 * DAY].map((gap) => {
      const subject = make(frame);
      subject.push({ key: 'a', time: START - gap, total: 0, watts: 3 });
      subject.push({ key: 'a', time: START, total: gap, watts: 0 });
      const { from = START - MINUTE, ...results } = subject[frame.duration ? 'read' : 'query']('a', { last: '1m' });
      const covered = START - from - (frame.step ?? 0);
      subject.verify(
        results,
        { rise: Math.min(gap, covered), joules: (3 * Math.min(gap, covered)) / 1000 },
        'a minute',
      );
      const { used } = memoryUsage();
      subject.target.dispose();
      return used - memoryUsage().used;
    });
    expect(long).toBeLessThan(short + 4096);
  });
});
