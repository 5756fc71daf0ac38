import { gather, type Groups } from './groups.js';
import type { Job } from './job.js';

/**
 * A counter's reading that is no newer than the last is late, and a window drops it. Its row therefore gets the
 * position of the row before it, and with that the same results. `times` must have been gathered.
 */
export function withoutLateReadings({ values }: Job, times: Float64Array, groups: Groups): Groups {
  const { missing, numbers } = values;
  // Neither a missing value nor a NaN is a reading.
  const readings = gather(missing ? Float64Array.from(numbers, (x, row) => (missing[row] ? NaN : x)) : numbers, groups);
  const moved = new Uint32Array(times.length);
  const ends: number[] = [];
  let [from, to] = [0, 0];
  for (const end of groups.ends) {
    for (let last = -Infinity; from < end; from++) {
      const isReading = !Number.isNaN(readings[from]);
      moved[from] = isReading && times[from] <= last ? to - 1 : to++;
      if (isReading) last = times[from];
    }
    ends.push(to);
  }
  if (to === from) return groups;
  return { positions: groups.positions?.map((position) => moved[position]) ?? moved, ends };
}
