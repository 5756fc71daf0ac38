import { byId, setText } from './dom';
import type { Filter, SourceView } from './protocol';

export const labelsOf = ({ isShop }: SourceView): Record<'events' | 'sum', string> =>
  isShop ? { events: 'Orders', sum: 'Revenue' } : { events: 'Events', sum: 'Sum' };

export const nameOf = (key: string): string => key || '(none)';

/** Says in a panel which events it is limited to. */
export function showFilter(id: string, { dimensions }: SourceView, where: Filter): void {
  const parts = where.flatMap((value, i) => (value === null ? [] : `${dimensions[i]?.label}: ${nameOf(value)}`));
  setText(id, parts.join(' · '));
  byId(id).hidden = parts.length === 0;
}
