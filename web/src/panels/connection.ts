import type { FeedStatus } from 'windrow/feed';
import { byId, setRows, setText } from '../dom';
import { formatCount } from '../format';
import type { WireView } from '../protocol';

const STATES: Record<FeedStatus, { text: string; tone: string }> = {
  connecting: { text: 'Connecting', tone: 'wait' },
  open: { text: 'Live', tone: 'good' },
  reconnecting: { text: 'Reconnecting', tone: 'bad' },
  closed: { text: 'Closed', tone: 'bad' },
};

export function showStatus(status: FeedStatus): void {
  setText('status', STATES[status].text);
  byId('status').dataset.tone = STATES[status].tone;
}

function advice({ source, counters }: WireView): string {
  if (source.isShop) return 'Trying again.';
  if (counters.frames > 0) return 'Trying again. If it keeps closing, check Subscribe and Ping.';
  const secure = location.protocol === 'https:' ? ' A page on https can open only wss:// addresses.' : '';
  return `Check the address, its port and any token, and that the server is running.${secure}`;
}

/** What has come over the connection, and what became of it. */
export function showConnection(feed: WireView): void {
  const { source } = feed;
  setText('source', source.title);
  setText('trouble', feed.trouble && `${feed.trouble} ${advice(feed)}`);
  setText('own-hints', feed.hints.join('\n'));
  for (const [name, count] of Object.entries(feed.counters)) setText(`count-${name}`, formatCount(count));
  setRows(
    byId('reasons'),
    feed.reasons.map(({ kind, text, count }) => [formatCount(count), kind, text]),
  );
  setText('last-frame', feed.lastFrame || 'Nothing has come yet.');
  byId('back-to-shop').hidden = source.isShop;
  byId('no-shop').hidden = !(source.isShop && feed.status === 'reconnecting' && feed.counters.frames === 0);
}
