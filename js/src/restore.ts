import { parseClock } from './options/parsers.js';
import { fromStored } from './options/stored.js';
import type { Tiers } from './options/tiers.js';
import type { ClockOption, KeyedDrop, KeyedStep } from './options/types.js';
import { isWindrowError, rangeError, show, typeError } from './errors.js';
import type { Duration } from './input/duration.js';
import type { Key } from './input/key.js';
import { checkFunction, checkOptions, type Options, refuseExtra } from './input/options.js';
import { withOtherKeep } from './history/keep.js';
import { KeyedHistory } from './history/keyed-history.js';
import { KeyedWindow } from './window/keyed-window.js';
import { shardInterface } from './shard/interface.js';
import { SHARDS } from './shard/symbol.js';
import { Alerts } from './cube/alerts/alerts.js';
import { loadAlerts } from './cube/alerts/stored.js';
import type { AlertChange, AlertOptions } from './cube/types.js';
import { Cube } from './cube/cube.js';
import type { Measures } from './cube/types.js';
import { SlidingWindow } from './window/sliding-window.js';
import type { Stat } from './stats/types.js';
import type { Aggregator } from './stream/aggregator.js';
import { loadSnapshot } from './stream/stored.js';
import { TiltedHistory } from './history/tilted-history.js';
import { damaged, unseal } from './snapshot/envelope.js';
import { checkHeader, type Header } from './snapshot/header.js';

export interface RestoreOptions<K = Key> {
  /** Replaces the stored clock. A function is never stored, so give it again here. */
  clock?: ClockOption;
  /** For a window with a step or a gap. Only a KeyedWindow's steps have a `key`. */
  onStep?: (step: KeyedStep<Stat, K>) => void;
  /** Only the drops of a keyed class have a `key`. */
  onDrop?: (drop: KeyedDrop<K>) => void;
  /** For a cube with alerts. */
  onAlert?: (change: AlertChange) => void;
  /** Replaces a cube's alerts. Those that are unchanged keep their state. */
  alerts?: Readonly<Record<string, AlertOptions>>;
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

function blameSnapshot(error: unknown): unknown {
  const isOurs =
    isWindrowError(error) && error.code !== 'WINDROW_OUT_OF_MEMORY' && error.code !== 'WINDROW_UNSUPPORTED';
  return isOurs ? damaged(`its options are refused. ${error.message}`) : error;
}

/** A cube gets its alerts last, once it is known what it keeps. */
function construct(header: Header, { clock, onStep, onDrop }: Options): Aggregator {
  const classes = new Map<string, new (options: never) => Aggregator>(
    Object.entries({ SlidingWindow, KeyedWindow, TiltedHistory, KeyedHistory, Cube }),
  );
  const Class = classes.get(header.class);
  if (!Class) throw damaged(`there is no class ${show(header.class)}.`);
  if (onStep && (header.options.step ?? header.options.gap) === undefined) {
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `onStep needs a window with a step or a gap, and this ${header.class} has none.`,
    );
  }
  if (clock && (clock === 'key') !== (header.options.clock === 'key')) {
    throw rangeError('WINDROW_INVALID_OPTION', "clock cannot change to or from 'key', which decides what was kept.");
  }
  try {
    return new Class({
      ...fromStored(header.options),
      ...(clock ? { clock } : {}),
      ...(onStep ? { onStep } : {}),
      ...(Class === Cube && { alerts: undefined }),
      onDrop,
    } as never);
  } catch (error) {
    throw blameSnapshot(error);
  }
}

function restoreAlerts(restored: Aggregator, header: Header, given: Options): void {
  const { alerts = header.options.alerts, onAlert, retain, tiers } = given;
  if (alerts === undefined && !onAlert) return;
  if (!(restored instanceof Cube)) {
    throw rangeError('WINDROW_INVALID_OPTION', `alerts and onAlert are for a Cube, and this is a ${header.class}.`);
  }
  let watching: Alerts | undefined;
  try {
    watching = Alerts.watch(restored.stream, alerts, onAlert);
  } catch (error) {
    throw alerts === undefined || (given.alerts ?? retain ?? tiers) !== undefined ? error : blameSnapshot(error);
  }
  const state = (header.own as Options | null | undefined)?.alerts;
  if (watching) loadAlerts(restored.stream, watching, state, header.options.alerts);
}

/**
 * The window, history or cube that a snapshot was taken of. Name its type, as in `restore<TiltedHistory>(bytes)`, or narrow
 * the result with `instanceof`.
 */
export function restore<
  T extends Aggregator = SlidingWindow | KeyedWindow | TiltedHistory | KeyedHistory | Cube<Measures, string, unknown>,
>(
  bytes: Uint8Array | ArrayBuffer,
  options: RestoreOptions<T extends { keys(): (infer K)[] } ? K : Key> = {},
  ...extra: []
): T {
  refuseExtra(extra, 'restore(bytes, options)');
  const given = checkOptions(options, ['clock', 'onStep', 'onDrop', 'onAlert', 'alerts', 'retain', 'tiers'], 'restore');
  if (given.clock !== undefined) parseClock(given.clock);
  for (const name of ['onStep', 'onDrop', 'onAlert']) if (given[name] !== undefined) checkFunction(given[name], name);
  const { version, header: unchecked, state } = unseal(bytesOf(bytes));
  const header = checkHeader(unchecked);
  let restored = construct(header, given);
  try {
    loadSnapshot(restored.stream, header, state, version);
    restored.loadOwnState?.(header.own);
    restored = withOtherKeep(restored, given);
    restoreAlerts(restored, header, given);
    return restored as T;
  } catch (error) {
    restored.dispose();
    throw error;
  }
}

Object.defineProperty(restore, SHARDS, { value: shardInterface });
