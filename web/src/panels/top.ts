import { byId, setRows, setText } from '../dom';
import { formatCount, formatSpan, formatSum, formatValue } from '../format';
import { labelsOf, nameOf, showFilter } from '../names';
import type { LiveView } from '../protocol';

/** The table of the busiest keys. */
export function showTop({ source, window: { top, by, where, duration } }: LiveView): void {
  const labels = labelsOf(source);
  const body = byId<HTMLTableSectionElement>('top-rows');
  const { label, plural } = source.dimensions[by];
  setText('top-title', `Top ${plural}`);
  showFilter(
    'top-filter',
    source,
    where.map((value, i) => (i === by ? null : value)),
  );
  setText('top-note', `${top.length > 0 ? 'Busiest in' : 'Nothing with a key in'} the last ${formatSpan(duration)}`);
  setText('top-key', label);
  setText('top-count', labels.events);
  setText('top-sum', labels.sum);
  setRows(
    body,
    top.map(({ key, count, mean, sum }) => [nameOf(key), formatCount(count), formatValue(mean), formatSum(sum)]),
  );
  top.forEach(({ count }, i) => body.rows[i].style.setProperty('--share', `${(100 * count) / top[0].count}%`));
}
