import type { Picture, Region } from './chart';
import { formatAge, formatMoment } from './format';
import { STEPS, type Column, type SourceView, type Trace } from './protocol';

const X = Array.from({ length: STEPS + 1 }, (_, i) => i / STEPS);

/** Nothing in the shop comes near this but an injected 1e20. Other feeds may have values of any size. */
export const ceilingFor = ({ isShop }: SourceView): number => (isShop ? 1e11 : Infinity);

/** A column with a value, or `null`, for every step of the chart. */
export const padded = (column: Column): Column => [
  ...new Array<null>(Math.max(0, STEPS + 1 - column.length)).fill(null),
  ...column,
];

export const traceTicks = (step: number): Picture['ticks'] =>
  [0, 0.5, 1].map((at) => ({ at, label: formatAge((1 - at) * STEPS * step) }));

/** Where a time lies on the chart of a trace. */
export const positionIn = ({ end, step }: Pick<Trace<never>, 'end' | 'step'>, time: number): number =>
  1 - (end - time) / (STEPS * step);

/** The stretches where a line has a value that cannot be drawn, labelled with the reason. */
export function undrawable(column: Column, ceiling: number): Omit<Region, 'colour'>[] {
  const regions: Omit<Region, 'colour'>[] = [];
  padded(column).forEach((value, i) => {
    if (value === null || Math.abs(value) < ceiling) return;
    const label = Number.isNaN(value) ? 'NaN' : 'off scale';
    const [from, to] = [(i - 1) / STEPS, i / STEPS];
    const last = regions.at(-1);
    if (last?.label === label && last.to === from) last.to = to;
    else regions.push({ from, to, label });
  });
  return regions;
}

export function tracePicture(
  { end, step }: Trace<never>,
  columns: Column[],
  ceiling: number,
  regions: Region[],
): Picture {
  return {
    x: X,
    columns: columns.map(padded),
    ticks: traceTicks(step),
    regions,
    ceiling,
    describe: (index) => formatMoment(end - (STEPS - index) * step),
  };
}
