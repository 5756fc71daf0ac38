import { checkMergeable } from '../options/compare.js';
import { rangeError } from '../errors.js';
import { parseCount } from '../input/options.js';
import { type Aggregator, streamToMerge } from '../stream/aggregator.js';
import { currentSlot } from '../stream/key-changes.js';
import { merge } from '../stream/merge.js';
import type { Stream } from '../stream/stream.js';

// The changes to a window other than new events.

const invalid = (message: string): Error => rangeError('WINDROW_INVALID_ARGUMENT', message);

function refuseWithoutEvents({ config: { settings } }: Stream, call: string): void {
  const option = settings.step ? 'step' : settings.gap ? 'gap' : undefined;
  if (option) throw invalid(`A window with a ${option} keeps no single events, so it cannot ${call}.`);
}

export function pop(stream: Stream, n: unknown): void {
  stream.checkAlive();
  const count = parseCount(n, 'The number to pop');
  refuseWithoutEvents(stream, 'pop');
  if (stream.config.stored.decay) throw invalid('Under decay events fade and never leave, so it cannot pop.');
  stream.change(() => {
    const held = stream.current().handle.pop(Math.min(count, 2 ** 32 - 1));
    if (count > held) throw invalid(`Cannot pop ${count}: the window holds ${held}.`);
    stream.gate.forgetFirstEvents();
  });
}

export function replaceLast(stream: Stream, key: unknown, input: unknown): void {
  stream.checkAlive();
  refuseWithoutEvents(stream, 'replaceLast');
  if (stream.config.options.counter)
    throw invalid('A counter cannot replaceLast. Push the newer reading: its rise adds up.');
  if (stream.items.needsSweep) stream.sweepItems();
  const value = stream.items.parse(input);
  stream.change(() => {
    stream.noteHeard();
    const slot = currentSlot(stream, key);
    if (!stream.engine.replaceLast(slot, value)) throw invalid('There is no event to replace. Push one first.');
    stream.gate.forgetFirstEvents();
  });
}

export function mergeWindows(into: Aggregator, from: unknown): void {
  const { stream } = into;
  const other = streamToMerge(into, from);
  for (const { settings } of [stream.config, other.config]) {
    if (!settings.duration || settings.size) {
      throw invalid(
        'Only windows with a duration and no size merge: which events the others hold depends on their order.',
      );
    }
  }
  if (other === stream) throw invalid('A window cannot merge with itself: every event would count twice.');
  checkMergeable(stream.config, other.config);
  stream.change(() => merge(stream, other));
}
