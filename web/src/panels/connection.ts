import type { FeedStatus } from 'windrow/feed';
import { byId, setRows, setText } from '../dom';
import { formatCount, formatSpan } from '../format';
import type { LiveView, Reason, WindowView } from '../protocol';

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

/** A wrong time unit gives events that read well and then show nowhere, so these are listed too. */
function refusals({ dropped, duration }: WindowView): Reason[] {
  const reasons: Reason[] = [
    { kind: 'dropped', count: dropped.late, text: `Too late for the ${formatSpan(duration)} window` },
    { kind: 'dropped', count: dropped.ahead, text: 'Too far in the future. Is the time unit right?' },
  ];
  return reasons.filter(({ count }) => count > 0);
}

/** What has come over the connection, and what became of it. */
export function showConnection({ source, feed, window }: LiveView): void {
  setText('source', source.host ?? 'Synthetic shop');
  setText('trouble', feed.trouble);
  for (const [name, count] of Object.entries(feed.counters)) setText(`count-${name}`, formatCount(count));
  setRows(
    byId('reasons'),
    [...feed.reasons, ...refusals(window)].map(({ kind, text, count }) => [formatCount(count), kind, text]),
  );
  setText('last-frame', feed.lastFrame || 'Nothing has come yet.');
  byId('back-to-shop').hidden = source.host === null;
  byId('no-shop').hidden = !(source.host === null && feed.status === 'reconnecting' && feed.counters.frames === 0);
}
