import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from './support/checks.mjs';
import { connectOwn, openDashboard } from './support/dashboard.mjs';
import { SILENT, startFeed } from './support/servers.mjs';

test('named feeds are listed, to open and to delete', async (t) => {
  const dashboard = await openDashboard(t, {}, SILENT);
  const { page, shows, press, connect, confirm, form } = dashboard;
  const tea = await connectOwn(t, dashboard, { name: 'Tea', value: 'v' }, []);
  await shows('#status', 'Live');
  tea.send([{ v: 1 }, { v: 2 }]);
  await shows('#events-held', '2');
  await connect({ value: 'w' });
  await shows('#own-error', /^“Tea” has a history of another Value \(v\)/);
  await connectOwn(t, dashboard, { name: '<b>Jam</b>', value: 'w' }, [{ w: 1 }]);
  await shows('#events-held', '1');
  await shows('#saved-feeds', '<b>Jam</b>Tea');

  await page.selectOption('#saved-feeds', 'Tea');
  assert.equal((await form()).address, tea.address);
  await press('Open');
  await shows('#events-held', '2');
  await shows('#saved-feeds', 'Tea<b>Jam</b>');
  await confirm('#delete-feed');
  await shows('#saved-feeds', '<b>Jam</b>');
  await shows('#source', 'Synthetic shop');
  await connect();
  await shows('#source', 'Tea');
  await shows('#events-held', '0');
});

test('a path that finds nothing is named, with the fields that there are', async (t) => {
  const { connect, shows, text } = await openDashboard(t, {}, SILENT);
  const { address } = await startFeed(t, [{ data: [{ n: 1, deal: { px: 5 }, who: 'ann', tags: ['spot'] }] }]);
  const right = { address, records: 'data', value: 'deal.px', distinct: 'who', id: 'n', only: 'tags[0]=spot' };
  await connect({ ...right, records: 'dta' });
  await shows('#own-hints', 'Records: no frame so far has “dta”. The last one has data.');
  assert.doesNotMatch(await text('#reasons'), /heartbeat/);
  await connect({ ...right, only: 'tags[0]=swap' });
  await shows('#own-hints', 'Only where: no record so far has “tags[0]=swap”.');
  for (const [name, label] of Object.entries({ value: 'Value', distinct: 'Distinct', id: 'Id' })) {
    await connect({ ...right, name, [name]: 'typo' });
    await shows('#own-hints', `${label}: no record so far has “typo”. The last one has n, deal.px, who, tags.`);
    await shows('#count-events', name === 'value' ? '0' : '1');
  }
  await connect({ ...right, name: 'right' });
  await shows('#source', 'right');
  await shows('#count-events', '1');
  await shows('#own-hints', '');
});

test('a failed connection says what to check, beside its state, and an empty history says that it is empty', async (t) => {
  const { page, connect, shows } = await openDashboard(t, {}, SILENT);
  const { address, stop } = await startFeed(t);
  stop();
  await connect({ address });
  await shows('#trouble', /^The connection failed.* Check the address, its port and any token/);
  const [reason, pill] = await Promise.all(['#trouble', '#status'].map((id) => page.locator(id).boundingBox()));
  assert.ok(reason.y >= 0 && Math.abs(reason.y - pill.y) < 50);
  await shows('#exactness', 'Empty');
  await eventually(async () => {
    const text = await page.innerText('main');
    assert.match(text, /Covered\s+No events yet/);
    assert.doesNotMatch(text, /∞|Infinity|NaN|1970/);
  });
});
