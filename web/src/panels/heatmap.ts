import { Chart } from '../chart';
import { byId, setText } from '../dom';
import { formatCount, formatMoment, formatSpan, formatTicks } from '../format';
import { labelsOf } from '../names';
import { STEPS_PER_COLUMN, type LiveView } from '../protocol';
import { tint } from '../theme';
import { positionIn, traceTicks } from '../trace-picture';

const MOST_LABELS = 6;

/** How many values fell in each bucket, over the span of the live charts. */
export function mountHeatmap(): (view: LiveView) => void {
  const chart = new Chart(byId('heat-chart'), [{ label: 'count', colour: 'violet', style: 'unseen' }], {
    cells: true,
    labelled: true,
  });
  return ({ source, window }) => {
    byId('shapes').hidden = !source.hasValue;
    if (!source.hasValue) return;
    const { to, histogram, buckets } = window.heat;
    const width = STEPS_PER_COLUMN * window.step;
    const edges = formatTicks(buckets);
    // The shop's rows hold still. Of another feed's, only those near its values are shown.
    const used = histogram.flatMap((counts) => counts?.flatMap((count, row) => (count > 0 ? row : [])) ?? []);
    const isTrimmed = !source.isShop && used.length > 0;
    const lowest = isTrimmed ? Math.max(0, Math.min(...used) - 1) : 0;
    const highest = Math.min(buckets.length, isTrimmed ? Math.max(...used) + 1 : Infinity);
    const every = Math.ceil((highest - lowest) / MOST_LABELS);
    const most = Math.max(...histogram.map((counts) => Math.max(0, ...(counts ?? []))));
    const x = to.map((time) => Math.max(0, positionIn(window, time - width)));

    setText('heat-title', source.isShop ? 'Order sizes' : 'Sizes of the values');
    setText('heat-note', `${labelsOf(source).events} of each size in each ${formatSpan(width)}. Stronger is more.`);
    chart.show({
      x,
      columns: [x.map(() => lowest)],
      // Row r lies from r to r + 1, under the edge buckets[r].
      scale: {
        min: lowest,
        max: highest + 1,
        ticks: edges.flatMap((label, row) =>
          row >= lowest && row <= highest && row % every === 1 % every ? { at: row + 1, label } : [],
        ),
      },
      ticks: traceTicks(window.step),
      regions: [],
      ceiling: Infinity,
      describe: (i) => `${formatSpan(width)} from ${formatMoment(to[i] - width)}`,
      readout(i, y) {
        const row = Math.max(lowest, Math.min(highest, Math.floor(y)));
        const size = [row > 0 && `over ${edges[row - 1]}`, row < buckets.length && `up to ${edges[row]}`];
        return [[`${size.filter(Boolean).join(', ')}:`, formatCount(histogram[i]?.[row])]];
      },
      paint(fill) {
        histogram.forEach((counts, i) => {
          const right = Math.min(1, positionIn(window, to[i]));
          counts?.forEach(
            (count, row) => count > 0 && fill(tint('violet', 0.06 + (0.94 * count) / most), x[i], right, row, row + 1),
          );
        });
      },
    });
  };
}
