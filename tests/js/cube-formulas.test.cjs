const { Cube, restore } = require('windrow');
const { asNumber, interpret, orRefused, print, randomTree } = require('./support/formula-model.cjs');
require('./support/matchers.cjs');
const { seeded } = require('./support/random.cjs');

const NAMES = ['a', 'b', 'c'];
const NUMBERS = [0, 1, -2.5, 3, '2', ' 7', '1e1', true, null, undefined, '', NaN];
const rowsOf = (random, values, length) =>
  Array.from({ length }, (_, id) => ({ id, ...Object.fromEntries(NAMES.map((name) => [name, random.pick(values)])) }));

/** -0 is 0 to a reader. */
const plain = (value) => (value === 0 ? 0 : value);

function totalOf(formula, rows, options) {
  const cube = new Cube({ size: 1000, measures: { it: formula }, ...options });
  cube.pushMany(rows);
  return cube.total().it;
}

describe('random formulas give what a plain interpreter gives', () => {
  function forTrees(seed, count, texts, check) {
    const random = seeded(seed);
    for (let i = 0; i < count; i++) {
      const tree = randomTree(random, NAMES, random.int(1, 5), texts);
      const [text, rows] = [print(tree), rowsOf(random, [...NUMBERS, ...texts], 21)];
      const [actual, expected] = check(text, rows, (row) => interpret(tree, (name) => row[name]));
      expect([text, actual.map(plain)]).toEqual([text, expected.map(plain)]);
    }
  }

  test('inside a statistic, and refuse the same rows', () => {
    forTrees(1, 400, ['buy', 'sell'], (text, rows, valueOf) => {
      const cube = new Cube({ size: 1, dimensions: ['id'], measures: { it: `last(${text})` } });
      const outcomes = rows.map((row) => orRefused(() => cube.push(row)));
      const values = new Map(cube.rows().map(({ id, it }) => [Number(id), it]));
      cube.dispose();
      return [
        outcomes.map((outcome, id) => (outcome === 'refused' ? outcome : values.get(id))),
        rows.map((row) => orRefused(() => asNumber(valueOf(row)))),
      ];
    });
  });

  test('as a filter, and as a choice of keys', () => {
    forTrees(2, 200, [], (text, rows, valueOf) => {
      const filtered = new Cube({ size: 1, dimensions: ['id'], filter: text, measures: { n: 'count()' } });
      const keyed = new Cube({ size: 1, dimensions: ['id', ...NAMES], measures: { n: 'count()' } });
      for (const cube of [filtered, keyed]) cube.pushMany(rows);
      const chosen = [...filtered.rows(), ...keyed.rows({ where: text })].map(({ id }) => Number(id));
      for (const cube of [filtered, keyed]) cube.dispose();
      const expected = rows.filter(valueOf).map(({ id }) => id);
      return [chosen, [...expected, ...expected]];
    });
  });

  test('of measures, and in having', () => {
    forTrees(3, 200, [], (text, rows, valueOf) => {
      const measures = { it: text, a: 'last(a)', b: 'max(b)', c: 'mean(c)' };
      const cube = new Cube({ size: 1, dimensions: ['id'], measures });
      cube.pushMany(rows);
      const actual = [...cube.rows().map(({ it }) => it), ...cube.rows({ having: text }).map(({ id }) => Number(id))];
      cube.dispose();
      return [actual, [...rows.map(valueOf), ...rows.filter(valueOf).map(({ id }) => id)]];
    });
  });
});

test.each(
  [
    ['sum(log(exp(x)) + sin(x) ** 2 + cos(x) ** 2)', [{ x: 2 }], 3],
    ['sum(atan2(x, 0) + least(x, 5, 1) + 2 ** 3 ** 2)', [{ x: 2 }], Math.PI / 2 + 513],
    ['sum(x ?? 5) + sum(x === 2)', [{ x: 2 }, {}], 8],
    ["sum(a['b.c'][1] + a?.d)", [{ a: { 'b.c': [0, 3], d: 1 } }], 4],
    ['sum(cpu.load)', [{ cpu: { load: 1 } }, { 'cpu.load': 2 }], 3],
    ['sum(größe)', [{ größe: 2 }], 2],
    ['count(constructor)', [{}], 0],
    ['count(error)', [{ error: { code: 5 } }, { error: 'timeout' }, { error: ' ' }], 2],
    ['sum(isMaker ? 1 : 10)', [{ isMaker: 'False' }, { isMaker: 'true' }, { isMaker: false }], 21],
    ["sum(x == '')", [{ x: '' }, { x: 0 }], 1],
    [
      'sum(id == 9007199254740993)',
      ['9007199254740993', 9007199254740993n, '9007199254740992'].map((id) => ({ id })),
      2,
    ],
    ['distinct(x)', [7, '7', 7n, '07', '7.0', true, 'true', 1, [7], 0, -0].map((x) => ({ x })), 7],
    ['sum(end - start)', [{ start: new Date(1000), end: new Date(3500) }], 2500],
    [
      "sum(kind == 'heat' ? value : null)",
      [
        { kind: 'heat', value: '21' },
        { kind: 'door', value: 'open' },
      ],
      21,
    ],
    [
      "topK(x > 1 ? 'big' : x)",
      [{ x: 2 }, { x: 3 }, { x: 1 }],
      [
        { value: 'big', count: 2 },
        { value: '1', count: 1 },
      ],
    ],
    ['histogram(x, [-1, 2 ** 3])', [{ x: -5 }, { x: 8 }, { x: 9 }, {}], [1, 1, 1]],
    ['p87_5(x)', [{ x: 0 }, { x: 8 }], 7],
    [`sum(${Array(2000).fill('x').join('+')})`, [{ x: 1 }], 2000],
  ].map(([formula, ...rest]) => [formula.slice(0, 50), formula, ...rest]),
)('%s', (_, formula, rows, expected) => {
  expect(totalOf(formula, rows)).toEqualToRounding(expected);
});

