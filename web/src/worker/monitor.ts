import { connect, type Feed, type MappedTarget } from 'windrow/feed';
import type { Choice, LiveView } from '../protocol';
import { FeedWatch } from './feed-watch';
import { keyReader, MAX_KEYS, OTHERS } from './keys';
import { Live } from './live';
import type { Past } from './past';
import type { Reading, Row, Source } from './source';
import { TwoSums } from './two-sums';

/** How long a step waits for the events that are still on their way, where the feed does not tell. */
const GRACE = 100;

/** One connection, and everything that it feeds. */
export class Monitor {
  readonly feed: Feed | undefined;
  readonly live: Live;
  readonly sums: TwoSums | undefined;
  readonly reading: Reading;
  private readonly watch = new FeedWatch();

  /** A follower leaves `past` alone, and is given a newer one whenever the tab that keeps it has saved. */
  constructor(
    readonly source: Source,
    public past: Past,
    isFollower: boolean,
    onStatus: () => void,
  ) {
    const { watch } = this;
    const { fields, view } = source;
    const live = (this.live = new Live(source));
    const sums = (this.sums = view.isShop ? new TwoSums() : undefined);
    const { options, isWorthSaving = () => true, wasReplay } = (this.reading = source.read(past.notes));
    const key = keyReader(source, past.history.keys());
    const noteOthers = (record: Row): boolean => {
      if (key(record) === OTHERS)
        watch.tally('grouped', `Keys past the first ${MAX_KEYS} count together, as “${OTHERS.key}”`);
      return true;
    };

    const into: MappedTarget[] = [{ target: live.values, key, filter: noteOthers }];
    if (!isFollower) into.push({ target: past.history, key, filter: isWorthSaving });
    if (fields.distinct) into.push({ target: live.items, key, value: fields.distinct });
    if (fields.price) into.push({ target: live.prices, key, value: fields.price });
    // The plain sum comes first, so that it has each batch before a step reads it.
    if (sums) into.push({ target: sums.plain }, { target: sums.ours });

    const owners = new Map<unknown, string>([
      [past.history, 'the history'],
      [live.values, 'the live charts'],
      [sums?.ours, 'the 5 s sum. The charts and the history keep them'],
    ]);
    if (source.address === undefined) return;
    this.feed = connect(source.address, {
      ...options,
      ...watch.callbacks(owners, wasReplay),
      onStatus(status) {
        options.onStatus?.(status);
        onStatus();
      },
      into,
    });
  }

  view(choice: Choice): LiveView {
    const { live, reading } = this;
    const complete = reading.completeUntil?.();
    const until = complete ?? (live.values.now > -Infinity ? live.values.now - GRACE : Date.now());
    return {
      source: this.source.view,
      window: live.view(choice, until),
      sums: this.sums?.view(complete) ?? null,
      feed: this.watch.view(this.feed, reading.hints?.() ?? []),
    };
  }

  dispose(): void {
    for (const part of [this.live, this.sums?.ours, this.past]) part?.dispose();
  }
}
