import type { WindrowError } from '../errors.js';
import type { Duration } from '../input/duration.js';

/** A cube, window or history, or an object of your own whose snapshot `structuredClone` can copy. */
export interface Keepable {
  snapshot(): unknown;
  dispose?(): void;
}

/** What fills the object: a feed, an ingester, or something of your own. */
export interface Source<State = unknown> {
  /** Where it has got to. It is saved in the same write as the object. */
  state?(): State;
  close?(): void;
}

export interface KeepOptions<T extends Keepable, S extends Source | void = void, Snapshot = Uint8Array, State = never> {
  /** Restores the object from what was saved, or with `undefined` makes a new one. */
  open(saved: Snapshot | undefined, isWriter: boolean): T;
  /** Starts to fill the object, from its source's saved state. It is called only in the tab or process that writes. */
  start?(object: T, state: State | undefined): S;
  /** How often the writer saves, and a follower looks (1 s). It is longer if a save takes over a quarter of that. */
  every?: Duration;
  /** By default, `console.error`. */
  onError?(error: WindrowError): void;
}

export interface Kept<T, S = void> {
  /** A follower's is replaced whenever the writer has saved, so read it at each use. It refuses events. */
  readonly object: T;
  /** What `start` gave, while this is the writer. */
  readonly source: S | undefined;
  readonly isWriter: boolean;
  /** When the latest save was taken, in milliseconds. */
  readonly savedAt: number | undefined;
  /** Saves now. It rejects if that fails, or if this is a follower. */
  save(): Promise<void>;
  /** Replaces what is saved by a new object. A follower that does this becomes the writer. */
  reset(): Promise<void>;
  /** Makes a follower the writer, from the last save. */
  takeOver(): Promise<void>;
  /** Stops the source, saves, and disposes of the object. A follower then takes over. */
  close(): Promise<void>;
}
