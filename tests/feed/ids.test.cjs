const fc = require('fast-check');
const { KeyedWindow, SlidingWindow } = require('windrow');
const { watch } = require('./support/recorder.cjs');

test('a repeated id is skipped, within a frame and across frames', () => {
  const { ingest, values, skips } = watch({ id: 'v' });
  ingest([{ v: 1 }, { v: 2 }, { v: 1 }]);
  ingest([{ v: 2 }, { v: 0 }, { v: 0 }]);
  expect(values).toEqual([1, 2, 0]);
  expect(skips).toEqual(['duplicate', 'duplicate', 'duplicate']);
});

test('ids are scoped by key, even for a target that has no keys', () => {
  const { ingest, values } = watch({ id: 'id', key: 'k' });
  const pairs = [
    ['a', 1],
    ['b', 1],
    ['a1', 1],
    ['a', 11],
    ['__proto__', 1],
    ['b', 1],
  ];
  ingest(pairs.map(([k, id], v) => ({ k, id, v })));
  expect(values).toEqual([0, 1, 2, 3, 4]);
});

test('records without an id all count, and an acknowledgment does not use one up', () => {
  const { ingest, values } = watch({ id: 'id' });
  ingest([{ id: 1, result: null }, { id: 1, v: 1 }, { v: 2 }, { v: 2 }]);
  expect(values).toEqual([1, 2, 2]);
});

test('the last maxIds are always remembered, and older ones are let go', () => {
  const { ingest, counters } = watch({ id: 'v', maxIds: 10 });
  for (let v = 0; v < 100; v++) ingest([{ v }, { v: Math.max(0, v - 9) }]);
  expect(counters).toMatchObject({ events: 100, skipped: 100 });
  ingest({ v: 79 });
  expect(counters.events).toBe(101);
});

const LONG_IDS = '[{"id":9007199254740992,"v":1},{"id":9007199254740993,"v":2}]';

test.each([
  ['paths', {}],
  ['a function', { filter: ({ id }) => typeof id === 'string' }],
])('long ids in JSON text are their digits, with %s', (_, options) => {
  const { ingest, values, skips } = watch({ id: 'id', ...options });
  ingest(LONG_IDS);
  ingest('{"id":9007199254740993,"v":3}\n{"id":"9007199254740992","v":4}');
  expect([values, skips]).toEqual([
    [1, 2],
    ['duplicate', 'duplicate'],
  ]);
});

test('an id that JSON.parse has rounded is reported, not taken for a repeat', () => {
  const { ingest, errors, counters } = watch({ id: 'id' });
  ingest(JSON.parse(LONG_IDS));
  expect(counters).toMatchObject({ skipped: 0, invalid: 2 });
  expect(errors[0].message).toMatch(/too large/);
});

test('ids in any order and of either type are each taken once', () => {
  const id = fc.oneof(fc.integer({ min: -5, max: 30 }), fc.constantFrom('1', 'a', 2.5));
  fc.assert(
    fc.property(fc.array(id, { maxLength: 39, size: 'max' }), (ids) => {
      const { ingest, values } = watch({ id: 'v', maxIds: 20 });
      ingest(ids.map((v) => ({ v })));
      expect(values).toEqual([...new Set(ids)]);
    }),
  );
});

describe('the id of a refused record', () => {
  test('is free for a retry in a later frame', () => {
    const window = new KeyedWindow({ size: 5, maxKeys: 1, stats: ['sum'] });
    const { ingest, counters } = watch({ key: 'k', id: 'id', into: window });
    ingest('[{"k":"x","id":1,"v":1},{"k":"y","id":2,"v":2}]');
    window.delete('x');
    ingest('[{"k":"y","id":2,"v":2},{"k":"y","id":2,"v":2}]');
    expect([window.get('y', 'sum'), counters]).toMatchObject([2, { events: 2, invalid: 1, skipped: 1 }]);
  });

  test.each([0, 100])('is free for a retry in the same frame, after %i others', (count) => {
    const values = [];
    const into = { push: (value) => (value < 0 ? JSON.parse('{') : values.push(value)) };
    const { ingest } = watch({ id: 'id', into });
    const others = Array.from({ length: count }, (_, i) => ({ id: `other ${i}`, v: 0 }));
    ingest(JSON.stringify([{ id: 1, v: -1 }, ...others, { id: 1, v: 5 }, { id: 1, v: 6 }]));
    expect(values.filter(Boolean)).toEqual([5]);
  });

  test('is kept if another target took the record', () => {
    const [gone, kept] = [1, 2].map(() => new SlidingWindow({ size: 5, stats: ['sum'] }));
    const { ingest } = watch({ id: 'v', into: [gone, kept] });
    gone.dispose();
    ['{"v":4}', '{"v":4}'].forEach(ingest);
    expect(kept.get('sum')).toBe(4);
  });

  test('does not push out those that were taken', () => {
    const window = new KeyedWindow({ size: 5, maxKeys: 1, stats: ['count'] });
    const { ingest } = watch({ key: 'k', id: 'v', maxIds: 3, into: window });
    for (const k of ['x', ...Array(3000).keys(), 'x']) ingest({ k, v: 1 });
    expect(window.get('x', 'count')).toBe(1);
  });
});

test('a feed that carries on from its state, at any point, takes what one that never stopped does', () => {
  const record = fc.record({
    k: fc.constantFrom('a', 1, '1', undefined),
    id: fc.oneof(fc.nat(9), fc.constantFrom('x', '3')),
    at: fc.option(fc.nat(), { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(record, { maxLength: 60, size: 'max' }), fc.nat(60), (records, cut) => {
      const options = { key: 'k', id: 'id', position: 'at', maxIds: 7 };
      const frames = records.map((fields, v) => JSON.stringify({ ...fields, v }));
      const [whole, before] = [watch(options), watch(options)];
      frames.forEach(whole.ingest);
      frames.slice(0, cut).forEach(before.ingest);
      const after = watch({ ...options, state: JSON.parse(JSON.stringify(before.ingest.state())) });
      frames.slice(cut).forEach(after.ingest);
      expect([...before.values, ...after.values]).toEqual(whole.values);
      expect(after.ingest.position).toBe(records.findLast(({ at }) => at !== undefined)?.at);
    }),
    { seed: 1 },
  );
});

test('a position follows records that are filtered out too', () => {
  const { ingest } = watch({ position: 'cursor', filter: () => false });
  ingest('{"cursor":18446744073709551001}');
  expect(ingest.position).toBe('18446744073709551001');
});

test.each([[{}], [null], ['ids'], [{ ids: [{ key: [] }] }]])('the state %j is refused', (state) => {
  expect(() => watch({ state })).toThrow(/state must be/);
});
