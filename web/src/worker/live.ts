import { KeyedHistory, rolling } from 'windrow';
import { DIMENSIONS, EMA_SPAN, LIVE_STATS, STEPS, STEPS_PER_COLUMN, WINDOWS } from '../protocol';
import type { Choice, LiveStat, Range, WindowView } from '../protocol';
import type { Source } from './source';

const TOP_ROWS = 8;
/** Each tier holds the steps of one of WINDOWS, for as long as its chart and one more window take. */
const TIERS = { '250ms': '70s', '1s': '310s', '2s': '14m' };
const COARSEST = WINDOWS[2].step;

/** The last minutes of a feed, finely. Every live figure and chart is a question to these, so late events mend them. */
export class Live {
  readonly values;
  readonly items;
  readonly prices;
  private start = NaN;
  private charts?: { question: string } & Pick<WindowView, 'columns' | 'heat' | 'candles'>;

  constructor(private readonly source: Source) {
    const { isShop, accuracy } = source.view;
    // The shop's clock stops with its connection, since it sends what was missed.
    const shared = { dimensions: DIMENSIONS, tiers: TIERS, clock: isShop ? 'event' : 'live' } as const;
    this.values = new KeyedHistory({
      ...shared,
      stats: [...LIVE_STATS, 'histogram'],
      accuracy,
      buckets: source.buckets,
    });
    this.items = new KeyedHistory({ ...shared, stats: ['approxDistinct'], precision: 12 });
    this.prices = new KeyedHistory({
      ...shared,
      tiers: { '1s': '9m' },
      stats: ['count', 'first', 'last', 'min', 'max'],
    });
  }

  /** Every figure in the view is of the window that ends with the last whole step before `until`. */
  view({ where, by, window }: Choice, until: number): WindowView {
    const { values, items, prices } = this;
    const { duration, step } = WINDOWS[window];
    const end = Math.floor(until / step) * step;
    if (values.now > -Infinity) for (const history of [values, items, prices]) history.advance(end);
    const start = this.findStart();

    const slide = (from: number, to: number): WindowView['columns'] => {
      const sliding = { where, from, to, every: step, over: duration };
      const series = values.seriesAll({ ...sliding, stats: LIVE_STATS });
      const rate = series.to.map((to, i) =>
        to > start ? (1000 * (series.count[i] ?? 0)) / Math.min(duration, to - start) : null,
      );
      return { ...series, rate, approxDistinct: items.seriesAll(sliding).approxDistinct };
    };
    // The whole of a chart is asked for once a column, and only its last steps in between.
    const every = STEPS_PER_COLUMN * step;
    const edge = Math.floor(end / every) * every;
    const question = JSON.stringify([where, step, edge, start]);
    if (this.charts?.question !== question) {
      const from = edge - STEPS * step;
      this.charts = {
        question,
        columns: slide(from - step, edge - step),
        ...this.shapes({ where, from, to: edge, every }),
      };
    }
    const { heat, candles, columns: older } = this.charts;
    const columns = slide(edge - step, end);
    for (const name of Object.keys(columns) as LiveStat[])
      columns[name] = [...older[name], ...columns[name]].slice(-STEPS - 1);

    const top = values
      .groups({
        by: [by],
        where: { ...where, [by]: undefined },
        from: end - duration,
        to: end,
        stats: ['count', 'mean', 'sum'],
      })
      .map(({ key, stats }) => ({ key: key[by], ...stats }))
      .sort((a, b) => b.count - a.count)
      .slice(0, this.source.fields[by] ? TOP_ROWS : 0);
    return { end, step, columns, duration, start, by, top, heat, candles };
  }

  private shapes(range: Range & Pick<Choice, 'where'> & { every: number }): Pick<WindowView, 'heat' | 'candles'> {
    const { values, prices, source } = this;
    const { where } = range;
    const heat = { ...values.seriesAll({ ...range, stats: ['histogram'] }), buckets: source.buckets };
    const key = where.key ?? prices.top('count', 1, { by: ['key'], where })[0]?.key.key ?? '';
    const bars = prices.seriesAll({ ...range, where: { ...where, key }, skipEmpty: true });
    const ema = [...rolling(bars.last, { decay: { span: EMA_SPAN, adjust: false }, stats: ['mean'] }).mean];
    return { heat, candles: { ...bars, key, ema } };
  }

  /** Events a second, over all keys. */
  recentRate(): number {
    const { stats, from } = this.values.queryAll({ last: '10s', stats: ['count'] });
    return stats.count && (1000 * stats.count) / Math.max(1000, this.values.now - Math.max(from, this.findStart()));
  }

  dispose(): void {
    for (const history of [this.values, this.items, this.prices]) history.dispose();
  }

  /** The oldest cell widens as it ages, which does not move the start. An older event does. */
  private findStart(): number {
    const older = this.values.queryAll({ to: this.start - COARSEST || Infinity, stats: ['count'] });
    if (older.stats.count > 0 && !(older.to > this.start)) this.start = this.values.queryAll({ stats: ['count'] }).from;
    return this.start;
  }
}
