import { atIndex, rangeError } from '../errors.js';
import type { TimeUnit } from '../input/time.js';
import type { Clock } from './clock.js';

const MINUTE = 60_000;
export const DAY = 86_400_000;
const UNITS: readonly TimeUnit[] = ['s', 'ms', 'us', 'ns'];

/** Whether a running clock shows that a time can only be in the right unit. */
export function isNearReading({ reading, newest, source }: Clock, time: number): boolean {
  // A function may count from any moment, and has shown the unit to be right once an event is in.
  return (time > reading / 2 && time < reading * 2) || (source !== undefined && (reading < 1e12 || newest > -Infinity));
}

function factorBetween(time: number, present: number): number | undefined {
  return [1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9].find((factor) => Math.abs(time / present / factor - 1) < 0.5);
}

/** The factor by which a time seems to be off, if another unit would put it near a running clock. */
export function unitFactor(clock: Clock, time: number): number | undefined {
  if (!clock.runs || Number.isNaN(time) || isNearReading(clock, time)) return undefined;
  return factorBetween(time, clock.reading);
}

const atRow = (error: Error, row: number | undefined): Error =>
  row === undefined ? error : (atIndex(error, 'times', row) as Error);

function unitAdvice(factor: number, unit: TimeUnit): string {
  const likely = UNITS[UNITS.indexOf(unit) + Math.round(Math.log10(factor) / 3)];
  return (
    `is about ${factor > 1 ? factor : Math.round(1 / factor)} times too ${factor > 1 ? 'large' : 'small'} ` +
    `for the clock when read as '${unit}'. ${likely ? `Set timeUnit: '${likely}'.` : 'Check timeUnit.'}`
  );
}

/** Throws if a time that was read in `unit` seems to be in another. `row` is its place in a batch. */
export function checkUnit(clock: Clock, time: number, unit: TimeUnit, row?: number): void {
  const factor = unitFactor(clock, time);
  if (factor) throw atRow(rangeError('WINDROW_TIME_UNIT', `This time ${unitAdvice(factor, unit)}`), row);
}

function showTime(time: number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? `${time} ms` : date.toISOString();
}

/** For a time over a day past the wall clock. */
export function tooFarError(time: number, wall: number, unit: TimeUnit, row?: number): Error {
  const factor = factorBetween(time, wall);
  if (factor)
    return atRow(rangeError('WINDROW_TIME_UNIT', `The time ${showTime(time)} ${unitAdvice(factor, unit)}`), row);
  const message =
    `The time ${showTime(time)} is over a day past this machine's clock, ${showTime(wall)}, and would expire the ` +
    `other events. Correct it, or for forecasts and simulations set maxAhead: Infinity.`;
  return atRow(rangeError('WINDROW_INVALID_TIME', message), row);
}

/** For a jump to `stray` that was believed, although the stream has carried on at `time`. */
export function strayError(stray: number, time: number, areDates: boolean): Error {
  const [there, here] = [stray, time].map((each) => (areDates ? showTime(each) : `${each} ms`));
  return rangeError(
    'WINDROW_INVALID_TIME',
    `An event at ${there} expired all that was kept, but the stream has carried on at ${here}, and has been dropped ` +
      `as late since. The events of this call are refused, and the next start afresh. Set maxAhead to keep such times out.`,
  );
}

/**
 * Refuses the first absent time whose stamp would move `now` by over a minute, if any time has been given, before or in
 * `times`. Without `times`, a lone event has none.
 */
export function checkAbsentTimes(clock: Clock, now: number, hadTimes: boolean, times?: Float64Array): void {
  const row = times?.findIndex(Number.isNaN);
  if (row === -1 || !(hadTimes || times?.some((time) => !Number.isNaN(time)))) return;
  const stamp = clock.stamp();
  let newest = now;
  times?.forEach((time, i) => {
    // With nothing before the gap, the rows after it show where the stream is.
    const isBefore = i < (row as number) || (row === 0 && now === -Infinity);
    if (isBefore && time > newest) newest = time;
  });
  if (newest === -Infinity || stamp - newest <= MINUTE) return;
  const message =
    `This ${times ? 'row' : 'event'} has no time, so it would get the wall clock's, and move now on from ` +
    `${showTime(newest)}. Give it a time, or leave it out.`;
  throw atRow(rangeError('WINDROW_INVALID_TIME', message), row);
}
