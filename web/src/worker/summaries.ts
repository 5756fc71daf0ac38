import { restore } from 'windrow';
import type { Row, Shape } from '../sources/source';
import { Past, type PastCube } from '../views/past';

/** The figures of many events, which all get this time and these values of the dimensions. */
export interface Summary {
  time: number;
  key: unknown[];
  count: number;
  sum: number;
  /** The values that are known one by one: the least and the greatest. */
  extremes: number[];
}

const fieldOf = (formula: string): string => formula.replace(/^field\('(.*)'\)$/, '$1');

/** The mean of the events that are not the extremes. */
function restOf({ count, sum, extremes }: Summary): number {
  const mean = (sum - extremes.reduce((a, b) => a + b, 0)) / (count - extremes.length);
  const [low, high] = extremes.length === 2 ? extremes : [-Infinity, Infinity];
  return Number.isNaN(mean) ? Math.min(Math.max(0, low), high) : Math.min(Math.max(mean, low), high);
}

/**
 * Adds events that have each summary's count, sum, min and max. There may be billions, so they go in by the binary
 * digits of their counts: double all, and add one where the next digit is set. The shape must be of plain fields.
 */
export function addSummaries(past: Past, shape: Shape, summaries: Summary[]): void {
  const [dimensions, valueField] = [shape.dimensions.map(fieldOf), fieldOf(shape.value)];
  const recordOf = ({ time, key }: Summary, value: number): Row => ({
    ...Object.fromEntries(dimensions.map((field, i) => [field, key[i]])),
    [shape.time]: time,
    [valueField]: value,
  });
  const rests = summaries.map((it) => ({ count: it.count - it.extremes.length, record: recordOf(it, restOf(it)) }));
  const most = rests.reduce((most, { count }) => Math.max(most, count), 1);

  const { cube } = Past.create(shape, past.notes.timeZone);
  cube.advance(summaries.reduce((latest, { time }) => Math.max(latest, time), Date.now()));
  for (let digit = 2 ** Math.ceil(Math.log2(most)); digit >= 1; digit /= 2) {
    const copy = restore<PastCube>(cube.snapshot());
    cube.merge(copy);
    copy.dispose();
    cube.pushMany(rests.filter(({ count }) => Math.floor(count / digit) % 2 === 1).map(({ record }) => record));
  }
  cube.pushMany(summaries.flatMap((summary) => summary.extremes.map((value) => recordOf(summary, value))));
  past.cube.merge(cube);
  cube.dispose();
}
