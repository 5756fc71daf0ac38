import type { ConnectOptions, Feed, SkipReason } from 'windrow/feed';
import type { Reason, WireView } from '../protocol';

const PREVIEW_LENGTH = 600;

const SKIPPED: Record<SkipReason, string> = {
  'no-records': 'No records in the frame',
  filtered: 'Filtered out',
  'no-value': 'No value in the record',
  duplicate: 'Id seen before (a replay)',
  late: 'Too late for',
  ahead: 'Too far in the future (check the time unit) for',
};

type Reader = 'the live charts' | 'the history';
type FeedError = Parameters<NonNullable<ConnectOptions['onError']>>[0];

function preview(frame: string | Uint8Array): string {
  const start = frame.slice(0, PREVIEW_LENGTH);
  const text = typeof start === 'string' ? start : new TextDecoder().decode(start);
  return frame.length > PREVIEW_LENGTH ? `${text}…` : text;
}

/** The feed's own messages are for programmers, with close codes and the names of options. */
function troubleOf({ message, closeCode, closeReason }: FeedError): string {
  if (closeReason) return `The connection was closed by the server, which said: ${closeReason.replace(/\.$/, '')}.`;
  if (closeCode) return closeCode === 1006 ? 'The connection was lost.' : 'The connection was closed by the server.';
  return message.includes('idleTimeout') ? 'The connection went silent.' : 'The connection failed.';
}

/** Keeps a feed's last frame and its trouble, and tallies why records were left out. */
export class Wire {
  lastFrame: string | Uint8Array = '';
  /** Both readers see each record, so a reason shows the larger of their counts. */
  private readonly reasons = new Map<string, Omit<Reason, 'count'> & { counts: Record<Reader, number> }>();
  private trouble = '';

  tally(kind: Reason['kind'], text: string, reader: Reader = 'the live charts', group = text): void {
    const counts = this.reasons.get(group)?.counts ?? { 'the live charts': 0, 'the history': 0 };
    counts[reader]++;
    this.reasons.set(group, { kind, text, counts });
  }

  skipped(reason: SkipReason, reader?: Reader): void {
    if (reason === 'late' || reason === 'ahead') this.tally('dropped', `${SKIPPED[reason]} ${reader}`, reader);
    else this.tally('skipped', SKIPPED[reason], reader);
  }

  failed(error: FeedError, text: string, reader: Reader): void {
    if (error.code === 'WINDROW_CONNECTION') this.trouble = troubleOf(error);
    // Messages quote the bad input, so the latest with a code stands for the rest. A wrong path has its hint.
    else if (error.code !== 'WINDROW_INVALID_OPTION') this.tally('invalid', text, reader, error.code);
  }

  view(feed: Feed | undefined): Omit<WireView, 'source' | 'hints' | 'fields'> {
    const { status = 'closed', counters = { frames: 0, events: 0, skipped: 0, invalid: 0, reconnects: 0 } } =
      feed ?? {};
    if (status === 'open') this.trouble = '';
    const reasons = [...this.reasons.values()].map(({ kind, text, counts }) => ({
      kind,
      text,
      count: Math.max(...Object.values(counts)),
    }));
    const skipped = reasons.reduce((sum, { kind, count }) => sum + (kind === 'skipped' ? count : 0), 0);
    const { trouble, lastFrame } = this;
    return { status, counters: { ...counters, skipped }, reasons, trouble, lastFrame: preview(lastFrame) };
  }
}
