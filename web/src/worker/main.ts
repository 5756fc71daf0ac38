// The worker: it owns the socket, the statistics and the snapshots, and sends the page a few small views a second.
import { DEFAULT_RATE } from '../../shop/orders.mjs';
import type { Choice, Command, Report } from '../protocol';
import { Monitor } from './monitor';
import { ownSource } from './own-source';
import { Past } from './past';
import { shopSource } from './shop-source';
import type { Source } from './source';
import * as storage from './storage';

const EVERY = { live: 250, past: 1000, save: 3000 };

const choice: Choice = { key: null, window: 0, span: 'tilted', range: null };
let rate = DEFAULT_RATE;
let monitor: Monitor | undefined;
let storageFailed = false;

const report = (message: Report): void => postMessage(message);
const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
const reportLive = (): void => monitor && report({ type: 'live', view: monitor.view(choice) });
const reportPast = (): void => monitor && report({ type: 'past', view: monitor.past.view(choice) });

function reportStorageFailure(error: unknown): void {
  if (!storageFailed) report({ type: 'notice', text: `History cannot be saved in this browser. ${messageOf(error)}` });
  storageFailed = true;
}

async function loadPast(source: Source): Promise<Past> {
  const saved = await storage.load(source.storageKey).catch(reportStorageFailure);
  try {
    if (saved !== undefined) return Past.restore(saved);
  } catch (error) {
    report({ type: 'notice', text: `The saved history is damaged, so a new one was started. ${messageOf(error)}` });
  }
  return Past.create(source);
}

async function savePast(): Promise<void> {
  if (!monitor) return;
  const { past, source } = monitor;
  try {
    const snapshot = past.snapshot();
    await storage.save(source.storageKey, snapshot);
    past.savedAt = snapshot.savedAt;
  } catch (error) {
    reportStorageFailure(error);
  }
}

async function watch(source: Source, past: Past): Promise<void> {
  const next = new Monitor(source, past, () => queueMicrotask(reportLive));
  monitor?.close();
  monitor = next;
  Object.assign(choice, { key: null, range: null });
  report({ type: 'switched' });
  await savePast();
  reportPast();
}

async function switchTo(makeSource: () => Source): Promise<void> {
  try {
    const source = makeSource();
    await savePast();
    await watch(source, await loadPast(source));
  } catch (error) {
    report({ type: 'switched', error: messageOf(error) });
  }
}

async function obey(command: Command): Promise<unknown> {
  // The shop's commands are never sent to anyone else's server.
  const shop = monitor?.source.host === null ? monitor : undefined;
  switch (command.type) {
    case 'shop':
      return switchTo(() => shopSource(command.address, () => rate));
    case 'own':
      return switchTo(() => ownSource(command.feed));
    case 'choose':
      Object.assign(choice, command.choice);
      reportLive();
      return reportPast();
    case 'rate':
      rate = command.rate;
      return shop?.feed.send(command);
    case 'inject':
      return shop?.feed.send(command);
    case 'repair':
      return shop?.sums?.plain.recompute();
    case 'reset': {
      // A new shop source has no cursor, so it gets the backfill that joins on to the new synthetic past.
      const source = shop ? shopSource(shop.source.address, () => rate) : monitor?.source;
      return source && watch(source, Past.create(source));
    }
    case 'save':
      return savePast();
  }
}

let queue: Promise<unknown> = Promise.resolve();

/** Commands wait their turn, so that a save cannot land between the two halves of a switch. */
function enqueue(command: Command): void {
  queue = queue.then(() => obey(command)).catch((error) => report({ type: 'notice', text: messageOf(error) }));
}

addEventListener('message', (event: MessageEvent<Command>) => enqueue(event.data));
setInterval(reportLive, EVERY.live);
setInterval(reportPast, EVERY.past);
setInterval(() => enqueue({ type: 'save' }), EVERY.save);
