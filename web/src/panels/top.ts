import { byId, setRows, setText } from '../dom';
import { formatCount, formatSpan, formatValue } from '../format';
import type { LiveView } from '../protocol';

/** The table of the busiest keys. */
export function showTop({ source, window: { top, duration } }: LiveView): void {
  const isShop = source.host === null;
  const body = byId<HTMLTableSectionElement>('top-rows');
  setText('top-title', isShop ? 'Top products' : 'Top keys');
  setText('top-note', `${top.length > 0 ? 'Busiest in' : 'Nothing with a key in'} the last ${formatSpan(duration)}`);
  setText('top-key', isShop ? 'Product' : 'Key');
  setText('top-count', isShop ? 'Orders' : 'Events');
  setText('top-sum', isShop ? 'Revenue' : 'Sum');
  setRows(
    body,
    top.map(({ key, count, mean, sum }) => [String(key), formatCount(count), formatValue(mean), formatValue(sum)]),
  );
  top.forEach(({ count }, i) => body.rows[i].style.setProperty('--share', `${(100 * count) / top[0].count}%`));
}
