const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('./markdown.cjs');
const { folder, runNode } = require('./run.cjs');

const program = (name) => path.join(ROOT, 'docs/examples', `${name}.mjs`);

test('the gateway reports its routes, worst first', () => {
  const rows = JSON.parse(runNode(program('gateway')));
  expect(rows.map(({ route, requests, errorRatio, users }) => [route, requests, errorRatio, users])).toEqual([
    ['/pay', 30, 1 / 3, 5],
    ['/cart', 20, 0, 5],
    ['other', 10, 0, 5],
  ]);
});

test('candles go by trade id, and take a late trade within the grace', () => {
  const from = Date.UTC(2025, 2, 3);
  const trade = (t, ms, p, q, m) => ({ e: 'trade', s: 'ETHUSD', t, T: from + ms, p: `${p}.00`, q: `${q}.0`, m });
  const trades = [trade(2, 0, 12, 1, true), trade(1, 0, 10, 2, false), trade(4, 61_000, 9, 1, true)];
  const frames = [{ result: null, id: 1 }, ...trades, trade(3, 59_000, 8, 1, false)];
  const input = frames.map((frame) => JSON.stringify(frame)).join('\n');
  const lines = execFileSync(process.execPath, [program('candles')], { input, encoding: 'utf8' });
  expect(JSON.parse(`[${lines.trim().split('\n')}]`)).toMatchObject([
    { symbol: 'ETHUSD', from, open: 10, high: 12, low: 8, close: 8, vwap: 10, bought: 3, sold: 1, imbalance: 0.5 },
    { from: from + 60_000, open: 9, close: 9, imbalance: -1 },
  ]);
});

test("the shop's days, best products and week before", () => {
  const lines = ['2024-06-03 09:10,1,A,4,2.5', '2024-06-03 15:00,2,A,-1,2.5', '2024-06-10 10:00,3,B,2,6'];
  fs.writeFileSync(
    path.join(folder, 'orders.csv'),
    ['timestamp,order,product_id,quantity,unit_price', ...lines].join('\n'),
  );
  const { days, best, today, weekBefore } = JSON.parse(runNode(program('shop'), 'orders.csv'));
  expect(days.map(({ revenue }) => revenue)).toEqual([7.5, 0, 0, 0, 0, 0, 0, 12]);
  expect(best.map(({ product }) => product)).toEqual(['B', 'A']);
  expect([today.revenue, weekBefore.revenue]).toEqual([12, 10]);
});
