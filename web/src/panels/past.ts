import { Chart, type Picture } from '../chart';
import { byId, onChoice, setRows, setText } from '../dom';
import { formatBounds, formatCount, formatMoment, formatSpan, formatSum, formatValue, setMoment } from '../format';
import { showFilter } from '../names';
import { PAST_STATS, type Choose, type PastView } from '../protocol';
import { TimeAxis } from '../time-axis';
import { describeGaps, showExactness } from './gaps';
import { RangePicker } from './range-picker';

function pictureOf({ series, syntheticUntil, gaps }: PastView, axis: TimeAxis, width: number): Picture {
  const { from, to, mean, min, max } = series;
  // Each value is drawn as a step from the start of its span, so the last needs a point to end on.
  const edges = [...from, ...to.slice(-1)];
  const synthetic = { from: 0, label: 'Synthetic history', colour: 'amber' };
  return {
    x: edges.map((time) => axis.positionOf(time)),
    columns: [mean, max, min].map((column) => [...column, ...column.slice(-1)]),
    ticks: axis.ticks(width),
    regions: [
      ...(syntheticUntil === null ? [] : [{ ...synthetic, to: axis.positionOf(syntheticUntil) }]),
      ...gaps.map((gap) => ({
        from: axis.positionOf(gap.from),
        to: axis.positionOf(gap.to),
        label: '',
        colour: 'red',
      })),
    ],
    ceiling: Infinity,
    describe(index) {
      const i = Math.min(index, from.length - 1);
      return `${formatSpan(to[i] - from[i])} from ${formatMoment(from[i])}`;
    },
  };
}

function showAnswer({ asked, answer, size, gaps }: PastView): void {
  const { exact, stats, bounds } = answer;
  const isBlank = size.events === 0;
  for (const edge of ['from', 'to'] as const) {
    setMoment(byId(`asked-${edge}`), asked[edge]);
    setMoment(byId(`covered-${edge}`), answer[edge]);
  }
  byId('covered').hidden = isBlank;
  byId('nothing-covered').hidden = !isBlank;
  showExactness('exactness', gaps, [asked], !exact && 'Widened to drawer edges');
  if (isBlank && gaps.length === 0) {
    setText('exactness', 'Empty');
    byId('exactness').dataset.tone = '';
  }
  setText('gaps', describeGaps(gaps, asked));
  const rows = PAST_STATS.map((stat) => {
    const format = stat === 'count' ? formatCount : stat === 'sum' ? formatSum : formatValue;
    if (stats[stat] === null) return [stat, format(null), ''];
    return [stat, format(stats[stat]), stat === 'mean' ? '' : formatBounds(bounds[stat], format)];
  });
  setRows(byId('answer-rows'), rows);
}

/** The chart of the history, and the answer for the range that is selected on it. */
export function mountPast(choose: Choose): { show(view: PastView): void; clearRange(): void } {
  const lines = [
    { label: 'mean', colour: 'accent' },
    { label: 'max', colour: 'accent', style: 'edge' },
    { label: 'min', colour: 'accent', style: 'edge' },
  ] as const;
  const chart = new Chart(byId('past-chart'), lines, { stepped: true });
  const picker = new RangePicker(chart.area, (range) => choose({ range }));
  onChoice('spans', (span) => choose({ span: span === 'tilted' ? span : Number(span) }));

  return {
    show(view) {
      const axis = new TimeAxis(view.now, view.span);
      chart.show(pictureOf(view, axis, chart.area.clientWidth));
      picker.follow(axis);
      showAnswer(view);
      for (const id of ['past-filter', 'answer-filter']) showFilter(id, view.source, view.where);
      const { from, to } = view.asked;
      setText('answer-title', `${view.selected ? 'Selected:' : 'The last'} ${formatSpan(to - from)}`);
      const until = view.syntheticUntil;
      byId('synthetic').hidden = until === null;
      if (until !== null) setMoment(byId('synthetic-until'), until);
    },
    clearRange: () => picker.select(null),
  };
}
