import type { HistoryConfig } from '../config/history.js';
import { receivePieces } from '../engine/module.js';
import type { Core } from '../stream/core.js';
import { seal } from './envelope.js';
import { storeFrame } from './frame.js';
import type { Header } from './header.js';

/** It reads no clock, so it closes no step: the restored object will, when it catches up. */
export function writeSnapshot(core: Core): Uint8Array<ArrayBuffer> {
  // A refused call may have left steps that its clock closed, which a snapshot has no place for.
  core.finish(undefined);
  const stream = core.flushed();
  if (core.items.isExact) core.sweepItems();
  const header: Header = {
    class: core.config.className,
    options: core.config.stored,
    // A function's reading means nothing to whichever clock follows it.
    clock: { ...core.clock.state, ...(typeof core.config.clock === 'function' && { reading: -Infinity }) },
    keys: core.keys?.bySlot().filter((key) => key !== undefined) ?? [],
    items: core.items.entries(),
    frame: 'tiers' in core.config ? storeFrame(stream, core.config as HistoryConfig, core.clock.state.now) : undefined,
  };
  return seal(
    header,
    receivePieces(() => stream.sendState()),
  );
}
