import { Cube } from 'windrow';
import { STEPS, STEPS_PER_COLUMN, WINDOWS } from '../protocol';
import type { Column, Filter, LiveChoice, LiveStat, LiveView, WindowView } from '../protocol';
import type { Source } from '../sources/source';
import { Candles } from './candles';
import { dimensionAt, sharedMeasures, sharedOptions, whereOf } from './cubes';
import { heatOf } from './heat';

const TOP_ROWS = 8;
/** Each tier holds the steps of one of WINDOWS, for as long as its chart and one more window take. */
const TIERS = { '250ms': '70s', '1s': '310s', '2s': '14m' };
const COARSEST = WINDOWS[2].step;
const TRACED = ['count', 'sum', 'mean', 'min', 'max', 'std', 'p50', 'p99', 'distinct'] as const;

function liveCube({ shape, view, edges }: Source) {
  const { value, price, item } = shape;
  return new Cube({
    ...sharedOptions(shape),
    tiers: TIERS,
    // The shop's clock stops with its connection, since it sends what was missed.
    clock: view.isShop ? 'event' : 'live',
    accuracy: view.accuracy,
    precision: 12,
    measures: {
      ...sharedMeasures(shape),
      std: `std(${value})`,
      p50: `approxP50(${value})`,
      p99: `approxP99(${value})`,
      distinct: `approxDistinct(${item})`,
      open: `first(${price})`,
      high: `max(${price})`,
      low: `min(${price})`,
      close: `last(${price})`,
      ...(edges && { sizes: `histogram(${value}, [${edges}])` as const }),
    },
  });
}

export type LiveCube = ReturnType<typeof liveCube>;

/** The last minutes of a feed, finely. Every live figure and chart is a question to one cube, so late events mend them. */
export class Live {
  readonly cube;
  private readonly candles;
  private start = NaN;
  private older?: { question: string; columns: WindowView['columns']; heat: LiveView['heat'] };

  constructor(private readonly source: Source) {
    this.cube = liveCube(source);
    this.candles = new Candles(this.cube);
  }

  /** Every figure is of the window that ends with the last whole step before `until`. */
  view({ where, by, window }: LiveChoice, until: number): Pick<LiveView, 'window' | 'heat' | 'candles'> {
    const { cube, source } = this;
    const { duration, step } = WINDOWS[window];
    const end = Math.floor(until / step) * step;
    if (cube.now > -Infinity) cube.advance(end);
    const start = this.findStart();
    const every = STEPS_PER_COLUMN * step;
    const edge = Math.floor(end / every) * every;
    const from = edge - STEPS * step;
    const candles = source.view.hasValue ? this.candles.view(where, { from, to: end, every, duration }) : null;

    // The whole of a chart is asked for once a column, and only its last steps in between.
    const question = JSON.stringify([where, step, edge, start, candles?.key]);
    if (this.older?.question !== question) {
      const heat = candles && heatOf(cube, source, where, candles.key, { from, to: edge, every });
      this.older = { question, heat, columns: this.slide(where, window, from - step, edge - step) };
    }
    const columns = this.slide(where, window, edge - step, end);
    for (const name of Object.keys(columns) as LiveStat[])
      columns[name] = [...this.older.columns[name], ...columns[name]].slice(-STEPS - 1);

    const top = cube
      .rows({
        by: [dimensionAt(by)],
        where: whereOf(where.map((value, i) => (i === by ? null : value))),
        from: end - duration,
        to: end,
        measures: ['count', 'mean', 'sum'],
        orderBy: '-count',
        limit: TOP_ROWS,
      })
      .map(({ count, mean, sum, ...row }) => ({ key: row[dimensionAt(by)] ?? '', count: count ?? 0, mean, sum }));
    const ranked = top.some(({ key }) => key !== '') ? top : [];
    return { window: { end, step, columns, duration, start, where, by, top: ranked }, heat: this.older.heat, candles };
  }

  /** Events a second, over all keys. */
  recentRate(): number {
    const { count, from } = this.cube.total({ last: '10s', measures: ['count'] });
    return count ? (1000 * count) / Math.max(1000, this.cube.now - Math.max(from, this.findStart())) : 0;
  }

  /** The window as it was at each step after `from`, up to `to`. */
  private slide(where: Filter, window: number, from: number, to: number): WindowView['columns'] {
    const { duration, step } = WINDOWS[window];
    const question = { by: [], where: whereOf(where), from, to, every: step, over: duration, measures: TRACED };
    const byEnd = new Map(this.cube.rows(question).map((row) => [row.to, row]));
    const ends = Array.from({ length: (to - from) / step }, (_, i) => from + (i + 1) * step);
    const columns = TRACED.map((name): [string, Column] => {
      const ofNothing = name === 'count' || name === 'sum' || name === 'distinct' ? 0 : null;
      return [name, ends.map((end) => byEnd.get(end)?.[name] ?? ofNothing)];
    });
    const rate = ends.map((end) =>
      end > this.start ? (1000 * (byEnd.get(end)?.count ?? 0)) / Math.min(duration, end - this.start) : null,
    );
    return { ...Object.fromEntries(columns), rate } as WindowView['columns'];
  }

  /** The oldest cell widens as it ages, which does not move the start. An older event does. */
  private findStart(): number {
    const older = this.cube.total({ to: this.start - COARSEST || Infinity, measures: ['count'] });
    if (older.count && !(older.to > this.start)) this.start = this.cube.total({ measures: ['count'] }).from;
    return this.start;
  }
}
