import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './support/checks.mjs';
import { connectOwn, openDashboard } from './support/dashboard.mjs';
import { readersOf } from './support/readers.mjs';
import { readReleasedStore } from './support/released-store.mjs';
import { SILENT, startFeed } from './support/servers.mjs';

test('a token is neither saved nor sent to another server, and a Name moves only when told to', async (t) => {
  const dashboard = await openDashboard(t, {}, SILENT);
  const { page, shows, connect, press, form } = dashboard;
  const fields = { name: 'Tea', value: 'v', subscribe: '{"token":"swordfish"}' };
  await connectOwn(t, dashboard, fields, [{ v: 1 }]);
  await shows('#events-held', '1');
  assert.doesNotMatch(JSON.stringify(await readReleasedStore(page)), /swordfish/);

  const other = await startFeed(t, [{ v: 2 }]);
  await connect({ address: other.address });
  await shows('#own-error', /another server's token/);
  await connect({ subscribe: '{"token":"marlin"}' });
  await shows('#own-error', /^“Tea” has a history from another address/);
  assert.deepEqual(other.addresses, []);
  await press('Continue its history');
  await shows('#events-held', '2');
  assert.deepEqual(other.received, ['{"token":"marlin"}']);

  await page.reload();
  await shows('#saved-feeds', 'Tea');
  await press('Open');
  await shows('#own-error', /^What could be a token was not saved/);
  await shows('#events-held', '2');
  await shows('#periods-gaps', /^The feed was not heard for \d+ s today.* The history has nothing from before /);
  await shows('#periods-exactness', 'Partly unheard');
  assert.deepEqual([(await form()).subscribe, other.addresses.length], ['{"token":"YOUR_TOKEN"}', 1]);
});

test('a Key that is mended in a second tab, from the fields on offer, is saved and counts a replay once', async (t) => {
  const first = await openDashboard(t, {}, SILENT);
  const trades = Array.from({ length: 30 }, (_, id) => ({ id, symbol: id % 3 ? 'tea' : 'jam', v: 1 }));
  await connectOwn(t, first, { key: 'smybol', value: 'v', id: 'id' }, [trades]);
  await first.shows('#events-held', '30');

  const page = await first.page.context().newPage();
  const { shows, press, connect } = readersOf(page);
  await page.goto(first.server.url);
  await shows('#saved-feeds', /\(v\)$/);
  await press('#open-feed');
  await page.locator('#follower').waitFor();
  await page.focus('[name=key]');
  await page.getByRole('button', { name: 'symbol' }).click();
  await connect();
  await shows('#notice-text', /What was read before is kept as/);
  await shows('#key', 'All keysjamtea');
  await page.selectOption('#key', { label: 'jam' });
  for (const panel of ['days', 'periods', 'past', 'answer', 'drawers', 'heat'])
    await shows(`#${panel}-filter`, 'symbol: jam');
  assert.equal(await page.isVisible('#follower'), false);

  await page.reload();
  await shows('#saved-feeds', /\(v\) 2.*\(v\)$/);
  await press('#open-feed');
  await shows('#count-skipped', '30');
  await shows('#events-held', '30');
});

test('a tab that hears the feed saves it, though another opened its history first', async (t) => {
  const first = await openDashboard(t, {}, SILENT);
  const frames = [{ v: 1 }];
  const feed = await startFeed(t, frames);
  await first.connect({ address: `${feed.address}?token=a`, value: 'v' });
  await first.shows('#events-held', '1');
  await first.page.reload();
  await first.shows('#saved-feeds', /\(v\)$/);
  await first.press('Open');
  await first.shows('#periods-gaps', /^The feed was not heard/);
  await first.shows('#events-held', '1');
  const savedAt = () => first.page.getAttribute('#saved-at', 'datetime');
  const openedAt = new Date().toISOString();
  await eventually(async () => assert.ok((await savedAt()) > openedAt));

  frames.push({ v: 2 });
  const second = readersOf(await first.page.context().newPage());
  await second.page.goto(first.server.url);
  await second.connect({ address: `${feed.address}?token=b`, value: 'v' });
  await second.shows('#events-held', '3');
  await first.shows('#events-held', '3');
  assert.deepEqual([await first.page.isVisible('#follower'), await first.page.isVisible('#notice')], [true, false]);
});

test('with site data blocked, the page says so once, and keeps its one connection', async (t) => {
  // What Chromium does when a site may not store data.
  const preamble = `{
    const denied = () => new DOMException('Access is denied.', 'SecurityError');
    IDBFactory.prototype.open = () => { throw denied(); };
    LockManager.prototype.request = async () => { throw denied(); };
  }`;
  const dashboard = await openDashboard(t, {}, { ...SILENT, preamble });
  const { page, shows, press } = dashboard;
  await shows('#notice-text', /^History cannot be saved in this browser.*Access is denied/);
  const feed = await connectOwn(t, dashboard, { value: 'v' }, [{ v: 1 }]);
  await shows('#events-held', '1');
  await press('Dismiss');
  for (const held of ['2', '3']) {
    feed.send({ v: 1 });
    await shows('#events-held', held);
  }
  const visible = await Promise.all(['#notice', '#follower', '#saved'].map((id) => page.isVisible(id)));
  assert.deepEqual([visible, feed.addresses.length], [[false, false, false], 1]);

  await page
    .workers()
    .at(-1)
    .evaluate(() => setTimeout(() => [][0].field));
  await shows('#notice-text', /^The worker threw an error/);
});

test('on a phone, huge and long figures are whole, and widen nothing', async (t) => {
  const dashboard = await openDashboard(t, { viewport: { width: 375, height: 740 } }, SILENT);
  const { page, shows, rows } = dashboard;
  await page.getByRole('radio', { name: '1 min' }).check();
  const frames = [[8.70321e16, -9_876_543_210.7, 0.000012345678].map((v, i) => ({ k: `${'long'.repeat(20)}${i}`, v }))];
  await connectOwn(
    t,
    dashboard,
    { key: 'k', value: 'v', measures: 'sum(v), min(v), max(v)', alert: 'sum(v) > 0' },
    frames,
  );
  await eventually(async () => assert.equal((await rows('#top-rows')).length, 3));
  await shows('#alert-state', 'Firing for 2');
  await shows('#key', /long/);
  for (const index of [0, 2]) {
    await page.selectOption('#key', { index });
    await shows('#tile-mean .figure', index ? '-9,876,543,211' : '2.901e16');
    const spilling = await page.$$eval('html, .card, .figure, .top td + td', (boxes) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText),
    );
    assert.deepEqual(spilling, []);
  }
});