test('decimal text of any length is the number that JavaScript makes of it', () => {
  const random = seeded(4);
  const digits = (most) => Array.from({ length: random.int(1, most) }, () => random.int(0, 9)).join('');
  const decimal = () => random.pick(['', '', '-']) + digits(9) + random.pick(['', '.', `.${digits(12)}`, 'e-7']);
  const texts = ['.5', '\u22123', ...Array.from({ length: 3000 }, decimal)];
  const rows = texts.map((text) => ({ text, number: Number(text.replace('\u2212', '-')) }));
  expect(totalOf('sum(text - number == 0)', rows, { size: rows.length })).toBe(rows.length);
  for (const x of ['.', '1.2.3', '0x10', '1,5', 'Infinity']) {
    expect(() => totalOf('sum(x)', [{ x }])).toBeRefused('INVALID_VALUE');
  }
});

test('a text in missing is no value, with spaces around it or as a number too', () => {
  const rows = [{ x: ' - ' }, { x: -999 }, { x: '-999' }, { x: 4 }];
  expect(totalOf('mean(x)', rows, { missing: ['-', '-999'] })).toBe(4);
});

test('a dimension that is worked out keeps the text of its fields', () => {
  const dimensions = { place: "zip || city || 'nowhere'", slow: 'ms > 100', size: "ms > 100 ? 'large' : ms / 4" };
  const cube = new Cube({ size: 9, dimensions, measures: { n: 'count()' } });
  cube.pushMany([{ zip: '02134', ms: 2 }, { city: 'Oslo', ms: 200 }, {}]);
  expect(cube.rows().map(Object.values)).toEqual([
    ['02134', '0', '0.5', 1],
    ['Oslo', '1', 'large', 1],
    ['nowhere', null, null, 1],
  ]);
});

test('the longest chain of the longest measures fits the stack', () => {
  const chain = Array.from({ length: 255 }, (_, i) => [`m${i}`, `m${i + 1}${'+1'.repeat(i % 16 ? 1 : 2000)}`]);
  const cube = new Cube({ size: 1, measures: { ...Object.fromEntries(chain), m255: 'count()' } });
  expect(cube.total().m0).toBe(16 * 2000 + 239);
});

