import { Chart, type Picture } from '../chart';
import { byId, onChoice, setRows, setText } from '../dom';
import { formatBounds, formatCount, formatMoment, formatSpan, formatSum, formatValue, setMoment } from '../format';
import { PAST_STATS, type Command, type PastView } from '../protocol';
import { TimeAxis } from '../time-axis';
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

function showAnswer({ asked, answer, size }: PastView): void {
  const { exact, stats, bounds } = answer;
  const isBlank = size.events === 0;
  for (const edge of ['from', 'to'] as const) {
    setMoment(byId(`asked-${edge}`), asked[edge]);
    setMoment(byId(`covered-${edge}`), answer[edge]);
  }
  byId('covered').hidden = isBlank;
  byId('nothing-covered').hidden = !isBlank;
  setText('exactness', isBlank ? 'Empty' : exact ? 'Exact' : 'Widened to drawer edges');
  byId('exactness').dataset.tone = isBlank ? '' : exact ? 'good' : 'wait';
  const rows = PAST_STATS.map((stat) => {
    const format = stat === 'count' ? formatCount : stat === 'sum' ? formatSum : formatValue;
    if (Number.isNaN(stats[stat])) return [stat, format(null), ''];
    return [stat, format(stats[stat]), stat === 'mean' ? '' : formatBounds(bounds[stat], format)];
  });
  setRows(byId('answer-rows'), rows);
}

/** An answer is exact about the events that came. This says when none could. */
function showGaps({ gaps, asked }: PastView): void {
  const within = gaps
    .map(({ from, to }) => ({ from: Math.max(from, asked.from), to: Math.min(to, asked.to) }))
    .filter(({ from, to }) => from < to);
  const total = within.reduce((sum, { from, to }) => sum + to - from, 0);
  const last = within.at(-1);
  setText(
    'gaps',
    last
      ? `The feed was not heard for ${formatSpan(Math.max(1000, Math.round(total / 1000) * 1000))} of this range, last from ${formatMoment(last.from)}.`
      : '',
  );
}

/** The chart of the history, and the answer for the range that is selected on it. */
export function mountPast(send: (command: Command) => void): { show(view: PastView): void; clearRange(): void } {
  const lines = [
    { label: 'mean', colour: 'accent' },
    { label: 'max', colour: 'accent', style: 'edge' },
    { label: 'min', colour: 'accent', style: 'edge' },
  ] as const;
  const chart = new Chart(byId('past-chart'), lines, { stepped: true });
  const picker = new RangePicker(chart.area, (range) => send({ type: 'choose', choice: { range } }));
  onChoice('spans', (span) => send({ type: 'choose', choice: { span: span === 'tilted' ? span : Number(span) } }));

  return {
    show(view) {
      const axis = new TimeAxis(view.now, view.span);
      chart.show(pictureOf(view, axis, chart.area.clientWidth));
      picker.follow(axis);
      showAnswer(view);
      showGaps(view);
      const { from, to } = view.asked;
      setText('answer-title', `${view.selected ? 'Selected:' : 'The last'} ${formatSpan(to - from)}`);
      const until = view.syntheticUntil;
      byId('synthetic').hidden = until === null;
      if (until !== null) setMoment(byId('synthetic-until'), until);
    },
    clearRange: () => picker.select(null),
  };
}
