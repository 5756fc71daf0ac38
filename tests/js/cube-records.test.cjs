const flechette = require('@uwdata/flechette');
const arrow = require('apache-arrow');
const { Cube, restore } = require('windrow');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const T = Date.UTC(2025, 2, 3);
const cubeOf = (measures, more) => new Cube({ duration: '1h', measures, ...more });

test('a refused row is named, with its measure and field, and its batch changes nothing', () => {
  const cube = cubeOf({ revenue: 'sum(price * n)', used: 'sum(rise(meter))' }, { time: 'at', dimensions: ['shop'] });
  const good = { at: T, price: 1 };
  for (const [row, code, words] of [
    [{ at: T, price: 'free' }, 'INVALID_VALUE', /rows\[1\].*"revenue".*"price".*"free"/],
    [{ at: T, n: '1e999' }, 'INVALID_VALUE', /rows\[1\].*"n"/],
    [{ at: T, meter: -4 }, 'INVALID_VALUE', /rows\[1\].*"used".*signed/],
    [{ at: T, meter: 'off' }, 'INVALID_VALUE', /rows\[1\].*"used".*"meter"/],
    [{ At: T }, 'INVALID_TIME', /rows\[1\].*"at".*'At'/],
    [{ at: 'noon' }, 'INVALID_TIME', /rows\[1\].*"at".*"noon"/],
    [{ at: T, shop: 'x'.repeat(5000) }, 'LIMIT', /rows\[1\].*"shop"/],
    [null, 'INVALID_ARGUMENT', /rows\[1\]/],
  ]) {
    expect(() => cube.pushMany([good, row])).toBeRefused(code, words);
    expect(() => cube.push(row)).toBeRefused(code);
  }
  expect(() => cube.push([good])).toBeRefused('INVALID_ARGUMENT', 'pushMany');
  expect(() => cube.pushMany(good)).toBeRefused('INVALID_ARGUMENT', 'push takes');
  expect(cube.rows()).toEqual([]);
  expect(cube.absent).toEqual({ at: 0, shop: 0, price: 0, n: 0, meter: 0 });
});

test('a time that the clock refuses is named by its row, whatever was filtered out', () => {
  const cube = cubeOf({ n: 'count()' }, { time: 'at', filter: 'at' });
  expect(() => cube.pushMany([{}, {}, { at: T }, { at: 9 * T }])).toBeRefused('INVALID_TIME', /^rows\[3\]/);
  expect(() => cube.push({ at: '02/03/2010' })).toBeRefused('INVALID_TIME', 'dateOrder');
});

test('what would read as empty is refused', () => {
  const cube = cubeOf({ n: 'sum(x)' }, { dimensions: ['a'] });
  for (const row of [new Map([['x', 1]]), Buffer.from('{"x":1}'), arrow.tableFromJSON([{ x: 1 }])]) {
    expect(() => cube.push(row)).toBeRefused('INVALID_ARGUMENT', 'with fields');
  }
  for (const a of [new Set([1]), { above: 1 }]) expect(() => cube.rows({ where: { a } })).toBeRefused('INVALID_KEY');
  expect(() => cubeOf({ n: 'count()' }, { dimensions: ['floor(x)'] })).toBeRefused('INVALID_OPTION', 'a name');
  expect(() => new Cube({ size: 1, measure: { n: 'count()' } })).toBeRefused('UNKNOWN_OPTION', 'measures');
});

test('a text that is missing is the group null, however often its key has been seen', () => {
  const cube = cubeOf({ n: 'count()' }, { dimensions: ['a', 'b'], missing: ['-'] });
  const rows = ['x', '', ' ', '-', null, undefined, NaN].map((a) => ({ a, b: 1 }));
  for (let i = 0; i < 2000; i++) i % 9 ? rows.forEach((row) => cube.push(row)) : cube.pushMany(rows);
  expect(cube.rows().map(Object.values)).toEqual([
    ['x', '1', 2000],
    [null, '1', 12_000],
  ]);
  expect(cube.absent).toEqual({ a: 12_000, b: 0 });
});

test('a generator may take a snapshot between its rows', () => {
  const cube = cubeOf({ top: 'topK(page, 1)' });
  function* rows() {
    yield* [{ page: '/cart' }, { page: '/cart' }];
    cube.snapshot();
  }
  cube.pushMany(rows());
  expect(cube.total().top).toEqual([{ value: '/cart', count: 2 }]);
});

