import { Chart, type Picture } from '../chart';
import { byId, setRows, setText } from '../dom';
import { formatBounds, formatCount, formatDay, formatSum, formatValue } from '../format';
import { labelsOf } from '../names';
import type { Answer, PastView, SourceView } from '../protocol';
import { colour, tint } from '../theme';

/** A day with the page open can outweigh the others many times, so a bar is cut at this many of the usual day. */
const TALLEST = 2.5;
const PERIODS = { today: 'Today', yesterday: 'Yesterday', month: 'This month' };

const figuresOf = ({ bounds }: Answer): string[] => [
  formatBounds(bounds.count, formatCount),
  formatBounds(bounds.sum, formatSum),
];

function pictureOf({ days, timeZone, syntheticUntil }: PastView, source: SourceView, width: number): Picture {
  const heights = days.map(({ answer: { bounds } }) => (bounds.sum[0] + bounds.sum[1]) / 2);
  const sizes = heights
    .filter(Boolean)
    .map(Math.abs)
    .sort((a, b) => a - b);
  const limit = sizes.length < 5 ? Infinity : TALLEST * sizes[sizes.length >> 1];
  const cut = heights.map((height) => Math.max(-limit, Math.min(limit, height)));
  const every = width < 420 ? 10 : 5;
  const labels = labelsOf(source);
  const at = (day: number): number => day / days.length;
  return {
    x: days.map((_, i) => at(i)),
    columns: [cut],
    scale: { min: Math.min(0, ...cut) * 1.05, max: Math.max(0, ...cut) * 1.05 || 1 },
    ticks: days.flatMap(({ from }, i) =>
      (days.length - 1 - i) % every ? [] : { at: at(i + 0.5), label: formatDay(from, timeZone) },
    ),
    regions: heights.flatMap((height, i) =>
      height === cut[i] ? [] : { from: at(i), to: at(i + 1), label: `${formatSum(height)} ↑`, colour: 'blue' },
    ),
    ceiling: Infinity,
    describe: (i) =>
      formatDay(days[i].from, timeZone, { weekday: 'short', month: 'short', day: 'numeric' }) +
      (days[i].from < (syntheticUntil ?? 0) ? ', with synthetic orders' : ''),
    readout: (i) => figuresOf(days[i].answer).map((text, j) => [[labels.events, labels.sum][j].toLowerCase(), text]),
    paint(fill) {
      cut.forEach((height, i) => {
        const style = i === days.length - 1 ? colour('blue') : tint('blue', 0.5);
        if (height !== 0) fill(style, at(i + 0.12), at(i + 0.88), Math.min(0, height), Math.max(0, height));
      });
    },
  };
}

/** Today, yesterday and this month, and a bar for each day. */
export function mountCalendar(): (view: PastView) => void {
  const chart = new Chart(byId('days-chart'), [{ label: 'sum', colour: 'blue', style: 'unseen' }], { cells: true });
  return (view) => {
    const { periods, timeZone, source } = view;
    const labels = labelsOf(source);
    chart.show(pictureOf(view, source, chart.area.clientWidth));
    setText('days-title', `${source.hasValue ? labels.sum : labels.events} by day`);
    setText(
      'days-note',
      view.syntheticUntil === null
        ? 'The last 30 days and today'
        : 'Before this page first opened, the orders are a thin synthetic sample',
    );
    setText('periods-count', labels.events);
    setText('periods-sum', labels.sum);
    setText('time-zone', timeZone.replaceAll('_', ' '));
    const isExact = Object.values(periods).every(({ exact }) => exact);
    setText('periods-exactness', isExact ? 'Exact' : 'Sure bounds');
    byId('periods-exactness').dataset.tone = isExact ? 'good' : 'wait';
    const rows = Object.entries(periods).map(([period, answer]) => {
      const [count, sum] = figuresOf(answer);
      return [
        PERIODS[period as keyof typeof PERIODS],
        count,
        formatValue(answer.stats.count > 0 ? answer.stats.mean : null),
        sum,
      ];
    });
    setRows(byId('period-rows'), rows);
  };
}
