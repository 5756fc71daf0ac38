// What the page's cubes share. Their dimensions are d0, d1 and so on, whatever the feed calls them.
import type { Filter } from '../protocol';
import type { Shape } from '../sources/source';

export type Dimension = `d${number}`;
export type Where = Record<Dimension, string | null | (string | null)[]>;

export const dimensionAt = (index: number): Dimension => `d${index}`;

export const browserZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export function sharedOptions({ time, dimensions, filter }: Shape) {
  const named = Object.fromEntries(dimensions.map((formula, i) => [dimensionAt(i), formula]));
  return { time, filter, dimensions: named as Record<Dimension, string>, timeZone: browserZone(), maxKeys: 100_000 };
}

export function sharedMeasures({ value }: Shape) {
  return {
    count: 'count()',
    sum: `sum(${value})`,
    mean: `mean(${value})`,
    min: `min(${value})`,
    max: `max(${value})`,
  } as const;
}

/** `also` is a value that passes each filter too. */
export function whereOf(filter: Filter, ...also: string[]): Where {
  const chosen = filter.flatMap((value, i) => (value === null ? [] : [[dimensionAt(i), [value || null, ...also]]]));
  return Object.fromEntries(chosen);
}