test('a row that the filter leaves out is not read', () => {
  const cube = cubeOf({ size: 'sum(size)' }, { time: 'at', filter: "type == 'trade'" });
  cube.pushMany([{ type: 'hello', size: 'large' }, {}, { type: 'trade', at: T, size: 2 }]);
  cube.push({ type: 'ping', at: 'never' });
  expect([cube.total(), cube.absent]).toEqual([{ size: 2 }, { type: 1, at: 0, size: 0 }]);
});

test('rows may be arrays, or one object that is used again', () => {
  const arrays = cubeOf({ n: "sum(field('2'))" }, { time: '0', dimensions: { side: "field('1')" } });
  arrays.push([T, 'buy', 4]);
  expect(arrays.rows()).toEqual([{ side: 'buy', n: 4 }]);
  const reused = cubeOf({ n: 'sum(x)' });
  reused.pushMany(
    (function* (row) {
      for (row.x = 1; row.x <= 100; row.x++) yield row;
    })({}),
  );
  expect(reused.total().n).toBe(5050);
});

test('many fields are each read from their own place', () => {
  const names = Array.from({ length: 120 }, (_, i) => `field${i}`);
  const cube = cubeOf(Object.fromEntries(names.map((name) => [name, `sum(${name})`])));
  const row = Object.fromEntries(names.map((name, i) => [name, i]));
  cube.push(row);
  expect(cube.total()).toEqual(row);
});

describe.each([
  ['apache-arrow', (bytes) => arrow.tableFromIPC(bytes)],
  ['flechette', (bytes) => flechette.tableFromIPC(bytes)],
])('a table of %s', (_, open) => {
  test('gives what its rows give as objects', () => {
    const rows = [
      { at: new Date(T), id: 2n ** 62n + 1n, user: { plan: 'pro', seats: 3 }, legs: [1, 2], ok: true, ms: 5 },
      { at: new Date(T + 1), id: 2n ** 62n, user: null, legs: [3], ok: false, ms: null },
      { at: new Date(T + 2), id: 7n, user: { plan: 'pro', seats: 4 }, legs: [5, 6], ok: true, ms: 9 },
    ];
    for (const row of rows) row.day = new Date(T);
    const table = flechette.tableFromArrays(
      Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])])),
    );
    const measures = { ids: 'distinct(id)', seats: 'sum(user.seats)', leg: 'sum(legs[1])', ms: 'mean(ok ? ms : no)' };
    const cubes = [0, 1].map(() => cubeOf(measures, { time: 'at', timeUnit: 's', dimensions: ['user.plan', 'day'] }));
    cubes[0].pushMany(rows);
    cubes[1].pushMany(open(flechette.tableToIPC(table)));
    expect(cubes[0].total()).toEqual({ ids: 3, seats: 7, leg: 8, ms: 7 });
    const [fromObjects, fromTable] = cubes.map((cube) => [cube.rows(), cube.absent, cube.now]);
    expect(fromTable).toEqual(fromObjects);
  });
});

test('absent counts go into snapshots and merges, and are cleared', () => {
  const [a, b] = [0, 1].map(() => cubeOf({ ms: 'mean(ms) + sum(ms == 0)' }, { time: 'at', missing: ['-'] }));
  a.pushMany([undefined, null, 3].map((ms) => ({ at: T, ms })));
  b.pushMany(['', '-', NaN].map((ms) => ({ at: T, ms })));
  a.merge(b);
  expect(restore(a.snapshot()).absent).toEqual({ at: 0, ms: 5 });
  a.clear();
  expect(a.absent).toEqual({ at: 0, ms: 0 });
});

