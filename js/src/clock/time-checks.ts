import { atIndex, rangeError, show } from '../errors.js';
import type { Times } from '../input/columns.js';
import type { TimeUnit } from '../input/time.js';
import type { Clock } from './clock.js';

export const DAY = 86_400_000;
const UNITS: readonly TimeUnit[] = ['s', 'ms', 'us', 'ns'];

/** Whether a running clock shows that a time can only be in the right unit. */
export function isNearReading({ reading, newest, source }: Clock, time: number): boolean {
  // A function may count from any moment, and has shown the unit to be right once an event is in.
  return (time > reading / 2 && time < reading * 2) || (source !== undefined && (reading < 1e12 || newest > -Infinity));
}

/** The factor by which a time seems to be off, if another unit would put it near a running clock. */
export function unitFactor(clock: Clock, time: number): number | undefined {
  if (!clock.runs || isNearReading(clock, time)) return undefined;
  return [1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9].find((factor) => Math.abs(time / clock.reading / factor - 1) < 0.5);
}

/** Throws if a time that was read in `unit` seems to be in another. `index` is its place in a batch. */
export function checkUnit(clock: Clock, time: number, unit: TimeUnit, index?: number): void {
  const factor = unitFactor(clock, time);
  if (!factor) return;
  const likely = UNITS[UNITS.indexOf(unit) + Math.round(Math.log10(factor) / 3)];
  const error = rangeError(
    'WINDROW_TIME_UNIT',
    `This time is about ${factor > 1 ? factor : Math.round(1 / factor)} times too ${factor > 1 ? 'large' : 'small'} ` +
      `for the clock when read as '${unit}'. ${likely ? `Set timeUnit: '${likely}'.` : 'Check timeUnit.'}`,
  );
  throw index === undefined ? error : atIndex(error, 'times', index);
}

/** Refuses an import of old times with a gap in them, whose stamp would expire them. Events are kept for `span`. */
export function checkStamps(clock: Clock, { numbers, ordered }: Times, span: number): void {
  const absent = ordered || clock.source ? -1 : numbers.findIndex(Number.isNaN);
  if (absent < 0) return;
  const expired = Math.min(clock.stamp() - span, Date.now() - DAY);
  const lost = numbers.find((time) => time < expired && time > clock.now - span);
  if (lost === undefined) return;
  const message =
    `This row has no time, so it would get the wall clock's, and the rows from as long ago as ` +
    `${show(new Date(lost).toISOString())} would expire. Give it a time, or leave it out.`;
  throw atIndex(rangeError('WINDROW_INVALID_TIME', message), 'times', absent);
}
