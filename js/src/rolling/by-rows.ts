import { sendSettings } from '../options/send.js';
import { type Address, check, heap, native, using } from '../engine/module.js';
import type { Column, Numbers } from '../input/columns.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { gatherInto, groupedLength, type Groups, ungroup } from './groups.js';
import { type Job, type Output, settingsFor } from './job.js';

/** The arguments of `Roller::input`. */
const Input = { values: 0, times: 1, ys: 2, groupEnds: 3, missingBits: 4 };

function viewOf(roller: Address, input: number, groups: Groups): Float64Array {
  return new Float64Array(heap.f64.buffer, native().rollerInput(roller, input), groupedLength(groups));
}

function sendColumn(roller: Address, input: number, { numbers, missing }: Column, groups: Groups): void {
  const column = viewOf(roller, input, groups);
  if (!missing) return gatherInto(column, numbers, groups);
  // The bits go as two words, since an engine may change a NaN that passes as a number.
  const words = new Uint32Array(column.buffer, column.byteOffset, 2 * column.length);
  const [low, high] = new Uint32Array(column.buffer, native().rollerInput(roller, Input.missingBits), 2);
  const { positions } = groups;
  for (let row = numbers.length - 1; row >= 0; row--) {
    const position = positions ? positions[row] : row;
    if (missing[row]) {
      words[2 * position] = low;
      words[2 * position + 1] = high;
    } else {
      column[position] = numbers[row];
    }
  }
}

function rowNumbers(length: number): Numbers {
  const numbers = new Float64Array(length);
  for (let row = 0; row < length; row++) numbers[row] = row;
  return numbers;
}

/** Gives every statistic, under every option. All rows go into the module, and results come back in batches. */
export function rollByRows(job: Job, outputs: readonly Output[], groups: Groups): void {
  const { values, ys } = job;
  const { duration, halfLife, staleAfter } = job.settings;
  const length = groupedLength(groups);
  const needsTimes = duration > 0 || halfLife > 0 || staleAfter < Infinity || anyHas(outputs, Trait.takesTimes);
  const settings = sendSettings(settingsFor(job, outputs));
  using(native().makeRoller(settings, length, groups.ends.length, needsTimes), native().deleteRoller, (roller) => {
    sendColumn(roller, Input.values, values, groups);
    if (ys) sendColumn(roller, Input.ys, ys, groups);
    if (needsTimes)
      sendColumn(roller, Input.times, { numbers: job.times ?? rowNumbers(values.numbers.length) }, groups);
    heap.u32.set(groups.ends, native().rollerInput(roller, Input.groupEnds) >>> 2);
    native().startRoller(roller);
    const batch = native().rowsAtOnce(roller);
    const columns = outputs.map((_, i) => native().rollerResults(roller, i) >>> 3);
    for (let from = 0; from < length; from += batch) {
      const count = Math.min(batch, length - from);
      native().roll(roller, count);
      check();
      columns.forEach((at, i) => outputs[i].results.set(heap.f64.subarray(at, at + count), from));
    }
    // The module's copy of the values has now served.
    const { positions } = groups;
    if (positions) for (const { results } of outputs) ungroup(results, positions, viewOf(roller, Input.values, groups));
  });
}
