const fs = require('node:fs');
const path = require('node:path');
const flechette = require('@uwdata/flechette');
const arrow = require('apache-arrow');
const { KeyedWindow, rolling, SlidingWindow, TiltedHistory } = require('windrow');
require('./support/matchers.cjs');

// What tests/fixtures/arrow/write.py wrote.
const START = Date.UTC(2025, 2, 3);
const WHOLE = [10, null, -7, 20, 0, 3, null, 100, -1, 8];
const SHOPS = [...'abacabaacb'];
const scaled = (factor) => WHOLE.map((value) => (value === null ? null : value * factor));

const RAW = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true, useDate: true };
const READERS = [
  ['apache-arrow', (bytes) => arrow.tableFromIPC(bytes)],
  ['flechette', (bytes) => flechette.tableFromIPC(bytes)],
  ['flechette with every option', (bytes) => flechette.tableFromIPC(bytes, RAW)],
];
const bytesOf = (file) => new Uint8Array(fs.readFileSync(path.join(__dirname, '../fixtures/arrow', file)));

function valuesOf(column) {
  const { last, count } = rolling(column, { size: 1, stats: ['last', 'count'] });
  return Array.from(last, (value, i) => (count[i] ? value : null));
}

const timesOf = (times, timeUnit) => [
  ...rolling(new Float64Array(times.length), { size: 1, stats: ['timeOfMax'], times, timeUnit }).timeOfMax,
];

describe.each(READERS.flatMap(([name, read]) => ['whole.arrow', 'chunked.arrows'].map((file) => [name, file, read])))(
  '%s on %s',
  (_, file, read) => {
    const table = read(bytesOf(file));

    test('values keep their nulls and their scale', () => {
      const expected = { dense: [...WHOLE.keys()], nulls: WHOLE.map(() => null) };
      for (const name of ['int8', 'int64', 'coded int64', 'text']) expected[name] = WHOLE;
      for (const bits of [16, 32, 64]) expected[`float${bits}`] = scaled(0.25);
      for (const bits of [32, 64, 128, 256]) expected[`decimal${bits}`] = scaled(0.25);
      const actual = Object.keys(expected).map((name) => [name, valuesOf(table.getChild(name))]);
      expect(Object.fromEntries(actual)).toEqual(expected);
    });

    test.each([undefined, 's', 'ns'])('timestamps and dates keep their unit under timeUnit %p', (timeUnit) => {
      const spaced = (gap, extra = 0) => WHOLE.map((_, i) => START + i * gap + extra);
      const [seconds, days] = [spaced(1000), spaced(86_400_000)];
      const expected = { s: seconds, ms: seconds, 'coded s': seconds, date32: days, date64: days };
      Object.assign(expected, { us: spaced(1000, 0.5), ns: spaced(1000, 0.25) });
      const actual = Object.keys(expected).map((name) => [name, timesOf(table.getChild(name), timeUnit)]);
      expect(Object.fromEntries(actual)).toEqual(expected);

      const history = new TiltedHistory({ partition: '1s', retain: '1h', timeUnit });
      history.pushMany(table.getChild('int64'), table.getChild('us'));
      expect(history.query({ from: START + 2000, to: START + 4000 }).stats.sum).toBe(13);
      const rolled = rolling(table.getChild('int64'), {
        duration: '2s',
        stats: ['sum'],
        times: table.getChild('s'),
        timeUnit,
      });
      expect(rolled.sum[3]).toBe(13);
    });

    test('integers as times are in the timeUnit', () => {
      expect(timesOf(table.getChild('epoch'), 's')[1]).toBe(START + 1000);
    });

    test('a null time is absent', () => {
      expect(() => timesOf(table.getChild('gappy s'))).toBeRefused('INVALID_TIME', '[4]');
      const window = new SlidingWindow({ duration: '1m', stats: ['count'], clock: () => START });
      window.pushMany(table.getChild('dense'), table.getChild('gappy s'));
      expect(window.get('count')).toBe(10);
    });

    test.each(['shop', 'large shop', 'viewed shop', 'coded shop'])('%p gives keys', (key) => {
      const [byRows, byArrays] = [1, 2].map(() => new KeyedWindow({ duration: '1m', stats: ['sum', 'timeOfMax'] }));
      byRows.pushRows(table, { key, value: 'decimal128', time: 'ms' });
      byArrays.pushMany(SHOPS, scaled(0.25), timesOf(table.getChild('s')));
      for (const shop of 'abc') expect(byRows.read(shop)).toEqual(byArrays.read(shop));
      expect(byRows.read('a')).toEqual({ sum: 25.75, timeOfMax: START + 7000 });
    });

    test('64-bit ids stay apart, as keys and as items', () => {
      const ids = table.getChild('id');
      expect(rolling(ids, { size: 10, stats: ['distinct'] }).distinct[9]).toBe(3);
      const window = new KeyedWindow({ size: 9, stats: ['count'] });
      window.pushRows(table, { key: 'id' });
      expect(window.top('count', 1)).toEqual([{ key: '18446744073709551615', value: 4 }]);
    });

    test('a function sees rows of numbers, text and null', () => {
      const window = new SlidingWindow({ stats: ['sum', 'count'] });
      window.pushRows(table, { value: ({ decimal128, int64 }) => (int64 === null ? null : decimal128 * int64) });
      expect(window.read()).toEqual({ sum: 10_623 / 4, count: 8 });
    });

    test('what cannot be read is refused by name', () => {
      const window = new KeyedWindow({ size: 9, stats: ['sum'] });
      const refusalOf = (fields) => expect(() => window.pushRows(table, { key: 'shop', ...fields }));
      refusalOf({ value: 'flag' }).toBeRefused('INVALID_VALUE', '"flag" of rows[0]');
      refusalOf({ key: 'int8' }).toBeRefused('INVALID_KEY', '"int8" of rows[1]');
      refusalOf({ value: 'dnese' }).toBeRefused('INVALID_OPTION', "'dense'");
      expect(() => window.pushMany(table)).toBeRefused('INVALID_ARGUMENT', 'pushRows');
      expect(window.keys()).toEqual([]);
    });
  },
);

