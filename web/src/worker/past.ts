import { KeyedHistory, memoryUsage, restore, TiltedHistory } from 'windrow';
import { BACKFILL } from '../../shop/orders.mjs';
import { PAST_STATS, RETAIN, type Choice, type Key, type PastStat, type PastView } from '../protocol';
import { MAX_KEYS, type Source } from './source';
import { syntheticPast } from './synthetic-past';
import { tiltedSeries } from './tilted-series';

const DRAWERS = 64;
const POINTS = 360;
const RATE_SPAN = 30_000;
const OPTIONS = { partition: '1s', retain: RETAIN, drawers: DRAWERS, stats: PAST_STATS, nan: 'skip' } as const;

/** What goes into IndexedDB. */
interface SavedPast {
  all: Uint8Array;
  byKey: Uint8Array;
  syntheticUntil: number | null;
  savedAt: number;
}

/** Thirty days of one feed, for all events and for each key. */
export class Past {
  savedAt: number | null = null;
  private snapshotBytes = 0;

  private constructor(
    readonly all: TiltedHistory<PastStat>,
    readonly byKey: KeyedHistory<PastStat>,
    private readonly syntheticUntil: number | null,
    /** The time up to which this already holds the feed's events. */
    readonly heldUntil: number,
  ) {}

  /** The shop starts with a made-up past, and any other feed with none. */
  static create(source: Source): Past {
    const all = new TiltedHistory(OPTIONS);
    const byKey = new KeyedHistory({ ...OPTIONS, maxKeys: MAX_KEYS });
    if (source.host !== null) return new Past(all, byKey, null, -Infinity);
    const until = Date.now() - BACKFILL;
    const { products, amounts, times } = syntheticPast(until);
    all.pushMany(amounts, times);
    byKey.pushMany(products, amounts, times);
    return new Past(all, byKey, until, until);
  }

  /** Throws if what was saved is damaged. */
  static restore(saved: unknown): Past {
    const parts = saved as SavedPast;
    const all = restore(parts.all);
    const byKey = restore(parts.byKey);
    if (!(all instanceof TiltedHistory && byKey instanceof KeyedHistory && Number.isFinite(parts.savedAt))) {
      throw new Error('It is not a history of this page.');
    }
    const until = Number.isFinite(parts.syntheticUntil) ? parts.syntheticUntil : null;
    const past = new Past(all as TiltedHistory<PastStat>, byKey as KeyedHistory<PastStat>, until, parts.savedAt);
    past.savedAt = parts.savedAt;
    return past;
  }

  snapshot(): SavedPast {
    const [all, byKey] = [this.all.snapshot(), this.byKey.snapshot()];
    this.snapshotBytes = all.length + byKey.length;
    return { all, byKey, syntheticUntil: this.syntheticUntil, savedAt: Date.now() };
  }

  view({ key, span, range }: Choice): PastView {
    const history = this.of(key);
    const layout = history.layout();
    const whole = this.all.query();
    const now = Number.isFinite(whole.to) && whole.stats.count > 0 ? whole.to : Date.now();
    const asked = range ?? { from: now - (span === 'tilted' ? RETAIN : span), to: now };
    const { from, to, exact, stats, bounds } = history.query(asked);
    const drawers = layout.map(({ level, from, to, count, stats }) => ({ level, from, to, count, mean: stats.mean }));
    const series = span === 'tilted' ? tiltedSeries(layout) : history.series({ last: span, points: POINTS });
    const rate = this.all.query({ last: RATE_SPAN }).stats.count / (RATE_SPAN / 1000);
    return {
      now,
      span,
      series,
      syntheticUntil: this.syntheticUntil,
      selected: range !== null,
      answer: { asked, covered: { from, to }, exact, stats, bounds },
      drawers,
      drawersPerLevel: DRAWERS,
      size: { events: whole.stats.count, rate, snapshotBytes: this.snapshotBytes, moduleBytes: memoryUsage().used },
      savedAt: this.savedAt,
    };
  }

  dispose(): void {
    this.all.dispose();
    this.byKey.dispose();
  }

  private of(key: Key | null): Pick<TiltedHistory<PastStat>, 'query' | 'series' | 'layout'> {
    const { all, byKey } = this;
    if (key === null) return all;
    return {
      query: (range) => byKey.query(key, range),
      series: (range) => byKey.series(key, range),
      layout: () => byKey.layout(key),
    };
  }
}
