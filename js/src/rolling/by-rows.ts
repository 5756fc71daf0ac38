import { doublesAt, setMissing, wordsAt } from '../bridge/cells.js';
import { check, checked, native, using } from '../bridge/module.js';
import type { Column, Numbers } from '../input/columns.js';
import { anyHas, Trait } from '../stats/catalog.js';
import { gatherInto, type Groups, ungroup } from './groups.js';
import { type Job, type Output, settingsFor } from './job.js';

function sendColumn(address: number, { numbers, missing }: Column, groups: Groups): void {
  const column = doublesAt(address, numbers.length);
  gatherInto(column, numbers, groups);
  missing?.forEach((isMissing, row) => isMissing && setMissing(column, groups.positions?.[row] ?? row));
}

function rowNumbers(length: number): Numbers {
  const numbers = new Float64Array(length);
  for (let row = 0; row < length; row++) numbers[row] = row;
  return numbers;
}

/** Gives every statistic, under every option. All rows go into the module, and results come back in batches. */
export function rollByRows(job: Job, outputs: readonly Output[], groups: Groups): void {
  const { values, ys, lows, times } = job;
  const { length } = values.numbers;
  const needsTimes =
    (times !== undefined && (lows !== undefined || job.settings.duration + job.settings.halfLife > 0)) ||
    job.settings.staleAfter < Infinity ||
    anyHas(outputs, Trait().takesTimes);
  using(native().makeRoller(settingsFor(job, outputs), length, groups.ends.length, needsTimes), (roller) => {
    sendColumn(roller.values(), values, groups);
    if (ys && roller.ys() !== 0) sendColumn(roller.ys(), ys, groups);
    if (lows) sendColumn(roller.lows(), lows, groups);
    if (needsTimes) sendColumn(roller.times(), { numbers: times ?? rowNumbers(length) }, groups);
    wordsAt(roller.groupEnds(), groups.ends.length).set(groups.ends);
    const rolled = checked(roller.start());
    const batch = roller.rowsAtOnce();
    const addresses = outputs.map((_, i) => roller.results(i));
    for (let from = 0; from < rolled; from += batch) {
      const count = Math.min(batch, rolled - from);
      roller.roll(count);
      check();
      addresses.forEach((address, i) => outputs[i].results.set(doublesAt(address, count), from));
    }
    let { positions } = groups;
    if (rolled < length) {
      const resultRows = wordsAt(roller.resultRows(), length);
      positions = positions?.map((position) => resultRows[position]) ?? resultRows;
    }
    // The module's copy of the values has now served.
    if (positions) for (const { results } of outputs) ungroup(results, positions, doublesAt(roller.values(), rolled));
  });
}
