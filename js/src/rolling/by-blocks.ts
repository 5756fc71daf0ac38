import { check, heap, native, using } from '../engine/module.js';
import { settingsFor } from '../config/settings.js';
import type { Job, Output } from './job.js';

/** Past this, the kernels' scratch memory outweighs their speed. */
const LONGEST_WINDOW = 2 ** 21;

export function suitsBlocks({ fields, values, by, statOptions }: Job): boolean {
  const { size, duration, centered, closedLeft, closedRight } = fields;
  if (duration || centered || closedLeft || !closedRight || by || values.missing) return false;
  if (Math.min(size, values.numbers.length) > LONGEST_WINDOW) return false;
  return statOptions.nan !== 'skip' || !values.numbers.includes(NaN);
}

/** Runs the SIMD kernels, copying the array through the module in pieces that stay in the cache. */
export function rollByBlocks(job: Job, given: readonly Output[]): void {
  const { numbers } = job.values;
  const { length } = numbers;
  const size = Math.min(job.fields.size, length);
  // In the catalog's order, a kernel can build on the one before it.
  const outputs = [...given].sort((a, b) => a.id - b.id);
  using(native().makePiece(settingsFor(outputs, job.statOptions, { size }), length), (piece) => {
    const [capacity, values, results] = [piece.capacity(), piece.values() >>> 3, piece.results() >>> 3];
    for (let done = 0; done < length;) {
      const from = Math.max(done - size, 0);
      const to = Math.min(from + capacity, length);
      heap.f64.set(numbers.subarray(from, to), values);
      piece.start(to - from, done === 0);
      for (let i = 0; i < outputs.length; i++) {
        piece.run(i);
        check();
        outputs[i].results.set(heap.f64.subarray(results + done - from, results + to - from), done);
      }
      done = to;
    }
  });
  const { minCount } = job.fields;
  for (const { results } of outputs) results.fill(NaN, 0, minCount > size ? length : Math.max(minCount - 1, 0));
}
