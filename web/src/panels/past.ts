import { Chart, type Picture } from '../chart';
import { byId, onChoice, setRows, setText } from '../dom';
import { formatCount, formatMoment, formatSpan, formatValue, setMoment } from '../format';
import { PAST_STATS, type Answer, type Command, type PastView } from '../protocol';
import { TimeAxis } from '../time-axis';
import { RangePicker } from './range-picker';

function pictureOf({ series, syntheticUntil }: PastView, axis: TimeAxis, width: number): Picture {
  const { from, to, mean, min, max } = series;
  // Each value is drawn as a step from the start of its span, so the last needs a point to end on.
  const edges = [...from, ...to.slice(-1)];
  const synthetic = { from: 0, label: 'Synthetic history', colour: 'amber' };
  return {
    x: edges.map((time) => axis.positionOf(time)),
    columns: [mean, max, min].map((column) => [...column, ...column.slice(-1)]),
    ticks: axis.ticks(width),
    regions: syntheticUntil === null ? [] : [{ ...synthetic, to: axis.positionOf(syntheticUntil) }],
    ceiling: Infinity,
    describe(index) {
      const i = Math.min(index, from.length - 1);
      return `${formatSpan(to[i] - from[i])} from ${formatMoment(from[i])}`;
    },
  };
}

function showAnswer({ asked, covered, exact, stats, bounds }: Answer): void {
  for (const edge of ['from', 'to'] as const) {
    setMoment(byId(`asked-${edge}`), asked[edge]);
    setMoment(byId(`covered-${edge}`), covered[edge]);
  }
  setText('exactness', exact ? 'Exact' : 'Widened to drawer edges');
  byId('exactness').dataset.tone = exact ? 'good' : 'wait';
  const rows = PAST_STATS.map((stat) => {
    const format = stat === 'count' ? formatCount : formatValue;
    const text = (value: number): string => format(Number.isNaN(value) ? null : value);
    if (stat === 'mean') return [stat, text(stats[stat]), ''];
    const [low, high] = bounds[stat].map(text);
    return [stat, text(stats[stat]), low === high ? low : `${low} to ${high}`];
  });
  setRows(byId('answer-rows'), rows);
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
      showAnswer(view.answer);
      const { from, to } = view.answer.asked;
      setText('answer-title', `${view.selected ? 'Selected:' : 'The last'} ${formatSpan(to - from)}`);
      const until = view.syntheticUntil;
      byId('synthetic').hidden = until === null;
      if (until !== null) setMoment(byId('synthetic-until'), until);
    },
    clearRange: () => picker.select(null),
  };
}
