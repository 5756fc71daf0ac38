import { plainQuestion, type Question } from '../../bridge/messages.js';
import { calendarGrid } from '../../history/range.js';
import { type Length, timesIn, widthOf } from '../../input/calendar-unit.js';
import type { CubeStream } from '../schema.js';
import { cellOf } from './options.js';

// An alert's instants and spans on its cube's grid or calendar. No time given here is before the engine's `now`.

function rangeAt({ config, engine }: CubeStream, now: number, length: Length, range: Partial<Question>): number[] {
  const reach = 1.1 * widthOf(length);
  config.zone?.cover(engine, now - reach, now + reach);
  return engine.rangeOf({ ...plainQuestion([]), ...range, now });
}

/** The multiple of `every` that is at or before `time`, and the one after it. */
export function instantsAround(stream: CubeStream, every: Length, time: number): number[] {
  const { config } = stream;
  const hasTiers = config.tiers.length > 0;
  const origin = hasTiers ? calendarGrid(every, config).origin : config.settings.origin || 0;
  if (hasTiers && (config.zone || every.months)) {
    return rangeAt(stream, time, every, {
      period: every.milliseconds,
      periodMonths: every.months,
      periodOrigin: origin,
    });
  }
  // An instant must be rounded just as the edge of its cell is.
  const cell = cellOf(config) ?? every;
  const cells = timesIn(every, cell);
  const edge = (n: number): number => origin + (cells ? n * cells * cell.milliseconds : n * every.milliseconds);
  let n = Math.floor((time - origin) / every.milliseconds);
  if (time < edge(n)) n--;
  else if (time >= edge(n + 1)) n++;
  return [edge(n), edge(n + 1)];
}

/** Days and months vary in length, so with cells it is their nearest edge. Without `last`, it is the whole window's. */
export function startOfSpan(stream: CubeStream, last: Length | undefined, instant: number): number {
  const { config, engine } = stream;
  if (!last || !config.isHistory) {
    const [start, step] = [instant - (last?.milliseconds ?? config.span), cellOf(config)];
    return step ? instantsAround(stream, step, start + step.milliseconds / 2)[0] : start;
  }
  config.zone?.cover(engine, instant);
  const start = last.months ? rangeAt(stream, instant, last, { shiftMonths: last.months })[1] : instant - widthOf(last);
  const { from, to } = engine.drawerAt(instant, start);
  return start - from <= to - start ? from : to;
}
