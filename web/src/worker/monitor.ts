import { connect, type Feed, type MappedTarget } from 'windrow/feed';
import { WINDOWS, type Choice, type LiveView } from '../protocol';
import { FeedWatch } from './feed-watch';
import { LiveWindow } from './live-window';
import type { Past } from './past';
import type { Source } from './source';
import { TwoSums } from './two-sums';

/** One connection, and everything that it feeds. */
export class Monitor {
  readonly feed: Feed;
  readonly sums: TwoSums | null;

  private readonly windows: LiveWindow[];
  private readonly watch = new FeedWatch();

  constructor(
    readonly source: Source,
    readonly past: Past,
    onStatus: () => void,
  ) {
    const isShop = source.host === null;
    this.windows = WINDOWS.map(({ duration, step }) => new LiveWindow(duration, step, source));
    this.sums = isShop ? new TwoSums() : null;
    // An injected 1e20 would rightly stay for 30 days, and the backfill after a reload is partly there already.
    const filter: MappedTarget['filter'] = isShop
      ? (order, frame) => !order.fault && (frame.type !== 'backfill' || Number(order.time) > past.heldUntil)
      : undefined;
    const histories = source.options.key === undefined ? [past.all] : [past.all, past.byKey];
    this.feed = connect(source.address, {
      ...source.options,
      ...this.watch.callbacks,
      onStatus,
      into: [
        ...(this.sums?.targets ?? []),
        ...this.windows.flatMap((window) => window.targets),
        ...histories.map((target) => ({ target, filter })),
      ],
    });
  }

  view({ key, window }: Choice): LiveView {
    for (const each of this.windows) each.tick();
    const { host, hasDistinct, accuracy } = this.source;
    return {
      source: { host, hasDistinct, accuracy },
      feed: this.watch.view(this.feed),
      keys: this.past.byKey.keys(),
      window: this.windows[window].view(key),
      sums: this.sums?.view() ?? null,
    };
  }

  close(): void {
    this.feed.close();
    for (const window of this.windows) window.dispose();
    this.sums?.ours.dispose();
    this.past.dispose();
  }
}
