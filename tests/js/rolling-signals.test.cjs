const { rolling } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { PANDAS_CASES, rowsThatDiffer } = require('./support/pandas.cjs');
const { seeded } = require('./support/random.cjs');

const T = Date.UTC(2025, 2, 3);
const seconds = (...offsets) => offsets.map((s) => T + 1000 * s);

test.each(PANDAS_CASES)('$name is what pandas gives', ({ options, expected, values, y, times, by }) => {
  const together = rolling(values, { ...options, y, times, by });
  for (const stat of options.stats) {
    const alone = rolling(values, { ...options, stats: [stat], y, times, by });
    for (const columns of [together, alone])
      expect([stat, ...rowsThatDiffer(columns[stat], expected[stat])]).toEqual([stat]);
  }
});

describe('decay', () => {
  test.each([{ alpha: 0.1 }, { alpha: 0.01, adjust: false }, { alpha: 1 }, { span: 3 }])(
    'the mean alone is the mean among other statistics, under %j',
    (decay) => {
      const random = seeded(1);
      const odd = () => random.pick([NaN, null, Infinity, -Infinity, 1e20]);
      const values = range(20_000, (i) => ((i > 9000 && i < 12_000) || random() < 0.002 ? odd() : 1 + random()));
      values.fill(null, 15_000, 17_000);
      for (const by of [undefined, range(20_000, () => random.int(0, 2))]) {
        const { mean } = rolling(values, { decay, by, stats: ['mean', 'std'] });
        expect(rowsThatDiffer(rolling(values, { decay, by, stats: ['mean'] }).mean, mean)).toEqual([]);
      }
    },
  );

  test('a value that never changes is its own mean, with no variance', () => {
    const [values, decay] = [Array(2000).fill(0.1), { span: 20 }];
    const { mean, variance } = rolling(values, { decay, ddof: 0, stats: ['mean', 'variance'] });
    expect(new Set([...mean, ...rolling(values, { decay, stats: ['mean'] }).mean])).toEqual(new Set([0.1]));
    expect(new Set(variance)).toEqual(new Set([0]));
  });

  test('rates are the decayed count and sum, and fall through a missing value', () => {
    const options = { decay: { halfLife: '10s' }, times: seconds(0, 10, 20), stats: ['rate', 'sumRate'] };
    const { rate, sumRate } = rolling([4, 2, null], options);
    const perSecond = (totals) => totals.map((total) => (total * Math.LN2) / 10);
    expect(rowsThatDiffer(rate, perSecond([1, 1.5, 0.75]))).toEqual([]);
    expect(rowsThatDiffer(sumRate, perSecond([4, 4, 2]))).toEqual([]);
  });
});

describe('counter', () => {
  const sums = (readings, options) => [
    ...rolling(readings, { counter: true, size: 9, stats: ['sum'], ...options }).sum,
  ];

  test('a fall is a restart, and the first reading is missing', () => {
    expect(sums([500, 530, 560, 10, 40])).toEqual([0, 30, 60, 70, 100]);
    expect([...rolling(['5', '7', '7'], { counter: true, size: 3, stats: ['count'] }).count]).toEqual([0, 1, 2]);
  });

  test('each key rises from its own last reading, past missing values and NaN', () => {
    expect(sums([10, 500, 12, null, 15, 501], { by: [...'ababab'] })).toEqual([0, 0, 2, 0, 5, 1]);
    expect(sums([10, NaN, 12], { size: 1 })).toEqual([0, NaN, 2]);
    expect(sums([10, NaN, 12], { nan: 'skip' })).toEqual([0, 0, 2]);
  });

  test('a reading no newer than the last is dropped, and takes no place in the window', () => {
    expect(sums([1, 3, 99, 7, 8], { size: 2, times: seconds(0, 1, 1, 2, 3) })).toEqual([0, 2, 2, 6, 5]);
    expect(sums([1, 5, 0, 6, 2], { by: [...'abaab'], times: seconds(0, 0, 0, 1, 1) })).toEqual([0, 0, 0, 5, 2]);
    expect(sums([1, null, 3, null, 9], { times: seconds(0, 1, 1, 1, 1) })).toEqual([0, 0, 2, 2, 2]);
  });

  test('a reading as old as staleAfter is forgotten', () => {
    expect(sums([1, 3, 50, 54], { times: seconds(0, 9, 19, 20), staleAfter: '10s' })).toEqual([0, 2, 2, 6]);
  });

  test('sumRate is the increase per second, in a window or under decay', () => {
    const [readings, common] = [[90, 95, 120], { counter: true, times: seconds(0, 10, 20), stats: ['sumRate'] }];
    expect([...rolling(readings, { ...common, duration: '20s' }).sumRate]).toEqual([0, 0.5, 1.5]);
    expect(rolling(readings, { ...common, decay: { halfLife: '10s' } }).sumRate[2]).toBeCloseTo(2.75 * Math.LN2, 12);
  });
});

