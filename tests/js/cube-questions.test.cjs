const { inspect } = require('node:util');
const { Cube } = require('windrow');
require('./support/matchers.cjs');

const T = Date.UTC(2025, 2, 3);
const DAY = 86_400_000;
const OPTIONS = { time: 'at', dimensions: ['route', 'status'] };
const REQUESTS = [
  { at: T, route: '/a', status: 200, ms: 10 },
  { at: T + 1, route: '/a', status: 500, ms: 30 },
  { at: T + 2, route: '/b', status: 200, ms: 50 },
  { at: T + 3, route: '/c', status: 99 },
];

function api(more = { duration: '1m' }, measures = { p50: 'median(ms)', pages: 'topK(route, 1)' }) {
  const cube = new Cube({ ...OPTIONS, ...more, measures: { n: 'count()', mean: 'mean(ms)', ...measures } });
  cube.pushMany(REQUESTS);
  return cube;
}

test('new formulas follow from what is kept, and may take the place of a measure', () => {
  const measures = { mean: 'mean / 10', twice: '2 * mean', all: 'sum(ms)', timed: 'count(ms)', p75: 'p75(ms)' };
  expect(api().total({ measures })).toEqual({ mean: 3, twice: 6, all: 90, timed: 3, p75: 40 });
  expect(
    api()
      .total({ measures: { top: 'topK(route, 2)' } })
      .top.map(({ value }) => value),
  ).toEqual(['/a', '/b']);
  for (const it of ['max(ms)', 'mean(ms + 1)', 'sum(bytes)']) {
    expect(() => api().total({ measures: { it } })).toBeRefused('UNKNOWN_STAT', 'constructor');
  }
});

test('rows are ranked by several names, shown or not, with null last either way', () => {
  const routes = (orderBy) =>
    api()
      .rows({ by: ['route'], measures: [], orderBy })
      .map(({ route }) => route);
  expect(routes('mean')).toEqual(['/a', '/b', '/c']);
  expect(routes('-mean')).toEqual(['/b', '/a', '/c']);
  expect(routes(['n', '-route'])).toEqual(['/c', '/b', '/a']);
  expect(api().rows({ by: ['status'], measures: [] })).toEqual(['99', '200', '500'].map((status) => ({ status })));
  expect(api().rows({ limit: 0 })).toEqual([]);
});

test('an answer is its own, and a question that is changed is read again', () => {
  const [cube, question] = [api(), { by: [], measures: { it: 'n' } }];
  cube.rows(question)[0].it = -1;
  expect(cube.rows(question)).toEqual([{ it: 4 }]);
  question.measures.it = 'mean';
  expect(cube.rows(question)).toEqual([{ it: 30 }]);
});

test.each([
  [{ by: ['rout'] }, "'route'"],
  [{ where: { rout: '/a' } }, "'route'"],
  [{ where: 'statu == 200' }, "'status'"],
  [{ measures: ['maen'] }, "'mean'"],
  [{ having: 'maen > 1' }, "'mean'"],
  [{ having: "route == '/a'" }, 'where'],
  [{ orderBy: '-maen' }, "'mean'"],
  [{ orderBy: 'pages' }, 'list'],
  [{ by: ['route'], orderBy: 'status' }, 'status'],
  [{ orderBy: 'from' }, 'from'],
  [{ ordrBy: 'n' }, "'orderBy'"],
  [{ every: '1s' }, 'every'],
  [{ limit: -1 }, 'limit'],
])('the question %j is refused', (question, words) => {
  expect(() => api().rows(question)).toBeRefused('\\w+', words);
});

test('total takes nothing that only rows can heed', () => {
  for (const question of [{ by: ['route'] }, { having: 'n > 1' }, { limit: 1 }]) {
    expect(() => api().total(question)).toBeRefused('\\w+', Object.keys(question)[0]);
  }
});

test('an answer of too many rows is refused, and a few of them can be had', () => {
  const cube = api({ tiers: { '1ms': '2h' } }, {});
  const question = { every: '1ms', from: T - 7e6 };
  expect(() => cube.rows({ ...question, fill: 'empty' })).toBeRefused('LIMIT');
  expect(cube.rows({ ...question, orderBy: '-from', limit: 1 })).toMatchObject([{ route: '/c', from: T + 3 }]);
});

test('shift goes by the calendar, across a change of the clocks', () => {
  const cube = new Cube({ time: 'at', timeZone: 'Europe/Paris', tiers: { '1h': '60d' }, measures: { n: 'count()' } });
  cube.pushMany(['2025-03-24 00:10', '2025-03-24 09:30', '2025-03-24 10:30'].map((at) => ({ at })));
  cube.advance('2025-03-31 10:00');
  expect(cube.total({ period: '1d', shift: '1w' })).toMatchObject({ n: 2, exact: true });
  cube.advance('2025-03-31 10:15');
  expect(cube.total({ period: '1d', shift: '1w' })).toMatchObject({ n: 3, exact: false });
});

test('a dropped row is heard with its key, and a listener may push', () => {
  const drops = [];
  const onDrop = (drop) => drops.push(drop) === 1 && cube.push({ at: T, route: '/late' });
  const cube = api({ duration: '1m', onDrop });
  cube.push({ at: T - DAY, status: 200 });
  expect(cube.dropped).toEqual({ late: 1, ahead: 0 });
  cube.rows();
  expect(cube.total().n).toBe(5);
  expect(drops).toEqual([{ reason: 'late', key: { route: null, status: '200' }, time: T - DAY }]);
});

test('console.log says what it is and what it holds', () => {
  expect(inspect(api())).toMatch(/^Cube[^]*median\(ms\)/);
});

test('where takes true and false for a dimension that is a condition', () => {
  const cube = new Cube({ size: 9, dimensions: { big: 'x > 5', paid: 'paid' }, measures: { n: 'count()' } });
  cube.pushMany([
    { x: 9, paid: true },
    { x: 7, paid: false },
    { x: 1, paid: true },
  ]);
  const counts = [{ big: true }, { big: false }, { big: 1, paid: true }].map((where) => cube.total({ where }).n);
  expect(counts).toEqual([2, 1, 1]);
});

test.each([[{ duration: '2m' }], [{ duration: '2m', step: '1m' }], [{ tiers: { '1m': '1h' } }]])(
  'under %j, a group with only a held value has a row if that is asked for, however many keys it has',
  (kept) => {
    const measures = { n: 'count()', held: 'integral(x)' };
    const cube = new Cube({ ...kept, time: 't', dimensions: ['a', 'b'], staleAfter: '1h', measures });
    const t = Date.UTC(2025, 2, 3);
    cube.pushMany(['one 1', 'two 1', 'two 2'].map((key) => ({ t, a: key.slice(0, 3), b: key[4], x: 7 })));
    cube.advance(t + 600_000);
    const rowsOf = (names) => cube.rows({ by: ['a'], last: '2m', measures: names }).map(({ a }) => a);
    expect([rowsOf(['n']), rowsOf(['n', 'held'])]).toEqual([[], ['one', 'two']]);
  },
);
