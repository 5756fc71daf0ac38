import assert from 'node:assert/strict';
import { test } from 'node:test';
import { between, eventually } from './support/checks.mjs';
import { openDashboard } from './support/dashboard.mjs';
import { openWithEvents, readAnswer, sumOf } from './support/known-past.mjs';

async function savedAgain({ text }) {
  // The first save to show may have been taken before now.
  for (let saves = 0; saves < 2; saves++) {
    const last = await text('#saved');
    await eventually(async () => assert.notEqual(await text('#saved'), last));
  }
}

test("the shop's history survives a reload with nothing counted twice, until it is reset", async (t) => {
  const dashboard = await openDashboard(t);
  const { page, press, pause, number, orders, caughtUp } = dashboard;
  const madeUpUntil = () => page.getAttribute('#synthetic-until', 'datetime');
  await caughtUp();
  await pause();
  await savedAgain(dashboard);
  const [held, until] = [await number('#events-held'), await madeUpUntil()];
  const savedAt = Date.parse(await page.getAttribute('#saved-at', 'datetime'));

  orders.clear();
  await page.reload();
  const reloadedAt = Date.now();
  await caughtUp();
  await pause();
  await savedAgain(dashboard);
  assert.equal(await madeUpUntil(), until);
  // The feed starts again 70 s back. Only what is newer than the last save, which came between these times, is added.
  const added = (await number('#events-held')) - held;
  const [least, most] = [reloadedAt + 1, savedAt].map((from) => between(orders, from, Infinity).length);
  assert.ok(least <= added && added <= most, `${added} orders were added, not ${least} to ${most}`);

  page.once('dialog', (dialog) => dialog.accept());
  await press('Reset history');
  await eventually(async () => assert.ok((await madeUpUntil()) > until));
});

test("a feed of one's own finds its history again after a reload, and reset empties it", async (t) => {
  const dashboard = await openWithEvents(t);
  const { page, shows, press, frames, events } = dashboard;
  const address = await page.inputValue('[name=address]');
  frames.length = 0;
  await savedAgain(dashboard);
  await page.reload();
  await shows('#synthetic-until', /\d/);
  await shows('#source', 'Synthetic shop');
  for (const [name, value] of Object.entries({ address, value: 'v', time: 't' }))
    await page.fill(`[name=${name}]`, value);
  await press(/^Connect$/);
  await shows('#events-held', '7,200');
  assert.equal((await readAnswer(page)).sum.value, sumOf(events));

  page.once('dialog', (dialog) => dialog.accept());
  await press('Reset history');
  await shows('#events-held', '0');
});

for (const damage of ['a flipped byte', 'something else altogether']) {
  test(`a snapshot with ${damage} gives a message and a fresh history`, async (t) => {
    const { page, shows, server } = await openDashboard(t);
    await shows('#saved-at', /\d/);
    // Another page of the same origin, where no worker is saving.
    const body = '<link rel="icon" href="data:,">';
    await page.route('**/blank', (route) => route.fulfill({ contentType: 'text/html', body }));
    await page.goto(`${server.url}blank`);
    await page.evaluate(async (damage) => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open('windrow-store'));
      const store = database.transaction('objects', 'readwrite').objectStore('objects');
      const saved = await done(store.get('windrow-dashboard/shop'));
      saved.snapshot.cube[saved.snapshot.cube.length >> 1] ^= 0xff;
      store.put(damage === 'a flipped byte' ? saved : 'rubbish', 'windrow-dashboard/shop');
      await new Promise((resolve) => (store.transaction.oncomplete = resolve));
    }, damage);
    await page.goto(server.url);
    await shows('#notice-text', /^The saved history is damaged/);
    assert.equal(await page.isVisible('#notice'), true);
    await shows('#events-held', /^\d{3},\d{3}$/);
    await shows('#tile-mean .figure', /\d/);
  });
}
