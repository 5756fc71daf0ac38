import { plainQuestion } from '../bridge/messages.js';
import { Rows } from '../bridge/rows.js';
import { inMilliseconds, showLength } from '../input/calendar-unit.js';
import type { Stream } from './stream.js';

const LENGTHS = ['duration', 'step', 'gap', 'partition', 'retain'];
const SHOWN = ['measures', 'stats', 'dimensions', 'size', ...LENGTHS, 'decay', 'tiers', 'timeZone', 'counter'];

function eventsIn(stream: Stream): number {
  const engine = stream.sync();
  const { numbers } = engine.ask({ ...plainQuestion([]), now: stream.expiryTime }, stream.keys?.slots() ?? [0]);
  let events = 0;
  for (const rows = new Rows(numbers, { results: 0, lists: 0 }); rows.next();) events += rows.events;
  return events;
}

/** It reads no clock and runs no listener. */
export function inspect(stream: Stream, format: (summary: object) => string): string {
  const { config, keys, clock, isDisposed } = stream;
  const { className, stored, tiers, followsTime } = config;
  if (isDisposed) return `${className} { disposed }`;
  const summary: Record<string, unknown> = {};
  for (const name of SHOWN) {
    const value = stored[name];
    if (value !== undefined)
      summary[name] = LENGTHS.includes(name) ? showLength(inMilliseconds(value as number)) : value;
  }
  if (tiers.length > 0) summary.tiers = Object.fromEntries(tiers.map((it) => [it.unit, it.keep].map(showLength)));
  summary.events = eventsIn(stream);
  if (keys) summary.keys = keys.size;
  if (followsTime && clock.now > -Infinity) summary.now = config.spanIsText ? new Date(clock.now) : clock.now;
  return `${className} ${format(summary)}`;
}