test.each([
  ['decay with a size', { decay: { span: 3 }, size: 2 }, 'size'],
  ['decay with center', { decay: { span: 3 }, center: true }, 'center'],
  ['decay with closed', { decay: { span: 3 }, closed: 'left' }, 'closed'],
  ['two decays', { decay: { span: 3, alpha: 0.5 } }, 'exactly one'],
  ['a decay that is a number', { decay: 0.5 }, 'decay'],
  ['an alpha of 0', { decay: { alpha: 0 } }, 'alpha'],
  ['a span under 1', { decay: { span: 0.5 } }, 'span'],
  ['a halfLife that is a number', { decay: { halfLife: 10 }, times: [1, 2] }, 'text'],
  ['a halfLife with no adjustment', { decay: { halfLife: '1s', adjust: false }, times: [1, 2] }, 'adjust'],
  ['a halfLife without times', { decay: { halfLife: '1s' } }, 'times'],
  ['a maximum under decay', { decay: { span: 3 }, stats: ['max'] }, 'max'],
  ['a rate under decay by event', { decay: { span: 3 }, stats: ['rate'] }, 'halfLife'],
  ['sumRate without a duration', { size: 2, stats: ['sumRate'] }, 'duration'],
  ['staleAfter with nothing to go stale', { size: 2, staleAfter: '1s', times: [1, 2] }, 'counter'],
  ['staleAfter without times', { size: 2, counter: true, staleAfter: '1s' }, 'times'],
])('rolling refuses %s', (_, options, words) => {
  expect(() => rolling([1, 2], { stats: ['mean'], ...options })).toBeRefused('INVALID_OPTION', words);
});

test('times in the wrong unit are refused where the length was text', () => {
  const roll = (options) => rolling([1, 2], { stats: ['mean'], times: [T / 1000, T / 1000 + 9], ...options }).mean[1];
  expect(() => roll({ duration: '5s' })).toBeRefused('TIME_UNIT', "'s'");
  expect(() => roll({ decay: { halfLife: '5s' } })).toBeRefused('TIME_UNIT', "'s'");
  expect([
    roll({ duration: 10 }),
    roll({ duration: '5s', timeUnit: 's' }),
    roll({ duration: '5s', timeUnit: 'ms' }),
  ]).toEqual([1.5, 2, 1.5]);
});

test('a duration finer than its times can resolve is refused', () => {
  const roll = (times, by) => [...rolling([1, 2, 4], { stats: ['sum'], duration: 1e-6, times, by }).sum];
  expect(roll([0, 0, 1])).toEqual([1, 3, 4]);
  expect(() => roll([0, 0, T])).toBeRefused('INVALID_DURATION', 'resolve');
  expect(() => roll([0, T, 1], [...'aba'])).toBeRefused('INVALID_DURATION', 'resolve');
});
