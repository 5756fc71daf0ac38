import { parseTime } from '../input/time.js';
import type { Intake, IntakeBatch } from '../intake.js';
import type { Core } from './core.js';
import { NO_Y, parseBatch, pushParsed } from './push.js';
import { pushBatch } from './push-batch.js';

/** Below this, setting up a batch costs more than it saves. */
const WORTH_A_BATCH = 48;

function tryWhole(core: Core, { length, keys, values, ys, times }: IntakeBatch): boolean {
  const cut = <T>(array: T[]): T[] => (array.length === length ? array : array.slice(0, length));
  try {
    pushBatch(core, parseBatch(core, cut(keys), cut(values), core.takesPairs ? cut(ys) : NO_Y, cut(times), 'ms'));
    return true;
  } catch {
    // Nothing has changed, and going one by one will find the events to blame.
    return false;
  }
}

function pushEach(core: Core, batch: IntakeBatch, onRefused: (index: number, error: unknown) => void): void {
  const { items, config } = core;
  for (let i = 0; i < batch.length; i++) {
    try {
      if (items.needsSweep) core.sweepItems();
      const time = batch.times[i] === undefined ? NaN : parseTime(batch.times[i], 'ms', config.timeLimit);
      const y = core.takesPairs ? batch.ys[i] : null;
      pushParsed(core, core.keys ? (batch.keys[i] as never) : 0, items.parse(batch.values[i]), y, time);
    } catch (error) {
      onRefused(i, error);
    }
  }
}

export function intakeOf(core: Core): Intake {
  return {
    keyed: core.keys !== undefined,
    pairs: core.takesPairs,
    items: core.items.takesText,
    timeUnit: core.config.statOptions.timeUnit,
    zone: core.config.zone,
    preferLiveClock() {
      core.clock.turnLive();
    },
    push(batch, onRefused) {
      if (batch.length < WORTH_A_BATCH || !tryWhole(core, batch)) pushEach(core, batch, onRefused);
      core.finish(undefined);
    },
  };
}
