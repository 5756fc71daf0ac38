import type { ConnectOptions, Feed, SkipReason } from 'windrow/feed';
import type { FeedView, Reason } from '../protocol';
import type { Reading } from './source';

const PREVIEW_LENGTH = 600;

const SKIPPED: Record<SkipReason, string> = {
  'no-records': 'No records in the frame',
  filtered: 'Filtered out',
  'no-value': 'No value in the record',
  duplicate: 'Id seen before (a replay)',
  late: 'Too late for',
  ahead: 'Too far in the future for',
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

  /** `owners` names the targets whose drops are worth telling. */
  callbacks(
    owners: Map<unknown, string>,
    wasReplay: Reading['wasReplay'],
  ): Pick<ConnectOptions, 'onRawFrame' | 'onSkip' | 'onError'> {
    return {
      onRawFrame: (frame) => (this.lastFrame = frame),
      onSkip: (reason, record, target) => {
        if (!target)
          this.tally('skipped', SKIPPED[reason === 'filtered' && wasReplay?.(record) ? 'duplicate' : reason]);
        else if (owners.has(target)) this.tally('dropped', `${SKIPPED[reason]} ${owners.get(target)}`);
      },
      onError: ({ code = '', message }) => {
        if (code === 'WINDROW_CONNECTION') this.trouble = message;
        // Messages quote the bad input, so the latest with a code stands for the rest. A wrong Id has its hint.
        else if (code !== 'WINDROW_INVALID_OPTION') this.tally('invalid', message, code);
      },
    };
  }

  view(feed: Feed | undefined, hints: string[]): FeedView {
    const { status = 'closed', counters = { frames: 0, events: 0, skipped: 0, invalid: 0, reconnects: 0 } } =
      feed ?? {};
    if (status === 'open') this.trouble = '';
    const reasons = [...this.reasons.values()];
    return { status, counters, reasons, hints, trouble: this.trouble, lastFrame: preview(this.lastFrame) };
  }

  tally(kind: Reason['kind'], text: string, group = text): void {
    this.reasons.set(group, { kind, text, count: (this.reasons.get(group)?.count ?? 0) + 1 });
  }
}
