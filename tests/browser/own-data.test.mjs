import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './support/checks.mjs';
import { connectOwn, openDashboard } from './support/dashboard.mjs';

const MARKUP = '<img src=x onerror="document.title=1">';

test('a feed is read through its paths, with the reasons for what is left out', async (t) => {
  const dashboard = await openDashboard(t);
  const { page, shows, rows, press } = dashboard;
  const trade = (id, sym, px, who = 'ann') => ({ id, sym, deal: { px }, who });
  const last = { ch: 'trade', data: [trade(5, MARKUP, '60', 'bob')] };
  const frames = [
    { subscribed: true },
    { ch: 'status', data: [trade(9, 'AB', 1000)] },
    { ch: 'trade', data: [trade(1, 'AB', '10'), trade(2, 'AB', 20), trade(2, 'AB', 20), trade(3, 'AB', 'n/a')] },
    '{"ch":',
    last,
  ];
  const fields = { records: 'data', key: 'sym', value: 'deal.px', distinct: 'who', id: 'id', only: 'ch=trade' };
  await page.getByRole('radio', { name: '5 min' }).check();
  const { received, stop } = await connectOwn(t, dashboard, { ...fields, subscribe: '{"a":1}\n{"b":2}' }, frames);

  await shows('#tile-mean .figure', '30.00');
  await shows('#tile-mean .note', 'min 10.00 · max 60.00');
  await shows('#tile-distinct .figure', '2');
  await shows('#count-skipped', '3');
  await shows('#count-invalid', '2');
  await shows('#last-frame', JSON.stringify(last));
  const reasons = (await rows('#reasons')).map((cells) => cells.join(' '));
  [
    /^1 skipped No records/,
    /^1 skipped Filtered/,
    /^1 skipped Id seen/,
    /^1 invalid value 'deal.px': "n\/a"/,
    /^1 invalid .*not JSON/,
  ].forEach((reason, i) => assert.match(reasons[i], reason));

  assert.deepEqual(await rows('#top-rows'), [
    ['AB', '2', '15.00', '30.00'],
    [MARKUP, '1', '60.00', '60.00'],
  ]);
  await page.selectOption('#key', { label: MARKUP });
  await shows('#tile-mean .figure', '60.00');
  assert.equal(await page.locator('main img').count(), 0);
  assert.deepEqual([await page.isVisible('#synthetic'), await page.isVisible('#faults')], [false, false]);
  assert.deepEqual(received, ['{"a":1}', '{"b":2}']);

  stop();
  await shows('#status', 'Reconnecting');
  await shows('#trouble', /^The connection/);
  await press('Back to the shop');
  await shows('#source', 'Synthetic shop');
  await shows('#status', 'Live');
});

test('a preset only fills in the form, and its fields read that feed', async (t) => {
  const dashboard = await openDashboard(t);
  const { page, shows, sockets } = dashboard;
  const [now, iso] = [Date.now(), new Date().toISOString()];
  const samples = {
    'Binance trades': { data: { s: 'X', p: '11', T: now, t: 1 } },
    'Coinbase matches': { type: 'match', product_id: 'X', price: '12', time: iso, trade_id: 1, taker_order_id: 'a' },
    'Kraken trades': { channel: 'trade', data: [{ symbol: 'X', price: 13, timestamp: iso, trade_id: 1 }] },
    'Bybit trades': { data: [{ s: 'X', p: '14', T: now, i: 'a' }] },
    'Finnhub trades (needs a token)': { data: [{ s: 'X', p: 15, v: 1, t: now }] },
    'Bluesky posts, counted': { did: 'a', time_us: now * 1000, commit: { operation: 'create', collection: 'X' } },
  };
  const means = ['11.00', '12.00', '13.00', '14.00', '15.00', '1.00'];
  assert.deepEqual((await page.locator('#preset option').allTextContents()).slice(1), Object.keys(samples));
  await page.getByRole('radio', { name: '5 min' }).check();
  for (const [i, [label, frame]] of Object.entries(samples).entries()) {
    await page.selectOption('#preset', { label });
    assert.match(await page.inputValue('[name=address]'), /^wss:/);
    // This replaces the preset's address with a local one.
    await connectOwn(t, dashboard, {}, [frame]);
    await eventually(async () => assert.deepEqual(await dashboard.rows('#top-rows'), [['X', '1', means[i], means[i]]]));
    await shows('#count-invalid', '0');
  }
  assert.equal(new Set(sockets).size, 1 + means.length);
});

test('events in the wrong time unit are accounted for', async (t) => {
  const dashboard = await openDashboard(t);
  const frames = [[1, 2, 3, 4].map((v) => ({ v, t: Date.now() * 1000 }))];
  await connectOwn(t, dashboard, { value: 'v', time: 't' }, frames);
  await eventually(async () =>
    assert.match((await dashboard.rows('#reasons')).join('\n'), /^4,.*(time unit|timeUnit)/),
  );
  await dashboard.shows('#events-held', '0');
});

test('a mistake in the form is explained, and the feed from before keeps running', async (t) => {
  const { page, press, shows, number } = await openDashboard(t);
  await page.fill('[name=address]', 'not an address');
  await press(/^Connect$/);
  await shows('#own-error', /^The address must be like/);
  const events = await number('#count-events');
  await eventually(async () => assert.ok((await number('#count-events')) > events));
  await shows('#source', 'Synthetic shop');
});
