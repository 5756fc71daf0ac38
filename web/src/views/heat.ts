import type { Filter, HeatView, Range } from '../protocol';
import type { Source } from '../sources/source';
import { whereOf } from './cubes';
import type { LiveCube } from './live';

const ROWS = 20;
/** A column of up to this many values and one more has a quantile for each of them. */
const SLICES = 40;

/** About ROWS round edges around the values: even, or by ratio where they span orders of magnitude. */
function edgesAround(low: number, high: number): number[] {
  const round = (value: number, digits: number): number => Number(value.toPrecision(digits));
  if (low > 0 && high > 100 * low) {
    const each = Math.min(4, Math.max(1 / 16, ROWS / Math.log10(high / low)));
    const perDecade = 2 ** Math.floor(Math.log2(each));
    const [first, last] = [Math.ceil(Math.log10(low) * perDecade) - 1, Math.ceil(Math.log10(high) * perDecade)];
    return Array.from({ length: last - first + 1 }, (_, i) => round(10 ** ((first + i) / perDecade), 2));
  }
  const least = Math.max(high / ROWS - low / ROWS, Math.abs(high) * 1e-7) || 1;
  const decade = 10 ** Math.floor(Math.log10(least));
  const width = decade * ([1, 2, 5].find((times) => times * decade >= least) ?? 10);
  const [first, last] = [Math.ceil(low / width) - 1, Math.ceil(high / width)];
  return Array.from({ length: Math.min(2 * ROWS, last - first + 1) || 0 }, (_, i) => round((first + i) * width, 12));
}

/** How many values of each size there were in each span. */
export function heatOf(
  cube: LiveCube,
  { edges: known, shape: { value }, view: { accuracy } }: Source,
  filter: Filter,
  busyKey: string,
  spans: Range & { every: number },
): HeatView {
  if (known) {
    const rows = cube.rows({ by: [], where: whereOf(filter), ...spans, measures: ['sizes'] });
    const [to, counts] = [rows.map((row) => row.to), rows.map(({ sizes }) => sizes as number[])];
    return { where: filter, to, counts, edges: known, isEstimate: false };
  }

  // Prices of several things share no scale, so there it shows those of one.
  const ofKey = [busyKey, ...filter.slice(1)];
  const [all, one] = [filter, ofKey].map((where) =>
    cube.total({ where: whereOf(where), from: spans.from, to: spans.to, measures: ['min', 'max'] }),
  );
  const spread = ({ min, max }: typeof all): number => (max ?? NaN) - (min ?? NaN);
  const [where, { min, max }] = spread(one) < spread(all) / ROWS ? [ofKey, one] : [filter, all];
  const edges = edgesAround(min ?? 0, max ?? 1);

  // A histogram needs its edges before the first value. Quantiles can be sorted into any rows afterwards.
  const quantiles = Array.from({ length: SLICES + 1 }, (_, i) =>
    i === 0 ? 'min' : i === SLICES ? 'max' : `approxP${String((100 * i) / SLICES).replace('.', '_')}`,
  );
  const measures: Record<string, string> = Object.fromEntries(
    quantiles.map((name, i) => [`q${i}`, `${name}(${value})`]),
  );
  const rows = cube.rows({ by: [], where: whereOf(where), ...spans, measures: { ...measures, values: 'count()' } });
  const counts = rows.map((row) => {
    const figures = row as unknown as Record<string, number>;
    const column = new Array<number>(edges.length + 1).fill(0);
    const rankOf = (slice: number): number => (slice < 0 ? -1 : Math.floor((slice * (figures.values - 1)) / SLICES));
    quantiles.forEach((_, i) => {
      // A quantile is known only within its accuracy, which may span rows. Its values are spread over those.
      const [size, least, most] = [figures[`q${i}`], figures.q0, figures[`q${SLICES}`]];
      const doubt = i % SLICES === 0 ? 0 : Math.abs(size) * accuracy;
      const [low, high] = [size - doubt, size + doubt].map((end) => Math.min(Math.max(end, least), most));
      const shareUpTo = (edge: number): number => (edge >= high ? 1 : edge <= low ? 0 : (edge - low) / (high - low));
      column.forEach((_, row) => {
        const share = shareUpTo(edges[row] ?? Infinity) - shareUpTo(edges[row - 1] ?? -Infinity);
        column[row] += share * (rankOf(i) - rankOf(i - 1));
      });
    });
    return column;
  });
  return { where, to: rows.map((row) => row.to), counts, edges, isEstimate: true };
}
