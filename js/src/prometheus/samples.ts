import type { Frequent, Key } from '../index.js';
import { TWIN } from './names.js';
import type { Metric, Reading } from './source.js';

export interface Sample {
  metricName?: string;
  labels: Record<string, string>;
  value: number;
}

type Part = Key | null;

/** A sample before its labels' values become text. */
interface Point {
  parts: readonly Part[];
  value: number;
}

/** The label that a statistic with several numbers adds. */
export function ownLabelsOf({ stat }: Metric): string[] {
  return stat === 'histogram' ? ['le'] : stat === 'topK' ? ['item'] : [];
}

function pointsOf({ parts, results }: Reading, metric: Metric): Point[] {
  const { stat, buckets = [] } = metric;
  const result = results[metric.result];
  if (result === null) return [];
  if (stat === 'topK') {
    return (result as Frequent[]).map(({ value, count }) => ({ parts: [...parts, value], value: count }));
  }
  if (stat === 'histogram') {
    let value = 0;
    return Array.from(result as ArrayLike<number>, (count, i) => ({
      parts: [...parts, buckets[i] ?? '+Inf'],
      value: (value += count),
    }));
  }
  return [{ parts, value: stat?.startsWith('timeOf') ? (result as number) / 1000 : (result as number) }];
}

/** UTF-8 cannot carry half of a surrogate pair. To Prometheus an empty label is an absent one. */
const textOf = (part: Part): string => String(part ?? '').replaceAll(/\p{Surrogate}/gu, '\ufffd');

/** Numbers before text, so that the order of twins does not depend on that of the keys. */
function compareTwins(a: Point, b: Point): number {
  const at = a.parts.findIndex((part, i) => !Object.is(part, b.parts[i]));
  const [first, second] = [a.parts[at] ?? 0, b.parts[at]];
  return typeof first === 'number' || (typeof second === 'string' && first < second) ? -1 : 1;
}

/** One metric of every key. Where keys such as `7` and `'7'` have one spelling, all but the first get a `twin`. */
export function samplesOf(readings: readonly Reading[], metric: Metric, labelNames: readonly string[]): Sample[] {
  const bySpelling = new Map<string, Point[]>();
  for (const point of readings.flatMap((reading) => pointsOf(reading, metric))) {
    const spelling = JSON.stringify(point.parts.map(textOf));
    const twins = bySpelling.get(spelling);
    if (twins) twins.push(point);
    else bySpelling.set(spelling, [point]);
  }
  const metricName = metric.stat === 'histogram' ? `${metric.name}_bucket` : undefined;
  return [...bySpelling.values()].flatMap((twins) =>
    twins.sort(compareTwins).map(({ parts, value }, place) => {
      const labels = Object.fromEntries(parts.map((part, i) => [labelNames[i], textOf(part)]));
      if (place > 0) labels[TWIN] = String(place);
      return { ...(metricName && { metricName }), labels, value };
    }),
  );
}
