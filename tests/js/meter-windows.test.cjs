// Rises and held values in windows, steps and `rolling`, against a plain list.
const { KeyedWindow, rolling, SlidingWindow } = require('windrow');
const { range, START } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { disordered, MeterModel, meterRecords, shareOf, sum, together } = require('./support/meter-model.cjs');
const { SUBJECTS } = require('./support/meter-subjects.cjs');
const { seeded } = require('./support/random.cjs');

const SEEDS = range(2);
const KEYS = [...'abc'];
const RULES = [{}, { staleAfter: 150, counter: 'signed' }, { staleAfter: Infinity, counter: { wrap: 2 ** 16 } }];

const cellOf = (time, step) => ({ from: Math.floor(time / step) * step, to: Math.floor(time / step) * step + step });

/** What `onStep` should hear of one key. */
class StepModel {
  steps = [];
  #times = [];
  #owed = 0;
  /** The end of the first step that is open. */
  #end = -Infinity;

  constructor(key, names, options) {
    Object.assign(this, { key, names, grace: 0, ...options, meter: new MeterModel(options) });
  }

  /** A reading is spread before the steps that it closes. `now` is that of the key once it has come. */
  push(record, now) {
    const { meter, step, duration, names } = this;
    if (this.#end === -Infinity) this.#end = cellOf(now - this.grace, step).to;
    const start = this.#end - duration;
    const rise = names.includes('rise') ? meter.addReading(record) : null;
    if (rise) this.#owed += shareOf(rise, -Infinity, start);
    const isPlaced =
      !names.includes('mean') || meter.addValue(record, record.time >= start && cellOf(record.time, step));
    const isTaken = record.time >= start && (names.length === 3 || (isPlaced && rise !== undefined));
    if (isTaken) this.#times.push(record.time);
    else this.late = (this.late ?? 0) + 1;
  }

  advance(now) {
    for (; this.#end > -Infinity && this.#end + this.grace <= now; this.#end += this.step) {
      const [from, to] = [this.#end - this.duration, this.#end];
      const results = this.meter.over(from, to);
      const hasEvents = this.#times.some((time) => time >= from && time < to);
      if (!hasEvents && !('mean' in results) && !this.meter.hasRiseIn(from, to)) continue;
      this.steps.push({ key: this.key, from, to, ...results, rise: results.rise + this.#owed });
      this.#owed = 0;
    }
  }
}

/** Under `staleAfter` a key is forgotten, whatever events of it are still on their way, unless a counter keeps it. */
const mayLag = ({ names }, { staleAfter }) => !staleAfter || (staleAfter === Infinity && names.includes('rise'));

describe.each(SUBJECTS)('%s', (_, make) => {
  describe.each(RULES)('with %j', (rules) => {
    test.each([{}, { algorithm: 'daba' }, { step: 100 }, { step: 100, grace: 250 }, { clock: 'key' }])(
      'reads its true shares of any span, in a window with %j',
      (more) => {
        for (const seed of SEEDS) {
          const random = seeded(seed);
          const duration = random.pick([100, 400, 6000]);
          const subject = make({ duration, ...rules, ...more });
          const models = new Map(KEYS.map((key) => [key, Object.assign(new MeterModel(rules), { now: -Infinity })]));
          const reach = (time, key) => {
            for (const [own, model] of models)
              if (!more.clock || !key || own === key) model.now = Math.max(model.now, time);
          };
          const delayed = mayLag(subject, rules) ? 0.15 : 0;
          subject.deliver(random, disordered(random, meterRecords(random, 160), delayed, 25), (run) => {
            for (const record of run) {
              const model = models.get(record.key);
              reach(record.time, record.key);
              const isKept = more.step && record.time >= cellOf(model.now - (more.grace ?? 0), 100).to - duration;
              model.addReading(record);
              model.addValue(record, isKept && cellOf(record.time, 100));
            }
            if (random() < delayed) {
              const time = subject.target.now + random.int(-200, 300);
              subject.target.advance(time);
              reach(time);
            }
            const last = random.pick([duration, 100 * random.int(1, duration / 100)]);
            const expected = [...models.values()].map((model) => {
              const from = (more.step ? cellOf(model.now, 100).to : model.now) - last;
              return model.over(from, model.now);
            });
            KEYS.forEach((key, i) => subject.verify(subject.read(key, { last }), expected[i], `seed ${seed}, ${key}`));
            subject.verify(subject.read(undefined, { last }), together(expected), `seed ${seed}, all keys`);
            const withShares = KEYS.filter((_, i) => subject.names.some((name) => expected[i][name]));
            expect(subject.keysWithRows({ last })).toEqual(expect.arrayContaining(withShares));
          });
        }
      },
    );

    test.each([
      { duration: 100 },
      { duration: 100, grace: 130 },
      { duration: 300, grace: 40 },
      { duration: 100, clock: 'key' },
      { duration: 200, grace: 100, clock: 'key' },
    ])('reports the steps of a plain list, with %j', (more) => {
      for (const seed of SEEDS) {
        const random = seeded(seed);
        const options = { step: 100, ...rules, ...more };
        const subject = make({ ...options, reports: true });
        const models = KEYS.map((key) => new StepModel(key, subject.names, options));
        const records = disordered(random, meterRecords(random, 120), mayLag(subject, rules) ? 0.15 : 0, 12);
        subject.deliver(random, records);
        let now = -Infinity;
        for (const record of records) {
          const own = models[KEYS.indexOf(record.key)];
          own.push(record, more.clock ? record.time : Math.max(now, record.time));
          now = Math.max(now, record.time);
          for (const model of more.clock ? [own] : models) model.advance(more.clock ? record.time : now);
        }
        subject.target.advance(now + 1000);
        for (const model of models) {
          model.advance(now + 1000);
          const steps = subject.steps.filter(({ key }) => key === model.key);
          const ends = (list) => [seed, model.key, ...list.map(({ to }) => to - START)];
          expect(ends(steps)).toEqual(ends(model.steps));
          steps.forEach((step, i) =>
            subject.verify(step, model.steps[i], `seed ${seed}, ${step.key} ${step.to - START}`),
          );
        }
        expect(subject.target.dropped.late).toBe(sum(models.map(({ late = 0 }) => late)));
      }
    });
  });
});

test.each(SEEDS)('the steps of meters that lag behind each other add up to all that they rose (seed %i)', (seed) => {
  const random = seeded(seed);
  const totals = { a: 0, b: 0, c: 0 };
  const onStep = ({ key, stats }) => (totals[key] += stats.sum);
  const window = new KeyedWindow({ duration: 100, step: 100, counter: 'signed', stats: ['sum'], onStep });
  window.pushMany(KEYS, [0, 0, 0], [0, 0, 0]);
  for (const { key, total, time } of meterRecords(random, 200, { start: 300 })) {
    window.push(key, total, time - 130 * KEYS.indexOf(key));
  }
  window.pushMany(KEYS, [7, 8, 9], Array(3).fill(window.now + 1));
  window.advance(window.now + 100);
  expect(window.dropped.late).toBeGreaterThan(0);
  expect(totals).toEqualToRounding({ a: 7, b: 8, c: 9 });
});

test('a step is not reported once a late missing value has ended the hold that filled it', () => {
  const ends = [];
  const onStep = ({ to }) => ends.push(to);
  const window = new SlidingWindow({ duration: 10, step: 10, staleAfter: Infinity, stats: ['integral'], onStep });
  window.push(5, 0);
  window.advance(25);
  window.push(null, 15);
  window.advance(90);
  expect(ends).toEqual([10, 20]);
});

describe.each(RULES)('rolling with %j', ({ counter = true, staleAfter }) => {
  const ends = ['right', 'left', 'both', 'neither'].flatMap((closed) => [{ closed }, { closed, center: true }]);

  test.each(ends)('gives the shares of each window, with %j', (more) => {
    for (const seed of SEEDS) {
      const random = seeded(seed);
      const duration = random.pick([20, 200, 3000]);
      const records = meterRecords(random, 150);
      const [by, times, totals, watts] = ['key', 'time', 'total', 'watts'].map((name) => records.map((it) => it[name]));
      const common = { duration, by, times, staleAfter, ...more };
      const rises = rolling(totals, { ...common, counter, stats: ['sum'] });
      const holds = rolling(watts, { ...common, stats: ['integral', 'timeWeightedMean'] });
      const models = new Map(KEYS.map((key) => [key, new MeterModel({ counter, staleAfter })]));
      for (const record of records) models.get(record.key).add(record);
      const actual = range(150, (i) => ({
        rise: rises.sum[i],
        joules: holds.integral[i],
        mean: holds.timeWeightedMean[i],
      }));
      const expected = records.map(({ key, time }, i) => {
        const to = time + (more.center ? duration / 2 : 0);
        const known = new MeterModel({ counter, staleAfter });
        for (const record of records.slice(0, i + 1)) if (record.key === key) known.add(record);
        const looksAhead = more.center || more.closed === 'left' || more.closed === 'neither';
        return { mean: actual[i].mean, ...(looksAhead ? models.get(key) : known).over(to - duration, to) };
      });
      expect(actual).toEqualToRounding(expected);
    }
  });
});

test('a steady meter reads its steady rate, however many readings are missed', () => {
  const seconds = [0, 10, 20, 60, 70, 200, 210];
  const [readings, times] = [seconds.map((s) => 900 + 5 * s), seconds.map((s) => START + 1000 * s)];
  const options = { duration: '30s', counter: true, stats: ['sumRate'] };
  expect([...rolling(readings, { ...options, times }).sumRate]).toEqualToRounding([0, 5, 5, 5, 5, 5, 5]);
  for (const step of [undefined, '10s']) {
    const window = new SlidingWindow({ ...options, step });
    const rates = readings.map((reading, i) => (window.push(reading, times[i]), window.get('sumRate')));
    expect(rates).toEqualToRounding([0, 5, 5, 5, 5, 5, 5]);
  }
});
