const { KeyedHistory, KeyedWindow, SlidingWindow, TiltedHistory } = require('windrow');
require('./support/matchers.cjs');

const ROWS = [
  { shop: 'east', price: '2.5', units: 4, at: '2025-03-03 10:00' },
  { shop: 'west', units: 1, at: '2025-03-03 10:01' },
  { shop: 'east', price: 5, units: 1, at: Date.UTC(2025, 2, 3, 10, 2) },
];
const FIELDS = { key: 'shop', value: 'price', time: 'at' };

test('rows go into each class as their columns would', () => {
  const stats = ['count', 'weightedMean', 'timeOfMax'];
  const expected = { count: 2, weightedMean: 3, timeOfMax: Date.UTC(2025, 2, 3, 10, 2) };
  const fields = { value: 'price', y: (row) => row.units, time: 'at' };
  const [window, keyedWindow] = [SlidingWindow, KeyedWindow].map((Class) => new Class({ stats, duration: '1h' }));
  const frame = { stats, partition: '1m', retain: '1h' };
  const [history, keyedHistory] = [TiltedHistory, KeyedHistory].map((Class) => new Class(frame));
  for (const target of [window, history]) target.pushRows(ROWS.values(), fields);
  for (const target of [keyedWindow, keyedHistory]) target.pushRows(new Set(ROWS), { ...fields, key: 'shop' });
  const answers = [window.read(), keyedWindow.read('east'), history.query().stats, keyedHistory.query('east').stats];
  expect(answers).toEqual([expected, expected, expected, expected]);
});

test('without a value each row counts as 1, and no rows need no fields', () => {
  const window = new KeyedWindow({ size: 9, stats: ['sum'] });
  window.pushRows(ROWS, { key: 'shop' });
  window.pushRows([], FIELDS);
  expect(window.top('sum')).toEqual([
    { key: 'east', value: 2 },
    { key: 'west', value: 1 },
  ]);
});

test('a field may be a getter, or have a point in its name', () => {
  const row = Object.create({
    get 'cpu.load'() {
      return 3;
    },
  });
  const window = new SlidingWindow({ stats: ['sum'] });
  window.pushRows([row], { value: 'cpu.load' });
  expect(window.get('sum')).toBe(3);
});

test.each([
  [[...ROWS, { ...ROWS[0], price: 'n/a' }], FIELDS, 'INVALID_VALUE', '"price" of rows[3]'],
  [[...ROWS, { ...ROWS[0], at: 'noon' }], FIELDS, 'INVALID_TIME', '"at" of rows[3]'],
  [ROWS, { ...FIELDS, key: (row) => row.price }, 'INVALID_KEY', 'the key of rows[1]'],
  [[...ROWS, null], FIELDS, 'INVALID_ARGUMENT', 'rows[3]'],
  [ROWS, { ...FIELDS, value: 'prcie' }, 'INVALID_OPTION', "Did you mean 'price'?"],
  [ROWS, { ...FIELDS, time: 'when' }, 'INVALID_OPTION', '"units", "at"'],
  [ROWS, { ...FIELDS, key: undefined }, 'INVALID_OPTION', 'key'],
  [ROWS, { ...FIELDS, vaule: 'price' }, 'UNKNOWN_OPTION', "'value'"],
  [ROWS, undefined, 'INVALID_OPTION', 'pushRows'],
  [ROWS[0], FIELDS, 'INVALID_ARGUMENT', 'iterable'],
  ['rows', FIELDS, 'INVALID_ARGUMENT', 'iterable'],
])('refusal %# leaves out every row', (rows, fields, code, words) => {
  const window = new KeyedWindow({ duration: '1h', stats: ['sum'] });
  expect(() => window.pushRows(rows, fields)).toBeRefused(code, words);
  expect(window.keys()).toEqual([]);
});

test('what a function throws reaches the caller, and no row goes in', () => {
  const window = new SlidingWindow({ stats: ['sum'] });
  expect(() => window.pushRows(ROWS, { value: (row) => row.price.toString() })).toThrow(/toString/);
  expect(window.length).toBe(0);
});

test('a key with no keys to give, and pairs with no y, are refused', () => {
  expect(() => new SlidingWindow({ stats: ['sum'] }).pushRows(ROWS, FIELDS)).toBeRefused('UNKNOWN_OPTION', 'key');
  expect(() => new SlidingWindow({ stats: ['slope'] }).pushRows(ROWS, {})).toBeRefused('INVALID_ARGUMENT', 'a y');
});

test('pushMany, given rows, points to pushRows', () => {
  const [lone, keyed] = [SlidingWindow, KeyedWindow].map((Class) => new Class({ size: 9, stats: ['sum'] }));
  for (const window of [lone, keyed]) {
    expect(() => window.pushMany(ROWS)).toBeRefused('.+', 'pushRows');
    expect(() => window.pushMany(ROWS, FIELDS)).toBeRefused('.+', 'pushRows');
  }
});
