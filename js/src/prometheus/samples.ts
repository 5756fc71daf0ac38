import type { Frequent, Key } from '../index.js';
import { TWIN } from './names.js';
import type { Reading } from './source.js';

export interface Sample {
  labels: Record<string, string>;
  value: number;
}

/** A sample before its labels' values become text. */
interface Point {
  parts: readonly Key[];
  value: number;
}

/** The label that a statistic with several numbers adds. */
export const OWN_LABELS: Readonly<Record<string, string | undefined>> = { histogram: 'upper', topK: 'item' };

function pointsOf({ parts, stats }: Reading, stat: string, buckets: readonly number[]): Point[] {
  const result = stats[stat];
  if (stat === 'topK')
    return (result as Frequent[]).map(({ value, count }) => ({ parts: [...parts, value], value: count }));
  if (stat === 'histogram') {
    return Array.from(result as ArrayLike<number>, (value, i) => ({ parts: [...parts, buckets[i] ?? '+Inf'], value }));
  }
  return [{ parts, value: stat.startsWith('timeOf') ? (result as number) / 1000 : (result as number) }];
}

/** UTF-8 cannot carry half of a surrogate pair. */
const textOf = (part: Key): string => String(part).replaceAll(/\p{Surrogate}/gu, '\ufffd');

/** Numbers before text, so that the order of twins does not depend on that of the keys. */
function compareTwins(a: Point, b: Point): number {
  const at = a.parts.findIndex((part, i) => !Object.is(part, b.parts[i]));
  const [first, second] = [a.parts[at], b.parts[at]];
  return typeof first === 'number' || (typeof second === 'string' && first < second) ? -1 : 1;
}

/** One statistic of every key. Where keys such as `7` and `'7'` have one spelling, all but the first get a `twin`. */
export function samplesOf(
  readings: readonly Reading[],
  stat: string,
  labelNames: readonly string[],
  buckets: readonly number[] = [],
): Sample[] {
  const bySpelling = new Map<string, Point[]>();
  for (const point of readings.flatMap((reading) => pointsOf(reading, stat, buckets))) {
    const spelling = JSON.stringify(point.parts.map(textOf));
    const twins = bySpelling.get(spelling);
    if (twins) twins.push(point);
    else bySpelling.set(spelling, [point]);
  }
  return [...bySpelling.values()].flatMap((twins) =>
    twins.sort(compareTwins).map(({ parts, value }, place) => {
      const labels = Object.fromEntries(parts.map((part, i) => [labelNames[i], textOf(part)]));
      if (place > 0) labels[TWIN] = String(place);
      return { labels, value };
    }),
  );
}
