import { KeyedWindow, SlidingWindow } from 'windrow';
import type { MappedTarget } from 'windrow/feed';
import { LIVE_STATS, type Key, type LiveStat, type WindowView } from '../protocol';
import { GRACE, MAX_KEYS, type Source } from './source';
import { StepLog } from './step-log';

const TOP_ROWS = 8;

/** The live statistics over one duration, for all events and for each key. */
export class LiveWindow {
  readonly targets: MappedTarget[];

  private readonly log: StepLog<LiveStat>;
  private readonly values;
  private readonly valuesByKey;
  private readonly items;
  private readonly itemsByKey;

  constructor(
    private readonly duration: number,
    step: number,
    source: Source,
  ) {
    this.log = new StepLog(step);
    const onStep = (closed: { key?: Key; to: number; stats: Partial<Record<LiveStat, number>> }): void =>
      this.log.add(closed.key ?? null, closed.to, closed.stats);
    // With a step, memory follows the number of panes and not the event rate.
    const panes = { duration, step, grace: GRACE, onStep };
    const ofValues = { ...panes, stats: LIVE_STATS, accuracy: source.accuracy };
    const ofItems = { ...panes, stats: ['approxDistinct'] as const };
    this.values = new SlidingWindow(ofValues);
    this.valuesByKey = new KeyedWindow({ ...ofValues, maxKeys: MAX_KEYS });
    this.items = new SlidingWindow(ofItems);
    this.itemsByKey = new KeyedWindow({ ...ofItems, maxKeys: MAX_KEYS, precision: 12 });

    const keyed = source.options.key !== undefined;
    const value = source.distinct;
    this.targets = [{ target: this.values }];
    if (keyed) this.targets.push({ target: this.valuesByKey });
    if (value) this.targets.push({ target: this.items, value });
    if (value && keyed) this.targets.push({ target: this.itemsByKey, value });
  }

  /** Panes close on a push or a read, so a quiet feed needs reading. */
  tick(): void {
    this.values.get('count');
    this.valuesByKey.get('', 'count');
    this.items.get('approxDistinct');
    this.itemsByKey.get('', 'approxDistinct');
    this.log.prune();
  }

  view(key: Key | null): WindowView {
    const { duration, log, valuesByKey } = this;
    const trace = log.trace(key, [...LIVE_STATS, 'approxDistinct']);
    const top = valuesByKey.top('count', TOP_ROWS).map(({ key, value: count }) => ({
      key,
      count,
      mean: valuesByKey.get(key, 'mean'),
      sum: valuesByKey.get(key, 'sum'),
    }));
    const filled = Math.min(duration, trace.end - log.start || 0);
    return { ...trace, duration, filled, dropped: this.values.dropped, latest: log.latest(key), top };
  }

  dispose(): void {
    for (const window of [this.values, this.valuesByKey, this.items, this.itemsByKey]) window.dispose();
  }
}
