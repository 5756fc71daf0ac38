const { KeyedWindow, SlidingWindow } = require('windrow');
const { outputOf } = require('./support/child.cjs');
const { intakeRecorder, watch } = require('./support/recorder.cjs');

describe('numbers that JSON has rounded', () => {
  const FRAME = '[{"n":9007199254740993001,"v":1},{"n":-9007199254740993,"v":1},{"n":9007199254740991,"v":1}]';

  test.each([
    ['keys', () => ({ key: 'n', into: new KeyedWindow({ size: 1, stats: ['sum'] }) }), /^key 'n': The key/],
    [
      'items',
      () => ({ value: 'n', into: new SlidingWindow({ size: 9, stats: ['distinct'] }) }),
      /^value 'n': The item/,
    ],
    ['dimensions', () => ({ into: intakeRecorder({ keyed: true, dimensions: ['n'] }) }), /^key: n: The key/],
    ['the scope of an id', () => ({ key: 'n', id: 'v' }), /^The key/],
  ])('are invalid as %s, unless the feed has their text', (_, options, message) => {
    const fromText = watch(options());
    fromText.ingest(FRAME);
    expect(fromText.counters).toMatchObject({ events: 3, invalid: 0 });
    const { ingest, counters, errors } = watch(options());
    ingest(JSON.parse(FRAME));
    expect(counters).toMatchObject({ events: 1, invalid: 2, skipped: 0 });
    expect(errors[0].message).toMatch(message);
  });

  test.each([
    ['values', () => new SlidingWindow({ size: 9, stats: ['max'] })],
    ['items that are only counted', () => intakeRecorder({ items: true, onlyCounts: true })],
  ])('are good as %s', (_, into) => {
    const { ingest, counters } = watch({ value: 'n', into: into() });
    ingest(FRAME);
    expect(counters).toMatchObject({ events: 3, invalid: 0 });
  });
});

test('the words for NaN and infinity are invalid as values, and text as items', () => {
  const [sum, distinct] = ['sum', 'distinct'].map((stat) => new SlidingWindow({ size: 9, stats: [stat] }));
  const { ingest, counters } = watch({ into: [sum, distinct] });
  ingest(['NaN', 'inf', '-Infinity', '2'].map((v) => ({ v })));
  expect([sum.get('sum'), distinct.get('distinct'), counters.invalid]).toEqual([2, 4, 3]);
});

test.each(['0x1f', '0b1', '0o7', ' 0x1f', '\u00a00x1f', '+Infinity', '1_000', '-', '.'])('%j is no decimal', (v) => {
  const { ingest, errors } = watch({ into: new SlidingWindow({ size: 1, stats: ['sum'] }) });
  ingest({ v });
  expect(errors.map(({ code }) => code)).toEqual(['WINDROW_INVALID_VALUE']);
});

test.each(['1e999', '-1e999', '"1e999"', `1${'0'.repeat(400)}`, '1e99999999999'])('%s is invalid', (number) => {
  const window = new SlidingWindow({ size: 9, stats: ['sumXY'] });
  const { ingest, errors } = watch({ y: 'y', into: window });
  const frame = `[{"v":${number},"y":1},{"v":1,"y":${number}},{"v":2,"y":3}]`;
  [frame, JSON.parse(frame)].forEach(ingest);
  expect([window.get('sumXY'), errors.map(({ code }) => code)]).toEqual([12, Array(4).fill('WINDROW_INVALID_VALUE')]);
});

test('nesting is read up to its limit, and refused beyond it', () => {
  const nested = (levels) => `{"x":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)},"v":${levels}}`;
  const { ingest, values, errors } = watch();
  [nested(512), nested(513), '['.repeat(2 ** 24), `${nested(1e5)}\n${nested(2)}`].forEach(ingest);
  expect([values, errors.map(({ code }) => code)]).toEqual([[512, 2], Array(3).fill('WINDROW_LIMIT')]);
});

describe('bad lines', () => {
  test('past the cap end the frame, and onError gets the rest', () => {
    const onError = jest.fn();
    const { ingest, values } = watch({ onError });
    ingest(`{"v":1}\r\n\r\n${'x\r'.repeat(1000)}y\n{"v":2}`);
    ingest('{"v":3}');
    expect([values, onError.mock.calls.length]).toEqual([[1, 3], 1001]);
    const [error, rest] = onError.mock.lastCall;
    expect([error.code, rest]).toEqual(['WINDROW_LIMIT', 'y\n{"v":2}']);
    expect(error.message).toMatch(/up to line 1003\.$/);
  });

  test('cost only themselves while one in eleven is bad', () => {
    const { ingest, counters } = watch();
    ingest(`${'{"v":1}\n'.repeat(10)}x\n`.repeat(2000));
    expect(counters).toMatchObject({ events: 20_000, invalid: 2000 });
  });
});

test('the largest frames of blank or bad lines are read in a small heap', async () => {
  const script = `
    const size = 2 ** 24 - 8;
    const filled = (start, fill) => Buffer.concat([Buffer.from(start, 'latin1'), Buffer.alloc(size, fill, 'latin1')]);
    const frames = [['', '\\n'], ['\\xff', '\\n'], ['x', '\\r'], ['{}\\n{}', '\\n'], ['{}\\n', 'x\\n'], ['{}\\n', '\\xff\\n']];
    console.log(...frames.map(([start, fill]) => {
      const ingest = require('windrow/feed').ingester({ value: 'v', into: [{ push() {} }] });
      ingest(filled(start, fill));
      return ingest.counters.invalid;
    }), process.resourceUsage().maxRSS < 500_000);`;
  expect(await outputOf(script, { flags: ['--max-old-space-size=100'] })).toBe('0 1 1 0 1001 1001 true\n');
});
