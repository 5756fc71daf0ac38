import { byId, setText } from '../dom';
import { formatBytes, formatCount, formatRate, setMoment } from '../format';
import { MONTH, type PastView } from '../protocol';

/** A time and a value of 8 bytes each, and 4 for the key. */
const RAW_EVENT_BYTES = 20;

/** The size of the history, beside that of the events in it. */
export function showCost({ size: { events, rate, snapshotBytes, moduleBytes }, savedAt, isFollower }: PastView): void {
  const rawBytes = events * RAW_EVENT_BYTES;
  const largest = Math.max(rawBytes, snapshotBytes, 1);
  setText('bytes-used', formatBytes(snapshotBytes));
  setText('bytes-raw', formatBytes(rawBytes));
  setText('events-held', formatCount(events));
  setText('module-bytes', formatBytes(moduleBytes));
  byId('bar-used').style.width = `${(100 * snapshotBytes) / largest}%`;
  byId('bar-raw').style.width = `${(100 * rawBytes) / largest}%`;

  byId('forecast').hidden = rate === 0;
  setText('forecast-rate', formatRate(rate));
  setText('forecast-bytes', formatBytes(rate * (MONTH / 1000) * RAW_EVENT_BYTES));

  byId('follower').hidden = !isFollower;
  byId('saved').hidden = savedAt === null;
  if (savedAt !== null) setMoment(byId('saved-at'), savedAt);
}
