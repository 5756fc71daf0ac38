import { refuseExtra } from '../input/options.js';
import { configOf } from '../options/config.js';
import type { DefaultHistoryStat, HistoryOptions } from '../options/types.js';
import {
  type Answer,
  type Drawer,
  layoutQuery,
  rangeQuery,
  type Series,
  seriesQuery,
  type StatsOption,
} from './answers.js';
import { run } from '../query/query.js';
import { mergeHistories } from './merge.js';
import type { HistoryRange } from './range.js';
import type { SeriesOptions } from './series-options.js';
import type { Askable, MergeableStat } from '../stats/types.js';
import { Unkeyed } from '../stream/unkeyed.js';

/** Statistics of any stretch of the past, in logarithmic memory: fine for the recent, coarser with age. */
export class TiltedHistory<S extends MergeableStat = DefaultHistoryStat> extends Unkeyed {
  constructor(options: HistoryOptions<S>, ...extra: []) {
    refuseExtra(extra, 'new TiltedHistory(options)', 'Give all options in one object.');
    super(configOf(options, 'TiltedHistory'));
  }

  /** With no range, the answer covers the last `retain`. */
  query<A extends Askable<S> & MergeableStat = S>(range?: HistoryRange & StatsOption<A>, ...extra: []): Answer<A> {
    refuseExtra(extra, 'query(range)', 'Give the range as { from, to }.');
    return run(this.stream, rangeQuery(this.stream, 0, range));
  }

  /** A range as columns for a chart. */
  series<A extends Askable<S> & MergeableStat = S>(options?: SeriesOptions & StatsOption<A>, ...extra: []): Series<A> {
    refuseExtra(extra, 'series(options)', 'Give the range as { from, to }.');
    return run(this.stream, seriesQuery(this.stream, 0, options));
  }

  /** The closed drawers, oldest first, empty ones too. */
  layout(...extra: []): Drawer<S>[] {
    refuseExtra(extra, 'layout()', 'For a range, use series.');
    return run(this.stream, layoutQuery(this.stream, 0));
  }

  /** Adds a history with the same options, as if this one had seen both streams. The other is left as it is. */
  merge(other: TiltedHistory<S>, ...extra: []): void {
    refuseExtra(extra, 'merge(other)', 'Call it once for each.');
    mergeHistories(this, other);
  }
}
