// The tests that hang on a browser's storage, locks and sockets. They run in Chromium, Firefox and WebKit.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { between, eventually, near, numberIn, total } from './checks.mjs';
import { readAnswer } from './read-answer.mjs';
import { readersOf } from './readers.mjs';
import { FIRST_RELEASE, readFixture, readReleasedStore, writeReleasedStore } from './released-store.mjs';
import { clockAt, SILENT, startFeed, startShop } from './servers.mjs';

const numbered = (from, count) => Array.from({ length: count }, (_, i) => ({ id: from + i, v: 1 }));

function firstReleaseKey(form) {
  let hash = 0;
  for (const character of JSON.stringify(form)) hash = Math.imul(hash ^ character.charCodeAt(0), 0x01000193);
  return `own-${(hash >>> 0).toString(16)}`;
}

/** `newProfile` gives a browser context with empty storage. */
export function testInBrowser(newProfile) {
  async function visit(t, tamper, path = '') {
    const shop = await startShop(t, tamper);
    const profile = await newProfile();
    const errors = [];
    t.after(async () => {
      await profile.close();
      assert.deepEqual(errors, []);
    });
    const openTab = async (address = shop.server.url) => {
      const page = await profile.newPage();
      page.on('pageerror', (error) => errors.push(error.message));
      await page.goto(address);
      return readersOf(page);
    };
    return { ...shop, ...(await openTab(shop.server.url + path)), openTab };
  }

  test('a feed over wss keeps its form, its history and its ids through the shop, a reload and a new token', async (t) => {
    const { page, press, shows, connect, form, text } = await visit(t, SILENT);
    const feed = await startFeed(t, [numbered(0, 50)], { isSecure: true });
    const connectAndCount = async (fields, skipped) => {
      await connect(fields);
      await shows('#source', feed.host);
      await shows('#count-frames', '1');
      await shows('#count-skipped', skipped);
      await shows('#events-held', '50');
    };
    await connectAndCount({ address: `${feed.address}?token=a`, value: 'v', id: 'id' }, '0');
    await press('#back-to-shop');
    await shows('#source', 'Synthetic shop');
    await connectAndCount({}, '50');
    assert.match(await text('#reasons'), /^50skippedId seen before/);
    const typed = { ...(await form()), address: `${feed.address}?token=YOUR_TOKEN` };

    await page.reload();
    await eventually(async () => assert.deepEqual(await form(), typed));
    await connectAndCount({ address: `${feed.address}?token=b`, value: 'v ', ping: 'hello' }, '50');
    feed.send(numbered(45, 10));
    await shows('#events-held', '55');
    assert.equal(await text('#saved-feeds'), `${feed.host} (v)`);
  });

  test('events that were shown are there after a reload, and the time away is told', async (t) => {
    const { page, press, shows, connect, number } = await visit(t, SILENT);
    const feed = await startFeed(t);
    await connect({ address: feed.address, value: 'v' });
    for (let shown = 7; shown <= 14; shown += 7) {
      await shows('#source', feed.host);
      await shows('#status', 'Live');
      feed.send(numbered(0, 7));
      await shows('#events-held', String(shown));
      await page.reload();
      await shows('#saved-feeds', /\(v\)$/);
      await press('#open-feed');
      await shows('#gaps', /^The feed was not heard for \d+ s of this range, last from /);
      assert.equal(await number('#events-held'), shown);
    }
  });

  test('of two tabs one writes, a reset in either holds, and the other takes over', async (t) => {
    const first = await visit(t, SILENT);
    const feed = await startFeed(t);
    const show = async (tab, held, isFollower) => {
      await tab.page.bringToFront();
      await tab.shows('#source', feed.host);
      await tab.shows('#events-held', held);
      await eventually(async () =>
        assert.equal(await tab.page.$eval('#follower', ({ hidden }) => !hidden), isFollower),
      );
      await tab.shows('#status', 'Live');
    };
    await first.connect({ address: feed.address, value: 'v' });
    await show(first, '0', false);
    feed.send(numbered(0, 30));
    await show(first, '30', false);
    const second = await first.openTab();
    await second.connect({ address: feed.address, value: 'v' });
    await show(second, '30', true);
    feed.send(numbered(0, 5));
    await show(second, '35', true);

    await second.confirm('#reset');
    await show(second, '0', false);
    await show(first, '0', true);
    feed.send(numbered(0, 2));
    await show(first, '2', true);
    await second.page.close();
    await show(first, '2', false);
    feed.send(numbered(0, 1));
    await show(first, '3', false);
    // Its socket and its live windows have carried on through all of that.
    await first.press('#windows [value="2"]');
    await first.shows('#tile-rate .note', /^38 in/);
    assert.equal(feed.addresses.length, 2);
  });

  test('a reload in the middle of the first backfill leaves no hole, and a dropped connection no dip', async (t) => {
    let isStalled = true;
    const isLost = ({ cursor }) => isStalled && cursor?.id > 2000;
    const { page, press, shows, orders, sockets, text, number } = await visit(t, { isLost });
    await shows('#count-events', /^1,\d\d\d$|^2,000$/);
    const savedAt = await text('#saved-at');
    await eventually(async () => assert.notEqual(await text('#saved-at'), savedAt));
    await page.goto(new URL('blank', page.url()).href);
    await eventually(() => assert.equal(sockets.size, 0));
    isStalled = false;
    orders.clear();
    await page.goto(new URL('.', page.url()).href);
    const until = () => page.$eval('#tiles', ({ dataset }) => Number(dataset.until));
    const reach = (time) => eventually(async () => assert.ok((await until()) > time));
    await reach(Date.now());

    const readings = await page.evaluateHandle(() => {
      const [readings, note] = [[], document.querySelector('#tile-rate .note')];
      const read = () => readings.push([Number(document.getElementById('tiles').dataset.until), note.textContent]);
      new MutationObserver(read).observe(note, { childList: true });
      return readings;
    });
    await press('[data-fault=drop]');
    await shows('#count-reconnects', '1');
    await reach(Date.now());
    const seen = await readings.jsonValue();
    assert.ok(seen.length > 0);
    for (const [end, note] of seen) assert.equal(numberIn(note), between(orders, end - 5000, end).length);
    assert.equal(await number('#sum-late'), 0);
    assert.doesNotMatch(await text('#reasons'), /late/);

    await press('#spans [value="60000"]');
    await page.focus('#rate');
    await page.keyboard.press('Home');
    await shows('#answer-title', 'The last 1 min');
    await eventually(async () => {
      const { covered, count, exactness } = await readAnswer(page);
      assert.deepEqual([count.value, exactness], [between(orders, ...covered).length, 'Exact']);
      near(count.value, 58_000, 6000);
    });
  });

  test('what the first release saved still opens, and goes on', async (t) => {
    const { store, form } = FIRST_RELEASE;
    const now = store.shop.savedAt + 60_000;
    const then = { ...SILENT, preamble: clockAt(now) };
    const { page, press, server, shows, connect, number, rows } = await visit(t, then, 'blank');
    const feed = await startFeed(t);
    const typed = { ...form, address: feed.address };
    await writeReleasedStore(page, { ...store, [firstReleaseKey(typed)]: store[firstReleaseKey(form)] });
    await page.goto(server.url);
    // As the first release's own `restore` counts them.
    await shows('#events-held', '278,733');
    assert.equal(Date.parse(await page.$eval('#synthetic-until', (time) => time.dateTime)), store.shop.syntheticUntil);

    await connect(typed);
    await shows('#events-held', '600');
    await shows('#status', 'Live');
    assert.equal((await readAnswer(page)).sum.value, 3300);
    feed.send({ k: 'jam', v: 100, t: now });
    await shows('#events-held', '601');
    await page.reload();
    await shows('#saved-feeds', `${feed.host} (v)Unnamed ${firstReleaseKey(form).slice(4)}`);
    await press('#open-feed');
    await shows('#events-held', '601');
    await shows('#key', /All keys\s*jamtea$/);

    // The feed of the other is no longer known, but its history can be read.
    await page.$eval('#saved-feeds', (list) => (list.selectedIndex = 1));
    await press('#open-feed');
    await shows('#events-held', '600');
    await page.$eval(
      '#key',
      (list) => ((list.value = '"jam"'), list.dispatchEvent(new Event('change', { bubbles: true }))),
    );
    await eventually(async () => assert.deepEqual((await rows('#answer-rows'))[0].slice(0, 2), ['count', '200']));
    assert.equal(await number('#count-frames'), 0);
  });

  test('what the second release saved opens whole, once, with its ids', async (t) => {
    const { now, shopEvents, trades, store } = readFixture('second-release');
    const feed = await startFeed(t, [trades]);
    store.feeds[0].form.address = `${feed.address}?token=abc`;
    store.feeds[1].form.address = (await startFeed(t)).address;
    const dashboard = await visit(t, { ...SILENT, preamble: clockAt(now + 60_000) }, 'blank');
    const { page, press, server, shows, rows, number } = dashboard;
    const choose = (selector, value) =>
      page.$eval(
        selector,
        (list, value) => {
          list.selectedIndex = [...list.options].findIndex(({ text }) => text === value);
          list.dispatchEvent(new Event('change', { bubbles: true }));
        },
        value,
      );
    const countIs = (expected) =>
      eventually(async () => assert.deepEqual((await rows('#answer-rows'))[0].slice(1), expected));
    await writeReleasedStore(page, store);
    await page.goto(server.url);
    await eventually(async () => assert.equal(await number('#events-held'), shopEvents));
    await page.reload();
    await eventually(async () => assert.equal(await number('#events-held'), shopEvents));
    await shows('#time-zone', 'Australia/Darwin');
    assert.deepEqual(Object.keys(await readReleasedStore(page)), ['saved feeds']);

    await press('#open-feed');
    await shows('#count-skipped', '2,600');
    await shows('#events-held', '2,600');
    await shows('#key', /7tea$/);
    await choose('#key', '7');
    await choose('#group', 'sell');
    const sold = trades.filter(({ s, side }) => s === 7 && side === 'sell');
    await countIs([String(sold.length), String(sold.length)]);
    const { sum, min, max } = await readAnswer(page);
    const prices = sold.map(({ deal }) => deal.px);
    assert.deepEqual([sum.value, min.value, max.value], [total(prices), Math.min(...prices), Math.max(...prices)]);

    // That release put its last 20 pairs together, so their groups are not known.
    await choose('#saved-feeds', 'Crowd');
    await press('#open-feed');
    await shows('#events-held', '520');
    await shows('#group', /odd/);
    await choose('#group', 'odd');
    await countIs(['250', '250 to 270']);
  });
}
