import { type ClockOption, parseClock } from './config/config.js';
import type { HistoryConfig } from './config/history.js';
import type { Tiers } from './config/tiers.js';
import type { KeyedStep } from './config/window.js';
import { withCopyInModule } from './engine/module.js';
import { isWindrowError, rangeError, show, typeError } from './errors.js';
import type { Duration } from './input/duration.js';
import { checkFunction, checkOptions, type Options } from './input/options.js';
import { withOtherKeep } from './history/keep.js';
import { KeyedHistory } from './history/keyed-history.js';
import { KeyedWindow } from './window/keyed-window.js';
import { SlidingWindow } from './window/sliding-window.js';
import type { Aggregator } from './stream/aggregator.js';
import type { Core } from './stream/core.js';
import { TiltedHistory } from './history/tilted-history.js';
import { damaged, unseal } from './snapshot/envelope.js';
import { loadFrame } from './snapshot/frame.js';
import { checkHeader, type Header } from './snapshot/header.js';

export interface RestoreOptions {
  /** Replaces the stored clock. A function is never stored, so give it again here. */
  clock?: ClockOption;
  /** For a window with a step. Only a KeyedWindow's steps have a `key`. */
  onStep?: (step: KeyedStep) => void;
  /** For a history by partition: keeps its data for longer or shorter. */
  retain?: Duration;
  /** Likewise for a history with tiers. The units must be the same. */
  tiers?: Tiers;
}

function bytesOf(input: unknown): Uint8Array {
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (Object.prototype.toString.call(input) === '[object ArrayBuffer]') return new Uint8Array(input as ArrayBuffer);
  throw typeError('WINDROW_INVALID_ARGUMENT', `restore takes the Uint8Array that snapshot gave; got ${show(input)}.`);
}

function construct(header: Header, { clock, onStep }: Options): Aggregator {
  const classes = new Map<string, new (options: never) => Aggregator>(
    Object.entries({ SlidingWindow, KeyedWindow, TiltedHistory, KeyedHistory }),
  );
  const Class = classes.get(header.class);
  if (!Class) throw damaged(`there is no class ${show(header.class)}.`);
  if (onStep && header.options.step === undefined) {
    throw rangeError('WINDROW_INVALID_OPTION', `onStep needs a window with a step, and this ${header.class} has none.`);
  }
  try {
    return new Class({ ...header.options, ...(clock ? { clock } : {}), ...(onStep ? { onStep } : {}) } as never);
  } catch (error) {
    const isOurs =
      isWindrowError(error) && error.code !== 'WINDROW_OUT_OF_MEMORY' && error.code !== 'WINDROW_UNSUPPORTED';
    throw isOurs ? damaged(`its options are refused. ${error.message}`) : error;
  }
}

function load(core: Core, header: Header, state: Uint8Array): void {
  const { keys, config } = core;
  const stream = core.alive();
  if (header.keys.length > config.maxKeys || new Set(header.keys).size < header.keys.length) {
    throw damaged('its keys are too many, or repeat.');
  }
  const { now, newest, projected, reading, turnedLive, ahead, held, index } = header.clock;
  const times = [now, newest, projected, ...held.map((event) => event.time)];
  if ('tiers' in config) loadFrame(stream, config as HistoryConfig, header.frame, now);
  withCopyInModule(state, (copy) => stream.load(copy, keys ? header.keys.length : 1));
  if (stream.now() > now || times.some((time) => Math.abs(time) > config.timeLimit && time !== -Infinity)) {
    throw damaged('its clock does not fit its state.');
  }
  for (const key of header.keys) keys?.add(key);
  core.items.load(header.items);
  const isFunction = typeof config.clock === 'function';
  core.clock.load({
    now,
    newest,
    projected,
    reading: isFunction ? -Infinity : reading,
    turnedLive,
    ahead,
    held,
    index,
  });
}

/**
 * The window or history that a snapshot was taken of. Name its type, as in `restore<TiltedHistory>(bytes)`, or narrow
 * the result with `instanceof`.
 */
export function restore<T extends Aggregator = SlidingWindow | KeyedWindow | TiltedHistory | KeyedHistory>(
  bytes: Uint8Array | ArrayBuffer,
  options: RestoreOptions = {},
): T {
  const given = checkOptions(options, ['clock', 'onStep', 'retain', 'tiers'], 'restore');
  parseClock(given);
  if (given.onStep !== undefined) checkFunction(given.onStep, 'onStep');
  const { header: unchecked, state } = unseal(bytesOf(bytes));
  const header = checkHeader(unchecked);
  const restored = construct(header, given);
  try {
    load(restored.core, header, state);
    return withOtherKeep(restored, given) as T;
  } catch (error) {
    restored.dispose();
    throw error;
  }
}
