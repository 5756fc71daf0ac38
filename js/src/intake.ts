import type { DropReason } from './input/batch.js';
import type { WallClock } from './input/date-text.js';
import type { AnyKey } from './input/key.js';
import type { TimeUnit } from './input/time.js';

/**
 * Where windrow/feed finds the `Intake` of a window or history. The symbol is a registered one because the feed and
 * its target may come from different copies of the package. It is not public API.
 */
export const INTAKE: unique symbol = Symbol.for('windrow.intake');

/** Parsed events. The first `length` elements of each array count, and the arrays may be reused afterwards. */
export interface IntakeBatch {
  length: number;
  /** Read only by a `keyed` target. */
  keys: AnyKey[];
  /** From `parseItem` if the target takes `items`, else from `parseValue`. */
  values: (number | string | null)[];
  /** Read only by a target that takes `pairs`. */
  ys: (number | null)[];
  /** Milliseconds; `undefined` for an event with no time. */
  times: (number | undefined)[];
  /** The unit that the feed read the times in, if it has one of its own. */
  timeUnit?: TimeUnit;
  /** The first event's time, as its record spelled it. */
  firstTime?: unknown;
}

/** Called for an event that is dropped or held aside. What it gives is called if and when the event is dropped. */
export type DropWatcher = (index: number) => (reason: DropReason) => void;

export interface Intake {
  readonly keyed: boolean;
  /** If it has these, each key is an object with a field for each. */
  readonly dimensions?: readonly string[];
  readonly pairs: boolean;
  readonly items: boolean;
  readonly timeUnit: TimeUnit;
  /** Where text with no zone of its own is read. */
  readonly zone?: WallClock;
  /** Whether a missing value means something to it, as under `staleAfter`. */
  readonly holdsValues?: boolean;
  /** Whether it takes `items` without telling one from another. */
  readonly onlyCounts?: boolean;
  /** Makes the clock `'live'`, unless the user chose one. */
  preferLiveClock(): void;
  /**
   * Pushes every event that the target can take, and reports each of the others to `onRefused`.
   * It throws only what `onStep` throws, once the whole batch is in.
   */
  push(batch: IntakeBatch, onRefused: (index: number, error: unknown) => void, watchDrop?: DropWatcher): void;
}
