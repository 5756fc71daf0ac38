import { Chart } from '../chart';
import { byId, setText } from '../dom';
import { formatCount, formatMoment, formatSpan, formatTicks } from '../format';
import { labelsOf, showFilter } from '../names';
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
  return ({ source, window, heat }) => {
    byId('shapes').hidden = !heat;
    if (!heat) return;
    const { to, counts: histogram, edges: buckets, isEstimate } = heat;
    const width = STEPS_PER_COLUMN * window.step;
    const edges = formatTicks(buckets);
    // Edges that were laid around the values have nothing beyond them.
    const [lowest, highest] = isEstimate ? [1, buckets.length - 1] : [0, buckets.length];
    const every = Math.ceil((highest - lowest + 1) / MOST_LABELS);
    const most = Math.max(...histogram.map((counts) => Math.max(...counts)));
    const x = to.map((time) => Math.max(0, positionIn(window, time - width)));

    setText('heat-title', source.isShop ? 'Order sizes' : 'Sizes of the values');
    setText('heat-note', `${labelsOf(source).events} of each size in each ${formatSpan(width)}. Stronger is more.`);
    showFilter('heat-filter', source, heat.where);
    chart.show({
      x,
      columns: [x.map(() => lowest)],
      // Row r lies from r to r + 1, under the edge buckets[r].
      scale: {
        min: lowest,
        max: highest + 1,
        ticks: edges.flatMap((label, row) => (row % every === 1 % every ? { at: row + 1, label } : [])),
      },
      ticks: traceTicks(window.step),
      regions: [],
      ceiling: Infinity,
      describe: (i) => `${formatSpan(width)} from ${formatMoment(to[i] - width)}`,
      readout(i, y) {
        const row = Math.max(lowest, Math.min(highest, Math.floor(y)));
        const size = [row > 0 && `over ${edges[row - 1]}`, row < buckets.length && `up to ${edges[row]}`];
        return [
          [`${size.filter(Boolean).join(', ')}:`, `${isEstimate ? 'about ' : ''}${formatCount(histogram[i]?.[row])}`],
        ];
      },
      paint(fill) {
        histogram.forEach((counts, i) => {
          const right = Math.min(1, positionIn(window, to[i]));
          counts.forEach(
            (count, row) => count > 0 && fill(tint('violet', 0.06 + (0.94 * count) / most), x[i], right, row, row + 1),
          );
        });
      },
    });
  };
}
