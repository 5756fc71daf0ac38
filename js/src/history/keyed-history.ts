import { type DefaultHistoryStat, historyConfig, type KeyedHistoryOptions } from '../config/history.js';
import { ALL_KEYS, type Answer, type Drawer, layout, query, type Series, series, topOfHistory } from './answers.js';
import { merge } from './merge.js';
import type { HistoryRange } from './range.js';
import type { SeriesOptions } from './series-options.js';
import type { Key } from '../input/key.js';
import type { MergeableStat } from '../stats/types.js';
import { Keyed } from '../stream/keyed.js';
import type { Ranked } from '../stream/top.js';

/** A `TiltedHistory` for each key, under one clock. A key whose last drawer has been discarded is forgotten. */
export class KeyedHistory<S extends MergeableStat = DefaultHistoryStat> extends Keyed {
  constructor(options: KeyedHistoryOptions<S>) {
    super(historyConfig(options, 'KeyedHistory'));
  }

  /** With no range, the answer covers the last `retain`. An unknown key reads as empty. */
  query(key: Key, range?: HistoryRange): Answer<S> {
    return query(this.core, key, range);
  }

  /** The same, over all keys together. */
  queryAll(range?: HistoryRange): Answer<S> {
    return query(this.core, ALL_KEYS, range);
  }

  /** A range as columns for a chart. */
  series(key: Key, options?: SeriesOptions): Series<S> {
    return series(this.core, key, options);
  }

  /** The closed drawers of a key, oldest first, empty ones too. */
  layout(key: Key): Drawer<S>[] {
    return layout(this.core, key);
  }

  /**
   * The `n` keys with the largest values of a statistic over a range, without NaNs, ties by key. A range that cuts a
   * drawer is widened, which can change the order: `exact: true` throws instead.
   */
  top(stat: S, n = 10, range?: HistoryRange): Ranked[] {
    return topOfHistory(this.core, stat, n, range);
  }

  /** Adds a history with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: KeyedHistory<S>): void {
    merge(this, other);
  }
}
