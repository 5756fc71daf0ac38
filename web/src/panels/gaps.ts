// An answer is exact about the events that came. These say when none could.
import { byId, setText } from '../dom';
import { formatMoment, formatSpan } from '../format';
import type { Range } from '../protocol';

const overlaps = (gaps: Range[], range: Range): Range[] =>
  gaps
    .map(({ from, to }) => ({ from: Math.max(from, range.from), to: Math.min(to, range.to) }))
    .filter(({ from, to }) => from < to);

const lengthOf = (ranges: Range[]): number => ranges.reduce((sum, { from, to }) => sum + to - from, 0);

/** For how long the feed was not heard within a range, or `''`. */
export function unheardIn(gaps: Range[], range: Range): string {
  const total = lengthOf(overlaps(gaps, range));
  return total > 0 ? formatSpan(Math.max(1000, Math.round(total / 1000) * 1000)) : '';
}

export function describeGaps(gaps: Range[], range: Range): string {
  const last = overlaps(gaps, range).at(-1);
  return last
    ? `The feed was not heard for ${unheardIn(gaps, range)} of this range, last from ${formatMoment(last.from)}.`
    : '';
}

/** `inexact` is what the pill says if the answers have bounds. */
export function showExactness(id: string, gaps: Range[], ranges: Range[], inexact: string | false): void {
  const unheard = lengthOf(ranges.flatMap((range) => overlaps(gaps, range)));
  const text = unheard >= lengthOf(ranges) ? 'Not heard' : inexact || (unheard > 0 ? 'Partly unheard' : 'Exact');
  setText(id, text);
  byId(id).dataset.tone = text === 'Exact' ? 'good' : text === 'Not heard' ? 'bad' : 'wait';
}
