// Each figure on the page is compared with one worked out here from the orders that the server sent.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually, near, numberIn, openDashboard } from './support/dashboard.mjs';

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const between = (orders, from, to) => [...orders.values()].filter(({ time }) => time >= from && time < to);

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

/** Waits until windrow's sum is that of the orders sent for its window, and gives both sums as they were then. */
function sumsWhenRight({ page, orders }, after = 0) {
  return eventually(async () => {
    const [until, ours, plain] = await page.$eval('#sum-ours', (sum) => [
      Number(sum.dataset.until),
      sum.textContent,
      document.getElementById('sum-plain').textContent,
    ]);
    const expected = total(between(orders, until - 5000, until).map(({ amount }) => amount));
    assert.ok(until > after && expected > 0);
    near(numberIn(ours), expected, 0.51);
    return { ours: numberIn(ours), plain: numberIn(plain) };
  });
}

test('the tiles show the statistics of the chosen product and window', async (t) => {
  const dashboard = await openDashboard(t);
  const { page } = dashboard;
  assert.equal(await page.isVisible('#tile-sum'), false);
  await page.getByRole('checkbox', { name: 'Sum' }).check();
  await page.getByRole('checkbox', { name: 'Std' }).check();
  await eventually(() => checkTiles(dashboard, 5000));
  await page.getByRole('radio', { name: '1 min' }).check();
  await eventually(() => checkTiles(dashboard, 60_000));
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
  const { page, commands, orders, pause, shows, rows } = await openDashboard(t);
  await page.getByRole('radio', { name: '5 min' }).check();
  await page.getByLabel('Feed rate').press('End');
  await shows('#rate-text', '200,000 a second');
  await eventually(() => assert.ok(commands.at(-1).rate === 200_000 && orders.size > 300_000));
  await pause();

  const sent = [...orders.values()];
  near(100_000 / ((sent.at(-1).time - sent.at(-100_001).time) / 1000), 200_000, 30_000);
  const counts = new Map();
  for (const { product } of sent) counts.set(product, (counts.get(product) ?? 0) + 1);
  const expected = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, 8);
  await eventually(async () => {
    const shown = (await rows('#top-rows')).map(([product, count]) => [product, numberIn(count)]);
    assert.deepEqual(shown, expected);
  });
});

test('after a NaN, windrow recovers and the plain sum does not, until it is recomputed', async (t) => {
  const dashboard = await openDashboard(t);
  const { press, shows } = dashboard;
  await sumsWhenRight(dashboard);
  await shows('#sum-verdict', 'agrees');
  await press('Inject NaN');
  await shows('#sum-ours', 'NaN');
  assert.equal((await sumsWhenRight(dashboard)).plain, NaN);
  await shows('#tile-mean .figure', /^\d/);
  await press('Recompute it');
  await shows('#sum-verdict', 'agrees');
});

test('after a 1e20, windrow is right again and the plain sum is off', async (t) => {
  const dashboard = await openDashboard(t);
  await dashboard.press('Inject 1e20');
  await dashboard.shows('#sum-ours', '1e20');
  await dashboard.shows('#sum-ours', /^[\d,]{5,}/);
  const { ours, plain } = await sumsWhenRight(dashboard);
  assert.notEqual(plain, ours);
  await dashboard.shows('#sum-verdict', /^off by/);
  assert.ok(numberIn((await dashboard.rows('#answer-rows'))[4][1]) < 1000, 'the history is kept clear of it');
});

test('late orders count if they still fit the window, and are reported if not', async (t) => {
  const dashboard = await openDashboard(t);
  await sumsWhenRight(dashboard, Date.now());
  const before = await dashboard.number('#sum-late');
  await dashboard.press('Send late orders');
  await eventually(async () => assert.equal(await dashboard.number('#sum-late'), before + 500));
  const { ours, plain } = await sumsWhenRight(dashboard, Date.now());
  assert.ok(plain >= ours);
});

test('a dropped connection shows, and no order is lost or counted twice', async (t) => {
  const { press, shows, pause, orders, rows } = await openDashboard(t);
  await shows('#tile-mean .figure', /\d/);
  await press('Drop connection');
  await shows('#status', 'Reconnecting');
  await shows('#status', 'Live');
  await shows('#count-reconnects', '1');
  await pause();
  assert.equal(Math.max(...[...orders.keys()].slice(-1000)), orders.size - 1);
  assert.equal((await rows('#reasons')).find(([, , why]) => /replay/.test(why))[0], '50');
});
