import type { Description } from '../description.js';
import { rangeError, show } from '../errors.js';
import type { Duration } from '../index.js';
import { longestOf, parseLength, showLength, widthOf } from '../input/calendar-unit.js';
import { parseDuration } from '../input/duration.js';

/** A stretch up to `now` that each scrape reads. */
export interface Span {
  /** Absent for all that the source holds. */
  last?: Duration;
  /** In milliseconds; Infinity where the source does not go by time. */
  length: number;
  /** The value of the label `window`, where there is a list. */
  label?: string;
}

/** A span of this many cells is as close to whole as a history's default drawers come. */
const MANY_CELLS = 32;

/** A history's cells, finest first, in milliseconds. A window has none, and checks a span itself. */
function cellsOf({ tiers, partition, retain }: Description['options']): { width: number; keep: number }[] {
  if (partition !== undefined) return [{ width: partition as number, keep: retain as number }];
  return Object.entries(tiers ?? {})
    .map(([unit, keep]) => ({
      width: Number(unit) || widthOf(parseLength(unit, 'tiers')),
      keep: longestOf(parseLength(keep, 'tiers')),
    }))
    .sort((a, b) => a.width - b.width);
}

/** A history would widen such a span without a word, and a gauge has nowhere to say so. */
function checkCells(last: Duration, length: number, { options }: Description): void {
  const cells = cellsOf(options);
  if (cells.length === 0) return;
  const refusal = (reason: string): Error => rangeError('WINDROW_INEXACT', `last cannot be ${show(last)}: ${reason}`);
  const cell = cells.find(({ keep }) => keep >= length);
  if (!cell) throw refusal('the history does not keep that much.');
  const count = length / cell.width;
  if (count >= MANY_CELLS || Math.abs(count - Math.round(count)) <= 1e-12 * count) return;
  const width = showLength(parseLength(cell.width, 'tiers'));
  throw refusal(`that far back the cells are '${width}' wide. Ask for a whole number of them, or keep finer ones.`);
}

export function parseSpans(input: Duration | readonly Duration[] | undefined, description: Description): Span[] {
  if (input === undefined) return [{ length: description.span || Infinity }];
  const isList = Array.isArray(input);
  const spans = Array.from((isList ? input : [input]) as Duration[], (last) => {
    const length = parseDuration(last, 'last');
    checkCells(last, length, description);
    return { last, length, label: isList ? (typeof last === 'number' ? `${last}ms` : last) : undefined };
  });
  if (spans.length > 0 && new Set(spans.map(({ length }) => length)).size === spans.length) return spans;
  throw rangeError('WINDROW_INVALID_OPTION', "A list for last must be of different spans, like ['1m', '5m'].");
}
