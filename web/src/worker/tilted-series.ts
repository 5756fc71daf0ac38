import type { PastView, Range } from '../protocol';

interface Span extends Range {
  count: number;
  stats: Record<'sum' | 'min' | 'max', number>;
}

/** Older drawers are about a pixel wide on the chart, so up to this many make one point. */
const MOST_JOINED = 4;

function join(older: Span, newer: Span): Span {
  const [a, b] = [older.stats, newer.stats];
  const both = { sum: a.sum + b.sum, min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) };
  const stats = older.count === 0 ? b : newer.count === 0 ? a : both;
  return { from: older.from, to: newer.to, count: older.count + newer.count, stats };
}

/** All of a history as a series whose spans widen with age, as its drawers do. */
export function tiltedSeries(layout: readonly (Span & { level: number })[]): PastView['series'] {
  const spans: Span[] = [];
  for (const drawer of layout) {
    // Joined on the clock's grid, so that the picture holds still as drawers come and go.
    const width = (drawer.to - drawer.from) * Math.min(MOST_JOINED, 2 ** drawer.level);
    const older = drawer.from % width === 0 ? undefined : spans.pop();
    spans.push(older ? join(older, drawer) : drawer);
  }
  const column = (of: (span: Span) => number): (number | null)[] => spans.map((s) => (s.count > 0 ? of(s) : null));
  return {
    from: spans.map(({ from }) => from),
    to: spans.map(({ to }) => to),
    mean: column(({ stats, count }) => stats.sum / count),
    min: column(({ stats }) => stats.min),
    max: column(({ stats }) => stats.max),
  };
}
