import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectOwn, eventually, near, numberIn, openDashboard } from './support/dashboard.mjs';

const total = (events) => events.reduce((sum, { v }) => sum + v, 0);

/** One event a second for the last two hours. */
function twoHours() {
  const end = Math.floor(Date.now() / 1000) * 1000;
  return Array.from({ length: 7200 }, (_, i) => ({ t: end - (7199 - i) * 1000 - 500, v: 1 + ((i * 37) % 11) }));
}

async function readAnswer(page) {
  const { times, rows } = await page.$eval('#answer-rows', (body) => ({
    times: [...document.querySelectorAll('.ranges time')].map((time) => Date.parse(time.dateTime)),
    rows: [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
  }));
  const stats = rows.map(([name, value, bounds]) => [
    name,
    { value: numberIn(value), bounds: bounds.split(' to ').map(numberIn) },
  ]);
  return { asked: times.slice(0, 2), covered: times.slice(2), ...Object.fromEntries(stats) };
}

/** The figures are exact for the range covered, and the bounds hold the truth for the range asked. */
function checkAnswer({ asked, covered, count, sum, min, max }, events) {
  const within = ([from, to]) => events.filter(({ t }) => t >= from && t < to);
  assert.ok(covered[0] <= asked[0] && asked[1] <= covered[1] && within(asked).length > 0);
  assert.deepEqual(
    [count.value, sum.value, min.value, max.value],
    [within(covered).length, total(within(covered)), 1, 11],
  );
  for (const [{ bounds }, truth] of [
    [count, within(asked).length],
    [sum, total(within(asked))],
  ]) {
    assert.ok(bounds[0] <= truth && truth <= bounds.at(-1), `${truth} is outside ${bounds}`);
  }
}

async function openWithEvents(t) {
  const dashboard = await openDashboard(t);
  const events = twoHours();
  const frames = [events];
  await connectOwn(t, dashboard, { value: 'v', time: 't' }, frames);
  await dashboard.shows('#events-held', '7,200');
  return { ...dashboard, events, frames };
}

async function savedAgain({ text }) {
  // The first save to show may have been taken before now.
  for (let saves = 0; saves < 2; saves++) {
    const last = await text('#saved');
    await eventually(async () => assert.notEqual(await text('#saved'), last));
  }
}

test('the shop opens with 30 days of history, labelled as synthetic, in far less than its raw size', async (t) => {
  const { page, shows, text, number } = await openDashboard(t);
  await shows('#answer-title', 'The last 30 d');
  assert.equal(await page.isVisible('#synthetic'), true);
  const { covered, count } = await readAnswer(page);
  near((covered[1] - covered[0]) / 86_400_000, 30, 1);
  assert.ok(count.value > 100_000);
  await eventually(async () => near(await number('#bytes-raw'), ((await number('#events-held')) * 20) / 1e6, 0.006));
  assert.ok((await page.$eval('#bar-used', (bar) => parseFloat(bar.style.width))) < 25, await text('#bytes-used'));
});

test('the drawers are drawn, and move as they merge', async (t) => {
  const { page, shows, number } = await openWithEvents(t);
  // 64 drawers on each of 16 levels reach past 30 days, and 15 levels do not.
  await shows('#drawer-count', /on 16 levels$/);
  near(await number('#drawer-count'), 64 * 16, 64);
  await shows('#bytes-raw', '144 kB');
  const picture = () => page.$eval('#drawers', (canvas) => canvas.toDataURL());
  const first = await picture();
  await eventually(async () => assert.notEqual(await picture(), first));
});

test('dragging over the chart answers for that range', async (t) => {
  const { page, events, shows } = await openWithEvents(t);
  await page.getByRole('radio', { name: '1 h' }).check();
  await shows('#answer-title', 'The last 1 h');
  await page.locator('#past-chart').scrollIntoViewIfNeeded();
  const { x, y, width } = await page.locator('#past-chart .u-over').boundingBox();
  await page.mouse.move(x + width * 0.75, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.25, y + 50, { steps: 4 });
  await page.mouse.up();
  await shows('#answer-title', /^Selected: (29\.\d|30(\.\d)?) min$/);
  const answer = await readAnswer(page);
  near(answer.asked[0], Date.now() - 45 * 60_000, 120_000);
  checkAnswer(answer, events);
  await shows('#exactness', String(answer.asked) === String(answer.covered) ? 'Exact' : 'Widened to drawer edges');
  await page.mouse.click(x + 10, y + 50);
  await shows('#answer-title', 'The last 1 h');
});

test('the keyboard selects a range too', async (t) => {
  const { page, events, shows } = await openWithEvents(t);
  await page.getByRole('radio', { name: '60 s' }).focus();
  await page.keyboard.press('ArrowRight');
  await shows('#answer-title', 'The last 1 h');
  await page.keyboard.press('Tab');
  await page.keyboard.press('PageUp');
  await page.keyboard.press('Tab');
  await page.keyboard.press('PageDown');
  await shows('#answer-title', /^Selected: (47\.\d|48(\.\d)?) min$/);
  checkAnswer(await readAnswer(page), events);
});

test("the shop's history survives a reload with nothing counted twice, until it is reset", async (t) => {
  const dashboard = await openDashboard(t);
  const { page, shows, press, pause, number } = dashboard;
  const madeUpUntil = () => page.getAttribute('#synthetic-until', 'datetime');
  await shows('#tile-mean .figure', /\d/);
  await pause();
  await savedAgain(dashboard);
  const [held, until, left] = [await number('#events-held'), await madeUpUntil(), Date.now()];

  await page.reload();
  await shows('#tile-mean .figure', /\d/);
  await savedAgain(dashboard);
  assert.equal(await madeUpUntil(), until);
  // The feed is back at about 1,000 a second. Its 70 s of backfill would show if it were added again.
  const added = (await number('#events-held')) - held;
  assert.ok(added > 0 && added < (Date.now() - left + 10_000) * 1.15, `${added} orders were added`);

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
  assert.equal((await readAnswer(page)).sum.value, total(events));

  page.once('dialog', (dialog) => dialog.accept());
  await press('Reset history');
  await shows('#events-held', '0');
});

for (const damage of ['a flipped byte', 'something else altogether']) {
  test(`a snapshot with ${damage} gives a message and a fresh history`, async (t) => {
    const { page, shows, server } = await openDashboard(t);
    await shows('#saved', /^Saved/);
    // Another page of the same origin, where no worker is saving.
    await page.goto(`${server.url}${await page.getAttribute('link[rel=stylesheet]', 'href')}`);
    await page.evaluate(async (damage) => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open('windrow-dashboard'));
      const store = database.transaction('history', 'readwrite').objectStore('history');
      const saved = await done(store.get('shop'));
      saved.byKey[saved.byKey.length >> 1] ^= 0xff;
      store.put(damage === 'a flipped byte' ? saved : 'rubbish', 'shop');
      await new Promise((resolve) => (store.transaction.oncomplete = resolve));
    }, damage);
    await page.goto(server.url);
    await shows('#notice-text', /^The saved history is damaged/);
    assert.equal(await page.isVisible('#notice'), true);
    await shows('#events-held', /^\d{3},\d{3}$/);
    await shows('#tile-mean .figure', /\d/);
  });
}
