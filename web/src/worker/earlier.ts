import { KeyedHistory, restore, TiltedHistory } from 'windrow';
import type { Answer, Choice, PastStat, Range } from '../protocol';

export interface SavedEarlier {
  all: Uint8Array;
  byKey: Uint8Array;
  savedAt: number;
}

const add = (a: number, b: number): number => a + b;
const JOINS = { count: add, sum: add, min: Math.min, max: Math.max };

/**
 * What the first release saved. Its drawers do not end on days, so they cannot be moved into tiers. It stays as it
 * was, and its answers are added to those of the history that has run since.
 */
export class Earlier {
  readonly all;
  readonly byKey;

  constructor(readonly saved: SavedEarlier) {
    this.all = restore<TiltedHistory<PastStat>>(saved.all, { clock: 'event' });
    this.byKey = restore<KeyedHistory<PastStat>>(saved.byKey, { clock: 'event' });
    if (!(this.all instanceof TiltedHistory && this.byKey instanceof KeyedHistory))
      throw new Error('It is not a history.');
  }

  addTo(later: Answer, range: Range, { key, group }: Choice['where']): Answer {
    const ours = key === undefined ? this.all.query(range) : this.byKey.query(key, range);
    if (group !== undefined || ours.stats.count === 0) return later;
    const joined = structuredClone<Answer>(ours);
    for (const name of later.stats.count > 0 ? (['count', 'sum', 'min', 'max'] as const) : []) {
      const join = JOINS[name];
      joined.stats[name] = join(ours.stats[name], later.stats[name]);
      for (const end of [0, 1]) joined.bounds[name][end] = join(ours.bounds[name][end], later.bounds[name][end]);
    }
    joined.stats.mean = joined.stats.sum / joined.stats.count;
    const [from, to] = [Math.min(ours.from, later.from), Math.max(ours.to, later.to)];
    return { ...joined, from, to, exact: ours.exact && later.exact };
  }

  dispose(): void {
    this.all.dispose();
    this.byKey.dispose();
  }
}
