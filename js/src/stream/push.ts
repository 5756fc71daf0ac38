import { check, perEvent } from '../engine/module.js';
import { typeError } from '../errors.js';
import { checkArray, parseColumn, parseKeys, parseTimes } from '../input/columns.js';
import { type Key, parseKey } from '../input/key.js';
import type { TimeUnit } from '../input/time.js';
import { parseValue } from '../input/value.js';
import { type Batch, batchOf } from './batch.js';
import type { Core } from './core.js';
import { NO_SLOT } from './keys.js';
import { pushBatch } from './push-batch.js';

/** Stands for the `y` of a call that has none. */
export const NO_Y: unique symbol = Symbol();

// The gaps that `pushOne` takes and the outcomes that it gives (cpp/bindings/per_event.cpp).
const VALUE_MISSING = 1;
const Y_MISSING = 2;
const NOT_TAKEN = 0;
const KEYS_FORGOTTEN = 2;

function needsPairs(call: string): Error {
  return typeError('WINDROW_INVALID_ARGUMENT', `The stats include statistics of pairs, which need a y. Use ${call}.`);
}

/** Takes in one parsed event, or throws and changes nothing. `time` is NaN if it has none. */
export function pushParsed(core: Core, key: Key, value: number | null, y: number | null, time: number): void {
  const { clock, keys } = core;
  if (core.canStage && value !== null && (value === value || core.config.statOptions.nan !== 'skip')) {
    // A caller's NaN could have the very bits that mark a missing value.
    core.stage.push(core.alive(), value === value ? value : NaN);
    return;
  }
  core.current();
  const isStamped = Number.isNaN(time);
  const slot = keys ? keys.slotOf(key) : 0;
  const newKeys = slot === NO_SLOT ? keys : undefined;
  if ((newKeys && newKeys.size >= newKeys.max) || !(isStamped || clock.isOrdinary(time))) {
    pushBatch(core, batchOf([{ key, value, y, time }]));
    return;
  }
  const at = isStamped ? clock.stamp() : time;
  if (at > clock.state.now || isStamped) core.config.zone?.cover(core.alive(), at);
  const gaps = (value === null ? VALUE_MISSING : 0) | (y === null ? Y_MISSING : 0);
  let outcome: number;
  while (
    (outcome = perEvent._pushOne(core.address, newKeys?.nextSlot ?? slot, value ?? 0, at, y ?? 0, gaps)) === NOT_TAKEN
  ) {
    check();
    core.closeSteps(at);
  }
  newKeys?.add(key);
  clock.accept(at, isStamped);
  if (outcome === KEYS_FORGOTTEN) core.releaseForgotten();
}

/** The short cut for a full window of quantiles. Gives whether it took the value. */
export function slideSorted({ slidesSorted }: Core, value: unknown): boolean {
  if (slidesSorted === 0 || typeof value !== 'number' || value !== value) return false;
  return perEvent._slideSorted(slidesSorted, value) !== 0;
}

/**
 * `push` for a number, a known key and a clock that has nothing to decide. It is small enough to be inlined, so that
 * the numbers are never boxed. Gives whether it took the event.
 */
export function pushPlainly(core: Core, key: Key, value: unknown, time: unknown): boolean {
  const { clock, keys } = core;
  if (!core.takesPlainly || typeof value !== 'number') return false;
  const at = clock.plainTime(time);
  const slot = keys === undefined ? 0 : keys.slotOf(key);
  if (at !== at || slot === NO_SLOT) return false;
  const { zone } = core.config;
  if (zone !== undefined && !(at >= zone.from && at < zone.to)) return false;
  const outcome = perEvent._pushOne(core.address, slot, value, at, 0, Y_MISSING);
  if (outcome === NOT_TAKEN) check();
  clock.accept(at, time === undefined);
  if (outcome === KEYS_FORGOTTEN) core.releaseForgotten();
  return true;
}

export function push(core: Core, key: unknown, value: unknown, y: unknown, time: unknown): void {
  core.alive();
  if (y === NO_Y && core.takesPairs) throw needsPairs('pushPair');
  if (core.items.needsSweep) core.sweepItems();
  pushParsed(
    core,
    core.keys ? parseKey(key) : 0,
    typeof value === 'number' && !core.items.isExact ? value : core.items.parse(value),
    y === NO_Y ? null : parseValue(y),
    time === undefined ? NaN : core.parseTime(time),
  );
  core.finish(undefined);
}

export function parseBatch(
  core: Core,
  keys: unknown,
  values: unknown,
  ys: unknown,
  times: unknown,
  unit: TimeUnit,
): Batch {
  core.alive();
  if (ys === NO_Y && core.takesPairs) throw needsPairs('pushPairs');
  if (core.items.needsSweep) core.sweepItems();
  const name = ys === NO_Y ? 'values' : 'xs';
  const column = parseColumn(checkArray(values, name), name, core.items.parse, core.items.isExact);
  const { length } = column.numbers;
  return {
    keys: core.keys && parseKeys(checkArray(keys, 'keys', length), 'keys'),
    values: column,
    ys: ys === NO_Y ? undefined : parseColumn(checkArray(ys, 'ys', length), 'ys', parseValue),
    times:
      times === undefined
        ? undefined
        : parseTimes(checkArray(times, 'times', length), unit, core.config.timeLimit, true, core.config.zone),
  };
}

export function pushMany(core: Core, keys: unknown, values: unknown, ys: unknown, times: unknown): void {
  pushBatch(core, parseBatch(core, keys, values, ys, times, core.config.statOptions.timeUnit));
  core.finish(undefined);
}
