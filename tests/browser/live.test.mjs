// Each figure on the page is compared with one worked out here from the orders that the server sent.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { between, eventually, near, numberIn, total } from './support/checks.mjs';
import { openDashboard } from './support/dashboard.mjs';

async function checkTiles({ page, orders }, duration, product) {
  const { until, tiles } = await page.$eval('#tiles', (all) => ({
    until: Number(all.dataset.until),
    tiles: Object.fromEntries(
      [...all.children].map(({ id, children }) => [id, [...children].map((c) => c.textContent)]),
    ),
  }));
  const figure = (name) => numberIn(tiles[`tile-${name}`][1]);
  const note = (name) => tiles[`tile-${name}`][2];
  const held = between(orders, until - duration, until).filter((order) => !product || order.product === product);
  const amounts = held.map(({ amount }) => amount).sort((a, b) => a - b);
  const mean = total(amounts) / held.length;
  const quantile = (q) => amounts[Math.floor(q * (held.length - 1))];
  const customers = new Set(held.map(({ customer }) => customer)).size;

  assert.ok(held.length > 100);
  assert.equal(numberIn(note('rate')), held.length);
  near(figure('rate'), held.length / (duration / 1000), 0.5);
  near(figure('mean'), mean, 0.0051);
  assert.equal(note('mean'), `min ${amounts[0].toFixed(2)} · max ${amounts.at(-1).toFixed(2)}`);
  near(figure('quantiles'), quantile(0.5), quantile(0.5) * 0.002 + 0.0051);
  near(numberIn(note('quantiles').slice(4)), quantile(0.99), quantile(0.99) * 0.002 + 0.0051);
  near(figure('distinct'), customers, customers * 0.06);
  near(figure('sum'), total(amounts), 0.51);
  near(figure('std'), Math.sqrt(total(amounts.map((amount) => (amount - mean) ** 2)) / (held.length - 1)), 0.0051);
}

test('the tiles show the statistics of the chosen product and window', async (t) => {
  const dashboard = await openDashboard(t);
  const { page } = dashboard;
  assert.equal(await page.isVisible('#tile-sum'), false);
  await dashboard.caughtUp();
  await page.getByRole('checkbox', { name: 'Sum' }).check();
  await page.getByRole('checkbox', { name: 'Std' }).check();
  await eventually(() => checkTiles(dashboard, 5000));
  await page.getByRole('radio', { name: '1 min' }).check();
  await eventually(() => checkTiles(dashboard, 60_000));
  await dashboard.draws('#tile-rate', ['−4 min', '−2 min', 'now']);
  await page.selectOption('#key', { label: 'Hay rake' });
  await eventually(() => checkTiles(dashboard, 60_000, 'Hay rake'));
  await page.getByRole('checkbox', { name: 'Mean' }).uncheck();
  assert.equal(await page.isVisible('#tile-mean'), false);
});

test('a live chart has the figures of the steps behind it', async (t) => {
  const { page, shows, orders, text } = await openDashboard(t);
  await shows('#tile-mean .figure', /\d/);
  await eventually(async () => {
    await page.hover('#tile-mean .u-over');
    const until = Number(await page.getAttribute('#tiles', 'data-until')) - 30_000;
    const amounts = between(orders, until - 5000, until).map(({ amount }) => amount);
    const max = Math.max(...amounts).toFixed(2);
    assert.ok((await text('#tile-mean .readout')).includes(`max ${max}`));
  });
});

test('the rate goes up to 200,000 a second, and the table ranks all that was sent', async (t) => {
  const { page, commands, frames, orders, pause, shows, rows } = await openDashboard(t);
  await page.getByRole('radio', { name: '5 min' }).check();
  await page.getByLabel('Feed rate').press('End');
  await shows('#rate-text', '200,000 a second');
  await eventually(() => assert.ok(commands.at(-1).rate === 200_000 && orders.size > 300_000));
  await pause();

  // The rate is read from the times within a frame. Between frames, the feed skips ahead for a slow machine.
  const full = frames.findLast(({ length }) => length === 2000);
  near(full.at(-1).time - full[0].time, (1000 * full.length) / 200_000, 3);
  const counts = new Map();
  for (const { product } of orders.values()) counts.set(product, (counts.get(product) ?? 0) + 1);
  const expected = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, 8);
  await eventually(async () => {
    const shown = (await rows('#top-rows')).map(([product, count]) => [product, numberIn(count)]);
    assert.deepEqual(shown, expected);
  });
});