test.each([
  ['sum(price *)', 'INVALID_OPTION', /"revenue", at character 12/],
  ['1 + summ(price)', 'UNKNOWN_STAT', /character 5.*'sum'/],
  ['avg(price)', 'UNKNOWN_STAT', "'mean'"],
  ['sum(flor(price))', 'INVALID_OPTION', "'floor'"],
  ['price', 'INVALID_OPTION', 'sum(price)'],
  ['unit / 2', 'INVALID_OPTION', "'units'"],
  ['shop', 'INVALID_OPTION', 'dimension'],
  ['doubled', 'INVALID_OPTION', 'depends on itself'],
  ['sum(max(price))', 'INVALID_OPTION', 'greatest'],
  ['count(price > 5)', 'INVALID_OPTION', 'use sum'],
  ['count(*)', 'INVALID_OPTION', 'count()'],
  ['p99.9(price)', 'INVALID_OPTION', 'p99_9'],
  ['p101(price)', 'UNKNOWN_STAT', '0 to 100'],
  ['sum(Unit Price)', 'INVALID_OPTION', "field('Unit Price')"],
  ['sum(least(a b))', 'INVALID_OPTION', 'comma'],
  ['sum(side = 1)', 'INVALID_OPTION', '=='],
  ['sum(side == ‘buy’)', 'INVALID_OPTION', 'straight quotes'],
  ["sum(name == '\\u00e9')", 'INVALID_OPTION', 'character itself'],
  ['sum(200 <= status < 300)', 'INVALID_OPTION', '&&'],
  ['sum(-x ** 2)', 'INVALID_OPTION', '-(a ** b)'],
  ['sum(x ^ 2)', 'INVALID_OPTION', '**'],
  ["sum(day > 'monday')", 'INVALID_OPTION', 'not a number'],
  ['sum(a[b])', 'INVALID_OPTION', 'a[0]'],
  ['sum(process.exit())', 'INVALID_OPTION', 'called'],
  ['weightedMean(price)', 'INVALID_OPTION', '2 arguments'],
  ['histogram(x, [3, 1])', 'INVALID_OPTION', 'rise'],
  ['topK(x, 0)', 'INVALID_OPTION', 'whole number'],
  ['topK(x) + 1', 'INVALID_OPTION', 'list'],
  ['rise(x)', 'INVALID_OPTION', 'sum(rise(x))'],
  ["sum(rise(x, 'sign'))", 'INVALID_OPTION', "'signed'"],
  [7, 'INVALID_OPTION', 'as text'],
])('%s is refused', (revenue, code, words) => {
  const measures = { revenue, units: 'sum(quantity)', doubled: '2 * revenue' };
  expect(() => new Cube({ duration: '1m', dimensions: ['shop'], measures })).toBeRefused(code, words);
});

test('what is past a limit is refused', () => {
  const nested = (levels) => `sum(${'('.repeat(levels)}x${')'.repeat(levels)})`;
  expect(totalOf(nested(63), [{ x: 1 }])).toBe(1);
  const deep = [nested(64), nested(2000), `sum(${'x?x:'.repeat(900)}x)`, `sum(${'x**'.repeat(900)}x)`];
  for (const formula of deep) expect(() => totalOf(formula, [])).toBeRefused('LIMIT', '64 levels');
  expect(() => totalOf(`sum(x)${' '.repeat(4096)}`, [])).toBeRefused('LIMIT', '4096');
  const measures = Object.fromEntries(Array.from({ length: 257 }, (_, i) => [`m${i}`, 'count()']));
  expect(() => new Cube({ size: 1, measures })).toBeRefused('LIMIT', '256');
});

test('names that a row cannot have are refused', () => {
  for (const name of ['from', 'to', 'exact', '__proto__']) {
    expect(() => new Cube({ size: 1, measures: { [name]: 'count()' } })).toBeRefused('INVALID_OPTION', name);
    expect(() => new Cube({ size: 1, dimensions: [name], measures: { n: '1' } })).toBeRefused('INVALID_OPTION', name);
  }
});

test('cubes merge whatever the order and the spacing of their formulas, and not otherwise', () => {
  const make = (measures, dimensions, more) => new Cube({ duration: '1m', time: 't', measures, dimensions, ...more });
  const ours = make({ a: 'sum(x + y)', b: "max(s == 'on')" }, ['p', 'q']);
  const theirs = make({ b: 'max( s === "on" )', a: 'sum((x+y))' }, ['q', 'p']);
  ours.push({ t: 1, p: 'p', q: 'q', x: 1, y: 2 });
  theirs.push({ t: 2, p: 'p', q: 'q', x: 10, y: 20, s: 'on' });
  ours.merge(restore(theirs.snapshot()));
  expect(ours.rows()).toEqual([{ p: 'p', q: 'q', a: 33, b: 1 }]);
  for (const other of [
    make({ a: 'sum(x - y)', b: "max(s == 'on')" }, ['p', 'q']),
    make({ a: 'sum(x + y)', b: "max(s == 'on')" }, { p: 'q', q: 'p' }),
    make({ a: 'sum(x + y)', b: "max(s == 'on')" }, ['p', 'q'], { filter: 'x > 0' }),
  ]) {
    expect(() => ours.merge(other)).toBeRefused('OPTIONS_DIFFER');
  }
});

test.each([
  ['sum(x !== undefined)', 1],
  ['sum(x == undefined)', 2],
  ['sum(x != NaN)', 1],
  ['sum(x < Infinity)', 1],
  ['sum(greatest(x, -Infinity))', 180],
  ['sum(cos(x * Math.PI / 180))', -1],
  ["sum(field('Infinity') + field('Math.PI') + a.undefined + a.NaN + a.null)", 31],
])("JavaScript's constants are no fields: %s", (formula, expected) => {
  const rows = [{ x: 180 }, {}, { Infinity: 1, 'Math.PI': 2, a: { undefined: 4, NaN: 8, null: 16 } }];
  expect(totalOf(formula, rows)).toBe(expected);
});
