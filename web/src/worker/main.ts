// The worker: it owns the socket, the statistics and the snapshots, and sends the page a few small views a second.
import { DEFAULT_RATE } from '../../shop/orders.mjs';
import { formatMoment } from '../format';
import type { Choice, Command, Range, Report, SavedFeed } from '../protocol';
import { Monitor } from './monitor';
import { ownSource, savedSource } from './own-source';
import { Past } from './past';
import { shopSource } from './shop-source';
import type { Source } from './source';
import * as store from './store';

const choice: Choice = { where: {}, by: 'key', window: 0, span: 'tilted', range: null };
let rate = DEFAULT_RATE;
let shop: Source | undefined;
let monitor: Monitor | undefined;
let claim: store.Claim | undefined;
let storageFailed = false;
let queue: Promise<unknown> = Promise.resolve();

const report = (message: Report): void => postMessage(message);
const notify = (text: string): void => report({ type: 'notice', text });
const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
const reportLive = (): void => monitor && report({ type: 'live', view: monitor.view(choice) });
const reportFeeds = async (): Promise<void> =>
  report({ type: 'feeds', feeds: (await store.listFeeds().catch(storageFailure)) ?? [] });
const pastView = ({ past, live, source }: Monitor) => ({
  ...past.view(choice, live.recentRate()),
  source: source.view,
  isFollower: !claim?.isWriter,
});

/** Jobs wait their turn, so that a save cannot land between the two halves of a switch. */
function enqueue(job: () => unknown): Promise<unknown> {
  return (queue = queue.then(job).catch((error) => notify(messageOf(error))));
}

function storageFailure(error: unknown): undefined {
  if (!storageFailed) notify(`History cannot be saved in this browser. ${messageOf(error)}`);
  storageFailed = true;
}

function tellOfGap({ from, to }: Range): void {
  notify(
    `The orders from ${formatMoment(from)} to ${formatMoment(to)} are missing: the page fell further behind than the shop sends again.`,
  );
}

async function load(key: string | undefined): Promise<Past | undefined> {
  const saved = key === undefined ? undefined : await store.loadPast(key).catch(storageFailure);
  try {
    return saved === undefined ? undefined : Past.restore(saved);
  } catch (error) {
    notify(`The saved history is damaged, so a new one was started. ${messageOf(error)}`);
  }
}

/** Shows the past only once it is saved, so that a reload never takes back what was shown. */
async function syncPast(): Promise<void> {
  if (!monitor || !claim) return;
  const newer = claim.isWriter ? undefined : await load(claim.key);
  if (newer) {
    monitor.past.dispose();
    monitor.past = newer;
  }
  // Read first, so that the page never says it has saved up to a later time than it has.
  const savedAt = Date.now();
  if (monitor.feed?.status === 'open') monitor.reading.markProgress();
  const snapshot = claim.isWriter && monitor.feed ? monitor.past.snapshot(savedAt) : undefined;
  const view = pastView(monitor);
  const { notes } = monitor.past;
  if (snapshot)
    await store.savePast(claim.key, snapshot).then(() => (notes.savedAt = snapshot.savedAt), storageFailure);
  report({ type: 'past', view: { ...view, savedAt: notes.savedAt } });
}

async function watch(source: Source, { isReset = false } = {}): Promise<void> {
  const { storageKey, form } = source.saved;
  if (monitor?.feed?.status === 'open') monitor.reading.markProgress();
  const before = monitor;
  monitor = undefined;
  before?.feed?.close();
  if (before?.feed && claim?.isWriter) await store.savePast(claim.key, before.past.snapshot()).catch(storageFailure);
  before?.dispose();
  if (!claim?.isWriter || claim.key !== storageKey) {
    claim?.release();
    claim = await store.claim(storageKey, isReset, (changed) =>
      enqueue(() => changed === claim && monitor && watch(monitor.source)),
    );
  }
  const saved = isReset ? undefined : await load(storageKey);
  const adopted = isReset || saved ? undefined : await load(source.earlierKey);
  const past = saved ?? adopted ?? Past.create(source.view.isShop);
  if (claim.isWriter && (source.address || isReset)) {
    const isSaved = store.savePast(storageKey, past.snapshot());
    await isSaved.then(() => adopted && store.deleteFeed(source.earlierKey ?? '')).catch(storageFailure);
  }
  if (form) await store.rememberFeed(source.saved).catch(storageFailure);
  monitor = new Monitor(source, past, !claim.isWriter, () => queueMicrotask(reportLive));
  await reportFeeds();
  await syncPast();
}

/** One name must not come to hold two different quantities. */
async function checkSameValue({ storageKey, name, form }: SavedFeed): Promise<void> {
  const known = (await store.listFeeds().catch(storageFailure))?.find((feed) => feed.storageKey === storageKey)?.form;
  if (!known || known.value === form?.value) return;
  const past = await load(storageKey);
  const events = past?.events;
  past?.dispose();
  if (events)
    throw new Error(
      `“${name}” has a history of another Value (${known.value || 'none'}). Change the Name, or delete that feed.`,
    );
}

async function switchTo(makeSource: () => Source): Promise<void> {
  let source;
  try {
    source = makeSource();
    await checkSameValue(source.saved);
  } catch (error) {
    return report({ type: 'switched', error: messageOf(error) });
  }
  Object.assign(choice, { where: {}, by: 'key', range: null });
  report({ type: 'switched' });
  await watch(source);
}

async function deleteFeed({ storageKey, name }: SavedFeed): Promise<void> {
  if (claim?.key === storageKey && shop) await switchTo(() => shop as Source);
  const { isWriter, release } = await store.claim(storageKey, false, () => {});
  if (isWriter) await store.deleteFeed(storageKey).finally(release);
  else {
    release();
    report({ type: 'switched', error: `“${name}” is open in another tab. Close it there first.` });
  }
  await reportFeeds();
}

function obey(command: Command): unknown {
  // The shop's commands are never sent to anyone else's server.
  const ofShop = monitor?.source.view.isShop ? monitor : undefined;
  switch (command.type) {
    case 'shop':
      return switchTo(() => (shop = shopSource(command.address, () => rate, tellOfGap)));
    case 'own':
      return switchTo(() => ownSource(command.feed));
    case 'browse':
      return switchTo(() => savedSource(command.feed));
    case 'delete':
      return deleteFeed(command.feed);
    case 'choose':
      Object.assign(choice, command.choice);
      if (!('range' in command.choice)) reportLive();
      return monitor && report({ type: 'past', view: pastView(monitor) });
    case 'rate':
      rate = command.rate;
      return ofShop?.feed?.send(command);
    case 'inject':
      return ofShop?.feed?.send(command);
    case 'repair':
      return ofShop?.sums?.plain.recompute();
    case 'reset':
      return monitor && watch(monitor.source, { isReset: true });
    case 'save':
      return syncPast();
  }
}

/** A job that takes long, as with hundreds of keys, runs less often and leaves the feed its time. */
async function repeat(every: number, job: () => unknown): Promise<void> {
  const start = performance.now();
  try {
    await job();
  } finally {
    const took = performance.now() - start;
    setTimeout(() => void repeat(every, job), Math.max(every - took, Math.min(3 * took, 4 * every)));
  }
}

addEventListener('message', (event: MessageEvent<Command>) => void enqueue(() => obey(event.data)));
void repeat(250, reportLive);
void repeat(1000, () => enqueue(syncPast));
