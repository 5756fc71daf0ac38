import { byId, setRows, setText } from '../dom';
import { formatCount, formatSpan, formatSum, formatValue } from '../format';
import { labelsOf, nameOf } from '../names';
import type { LiveView } from '../protocol';

/** The table of the busiest keys. */
export function showTop({ source, window: { top, by, duration } }: LiveView): void {
  const labels = labelsOf(source);
  const body = byId<HTMLTableSectionElement>('top-rows');
  setText('top-title', `Top ${labels[by].toLowerCase()}s`);
  setText('top-note', `${top.length > 0 ? 'Busiest in' : 'Nothing with a key in'} the last ${formatSpan(duration)}`);
  setText('top-key', labels[by]);
  setText('top-count', labels.events);
  setText('top-sum', labels.sum);
  setRows(
    body,
    top.map(({ key, count, mean, sum }) => [nameOf(key), formatCount(count), formatValue(mean), formatSum(sum)]),
  );
  top.forEach(({ count }, i) => body.rows[i].style.setProperty('--share', `${(100 * count) / top[0].count}%`));
}
