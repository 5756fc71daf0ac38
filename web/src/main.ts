import { forget } from 'windrow/store';
import { byId, setText } from './dom';
import { parseAddress, trimmed, type OwnFeed } from './feeds/form';
import { changeFeeds, fileFeed, listFeeds, SHOP_ID, storeName, type SavedFeed } from './feeds/saved-feeds';
import { forgetDecimals, learnDecimals } from './format';
import { mountCalendar } from './panels/calendar';
import { mountCandles } from './panels/candles';
import { mountCode } from './panels/code';
import { showConnection, showStatus } from './panels/connection';
import { mountControls } from './panels/controls';
import { showCost } from './panels/cost';
import { mountDrawers } from './panels/drawers';
import { mountFaults } from './panels/faults';
import { mountFields } from './panels/fields';
import { mountHeatmap } from './panels/heatmap';
import { showMeasures } from './panels/measures';
import { mountOwnData } from './panels/own-data';
import { mountPast } from './panels/past';
import { mountTiles } from './panels/tiles';
import { showTop } from './panels/top';
import type { Choose, LiveChoice, PastChoice, ShopCommand } from './protocol';
import { Session, type Audience } from './session';

const choice: LiveChoice & PastChoice = { where: [], by: 0, window: 0, span: 'tilted', range: null };
let session: Session | undefined;
let shown: Pick<SavedFeed, 'id' | 'isEmpty'> | undefined;
let switching: Promise<unknown> = Promise.resolve();

const choose: Choose = (change) => {
  Object.assign(choice, change);
  session?.watch(choice);
};
const obey = (command: ShopCommand): void => session?.obey(command);

/** Draws only the latest view, at the next frame. A hidden tab draws nothing. */
function painter<View>(panels: ((view: View) => void)[]): (view: View) => void {
  let request = 0;
  return (view) => {
    cancelAnimationFrame(request);
    request = requestAnimationFrame(() => panels.forEach((show) => show(view)));
  };
}

function showNotice(text: string): void {
  setText('notice-text', text);
  byId('notice').hidden = false;
}

const past = mountPast(choose);
const controls = mountControls(choose, obey);
const showFeeds = mountOwnData({ connect, browse, remove });
const paintWire = painter([showConnection, controls.showSource, mountFields()]);
const paintLive = painter([mountTiles(), mountFaults(obey), showTop, showMeasures, mountHeatmap(), mountCandles()]);
const paintPast = painter([controls.showKeys, mountCalendar(), past.show, mountDrawers(), showCost]);
mountCode();

const audience: Audience = {
  onStatus: showStatus,
  onNotice: showNotice,
  onWire(view) {
    showStatus(view.status);
    paintWire(view);
  },
  onLive(view) {
    learnDecimals([...view.window.columns.min, ...view.window.columns.max]);
    paintLive(view);
  },
  onPast(view) {
    learnDecimals([...view.series.min, ...view.series.max]);
    paintPast(view);
    if (!shown?.isEmpty || view.size.events === 0) return;
    const { id } = Object.assign(shown, { isEmpty: false });
    void changeFeeds((feeds) => feeds.map((feed) => (feed.id === id ? { ...feed, isEmpty: false } : feed)));
  },
};

/** Until the form has proved right and `find` has given its history, the feed from before keeps running. */
function switchTo(form: OwnFeed | undefined, address: string, find: (next: Session) => Promise<typeof shown & {}>) {
  const done = switching.then(async () => {
    const next = new Session(audience);
    try {
      await next.prepare(form);
      shown = await find(next);
    } catch (error) {
      await next.close();
      throw error;
    }
    const before = session;
    session = undefined;
    await before?.close();
    showStatus('connecting');
    forgetDecimals();
    controls.clear();
    past.clearRange();
    showFeeds(await listFeeds());
    await next.monitor.call('start', shown.id, address);
    session = next;
    next.obey(controls.rate());
    choose({});
  });
  switching = done.catch(() => {});
  return done;
}

function watchShop(): Promise<void> {
  return switchTo(undefined, new URL('feed', location.href).href, async (next) => {
    if (!shown) await next.monitor.call('migrate');
    return { id: SHOP_ID, isEmpty: false };
  }).catch(({ message }: Error) => showNotice(message));
}

async function connect(typed: OwnFeed, continues: boolean): Promise<void> {
  const form = trimmed(typed);
  parseAddress(form.address);
  let dropped: SavedFeed[] = [];
  await switchTo(form, form.address, async () => {
    const filing = await fileFeed(typed, continues);
    if (filing.apart)
      showNotice(`These fields read the feed anew. What was read before is kept as “${filing.apart.name}”.`);
    dropped = filing.dropped;
    return filing.feed;
  });
  // The shop is not worth a question from the browser, but the user's own data is.
  navigator.storage?.persist?.().catch(() => {});
  for (const { id } of dropped) forget(storeName(id)).catch(() => {});
}

function browse(feed: SavedFeed): Promise<void> {
  return switchTo(trimmed({ ...feed.form, name: feed.name }), '', async () => feed);
}

async function remove({ id, name }: SavedFeed): Promise<void> {
  if (shown?.id === id) await watchShop();
  await forget(storeName(id)).catch((error: Error) => {
    // With storage denied, there is nothing to delete.
    if (!error.cause) throw new Error(`“${name}” is open in another tab. Close it there first.`);
  });
  showFeeds(await changeFeeds((feeds) => feeds.filter((feed) => feed.id !== id)));
}

byId('notice-close').addEventListener('click', () => (byId('notice').hidden = true));
byId('back-to-shop').addEventListener('click', watchShop);
byId('reset').addEventListener('click', () => {
  if (!confirm('Delete the history that this browser has saved for this feed?')) return;
  session?.monitor.call('reset').catch(({ message }: Error) => showNotice(message));
});
// Safari freezes a page that Back may return to, and its worker would keep the socket and the lock.
addEventListener('pagehide', ({ persisted }) => persisted && session?.terminate());
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
document.addEventListener('visibilitychange', () => document.hidden && session?.monitor.call('save').catch(() => {}));
void watchShop();