test.each(['int64', 'coded int64', 'float32', 'decimal64', 'decimal128'])(
  'every slice of %p reads its own rows',
  (name) => {
    const column = arrow.tableFromIPC(bytesOf('chunked.arrows')).getChild(name);
    const all = valuesOf(column);
    for (let from = 0; from < 10; from++) {
      for (let to = from; to <= 10; to++) expect(valuesOf(column.slice(from, to))).toEqual(all.slice(from, to));
    }
  },
);

// flechette cannot open a file that has one.
test('a negative scale multiplies', () => {
  const data = arrow.makeData({ type: new arrow.Decimal(-2, 9, 128), length: 1, data: Uint32Array.of(7, 0, 0, 0) });
  expect(valuesOf(arrow.makeVector(data))).toEqual([700]);
});

describe('in a history with a timeZone', () => {
  const noon = Date.UTC(2025, 2, 9, 12);
  const midnight = Date.UTC(2025, 2, 9);
  const column = (time, type) => flechette.columnFromArray([new Date(time)], type);
  test.each([
    ['2025-03-09', arrow.vectorFromArray([new Date(midnight)], new arrow.DateDay())],
    ['2025-03-09', column(midnight, flechette.dateMillisecond())],
    ['2025-03-09 12:00', arrow.vectorFromArray([new Date(noon)], new arrow.TimestampMicrosecond())],
    ['2025-03-09 12:00', column(noon, flechette.timestamp())],
    ['2025-03-09 12:00Z', arrow.vectorFromArray([new Date(noon)], new arrow.TimestampMillisecond('UTC'))],
    ['2025-03-09 12:00Z', column(noon, flechette.timestamp(flechette.TimeUnit.SECOND, 'Asia/Tokyo'))],
  ])('a date or timestamp is read as the text %p is', (text, vector) => {
    const [ofText, ofArrow] = [[text], vector].map((times) => {
      const history = new TiltedHistory({ tiers: { '1d': '1y' }, timeZone: 'America/Chicago' });
      history.pushMany([1], times);
      return history.now;
    });
    expect(ofArrow).toBe(ofText);
  });
});

test('a function that gives the time of a row reads it in the timeZone, as the name of its field does', () => {
  const table = new arrow.Table({ at: arrow.vectorFromArray([new Date(START)], new arrow.DateDay()) });
  for (const time of ['at', (row) => row.at]) {
    const history = new TiltedHistory({ tiers: { '1d': '1y' }, timeZone: 'America/Chicago' });
    history.pushRows(table, { time });
    expect(history.now).toBe(START + 6 * 3_600_000);
  }
});
