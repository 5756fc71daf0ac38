import type { Call } from '../clock/gate.js';
import type { Ruling } from '../clock/ruling.js';
import { type Batch, BatchBuilder, eventAt, sliceOf, type StreamEvent } from '../input/batch.js';
import type { TimeUnit } from '../input/time.js';

// A batch to the gate, and its ruling back to a batch.

/** A feed reuses its batch, so what it wants to hear of an event that may be kept must be asked now. */
function watched(event: StreamEvent, time: number): StreamEvent {
  const listener = event.watchDrop?.();
  return { ...event, time, watchDrop: listener && (() => listener) };
}

/** `only` is the batch's one event, if it came alone. */
export function callOf(batch: Batch, unit: TimeUnit, only?: StreamEvent, settles?: boolean): Call<StreamEvent> {
  return {
    length: batch.length,
    times: batch.times,
    unit,
    eventAt: (row, time) => (only ? watched(only, time) : eventAt(batch, row, time)),
    settles,
  };
}

/** The events that go in, each with a time. */
export function admitted(given: Batch, { parts, times }: Ruling<StreamEvent>): Batch {
  const [first] = parts;
  if (parts.length === 1 && Array.isArray(first)) {
    const ordered = !given.times || (given.times.ordered && times === given.times.numbers);
    const timed = { ...given, times: { numbers: times, ordered } };
    return first[1] - first[0] === times.length ? timed : sliceOf(timed, ...first);
  }
  const builder = new BatchBuilder(parts.reduce((sum, part) => sum + (Array.isArray(part) ? part[1] - part[0] : 1), 0));
  for (const part of parts) {
    if (!Array.isArray(part)) builder.add(part);
    else for (let row = part[0]; row < part[1]; row++) builder.add(eventAt(given, row, times[row]));
  }
  return builder.build();
}
