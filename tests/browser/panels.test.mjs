import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Temporal } from '@js-temporal/polyfill';
import * as windrow from 'windrow';
import { makeOrder } from '../../web/shop/orders.mjs';
import { between, near, numberIn, total } from './support/checks.mjs';
import { connectOwn, openDashboard } from './support/dashboard.mjs';
import { SILENT } from './support/servers.mjs';

const amountOf = (orders) => total(orders.map(({ amount }) => amount));

test("today, yesterday, this month and each day are exact in the browser's time zone", async (t) => {
  // Neither is on whole hours of UTC. The one further from its midnight keeps the day from changing under the test.
  const hourIn = (zone) => Temporal.Now.zonedDateTimeISO(zone).hour;
  const timezoneId = hourIn('Australia/Darwin') === 23 ? 'America/St_Johns' : 'Australia/Darwin';
  const dashboard = await openDashboard(t, { timezoneId }, SILENT);
  const { shows, rows, pointAt } = dashboard;
  const events = Array.from({ length: 5000 }, (_, i) => ({
    t: Date.now() - (4999 - i) * 660_000,
    amount: 1 + (i % 7),
  }));
  await connectOwn(t, dashboard, { value: 'amount', time: 't' }, [events]);
  await shows('#events-held', '5,000');

  const today = Temporal.Now.zonedDateTimeISO(timezoneId).startOfDay();
  const within = (from, to) => events.filter(({ t }) => t >= from.epochMilliseconds && t < to.epochMilliseconds);
  const day = (ago) => within(today.subtract({ days: ago }), today.subtract({ days: ago - 1 }));
  const expected = [day(0), day(1), within(today.with({ day: 1 }), today.add({ days: 1 }))];
  assert.deepEqual(
    (await rows('#period-rows')).map(([, count, , sum]) => [numberIn(count), numberIn(sum)]),
    expected.map((held) => [held.length, amountOf(held)]),
  );
  await shows('#periods-exactness', 'Exact');
  await shows('#time-zone', timezoneId.replace('_', ' '));
  assert.deepEqual(await pointAt('#days-chart', 10.8 / 31), { events: day(20).length, sum: amountOf(day(20)) });
});

test('a second dimension filters and groups, and the heatmap and the candles follow the orders', async (t) => {
  const { page, shows, rows, orders, caughtUp, pointAt, server } = await openDashboard(t);
  await caughtUp();
  await shows('#group', /South/);
  await page.selectOption('#group', { label: 'South' });
  await page.selectOption('#key', { label: 'Seed tray' });
  await page.getByRole('radio', { name: 'Region' }).check();
  await shows('#top-title', 'Top regions');
  await shows('#candles-title', 'Price of Seed tray');
  // With the connection gone for good, the charts hold still.
  await server.close();
  await shows('#status', 'Reconnecting');
  await shows('#story', /^The connection is down/);

  const end = Number(await page.getAttribute('#tiles', 'data-until'));
  const trays = (from, to, region) =>
    between(orders, from, to).filter((it) => it.product === 'Seed tray' && it.region === region);
  assert.deepEqual(
    Object.fromEntries((await rows('#top-rows')).map(([region, count]) => [region, numberIn(count)])),
    Object.fromEntries(['North', 'South', 'West'].map((region) => [region, trays(end - 5000, end, region).length])),
  );
  await shows('#tile-rate .note', `${trays(end - 5000, end, 'South').length} in 5 s`);

  const second = Math.floor(end / 1000) * 1000 - 20_000;
  const position = 1 - (end - second - 500) / 60_000;
  const held = trays(second, second + 1000, 'South');
  // The fourth of 23 rows.
  assert.deepEqual(await pointAt('#heat-chart', position, 1 - 3.5 / 23), {
    'over 25, up to 30:': held.filter(({ amount }) => amount > 25 && amount <= 30).length,
  });

  let ema;
  for (let from = Math.floor(end / 1000) * 1000 - 60_000; from <= second; from += 1000) {
    const close = trays(from, from + 1000, 'South').at(-1).price;
    ema = ema === undefined ? close : 0.8 * ema + 0.2 * close;
  }
  const prices = held.map(({ price }) => price);
  const { EMA, ...candle } = await pointAt('#candles-chart', position);
  assert.deepEqual(candle, {
    open: prices[0],
    high: Math.max(...prices),
    low: Math.min(...prices),
    close: prices.at(-1),
  });
  near(EMA, ema, 0.01);
});

test('each panel shows its code, and together they run', async (t) => {
  const { page } = await openDashboard(t, { viewport: { width: 375, height: 740 } }, SILENT);
  const listings = [];
  for (const place of await page.locator('[data-code]').all()) {
    assert.equal(await place.locator('pre').isVisible(), false);
    await place.getByRole('button').press('Enter');
    listings.push(await place.locator('pre').innerText());
  }
  assert.equal(await page.$eval('html', (html) => html.scrollWidth), 375);
  const orders = Array.from({ length: 1000 }, (_, id) => makeOrder(id, Date.now() - 50 * (1000 - id), 1));
  const program = `${listings.join('\n')}\nreturn restore(bytes).total().revenue;`;
  const run = new Function('orders', ...Object.keys(windrow), program);
  near(run(orders, ...Object.values(windrow)), amountOf(orders), 1e-6);
});
