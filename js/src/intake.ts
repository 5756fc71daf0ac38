import type { Path } from './formula/path.js';
import type { DropReason } from './input/batch.js';
import type { WallClock } from './input/date-text.js';
import type { AnyKey } from './input/key.js';
import type { TimeUnit } from './input/time.js';

/**
 * Where windrow/feed finds the `Intake` of a window or history, and the `RecordIntake` of a cube. The symbol is a registered one because the feed and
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
  /** Whether its values are a counter's, which may come as digits that are too many for a number. */
  readonly takesReadings?: boolean;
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

/** One record's values, by column. A number is in `numbers`. Anything else is in `others`, with NaN in `numbers`. */
export interface FieldList {
  readonly row: { readonly numbers: Float64Array; readonly others: readonly unknown[] };
  /** The column of each path that is read. */
  readonly columns: readonly number[];
}

/** A path that formulas read, and what they make of it. */
export interface IntakeField {
  path: Path;
  /** Decimal text may be given as a number for `'number'`, and ISO text as its instant for `'time'`. */
  use: 'number' | 'time' | 'key';
  isInArithmetic: boolean;
  isInDimension: boolean;
  isItem: boolean;
}

/** Makes the error for a bad record. A feed seldom needs it, and a throw costs as much as several good records. */
export type Refusal = () => unknown;

export interface RecordIntake {
  readonly fields: readonly IntakeField[];
  /** The index of the field that is the time, or -1. */
  readonly timeField: number;
  readonly zone?: WallClock;
  preferLiveClock(): void;
  /** Whether it wants to be shown the record as an object, to tell a misspelt field from a rare one. */
  wantsSample(): boolean;
  sample(record: unknown): void;
  /**
   * Gives false if its filter leaves the record out, and may give a refusal or throw one. `instant` is the time in milliseconds
   * if that has been read, and `unit` overrides its own.
   */
  push(
    list: FieldList,
    instant: number | undefined,
    unit: TimeUnit | undefined,
    watchDrop: RecordWatcher,
  ): boolean | Refusal;
  /** Runs the listeners, for what the pushes caused. */
  finish(): void;
}

/** As `DropWatcher`, for the record that is being pushed. */
export type RecordWatcher = () => (reason: DropReason) => void;

/** Where windrow/feed finds the core's `CompileFilter`, on `Cube`. It is not public API. */
export const FILTER: unique symbol = Symbol.for('windrow.filter');

export type CompileFilter = (
  text: string,
  option: string,
) => { fields: readonly IntakeField[]; holds(list: FieldList): boolean };
