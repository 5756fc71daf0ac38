const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { Worker } = require('node:worker_threads');
const { openCube } = require('windrow/worker');
const { serve, until } = require('../feed/support/server.cjs');

const T = Date.UTC(2025, 2, 3);
const SALES = { dimensions: ['product'], tiers: { '1m': '1d' }, measures: { units: 'sum(n)' } };

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'windrow-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function open(options, script = 'cube.cjs') {
  const errors = [];
  const worker = new Worker(path.join(__dirname, 'support', script));
  return { ...openCube(worker, { onError: (error) => errors.push(error), ...options }), worker, errors };
}

const reaches = (cube, units) =>
  new Promise((resolve) => cube.subscribe({ by: [] }, ([row]) => row?.units === units && resolve(), { every: 5 }));

test('rows go in and come out, and a subscriber hears only of changes', async () => {
  const sales = open({ cube: { dimensions: ['product'], size: 10, measures: { units: 'sum(n)' } } });
  const heard = [];
  sales.subscribe({ where: { product: 'tea' } }, (rows) => heard.push(rows), { every: 1 });
  await until(() => heard.length > 0);
  await sales.push({ product: 'jam', n: 1 });
  await sales.pushMany([2, 3].map((n) => ({ product: 'tea', n })));
  await until(() => heard.length > 1);
  expect(heard).toEqual([[], [{ product: 'tea', units: 5 }]]);
  await expect(sales.push({ product: 'tea', n: 'many' })).rejects.toMatchObject({ code: 'WINDROW_INVALID_VALUE' });
  await expect(sales.rows({ orderBy: 'unts' })).rejects.toThrow(/units/);
  expect(await sales.total()).toEqual({ units: 6 });
  await sales.reset();
  expect([await sales.rows(), await sales.send('hi'), sales.errors]).toEqual([[], false, []]);
  await sales.dispose();
});

test('a worker that is slow to serve gets every call, as it was made', async () => {
  const sales = open({ cube: SALES, store: path.join(folder, 'late') }, 'late.cjs');
  const row = { product: 'tea' };
  await Promise.all([1, 2, 4].map((n) => sales.push(Object.assign(row, { n }))));
  await sales.save();
  expect([(await sales.total()).units, (await sales.info()).savedAt > 0, sales.errors]).toEqual([7, true, []]);
  await sales.dispose();
});

test('a saved cube resumes its feed where a killed worker last saved, and counts each record once', async () => {
  let count = 40;
  const asked = [];
  const { url } = await serve((client) =>
    client.onJson(({ after }) => {
      asked.push(after);
      for (let seq = Math.max(1, after - 5); seq <= count; seq++) client.send({ seq, product: 'tea', n: 1 });
    }),
  );
  const statuses = [];
  const feed = { address: new URL(url), id: 'seq', position: 'seq', onStatus: (status) => statuses.push(status) };
  const options = { cube: SALES, feed, store: path.join(folder, 'resumed') };
  const first = open(options);
  await reaches(first, 40);
  const heardAt = Date.now();
  while (!((await first.info()).savedAt > heardAt));
  await first.worker.terminate();
  expect(first.errors).toMatchObject([{ code: 'WINDROW_WORKER' }]);

  count = 50;
  const second = open(options);
  await reaches(second, 50);
  expect(await second.info()).toMatchObject({ isWriter: true, status: 'open', counters: { events: 10, skipped: 6 } });
  expect([asked, statuses.slice(0, 2), second.errors]).toEqual([[0, 40], ['connecting', 'open'], []]);
  await second.dispose();
});

test('a saved cube takes a longer keep and a new threshold, and is set aside for other measures', async () => {
  const store = path.join(folder, 'changed');
  const changes = [];
  const visit = async (more, rows) => {
    const cube = { ...SALES, time: 'at', onAlert: ({ state, time }) => changes.push([state, time - T]), ...more };
    const sales = open({ cube, store });
    await sales.pushMany(rows.map(([minute, n]) => ({ at: T + minute * 60_000, n })));
    const { units } = await sales.total();
    await sales.dispose();
    return [units, sales.errors.map(({ code }) => code)];
  };
  const over = (limit) => ({ alerts: { busy: { when: `units > ${limit}`, last: '1m' } } });
  expect(await visit(over(100), [[0, 5]])).toEqual([5, []]);
  expect(await visit({ ...over(1), tiers: { '1m': '9d' } }, [[1, 1]])).toEqual([6, []]);
  expect(changes).toEqual([['firing', 60_000]]);
  expect(await visit({ ...over(9), measures: { units: 'sum(2 * n)' } }, [[2, 1]])).toEqual([2, ['WINDROW_STORAGE']]);
});

test('a saved window that cannot merge is set aside for other measures too', async () => {
  const store = path.join(folder, 'sized');
  for (const [units, expected] of [
    ['sum(n)', 3],
    ['sum(n)', 6],
    ['max(n)', 3],
  ]) {
    const sales = open({ cube: { size: 9, measures: { units } }, store });
    await sales.push({ n: 3 });
    expect(await sales.total()).toEqual({ units: expected });
    await sales.dispose();
  }
});

test('mistakes in the options are named', async () => {
  const wrong = open({ cube: { ...SALES, measures: { units: 'summ(n)' } } });
  await expect(wrong.rows()).rejects.toThrow(/summ/);
  expect(wrong.errors).toHaveLength(1);
  const feed = { address: 'ws://127.0.0.1', filter: () => true };
  expect(() => openCube(wrong.worker, { cube: SALES, feed })).toThrow(/feed\.filter has a function.*serveCube/);
  expect(() => openCube(wrong.worker, { cube: SALES, stor: 'a' })).toThrow(/store/);
  await wrong.dispose();
});
