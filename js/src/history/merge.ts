import { checkMergeable, type HistoryConfig } from '../config/history.js';
import { native, receiveNumbers, withCopyInModule } from '../engine/module.js';
import { rangeError, show, typeError } from '../errors.js';
import { type Aggregator, coreOf } from '../stream/aggregator.js';
import type { Core } from '../stream/core.js';
import { type Keys, tooManyKeys } from '../stream/keys.js';

/** Cells that were cut by other offsets would fall across our edges. */
function checkSameOffsets(core: Core, other: Core): void {
  const [ours, theirs] = [core.config.zone, other.config.zone];
  if (!ours || !theirs || (ours.followsRules && theirs.followsRules)) return;
  const { now } = other.clock.state;
  const from = Math.max(native().earliest(other.alive()), now - theirs.back);
  if (from > now || ours.transitionsIn(from, now + 1).join() === theirs.transitionsIn(from, now + 1).join()) return;
  throw rangeError(
    'WINDROW_OPTIONS_DIFFER',
    `The histories' cells do not line up: one was saved when the rules of its timeZone, ${ours.rules.name}, were others.`,
  );
}

/** Keys that will have expired at the later `now` do not count toward `maxKeys`. */
function checkKeyCount(core: Core, other: Core, keys: Keys, slots: Uint32Array, added: readonly number[]): void {
  if (keys.size <= keys.max) return;
  const now = Math.max(core.alive().now(), other.alive().now());
  const expiringIn = (it: Core): Float64Array => receiveNumbers(() => it.alive().sendForgottenAt(now));
  const [ours, theirs] = [new Set([...expiringIn(core), ...added]), new Set(expiringIn(other))];
  other.keys?.bySlot().forEach((key, slot) => {
    if (key !== undefined && !theirs.has(slot)) ours.delete(slots[slot]);
  });
  if (keys.size - ours.size > keys.max) throw tooManyKeys(keys.max);
}

/** Adds the drawers of a history that may differ in how long it keeps them, and leaves the clock alone. */
export function absorb(core: Core, other: Core): void {
  const [theirs, ours] = [other.alive(), core.alive()];
  const { keys } = core;
  const added: number[] = [];
  core.config.zone?.cover(ours, Math.max(ours.now(), theirs.now()));
  try {
    const slots = keys?.slotsOf(other.keys?.bySlot() ?? [], added) ?? Uint32Array.of(0);
    if (keys) checkKeyCount(core, other, keys, slots, added);
    withCopyInModule(new Uint8Array(slots.buffer), (copy) => ours.merge(theirs, copy, keys?.slotCount ?? 1));
  } catch (error) {
    for (const slot of added.reverse()) keys?.release(slot);
    throw error;
  }
  core.releaseForgotten();
}

export function merge(into: Aggregator, from: unknown): void {
  const core = coreOf(into) as Core;
  const other = coreOf(from);
  const { className } = core.config;
  if (other?.config.className !== className) {
    const got = other ? `a ${other.config.className}` : show(from);
    throw typeError('WINDROW_INVALID_ARGUMENT', `A ${className} merges only with another; got ${got}.`);
  }
  checkMergeable(core.config as HistoryConfig, other.config as HistoryConfig);
  checkSameOffsets(core, other);
  const ours = core.current();
  absorb(core, other);
  const { clock } = core;
  clock.state.ahead += other.clock.state.ahead;
  if (other.clock.state.turnedLive) clock.turnLive();
  if (ours.now() > clock.state.now) clock.reach(ours.now());
}
