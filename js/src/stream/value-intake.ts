// How windrow/feed pushes to a class of one value.
import type { StreamEvent } from '../input/batch.js';
import { parseTime } from '../input/time.js';
import type { DropWatcher, Intake, IntakeBatch } from '../intake.js';
import { NO_SLOT } from '../keys/keys.js';
import { isNeverLate, noteSpelling, prepare, writeEvent } from './event-writer.js';
import { fieldsOf, type ValueStream } from './value-input.js';

export function parseFromFeed(
  stream: ValueStream,
  batch: IntakeBatch,
  i: number,
  watchDrop?: DropWatcher,
): StreamEvent {
  const time = batch.times[i];
  prepare(stream);
  noteSpelling(stream, time === undefined ? undefined : batch.firstTime, batch.timeUnit);
  return {
    key: stream.keys?.parse(batch.keys[i]) ?? 0,
    fields: fieldsOf(stream, batch.values[i], batch.ys[i]),
    time: time === undefined ? NaN : parseTime(time, 'ms', stream.config.timeLimit),
    watchDrop: watchDrop && (() => watchDrop(i)),
  };
}

function pushOne(stream: ValueStream, batch: IntakeBatch, i: number, watchDrop: DropWatcher | undefined): void {
  const { keys, inbox } = stream;
  const time = batch.times[i];
  const slot = keys ? keys.find(batch.keys[i]) : 0;
  // The inbox's events are judged later, when the feed no longer has their records.
  const isPlain = slot !== NO_SLOT && isNeverLate(stream, time ?? NaN);
  if (isPlain && inbox.tryWrite(slot, batch.values[i], batch.ys[i] ?? NaN, time, 'ms')) return;
  const event = parseFromFeed(stream, batch, i, watchDrop);
  const { timeUnit = stream.config.options.timeUnit } = batch;
  if (stream.isPaused) stream.change(() => writeEvent(stream, { ...event, watchDrop: undefined }, timeUnit));
  else writeEvent(stream, event, timeUnit);
}

export function intakeOf(stream: ValueStream): Intake {
  const { config, keys, items, schema } = stream;
  return {
    keyed: keys !== undefined,
    dimensions: config.dimensions,
    pairs: schema.takesPairs,
    items: items.takesText,
    timeUnit: config.options.timeUnit,
    zone: config.zone,
    holdsValues: 'staleAfter' in config.stored,
    takesReadings: config.options.counter !== undefined,
    onlyCounts: config.stats.every(({ name }) => name === 'count' || name === 'rate'),
    preferLiveClock: () => stream.clock.turnLive(),
    push(batch, onRefused, watchDrop) {
      for (let i = 0; i < batch.length; i++) {
        try {
          pushOne(stream, batch, i, watchDrop);
        } catch (error) {
          onRefused(i, error);
        }
      }
      stream.finish(undefined);
    },
  };
}
