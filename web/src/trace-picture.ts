import type { Picture, Region } from './chart';
import { formatAge, formatMoment } from './format';
import { STEPS, type SourceView, type Trace } from './protocol';

const X = Array.from({ length: STEPS + 1 }, (_, i) => i / STEPS);

/** Nothing in the shop comes near this but an injected 1e20. Other feeds may have values of any size. */
export const ceilingFor = ({ host }: SourceView): number => (host === null ? 1e11 : Infinity);

/** The stretches where a line has a value that cannot be drawn, labelled with the reason. */
export function undrawable(column: readonly (number | null)[], ceiling: number): Omit<Region, 'colour'>[] {
  const regions: Omit<Region, 'colour'>[] = [];
  column.forEach((value, i) => {
    if (value === null || Math.abs(value) < ceiling) return;
    const label = Number.isNaN(value) ? 'NaN' : 'off scale';
    const [from, to] = [(i - 1) / STEPS, i / STEPS];
    const last = regions.at(-1);
    if (last?.label === label && last.to === from) last.to = to;
    else regions.push({ from, to, label });
  });
  return regions;
}

export function tracePicture<Name extends string>(
  { end, step, columns }: Trace<Name>,
  names: readonly Name[],
  ceiling: number,
  regions: Region[],
): Picture {
  return {
    x: X,
    columns: names.map((name) => columns[name]),
    ticks: [0, 0.5, 1].map((at) => ({ at, label: formatAge((1 - at) * STEPS * step) })),
    regions,
    ceiling,
    describe: (index) => formatMoment(end - (STEPS - index) * step),
  };
}
