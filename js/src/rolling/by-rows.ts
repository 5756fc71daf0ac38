import { sendRows } from '../engine/exchange.js';
import { check, checked, heap, native, using } from '../engine/module.js';
import { settingsFor } from '../config/settings.js';
import type { Numbers } from '../input/columns.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { gather, type Groups, ungroup } from './groups.js';
import type { Job, Output } from './job.js';

function rowNumbers(length: number, { positions }: Groups): Float64Array {
  const numbers = new Float64Array(length);
  for (let row = 0; row < length; row++) numbers[positions ? positions[row] : row] = row;
  return numbers;
}

/** Slides a window along the rows, for every statistic and option. `times` must have been gathered. */
export function rollByRows(job: Job, outputs: readonly Output[], groups: Groups, times: Numbers | undefined): void {
  const { length } = job.values.numbers;
  const { positions, ends } = groups;
  const needsTimes = job.fields.duration > 0 || anyHas(outputs, Trait.takesTimes);
  const input = {
    values: gather(job.values, groups),
    ys: job.ys && gather(job.ys, groups),
    times: needsTimes ? (times ?? rowNumbers(length, groups)) : undefined,
  };
  using(native().makeRoller(settingsFor(outputs, job.statOptions, job.fields)), (roller) => {
    sendRows(input, (from, to) => {
      roller.add(to - from);
      check();
    });
    for (const end of ends) roller.endGroupAt(end);
    check();
    const stride = roller.rowsAtOnce();
    for (let from = 0; from < length; from += stride) {
      const count = Math.min(stride, length - from);
      let at = checked(roller.roll(count)) >>> 3;
      const { f64 } = heap;
      for (const { results } of outputs) {
        results.set(f64.subarray(at, at + count), from);
        at += stride;
      }
    }
  });
  // Grouping made a copy of the values, which has now served.
  if (positions) for (const { results } of outputs) ungroup(results, positions, input.values.numbers);
}
