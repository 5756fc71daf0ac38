import { Chart, type Picture } from '../chart';
import { byId, setRows, setText } from '../dom';
import { formatBounds, formatCount, formatDay, formatMoment, formatSum, formatValue } from '../format';
import { labelsOf, showFilter } from '../names';
import type { Answer, PastView } from '../protocol';
import { colour, tint } from '../theme';
import { showExactness, unheardIn } from './gaps';

/** A day with the page open can outweigh the others many times, so a bar is cut at this many of the usual day. */
const TALLEST = 2.5;
const PERIODS = { today: 'Today', yesterday: 'Yesterday', month: 'This month' };

const figuresOf = ({ bounds }: Answer): string[] => [
  formatBounds(bounds.count, formatCount),
  formatBounds(bounds.sum, formatSum),
];

function barsOf({ days }: PastView): { heights: number[]; cut: number[] } {
  const heights = days.map(({ answer: { bounds } }) => (bounds.sum[0] + bounds.sum[1]) / 2);
  const sizes = heights
    .filter(Boolean)
    .map(Math.abs)
    .sort((a, b) => a - b);
  const limit = sizes.length < 5 ? Infinity : TALLEST * sizes[sizes.length >> 1];
  return { heights, cut: heights.map((height) => Math.max(-limit, Math.min(limit, height))) };
}

/** A bar is too narrow for a label, so the note has the figures of those that are cut. */
function noteOf(view: PastView): string {
  const { heights, cut } = barsOf(view);
  const tall = view.days.flatMap(({ from }, i) =>
    heights[i] === cut[i] ? [] : `${formatDay(from, view.timeZone)} is ${formatSum(heights[i])}`,
  );
  return [
    view.syntheticUntil === null
      ? 'The last 30 days and today.'
      : 'Before this page first opened, the orders are a thin synthetic sample.',
    tall.length > 0 && `Broken bars are cut short: ${tall.slice(-3).join('; ')}.`,
    view.gaps.length > 0 && 'On shaded days the feed was not always heard.',
  ]
    .filter(Boolean)
    .join(' ');
}

function pictureOf(view: PastView, width: number): Picture {
  const { days, timeZone, syntheticUntil, gaps, source } = view;
  const { heights, cut } = barsOf(view);
  const unheard = days.map((day) => unheardIn(gaps, day));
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
    regions: unheard.flatMap((length, i) => (length ? { from: at(i), to: at(i + 1), label: '', colour: 'red' } : [])),
    ceiling: Infinity,
    describe: (i) =>
      formatDay(days[i].from, timeZone, { weekday: 'short', month: 'short', day: 'numeric' }) +
      (days[i].from < (syntheticUntil ?? 0) ? ', with synthetic orders' : '') +
      (unheard[i] && `, unheard for ${unheard[i]}`),
    readout: (i) => figuresOf(days[i].answer).map((text, j) => [[labels.events, labels.sum][j].toLowerCase(), text]),
    paint(fill) {
      cut.forEach((height, i) => {
        const style = i === days.length - 1 ? colour('blue') : tint('blue', 0.5);
        if (height !== 0) fill(style, at(i + 0.12), at(i + 0.88), Math.min(0, height), Math.max(0, height));
        const [low, high] = [0.86 * height, 0.9 * height].sort((a, b) => a - b);
        if (height !== heights[i]) fill(colour('card'), at(i), at(i + 1), low, high);
      });
    },
  };
}

/** Today, yesterday and this month, and a bar for each day. */
export function mountCalendar(): (view: PastView) => void {
  const chart = new Chart(byId('days-chart'), [{ label: 'sum', colour: 'blue', style: 'unseen' }], { cells: true });
  return (view) => {
    const { periods, timeZone, source, gaps, now, start } = view;
    const labels = labelsOf(source);
    chart.show(pictureOf(view, chart.area.clientWidth));
    setText('days-title', `${source.hasValue ? labels.sum : labels.events} by day`);
    setText('days-note', noteOf(view));
    for (const id of ['days-filter', 'periods-filter']) showFilter(id, source, view.where);
    setText('periods-count', labels.events);
    setText('periods-sum', labels.sum);
    setText('time-zone', timeZone.replaceAll('_', ' '));
    const isExact = Object.values(periods).every(({ exact }) => exact);
    const ranges = Object.values(periods).map(({ from, to }) => ({ from, to: Math.min(to, now) }));
    showExactness('periods-exactness', gaps, ranges, !isExact && 'Sure bounds');
    const unheard = Object.values(PERIODS).flatMap((name, i) => {
      const length = unheardIn(gaps, ranges[i]);
      return length ? `${length} ${name.toLowerCase()}` : [];
    });
    const notes = [
      unheard.length > 0 && `The feed was not heard for ${unheard.join(', ')}.`,
      start !== null &&
        ranges.some(({ from }) => from < start) &&
        `The history has nothing from before ${formatMoment(start)}.`,
    ];
    setText('periods-gaps', notes.filter(Boolean).join(' '));
    const rows = Object.entries(periods).map(([period, answer]) => {
      const [count, sum] = figuresOf(answer);
      return [PERIODS[period as keyof typeof PERIODS], count, formatValue(answer.stats.mean), sum];
    });
    setRows(byId('period-rows'), rows);
  };
}
