import { check, exchange, heap, perEvent, receiveNumbers } from '../engine/module.js';
import { largest } from '../stats/largest.js';
import type { Frequent } from '../stats/types.js';
import type { Core } from './core.js';

function mostFrequent(core: Core, slot: number): Frequent[] {
  const { k } = core.config.statOptions;
  const counts = receiveNumbers(() => core.alive().sendMostFrequent(slot, core.listIndex, k));
  return largest(counts, k, (value) => core.items.itemOf(value)).map(([value, count]) => ({ value, count }));
}

export function getDirectly(core: Core, stat: unknown): number {
  const result = perEvent._commitAndGet(core.glider, core.stage.cursor, core.shape.indexOf(stat));
  if (result !== result) check();
  return result;
}

export function getStat(core: Core, key: unknown, stat: unknown): number | Frequent[] {
  const index = core.shape.indexOf(stat);
  const slot = core.currentSlot(key);
  if (index === core.listIndex) return core.finish(mostFrequent(core, slot));
  perEvent._readWindow(core.address, slot, index, 1);
  check();
  return core.finish(heap.f64[exchange.results]);
}

export function readStats(core: Core, key: unknown): Record<string, unknown> {
  const slot = core.currentSlot(key);
  perEvent._readWindow(core.address, slot, 0, core.shape.names.length);
  check();
  const results = core.shape.latest();
  if (core.listIndex >= 0) results[core.shape.names[core.listIndex]] = mostFrequent(core, slot);
  return core.finish(results);
}
