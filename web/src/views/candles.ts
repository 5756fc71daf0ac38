import { rolling } from 'windrow';
import { EMA_SPAN, type CandlesView, type Filter, type Range } from '../protocol';
import { whereOf } from './cubes';
import type { LiveCube } from './live';

/** How many candles before the chart a new EMA starts. */
const WARM_UP = 40;

/** The candles of the chosen key, or else of a busy one, and their EMA. */
export class Candles {
  private key = '';
  /** The EMA as it was at `from`. It is carried on as the chart scrolls, so that its past never changes. */
  private carried = { question: '', from: 0, ema: [] as number[] };

  constructor(private readonly cube: LiveCube) {}

  /** The last candle is still forming at `to`. */
  view(where: Filter, { from, to, every, duration }: Range & { every: number; duration: number }): CandlesView {
    const key = where[0] ?? this.busyKey(where, [to - duration, from], to);
    const chosen = whereOf([key, ...where.slice(1)]);
    const question = JSON.stringify([chosen, every]);
    if (question !== this.carried.question || from < this.carried.from)
      this.carried = { question, from: from - WARM_UP * every, ema: [] };

    const { carried } = this;
    const range = { from: carried.from, to: Math.ceil(to / every) * every, every };
    const rows = this.cube
      .rows({ by: [], where: chosen, ...range, measures: ['open', 'high', 'low', 'close'] })
      .filter(({ close }) => close !== null);
    const closes = [...carried.ema, ...rows.map(({ close }) => close)];
    const { mean } = rolling(closes, { decay: { span: EMA_SPAN, adjust: false }, stats: ['mean'] });
    const gone = carried.ema.length + rows.filter((row) => row.to <= from).length;
    this.carried = { question, from, ema: gone > 0 ? [mean[gone - 1]] : [] };

    const shown = rows.filter((row) => row.to > from);
    const column = (name: 'open' | 'high' | 'low' | 'close') => shown.map((row) => row[name]);
    const [open, high, low, close] = [column('open'), column('high'), column('low'), column('close')];
    return { key, to: shown.map((row) => row.to), open, high, low, close, ema: [...mean.slice(gone)] };
  }

  /** It stays with a key while that trades, and looks in the first of `starts` since which any has. */
  private busyKey(where: Filter, starts: number[], to: number): string {
    for (const from of starts) {
      const rows = this.cube.rows({
        by: ['d0'],
        where: whereOf(where),
        from,
        to,
        measures: ['count'],
        orderBy: '-count',
      });
      const current = rows.find(({ d0 }) => (d0 ?? '') === this.key);
      if (current && 2 * (current.count ?? 0) >= (rows[0].count ?? 0)) break;
      if (rows.length > 0) return (this.key = rows[0].d0 ?? '');
    }
    return this.key;
  }
}
