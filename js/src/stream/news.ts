import { enums } from '../bridge/module.js';
import { Rows } from '../bridge/rows.js';
import type { DropReason, StreamEvent } from '../input/batch.js';
import type { Stream } from './stream.js';

/** Turns the engine's news (cpp/engine/ingest/news.hpp) into work for the listeners, and frees the slots that it names. */
export function readNews(stream: Stream, numbers: Float64Array, length: number): void {
  const { keys, schema, items, config } = stream;
  const { News } = enums;
  let rows: Rows | undefined;
  for (let at = 0; at < length;) {
    const kind = numbers[at++];
    if (kind === News.step) {
      (rows ??= new Rows(numbers, schema.stepFormat)).next(at);
      stream.listeners.add(config.onStep as (step: unknown) => void, schema.step(rows, keys?.keyOf(rows.group), items));
      at = rows.end;
    } else if (kind === News.drop) {
      const [slot, time] = [numbers[at], numbers[at + 1]];
      const fields = [at + 2, at + 4].map((flag) => (numbers[flag] ? null : numbers[flag + 1]));
      reportDrop(stream, 'late', { key: keys?.keyOf(slot) ?? 0, fields, time });
      at += 6;
    } else {
      stream.watcher?.release(numbers[at]);
      keys?.release(numbers[at++]);
    }
  }
}

export function reportDrop(stream: Stream, reason: DropReason, event: StreamEvent): void {
  const { keys, schema, items, config } = stream;
  if (event.watchDrop) stream.listeners.add(event.watchDrop(), reason);
  if (!config.onDrop) return;
  stream.listeners.add(config.onDrop as (drop: unknown) => void, schema.drop(reason, event, keys && event.key, items));
}
