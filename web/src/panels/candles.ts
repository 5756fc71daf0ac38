import { Chart } from '../chart';
import { byId, setText } from '../dom';
import { formatMoment, formatSpan } from '../format';
import { showFilter } from '../names';
import { EMA_SPAN, STEPS, STEPS_PER_COLUMN, type LiveView } from '../protocol';
import { colour } from '../theme';
import { positionIn, traceTicks } from '../trace-picture';

const LINES = [
  { stat: 'open', label: 'open', colour: 'accent', style: 'unseen' },
  { stat: 'high', label: 'high', colour: 'accent', style: 'unseen' },
  { stat: 'low', label: 'low', colour: 'accent', style: 'unseen' },
  { stat: 'close', label: 'close', colour: 'accent', style: 'unseen' },
  { stat: 'ema', label: 'EMA', colour: 'amber' },
] as const;

const HALF_BODY = (0.32 * STEPS_PER_COLUMN) / STEPS;

/** The price of the chosen key, or else of the busiest. */
export function mountCandles(): (view: LiveView) => void {
  const chart = new Chart(byId('candles-chart'), LINES);
  return ({ source, window, candles }) => {
    if (!candles) return;
    const { step, end } = window;
    const width = STEPS_PER_COLUMN * step;
    // The forming candle stands in the middle of the part that has passed.
    const x = candles.to.map((to) => Math.max(0, positionIn(window, (to - width + Math.min(to, end)) / 2)));
    setText(
      'candles-title',
      candles.key === '' ? 'Candles' : `${source.isShop ? 'Price of' : 'Candles of'} ${candles.key}`,
    );
    showFilter('candles-filter', source, [null, ...window.where.slice(1)]);
    setText('candles-note', `A candle for each ${formatSpan(width)}, and the EMA of ${EMA_SPAN} closes`);
    chart.show({
      x,
      columns: LINES.map(({ stat }) => candles[stat]),
      ticks: traceTicks(step),
      regions: [],
      ceiling: Infinity,
      describe: (i) =>
        `${formatSpan(width)} from ${formatMoment(candles.to[i] - width)}${candles.to[i] > end ? ', forming' : ''}`,
      paint(fill) {
        x.forEach((at, i) => {
          const [open, high, low, close] = LINES.map(({ stat }) => candles[stat][i] ?? NaN);
          const style = colour(close < open ? 'red' : 'accent');
          fill(style, at, at, low, high);
          fill(style, at - HALF_BODY, at + HALF_BODY, Math.min(open, close), Math.max(open, close));
        });
      },
    });
  };
}
