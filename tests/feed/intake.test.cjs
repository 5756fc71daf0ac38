// What a feed hands to its targets, and what it does with their answers.
const { ingester } = require('windrow/feed');
const { intakeRecorder, recorder, watch } = require('./support/recorder.cjs');

const keyedBy = (...dimensions) => intakeRecorder({ keyed: true, dimensions });
const plainKeyed = () => intakeRecorder({ keyed: true });
const keysOf = ({ batches }) => batches.flatMap(({ keys }) => keys);

describe('dimensions', () => {
  const KEY = { route: '/cart', status: 200 };

  test.each([
    ['a field for each', { route: 'req.path', status: ({ code }) => code }, { req: { path: '/cart' }, code: 200 }],
    ['the record', undefined, KEY],
    ['an object in the record', 'labels', { labels: { ...KEY, other: {} } }],
    ['a function', ({ path }) => ({ route: path, status: 200 }), { path: '/cart' }],
  ])('come from %s, which also scopes ids', (_, key, record) => {
    const into = keyedBy('route', 'status');
    const { ingest, errors, skips } = watch({ key, id: 'v', into });
    const text = JSON.stringify({ ...record, v: 1 });
    [text, text.replace('/cart', '/pay'), text].forEach(ingest);
    expect([keysOf(into), errors, skips]).toEqual([[KEY, { ...KEY, route: '/pay' }], [], ['duplicate']]);
  });

  test("each target takes those that it has from the feed's key", () => {
    const into = [keyedBy('route', 'status'), keyedBy('status'), recorder()];
    watch({ key: { route: 'r', status: 's' }, into }).ingest({ r: '/cart', s: 200, v: 1 });
    expect([keysOf(into[0]), keysOf(into[1]), into[2].values]).toEqual([[KEY], [{ status: 200 }], [1]]);
  });

  test('an absent one is named, and with no value a record that has none is an acknowledgment', () => {
    const { ingest, errors, skips } = watch({ value: undefined, into: keyedBy('route', 'status') });
    ingest([{ route: '/cart' }, { subscribed: true }]);
    expect([errors.map(({ message }) => message), skips]).toEqual([
      [expect.stringMatching(/^key: status: /)],
      ['no-value'],
    ]);
  });

  test.each([
    [{ key: { route: 'r' }, into: keyedBy('route', 'status') }, /dimension "status", which key lacks/],
    [{ key: { route: 'r' }, into: plainKeyed() }, /has no dimensions/],
    [{ key: 'route', into: keyedBy('route') }, /its key is \{ route: path \}/],
    [{ key: 'k', into: [plainKeyed(), keyedBy('route')] }, /into\[1\] has dimensions and into\[0\] has none/],
    [{ into: { target: keyedBy('route'), key: { ruote: 'r' } } }, /into\[0\].key has no option "ruote"/],
    [{ key: { route: 3 }, into: keyedBy('route') }, /key.route must be a path/],
    [{ key: { route: undefined }, into: keyedBy('route') }, /key.route must be a path/],
    [{ key: ['route'], into: keyedBy('route') }, /key must be a path/],
  ])('a mix that cannot work is refused at once (%#)', (options, message) => {
    expect(() => ingester(options)).toThrow(message);
  });
});

test('onSkip hears of a drop with its own record, however much later, and the counters stay', () => {
  const watchers = [];
  const target = intakeRecorder({}, (batch, _, watchDrop) => watchers.push(watchDrop(batch.length - 1)));
  const onSkip = jest.fn();
  const { ingest, counters } = watch({ into: target, onSkip });
  ingest([{ v: 1 }, { v: 2 }]);
  ingest([{ v: 3 }, { v: 4 }]);
  watchers[1]('late');
  watchers[0]('ahead');
  expect(onSkip.mock.calls).toEqual([
    ['late', { v: 4 }, target],
    ['ahead', { v: 2 }, target],
  ]);
  expect(counters).toMatchObject({ events: 4, skipped: 0, invalid: 0 });
  expect(ingest.countersByTarget()[0].skipped).toMatchObject({ late: 1, ahead: 1 });
});

test("a batch has the feed's own unit, and its first time as it was spelled", () => {
  const [own, targets] = [intakeRecorder(), intakeRecorder()];
  const frame = [
    { v: 1, t: 'bad' },
    { v: 1, t: '5' },
    { v: 1, t: 6 },
  ];
  watch({ time: 't', timeUnit: 's', into: own }).ingest(frame);
  watch({ time: 't', into: targets }).ingest(frame);
  expect(own.batches).toMatchObject([{ timeUnit: 's', firstTime: '5', times: [5000, 6000] }]);
  expect(targets.batches).toMatchObject([{ timeUnit: undefined, firstTime: '5', times: [5, 6] }]);
});

test("text with no zone is read in each target's", () => {
  const into = [intakeRecorder({ zone: { toInstant: (wall) => wall - 3_600_000 } }), intakeRecorder()];
  watch({ time: 't', into }).ingest(['01:00:01', '01:00:02', '01:00:03Z'].map((t) => ({ v: 1, t: `1970-01-01T${t}` })));
  expect(into.map(({ batches }) => batches[0].times)).toEqual([
    [1000, 2000, 3_603_000],
    [3_601_000, 3_602_000, 3_603_000],
  ]);
});

test('a target that holds values is told of a null or blank one, which still counts as skipped', () => {
  const into = [intakeRecorder({ holdsValues: true }), intakeRecorder()];
  const { ingest, counters } = watch({ into });
  ingest([{ v: 1 }, { v: null }, { v: ' ' }, {}]);
  expect(into.map(({ batches }) => batches[0].values)).toEqual([[1, null, null], [1]]);
  expect(counters).toMatchObject({ events: 1, skipped: 3 });
  expect(ingest.countersByTarget()[0]).toMatchObject({ events: 1, skipped: { 'no-value': 3 } });
});

test('each target has its own counts, in the order of into', () => {
  const refusing = intakeRecorder({}, (_, onRefused) => onRefused(0, new Error('full')));
  const { ingest } = watch({
    id: 'id',
    into: [intakeRecorder(), { target: recorder(), value: 'typo', filter: ({ v }) => v !== 2 }, refusing],
  });
  ingest([{ id: 1, v: 1 }, { id: 1, v: 1 }, { v: 2 }, { id: 3, v: 'x' }]);
  const none = { filtered: 0, 'no-value': 0, duplicate: 0, late: 0, ahead: 0 };
  expect(ingest.countersByTarget()).toEqual([
    { events: 2, invalid: 1, withoutId: 1, skipped: { ...none, duplicate: 1 } },
    { events: 0, invalid: 0, withoutId: 0, skipped: { ...none, filtered: 1, 'no-value': 3 } },
    { events: 1, invalid: 2, withoutId: 1, skipped: { ...none, duplicate: 1 } },
  ]);
});

test('an id path that never finds one is reported once, and loses nothing', () => {
  const { ingest, errors, counters } = watch({ id: 'trade_id' });
  ingest(Array.from({ length: 300 }, (_, v) => ({ v, tradeId: v })));
  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(/has an id at "trade_id"/)]);
  expect(counters).toMatchObject({ events: 300, invalid: 0 });
});

test('a promise from a filter does not pass for true', () => {
  const { ingest, values, errors } = watch({ filter: async () => false });
  ingest({ v: 1 });
  expect([values, errors[0].message]).toEqual([[], 'filter must answer at once; got a Promise.']);
});
