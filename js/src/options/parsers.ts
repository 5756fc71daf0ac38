// The parsers that are too long to stand in the table.
import { rangeError, show, typeError } from '../errors.js';
import { parseTime } from '../input/time.js';
import { checkNotAbbreviation, rulesOf, type ZoneRules } from '../input/zone-rules.js';
import { Zone } from '../input/zone.js';
import { LIMITS } from '../limits.js';
import type { Context } from './entry.js';
import type { ClockOption } from './table.js';

export function invalidOption(message: string): Error {
  return rangeError('WINDROW_INVALID_OPTION', message);
}

export function parseAccuracy(input: unknown): number {
  if (typeof input === 'number' && input >= 0.0001 && input <= 0.5) return input;
  throw invalidOption(`accuracy must be a number from 0.0001 to 0.5; got ${show(input)}.`);
}

export function parseClock(input: unknown): ClockOption {
  if (input === 'event' || input === 'live' || input === 'key' || typeof input === 'function')
    return input as ClockOption;
  throw invalidOption(
    `clock must be 'event', 'live', 'key' or a function that gives milliseconds; got ${show(input)}.`,
  );
}

export function parseDimensions(input: unknown): string[] {
  const names: unknown[] = Array.isArray(input) ? Array.from(input.slice(0, LIMITS.dimensions + 1)) : [];
  if (names.length > LIMITS.dimensions)
    throw rangeError('WINDROW_LIMIT', `There are at most ${LIMITS.dimensions} dimensions.`);
  const unfit = names.findIndex(
    (name, i) => typeof name !== 'string' || name === '__proto__' || names.indexOf(name) < i,
  );
  if (names.length > 0 && unfit < 0) return names as string[];
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `dimensions must be one or more different names of fields, like ['route', 'status']; got ${show(unfit < 0 ? input : names[unfit])}.`,
  );
}

export interface TimeZone {
  /** As it was given. */
  name: string;
  /** Absent for UTC. */
  rules?: ZoneRules;
}

export function parseTimeZone(input: unknown, { isStored }: Context): TimeZone {
  if (!isStored) checkNotAbbreviation(input);
  const rules = rulesOf(input);
  return { name: input as string, rules: rules.name === 'UTC' ? undefined : rules };
}

/** Panes and partitions are numbered from the epoch, and their numbers must stay exact. */
export function timeLimitFor(cellWidth: number): number {
  return Math.min(LIMITS.time, cellWidth * 2 ** 51 * 0.99);
}

export function parseOrigin(input: unknown, { earlier }: Context): number | undefined {
  const { step, partition = 1, timeZone } = earlier as { step?: number; partition?: number; timeZone?: TimeZone };
  const edge = parseTime(
    input,
    'ms',
    timeLimitFor(step ?? partition),
    timeZone?.rules && new Zone(timeZone.rules, 0, 0),
  );
  if (!step) return edge;
  // One grid gets one origin, whichever of its edges was named, so that windows on it merge.
  return (Number.isInteger(step) ? edge - Math.floor(edge / step) * step : edge) || undefined;
}
