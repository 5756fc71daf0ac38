import { inMilliseconds, showLength } from '../input/calendar-unit.js';
import type { Stream } from './stream.js';

/** What `console.log` calls, in Node.js, Deno and Bun. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

const LENGTHS = ['duration', 'step', 'gap', 'partition', 'retain'];
const SHOWN = ['measures', 'stats', 'dimensions', 'size', ...LENGTHS, 'decay', 'tiers', 'timeZone', 'counter'];

/** It reads no clock and runs no listener. */
export function inspect({ config, keys, clock, isDisposed }: Stream, format: (summary: object) => string): string {
  const { className, stored, tiers, followsTime } = config;
  if (isDisposed) return `${className} { disposed }`;
  const summary: Record<string, unknown> = {};
  for (const name of SHOWN) {
    const value = stored[name];
    if (value !== undefined)
      summary[name] = LENGTHS.includes(name) ? showLength(inMilliseconds(value as number)) : value;
  }
  if (tiers.length > 0) summary.tiers = Object.fromEntries(tiers.map((it) => [it.unit, it.keep].map(showLength)));
  if (keys) summary.keys = keys.size;
  if (followsTime && clock.now > -Infinity) summary.now = config.spanIsText ? new Date(clock.now) : clock.now;
  return `${className} ${format(summary)}`;
}
