import { doublesAt } from '../bridge/cells.js';
import { check, native, using } from '../bridge/module.js';
import { gatherInto, type Groups, scatterInto, ungroup } from './groups.js';
import { type Job, type Output, settingsFor } from './job.js';

/** Past this, the kernels' scratch memory outweighs their speed. */
const LONGEST_WINDOW = 2 ** 21;
/** With fewer rows in the average group, the calls for each group cost more than the kernels save. */
const FEWEST_IN_GROUP = 128;

export function suitsBlocks({ settings, values, lows }: Job, { ends }: Groups): boolean {
  const { size, duration, centered, closedLeft, closedRight, skipsNaN } = settings;
  const { length } = values.numbers;
  if (!size || duration || centered || closedLeft || !closedRight || lows || values.missing) return false;
  if (Math.min(size, length) > LONGEST_WINDOW || (ends.length > 1 && length < FEWEST_IN_GROUP * ends.length))
    return false;
  return !skipsNaN || !values.numbers.includes(NaN);
}

/** Runs the SIMD kernels on each group, copying it through the module in pieces that stay in the cache. */
export function rollByBlocks(job: Job, given: readonly Output[], groups: Groups): void {
  const { positions, ends } = groups;
  const longest = ends.reduce((most, end, group) => Math.max(most, end - (group > 0 ? ends[group - 1] : 0)), 0);
  const size = Math.min(job.settings.size, longest);
  const { minCount } = job.settings;
  const tooFew = minCount > size ? longest : minCount - 1;
  // In the catalog's order, a kernel can build on the one before it.
  const outputs = [...given].sort((a, b) => a.id - b.id);
  const spareLength = positions?.length ?? 0;
  using(native().makeBlockRunner({ ...settingsFor(job, outputs), size }, longest, spareLength), (runner) => {
    const [capacity, values, results, spareAt] = [runner.capacity(), runner.values(), runner.results(), runner.spare()];
    const spare = (): Float64Array => doublesAt(spareAt, spareLength);
    // Grouped values borrow the first output's array, whose own results wait in the module meanwhile.
    const numbers = positions ? outputs[0].results : job.values.numbers;
    if (positions) gatherInto(numbers, job.values.numbers, groups);
    let done = 0;
    for (const end of ends) {
      const start = done;
      while (done < end) {
        const from = Math.max(done - size, start);
        const to = Math.min(from + capacity, end);
        doublesAt(values, to - from).set(numbers.subarray(from, to));
        runner.start(to - from, done === start);
        for (let i = 0; i < outputs.length; i++) {
          runner.run(i);
          check();
          const target = positions && i === 0 ? spare() : outputs[i].results;
          target.set(doublesAt(results, to - from).subarray(done - from), done);
          if (done < start + tooFew) target.fill(NaN, done, Math.min(start + tooFew, to));
        }
        done = to;
      }
    }
    if (!positions) return;
    scatterInto(outputs[0].results, spare(), positions);
    for (const output of outputs.slice(1)) ungroup(output.results, positions, spare());
  });
}
