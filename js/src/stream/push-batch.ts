import { sendRows } from '../engine/exchange.js';
import { check, checked, exchange, heap, receiveNumbers } from '../engine/module.js';
import type { Stream } from '../generated/module.js';
import { type Batch, tailOf } from './batch.js';
import type { Core } from './core.js';
import { type Keys, tooManyKeys } from './keys.js';

/** Zero between calls. */
let eventsBySlot = new Uint32Array(0);

function roomForKeys(stream: Stream, keys: Keys, slots: Uint32Array, ordered: boolean): number {
  if (eventsBySlot.length < keys.slotCount) eventsBySlot = new Uint32Array(Math.ceil(keys.slotCount * 1.5));
  const counts = eventsBySlot;
  for (let i = 0; i < slots.length; i++) counts[slots[i]]++;
  let bytes = 0;
  for (let i = 0; i < slots.length; i++) {
    const slot = slots[i];
    if (counts[slot] === 0) continue;
    bytes += stream.roomFor(slot, counts[slot], ordered);
    counts[slot] = 0;
  }
  return checked(bytes);
}

/** Keys that will have expired by the end of the batch do not count toward `maxKeys`. */
function checkKeyCount(core: Core, keys: Keys, batch: Batch, slots: Uint32Array, added: readonly number[]): void {
  if (keys.size <= keys.max) return;
  if (!core.config.followsTime || !batch.times) throw tooManyKeys(keys.max);
  const stream = core.alive();
  const { now } = core.clock.state;
  const expiring = new Set([...receiveNumbers(() => stream.sendForgottenAt(now)), ...added]);
  batch.times.numbers.forEach((time, i) => {
    if (expiring.has(slots[i]) && !stream.forgetsAt(time, now)) expiring.delete(slots[i]);
  });
  if (keys.size - expiring.size > keys.max) throw tooManyKeys(keys.max);
}

function send(core: Core, batch: Batch, slots: Uint32Array | undefined): void {
  const stream = core.alive();
  const times = core.needsTimes ? batch.times?.numbers : undefined;
  sendRows({ values: batch.values, ys: core.takesPairs ? batch.ys : undefined, times }, (from, to) => {
    if (slots) heap.u32.set(slots.subarray(from, to), exchange.slots);
    for (let taken = 0; (taken = checked(stream.push(taken, to - from))) < to - from;) {
      core.closeSteps(heap.f64[exchange.times + taken]);
    }
  });
}

/** Takes in all of a batch, or throws and changes nothing. */
export function pushBatch(core: Core, given: Batch): void {
  const stream = core.current();
  if (given.values.numbers.length === 0) return;
  const { clock, keys, config } = core;
  const before = { ...clock.state };
  const added: number[] = [];
  let batch = given;
  let slots: Uint32Array | undefined;
  try {
    if (core.needsTimes) batch = clock.admit(batch);
    const { length } = batch.values.numbers;
    const ordered = !batch.times || (batch.times.ordered && batch.times.numbers[0] >= before.now);
    config.zone?.cover(stream, Math.max(before.now, batch.times?.numbers[0] ?? before.now), clock.state.now);
    if (keys) {
      slots = keys.slotsOf(batch.keys ?? [], added);
      checkKeyCount(core, keys, batch, slots, added);
      stream.secure(roomForKeys(stream, keys, slots, ordered), keys.slotCount);
    } else {
      // What the batch itself would push out again need not go in.
      const { size } = config.fields;
      if (size && length > size && !config.followsTime) batch = tailOf(batch, length - size);
      stream.secure(checked(stream.roomFor(0, batch.values.numbers.length, ordered)), 1);
    }
    check();
  } catch (error) {
    clock.load(before);
    for (const slot of added.reverse()) keys?.release(slot);
    throw error;
  }
  send(core, batch, slots);
  core.releaseForgotten();
}
