import type { FeedStatus } from 'windrow/feed';
import { byId, setRows, setText } from '../dom';
import { formatCount } from '../format';
import type { LiveView } from '../protocol';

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

/** The state of the connection, and what has come over it. */
export function showConnection({ source, feed }: LiveView): void {
  showStatus(feed.status);
  setText('source', source.host ?? 'Synthetic shop');
  setText('trouble', feed.trouble);
  for (const [name, count] of Object.entries(feed.counters)) setText(`count-${name}`, formatCount(count));
  setRows(
    byId('reasons'),
    feed.reasons.map(({ kind, text, count }) => [formatCount(count), kind, text]),
  );
  setText('last-frame', feed.lastFrame || 'Nothing has come yet.');
  byId('back-to-shop').hidden = source.host === null;
}
