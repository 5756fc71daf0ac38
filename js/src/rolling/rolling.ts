import type { OptionsOf } from '../options/parse.js';
import type { ColumnOf } from '../input/columns.js';
import type { Key } from '../input/key.js';
import { refuseExtra } from '../input/options.js';
import type { Time } from '../input/time.js';
import type { Value } from '../input/value.js';
import { Trait } from '../stats/catalog.js';
import type { NumericStat } from '../stats/types.js';
import { rollByBlocks, suitsBlocks } from './by-blocks.js';
import { rollByRows } from './by-rows.js';
import { checkOrder, gather, groupRows, type Groups } from './groups.js';
import { type Job, parseJob } from './job.js';

export interface RollingOptions<S extends NumericStat = NumericStat> extends OptionsOf<'rolling'> {
  stats: readonly S[];
  /** A time for each row, which a `duration` needs. */
  times?: ColumnOf<Time>;
  /** The other side of each pair. */
  y?: ColumnOf<Value>;
  /** A key for each row. A window has only the rows of its own key. */
  by?: ColumnOf<Key>;
  /** Arrays to write the results into, each as long as the values. */
  out?: { [Name in NoInfer<S>]?: Float64Array };
}

/** The order in which the rows are worked through. */
function arrange(job: Job): Groups {
  const groups = job.by ? groupRows(job.by) : { ends: [job.values.numbers.length] };
  if (job.times && !job.ordered) checkOrder(gather(job.times, groups), groups);
  return groups;
}

/** A column for each statistic, whose row i is what a SlidingWindow would read after row i. */
export function rolling<S extends NumericStat>(
  values: ColumnOf<Value>,
  options: RollingOptions<S>,
  ...extra: []
): { [Name in S]: Float64Array } {
  refuseExtra(extra, 'rolling(values, options)', 'Give all options in one object.');
  const job = parseJob(values, options);
  if (job.values.numbers.length > 0) {
    const groups = arrange(job);
    const kernels = suitsBlocks(job, groups) ? job.outputs.filter((output) => output.traits & Trait().hasKernel) : [];
    const others = job.outputs.filter((output) => !kernels.includes(output));
    if (others.length > 0) rollByRows(job, others, groups);
    if (kernels.length > 0) rollByBlocks(job, kernels, groups);
  }
  return Object.fromEntries(job.outputs.map(({ name, results }) => [name, results])) as { [Name in S]: Float64Array };
}