describe('a misspelt field', () => {
  const pushed = (measures, more, row = { price: 2, user: { name: 'a' }, 'cpu.load': 1, temp1: 5 }) => {
    const cube = cubeOf(measures, more);
    cube.push(row);
    return cube;
  };

  test('fails the questions that need it, until a row has it', () => {
    const cube = restore(pushed({ n: 'count()', total: 'sum(prise)', each: 'total / n' }).snapshot());
    expect(() => cube.rows({ measures: ['each'] })).toBeRefused('INVALID_OPTION', /"prise".*"price"/);
    expect(() => cube.rows({ measures: ['n'], having: 'total > 0' })).toBeRefused('INVALID_OPTION', 'prise');
    expect(cube.total({ measures: ['n'] })).toEqual({ n: 1 });
    cube.push({ prise: null });
    expect(cube.total().total).toBe(0);
  });

  test('is found in paths, dimensions and the filter', () => {
    expect(() => pushed({ n: 'distinct(user.nmae)' }).total()).toBeRefused('INVALID_OPTION', '"user.name"');
    expect(() => pushed({ n: 'distinct(usr.name)' }).total()).toBeRefused('INVALID_OPTION', '"user"');
    expect(() => pushed({ n: 'sum(cpu.lod)' }).total()).toBeRefused('INVALID_OPTION', '"cpu.load"');
    expect(() => pushed({ n: 'count()' }, { filter: 'Price > 0' }).total()).toBeRefused('INVALID_OPTION', '"price"');
    expect(() => pushed({ n: 'sum(id)' }, {}, { '\ufeffid': 1 }).total()).toBeRefused('INVALID_OPTION', '\\ufeffid');
    const keyed = pushed({ n: 'count()' }, { dimensions: ['prices'] });
    expect(() => keyed.rows()).toBeRefused('INVALID_OPTION', '"prices"');
    expect(() => keyed.total({ where: { prices: 2 } })).toBeRefused('INVALID_OPTION', '"prices"');
    expect(keyed.total()).toEqual({ n: 1 });
  });

  test('is not one that is quoted, differs in digits, or is near a field that is read', () => {
    for (const n of ["sum(field('prise'))", 'sum(temp2)', 'sum(prices) * sum(price)', 'sum(coupon)']) {
      expect(pushed({ n }).total()).toEqual({ n: 0 });
    }
  });
});

test('a row of numbers and a row that needs converting may follow one another in any order', () => {
  const random = seeded(11);
  const oneOf = (usual, ...others) => (random() < 0.9 ? usual : others[Math.floor(random() * others.length)]);
  const rows = Array.from({ length: 3000 }, (_, i) => ({
    at: oneOf(T + i, new Date(T + i), new Date(T + i).toISOString(), T + i - 50),
    shop: oneOf('east', 'west', null, undefined, '', true),
    till: oneOf(i % 3, String(i % 3), NaN),
    price: oneOf(i, String(i), null, undefined, NaN),
  }));
  const measures = { n: 'count()', priced: 'count(price)', sum: 'sum(price)', tills: 'sum(till)' };
  const [single, batched] = [0, 1].map(() => cubeOf(measures, { time: 'at', dimensions: ['shop', 'till'] }));
  for (const row of rows) single.push(row);
  batched.pushMany(rows);
  expect([single.rows(), single.absent]).toEqual([batched.rows(), batched.absent]);
  expect(single.total().sum).toBe(rows.reduce((sum, { price }) => sum + (Number(price) || 0), 0));
});

test('an object that JSON writes as text is that text, and an invalid date is missing', () => {
  const cube = cubeOf({ n: 'count(id)', ids: 'distinct(id)', named: "sum(id == 'a\"b')" }, { dimensions: ['id'] });
  const ids = [{ toJSON: () => 'a"b' }, 'a"b', new URL('https://shop.example/'), new Date(NaN), { toJSON() {} }];
  cube.pushMany(ids.map((id) => ({ id })));
  expect(cube.rows()).toEqual([
    { id: '[object Object]', n: 1, ids: 1, named: 0 },
    { id: 'a"b', n: 2, ids: 1, named: 2 },
    { id: 'https://shop.example/', n: 1, ids: 1, named: 0 },
    { id: null, n: 0, ids: 0, named: 0 },
  ]);
  expect(cube.absent).toEqual({ id: 1 });
});

test('a step has null, and not 0, for a measure of a misspelt field, until a row has that field', () => {
  const steps = [];
  const measures = { sent: 'sum(byts)', each: 'sent / n', n: 'count()', rare: 'sum(retries)' };
  const cube = cubeOf(measures, { time: 'at', duration: '1s', step: '1s', onStep: (step) => steps.push(step) });
  cube.pushMany([0, 1000].map((ms) => ({ at: T + ms, bytes: 5 })));
  cube.pushMany([1500, 2000, 3000].map((ms) => ({ at: T + ms, byts: ms === 1500 ? 6 : undefined })));
  expect(steps).toMatchObject([
    { sent: null, each: null, n: 1, rare: 0 },
    { sent: 6, each: 3, n: 2, rare: 0 },
    { sent: 0, each: 0, n: 1, rare: 0 },
  ]);
});

test('readings that are too late for a rise are counted, and their rows are kept', () => {
  const cube = cubeOf({ n: 'count()', used: 'sum(rise(meter))' }, { time: 'at' });
  for (const second of [1, 4, 3, 2]) cube.push({ at: T + 1000 * second, meter: 10 * second });
  expect([cube.total(), cube.lateReadings, cube.dropped.late]).toEqual([{ n: 4, used: 30 }, 2, 0]);
  expect(restore(cube.snapshot()).lateReadings).toBe(2);
});
