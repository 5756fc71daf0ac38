import { refuseExtra } from '../input/options.js';
import { configOf } from '../options/config.js';
import type { DefaultHistoryStat, KeyedHistoryOptions } from '../options/types.js';
import type { KeyOf } from '../input/key.js';
import type { Askable, MergeableStat } from '../stats/types.js';
import { Keyed } from '../stream/keyed.js';
import type { GroupOptions, WhereOptions } from '../query/selection.js';
import type { Ranked } from '../query/top.js';
import {
  ALL_KEYS,
  type Answer,
  type Drawer,
  groupsQuery,
  type HistoryGroup,
  layoutQuery,
  rangeQuery,
  type Series,
  seriesQuery,
  type StatsOption,
  topQuery,
} from './answers.js';
import { run } from '../query/query.js';
import { mergeHistories } from './merge.js';
import type { HistoryRange } from './range.js';
import type { SeriesOptions } from './series-options.js';

type Asked<S extends MergeableStat> = Askable<S> & MergeableStat;

/** A `TiltedHistory` for each key, under one clock. A key whose last drawer has been discarded is forgotten. */
export class KeyedHistory<S extends MergeableStat = DefaultHistoryStat, D extends string = never> extends Keyed<D> {
  constructor(options: KeyedHistoryOptions<S, D>, ...extra: []) {
    refuseExtra(extra, 'new KeyedHistory(options)', 'Give all options in one object.');
    super(configOf(options, 'KeyedHistory'));
  }

  /** With no range, the answer covers the last `retain`. An unknown key reads as empty. */
  query<K extends KeyOf<D>, A extends Asked<S> = S>(
    key: K,
    range?: HistoryRange & StatsOption<A>,
    ...extra: []
  ): Answer<A> {
    refuseExtra(extra, 'query(key, range)', 'Give the range as { from, to }.');
    return run(this.stream, rangeQuery(this.stream, key, range));
  }

  /** The same, over the matching keys together. */
  queryAll<A extends Asked<S> = S>(range?: HistoryRange & StatsOption<A> & WhereOptions<D>, ...extra: []): Answer<A> {
    refuseExtra(extra, 'queryAll(range)', 'Give the range as { from, to }.');
    return run(this.stream, rangeQuery(this.stream, ALL_KEYS, range));
  }

  /** A range as columns for a chart. */
  series<K extends KeyOf<D>, A extends Asked<S> = S>(
    key: K,
    options?: SeriesOptions & StatsOption<A>,
    ...extra: []
  ): Series<A> {
    refuseExtra(extra, 'series(key, options)', 'Give the range as { from, to }.');
    return run(this.stream, seriesQuery(this.stream, key, options));
  }

  /** The same, over the matching keys together. */
  seriesAll<A extends Asked<S> = S>(
    options?: SeriesOptions & StatsOption<A> & WhereOptions<D>,
    ...extra: []
  ): Series<A> {
    refuseExtra(extra, 'seriesAll(options)', 'Give the range as { from, to }.');
    return run(this.stream, seriesQuery(this.stream, ALL_KEYS, options));
  }

  /** A row for each value of the dimensions in `by`, or for each key, that has events in the range; ordered by key. */
  groups<A extends Asked<S> = S, B extends D = D>(
    range?: HistoryRange & StatsOption<A> & GroupOptions<D, B>,
    ...extra: []
  ): HistoryGroup<A, KeyOf<B>>[] {
    refuseExtra(extra, 'groups(range)');
    return run(this.stream, groupsQuery(this.stream, range)) as HistoryGroup<A, KeyOf<B>>[];
  }

  /** The closed drawers of a key, oldest first, empty ones too. */
  layout<K extends KeyOf<D>>(key: K, ...extra: []): Drawer<S>[] {
    refuseExtra(extra, 'layout(key)', 'For a range, use series.');
    return run(this.stream, layoutQuery(this.stream, key));
  }

  /**
   * The `n` keys or groups with the largest values of a statistic over a range, ties by key. A range that
   * cuts a drawer is widened, which can change the order: `exact: true` throws instead.
   */
  top<A extends Asked<S> = S, B extends D = D>(
    stat: Exclude<NoInfer<A>, 'histogram'>,
    n = 10,
    range?: HistoryRange & StatsOption<A> & GroupOptions<D, B>,
    ...extra: []
  ): Ranked<KeyOf<B>>[] {
    refuseExtra(extra, 'top(stat, n, range)');
    return run(this.stream, topQuery(this.stream, stat, n, range)) as Ranked<KeyOf<B>>[];
  }

  /** Adds a history with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: KeyedHistory<S, D>, ...extra: []): void {
    refuseExtra(extra, 'merge(other)', 'Call it once for each.');
    mergeHistories(this, other);
  }
}
