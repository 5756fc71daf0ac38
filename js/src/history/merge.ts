import { checkMergeable } from '../config/history.js';
import { withCopyInModule } from '../engine/module.js';
import { show, typeError } from '../errors.js';
import { type Aggregator, coreOf } from '../stream/aggregator.js';
import type { Core } from '../stream/core.js';
import { tooManyKeys } from '../stream/keys.js';

export function merge(into: Aggregator, from: unknown): void {
  const core = coreOf(into) as Core;
  const other = coreOf(from);
  const { className } = core.config;
  if (other?.config.className !== className) {
    const got = other ? `a ${other.config.className}` : show(from);
    throw typeError('WINDROW_INVALID_ARGUMENT', `A ${className} merges only with another; got ${got}.`);
  }
  checkMergeable(core.config, other.config);
  core.current();
  const [theirs, ours] = [other.alive(), core.alive()];
  const { keys, clock } = core;
  const added: number[] = [];
  try {
    const slots = keys?.slotsOf(other.keys?.bySlot() ?? [], added) ?? Uint32Array.of(0);
    if (keys && keys.size > keys.max) throw tooManyKeys(keys.max);
    withCopyInModule(new Uint8Array(slots.buffer), (copy) => ours.merge(theirs, copy, keys?.slotCount ?? 1));
  } catch (error) {
    for (const slot of added.reverse()) keys?.release(slot);
    throw error;
  }
  clock.state.ahead += other.clock.state.ahead;
  if (other.clock.state.turnedLive) clock.turnLive();
  if (ours.now() > clock.state.now) clock.reach(ours.now());
  core.releaseForgotten();
}
