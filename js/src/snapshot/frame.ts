import type { Config } from '../options/config.js';
import type { Engine } from '../bridge/engine.js';
import { DAY } from '../input/calendar-unit.js';
import type { StoredOffsets } from '../input/zone.js';
import { LIMITS } from '../limits.js';
import { damaged } from './envelope.js';

/** What a snapshot's header needs, beyond the options and `now`, to say where a history's drawers lie. */
export interface StoredFrame {
  offsets?: StoredOffsets;
  /** What a shorter keep had already discarded or merged. */
  inherited?: number[];
}

/** `undefined` if there is nothing to store. */
export function storeFrame(engine: Engine, config: Config, now: number): StoredFrame | undefined {
  const frame: StoredFrame = {};
  const inherited = [...engine.inherited()];
  if (inherited.some(Number.isFinite)) frame.inherited = inherited;
  const { zone, tiers } = config;
  if (zone && tiers.length > 0 && now > -Infinity) {
    zone.cover(engine, now);
    const until = engine.drawerAt(now, now).to;
    frame.offsets = { transitions: zone.transitionsIn(Math.floor(now - zone.back), until), until };
  }
  return frame.inherited || frame.offsets ? frame : undefined;
}

const MOST_TRANSITIONS = 8 * LIMITS.calendarYears;

function areOffsets({ transitions, until }: StoredOffsets, now: number, back: number): boolean {
  if (!Array.isArray(transitions) || !(transitions.length > 0 && transitions.length <= MOST_TRANSITIONS)) return false;
  const isTransition = (it: unknown, i: number): boolean =>
    Array.isArray(it) &&
    it.length === 2 &&
    it.every(Number.isInteger) &&
    Math.abs(it[1] as number) < DAY &&
    it[0] > (i === 0 ? now - back - 2 : transitions[i - 1][0]);
  return transitions.every(isTransition) && Number.isInteger(until) && until > now && until < now + 400 * DAY;
}

/** Into a new stream, before its state. The frame comes from a header, and may be anything. */
export function loadFrame(engine: Engine, { zone }: Config, stored: unknown, now: number): void {
  const { offsets, inherited = [] } = (stored ?? {}) as StoredFrame;
  const isPast = (time: unknown): boolean => typeof time === 'number' && time <= now;
  const isPossible = Array.isArray(inherited) && inherited.length <= LIMITS.tiers && inherited.every(isPast);
  if (!isPossible || (offsets && !(zone && areOffsets(offsets, now, zone.back)))) {
    throw damaged('its frame is not a possible one.');
  }
  if (offsets) zone?.keep(offsets);
  zone?.cover(engine, now);
  inherited.forEach((time, i) => engine.handle.setInherited(i, time));
}
