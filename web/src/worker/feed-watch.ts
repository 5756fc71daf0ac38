import type { ConnectOptions, Feed, SkipReason } from 'windrow/feed';
import type { FeedView, Reason } from '../protocol';

const PREVIEW_LENGTH = 600;

const SKIPPED: Record<Exclude<SkipReason, 'late' | 'ahead'>, string> = {
  'no-records': 'No records in the frame (an acknowledgment or a heartbeat)',
  filtered: 'Filtered out',
  'no-value': 'No value in the record',
  duplicate: 'Id seen before (a replay)',
};

function preview(frame: string | Uint8Array): string {
  const start = frame.slice(0, PREVIEW_LENGTH);
  const text = typeof start === 'string' ? start : new TextDecoder().decode(start);
  return frame.length > PREVIEW_LENGTH ? `${text}…` : text;
}

/** Keeps a feed's last frame, and tallies why records were left out. */
export class FeedWatch {
  private readonly reasons = new Map<string, Reason>();
  private lastFrame: string | Uint8Array = '';
  private trouble = '';

  readonly callbacks: Pick<ConnectOptions, 'onRawFrame' | 'onSkip' | 'onError'> = {
    onRawFrame: (frame) => (this.lastFrame = frame),
    // A window counts its own drops.
    onSkip: (reason) => reason === 'late' || reason === 'ahead' || this.tally(reason, 'skipped', SKIPPED[reason]),
    // Messages quote the bad input, so they are grouped by code and the latest stands for the rest.
    onError: ({ code = '', message }) =>
      code === 'WINDROW_CONNECTION' ? (this.trouble = message) : this.tally(code, 'invalid', message),
  };

  view({ status, counters }: Feed): FeedView {
    if (status === 'open') this.trouble = '';
    const reasons = [...this.reasons.values()];
    return { status, counters, reasons, trouble: this.trouble, lastFrame: preview(this.lastFrame) };
  }

  private tally(group: string, kind: Reason['kind'], text: string): void {
    this.reasons.set(group, { kind, text, count: (this.reasons.get(group)?.count ?? 0) + 1 });
  }
}
