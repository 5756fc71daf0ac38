import { KeyedHistory, memoryUsage, restore, type HistoryRange } from 'windrow';
import { BACKFILL } from '../../shop/orders.mjs';
import { DIMENSIONS, MONTH, PAST_STATS, TIERS } from '../protocol';
import type { Answer, Choice, Dimension, Key, PastStat, PastView, Range } from '../protocol';
import { Earlier, type SavedEarlier } from './earlier';
import type { Progress } from './source';
import { syntheticPast } from './synthetic-past';

const POINTS = 360;
const SAVED_GAPS = 100;

type History = KeyedHistory<PastStat, Dimension>;

/** What goes into IndexedDB beside the snapshot. */
interface Notes extends Progress {
  timeZone: string;
  syntheticUntil: number | null;
  savedAt: number | null;
}

export type SavedPast = Notes & { byKey: Uint8Array; earlier?: SavedEarlier };

/** The months of one feed that are saved. */
export class Past {
  private snapshotBytes = 0;

  private constructor(
    readonly history: History,
    readonly notes: Notes,
    private readonly earlier?: Earlier,
  ) {}

  /** The shop starts with a made-up past, and any other feed with none. */
  static create(isShop: boolean): Past {
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    const history = new KeyedHistory({
      dimensions: DIMENSIONS,
      tiers: TIERS,
      timeZone,
      stats: PAST_STATS,
      nan: 'skip',
      clock: 'live',
    });
    const syntheticUntil = isShop ? Date.now() - BACKFILL : null;
    if (syntheticUntil !== null) {
      for (const { product, region, amount, time } of syntheticPast(syntheticUntil))
        history.push({ key: product, group: region }, amount, time);
      history.advance(Date.now());
    }
    return new Past(history, {
      timeZone,
      syntheticUntil,
      savedAt: null,
      heardUntil: syntheticUntil ?? -Infinity,
      gaps: [],
      ids: new Set(),
    });
  }

  /** Throws if what was saved is damaged. */
  static restore(saved: SavedPast | (SavedEarlier & Pick<Notes, 'syntheticUntil'>)): Past {
    if (!Number.isFinite(saved?.savedAt)) throw new Error('It is not a history of this page.');
    if ('all' in saved) {
      const [earlier, { history, notes }] = [new Earlier(saved), Past.create(false)];
      const { savedAt, syntheticUntil } = saved;
      if (earlier.all.now > -Infinity) history.advance(earlier.all.now + Math.max(0, Date.now() - savedAt));
      return new Past(history, { ...notes, savedAt, syntheticUntil, heardUntil: savedAt }, earlier);
    }
    const { byKey, earlier, ...notes } = saved;
    const history = restore<History>(byKey);
    if (!(history instanceof KeyedHistory && notes.ids instanceof Set))
      throw new Error('It is not a history of this page.');
    const past = new Past(
      history,
      notes,
      earlier && Date.now() - earlier.savedAt < 3 * MONTH ? new Earlier(earlier) : undefined,
    );
    past.snapshotBytes = bytesOf(saved);
    // Such ids were read under a form that has yet to give an event.
    if (past.events === 0) notes.ids.clear();
    return past;
  }

  get events(): number {
    return this.history.queryAll().stats.count + (this.earlier?.all.query().stats.count ?? 0);
  }

  snapshot(savedAt = Date.now()): SavedPast {
    this.notes.gaps.splice(0, this.notes.gaps.length - SAVED_GAPS);
    const saved = { ...this.notes, savedAt, byKey: this.history.snapshot(), earlier: this.earlier?.saved };
    this.snapshotBytes = bytesOf(saved);
    return saved;
  }

  view({ where, span, range }: Choice, rate: number): Omit<PastView, 'source' | 'isFollower'> {
    const { history, earlier, snapshotBytes, events } = this;
    const { syntheticUntil, gaps, timeZone, savedAt } = this.notes;
    const ask = (range: HistoryRange): Answer => {
      const answer = history.queryAll({ ...range, where });
      return (
        earlier?.addTo(answer, 'period' in range ? { from: answer.from, to: answer.to } : (range as Range), where) ??
        answer
      );
    };
    const now = Math.floor((history.now > -Infinity ? history.now : Date.now()) / 1000 + 1) * 1000;
    const last = span === 'tilted' ? MONTH : span;
    const asked = range ?? { from: now - last, to: now };

    const series = history.seriesAll({ where, last, points: POINTS, spacing: span === 'tilted' ? 'age' : 'even' });
    series.from.forEach((from, i) => {
      if (!earlier || from > earlier.all.now) return;
      const { stats } = ask({ from, to: series.to[i] });
      for (const name of PAST_STATS) series[name][i] = stats.count > 0 ? stats[name] : null;
    });

    const calendar = history.seriesAll({ last: MONTH, every: '1d', stats: ['count'] });
    const days = calendar.from
      .map((from, i) => ({ from, to: calendar.to[i] }))
      .map((day) => ({ ...day, answer: ask(day) }));
    const periods = {
      today: ask({ period: '1d' }),
      yesterday: ask({ period: '1d', ago: 1 }),
      month: ask({ period: '1mo' }),
    };

    const layout = history.layout({ key: '', group: '' });
    const tiers = Object.keys(TIERS).map((every, tier) => {
      const drawers = layout.filter(({ level }) => level === tier);
      return history.seriesAll({
        where,
        every,
        from: drawers[0]?.from ?? now,
        to: drawers.at(-1)?.to ?? now,
        stats: ['mean'],
      });
    });
    const keys = [...history.keys(), ...(earlier?.byKey.keys() ?? []).map((key: Key) => ({ key, group: '' }))];
    const size = { events, rate, snapshotBytes, moduleBytes: memoryUsage().used };
    return {
      now,
      span,
      series,
      syntheticUntil,
      gaps,
      selected: range !== null,
      asked,
      answer: ask(asked),
      timeZone,
      periods,
      days,
      tiers,
      keys,
      size,
      savedAt,
    };
  }

  dispose(): void {
    this.history.dispose();
    this.earlier?.dispose();
  }
}

function bytesOf({ byKey, earlier }: SavedPast): number {
  return byKey.length + (earlier ? earlier.all.length + earlier.byKey.length : 0);
}
