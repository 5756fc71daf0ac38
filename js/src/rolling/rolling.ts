import type { SignalOptions } from '../config/signals.js';
import type { CommonOptions, Interpolation } from '../config/stat-options.js';
import type { ColumnOf } from '../input/columns.js';
import type { Duration } from '../input/duration.js';
import type { Key } from '../input/key.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { Trait } from '../stats/catalog.js';
import type { NumericStat } from '../stats/types.js';
import { rollByBlocks, suitsBlocks } from './by-blocks.js';
import { rollByRows } from './by-rows.js';
import { checkOrder, gather, groupRows, type Groups } from './groups.js';
import { type Job, parseJob } from './job.js';
import { withoutLateReadings } from './late-readings.js';

export interface RollingOptions<S extends NumericStat = NumericStat> extends CommonOptions, SignalOptions {
  stats: readonly S[];
  /** Each window has the last `size` rows. */
  size?: number;
  /** Each window has the rows in `(time - duration, time]`, up to its own. It needs `times`. */
  duration?: Duration;
  times?: ColumnOf<Time>;
  /** The other side of each pair. */
  y?: ColumnOf<Value>;
  /** A key for each row. A window has only the rows of its own key. */
  by?: ColumnOf<Key>;
  /** A window with fewer values gives NaN. Default 0. */
  minCount?: number;
  /** Puts each row in the middle of its window, not at its end. */
  center?: boolean;
  /** Which ends of a window are in it, as in pandas. Default `'right'`. */
  closed?: 'right' | 'left' | 'both' | 'neither';
  /** For exact quantiles that fall between two values. Default `'linear'`. */
  interpolation?: Interpolation;
  /** Arrays to write the results into, each as long as the values. */
  out?: { [Name in NoInfer<S>]?: Float64Array };
}

/** The order in which the rows are worked through. */
function arrange(job: Job): Groups {
  const groups = job.by ? groupRows(job.by) : { ends: [job.values.numbers.length] };
  if (!job.times || (job.ordered && !job.fields.counter)) return groups;
  const times = gather(job.times, groups);
  if (!job.ordered) checkOrder(times, groups);
  return job.fields.counter ? withoutLateReadings(job, times, groups) : groups;
}

/** A column for each statistic, whose row i is what a SlidingWindow would read after row i. */
export function rolling<S extends NumericStat>(
  values: ColumnOf<Value>,
  options: RollingOptions<S>,
): { [Name in S]: Float64Array } {
  const job = parseJob(values, options);
  if (job.values.numbers.length > 0) {
    const groups = arrange(job);
    const kernels = suitsBlocks(job, groups) ? job.outputs.filter((output) => output.traits & Trait.hasKernel) : [];
    const others = job.outputs.filter((output) => !kernels.includes(output));
    if (others.length > 0) rollByRows(job, others, groups);
    if (kernels.length > 0) rollByBlocks(job, kernels, groups);
  }
  return Object.fromEntries(job.outputs.map(({ name, results }) => [name, results])) as { [Name in S]: Float64Array };
}
