import assert from 'node:assert/strict';
import { eventually } from './checks.mjs';
import { openPage } from './page.mjs';
import { startFeed, startShop } from './servers.mjs';

export { servePage } from './servers.mjs';

/** The dashboard on the real shop feed. */
export async function openDashboard(t, options, tamper) {
  const { server, orders, frames, commands } = await startShop(t, tamper);
  const dashboard = await openPage(t, server.url, options);
  await dashboard.shows('#status', 'Live');
  return {
    ...dashboard,
    server,
    orders,
    frames,
    commands,
    /** Waits until the page is through the backfill, and shows the present. */
    async caughtUp() {
      const now = Date.now();
      await eventually(async () => {
        assert.ok((await dashboard.number('#count-events')) > 0);
        assert.ok(Number(await dashboard.page.getAttribute('#tiles', 'data-until')) > now);
      });
    },
    /** Stops the feed, and waits until the page has every order. */
    async pause() {
      await dashboard.page.getByLabel('Feed rate').press('Home');
      await eventually(async () => {
        assert.equal(commands.at(-1).rate, 0);
        assert.equal(await dashboard.number('#count-events'), orders.size);
      });
    },
  };
}

/** Starts a feed of the test's own, which sends `frames` to each client, and fills in the form to connect to it. */
export async function connectOwn(t, { connect, shows }, fields, frames) {
  const feed = await startFeed(t, frames);
  await connect({ address: feed.address, ...fields });
  await shows('#source', fields.name ?? feed.host);
  return feed;
}
