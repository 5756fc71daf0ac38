const fc = require('fast-check');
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

test('an id that JSON has rounded is reported, not taken for a repeat', () => {
  const { ingest, errors, counters } = watch({ id: 'id' });
  ingest('[{"id":9007199254740992,"v":1},{"id":9007199254740993,"v":2}]');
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
