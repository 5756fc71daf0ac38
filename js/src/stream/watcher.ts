import type { AnyKey } from '../input/key.js';
import type { Stream } from './stream.js';

/** Looks at a stream at certain instants, each before any event from that instant on goes in. It runs no listener. */
export interface Watcher {
  /** The next instant. The engine has no event from then on, and its `now` is earlier. */
  readonly next: number;
  /** Looks at the instants up to and including `time`. The engine has every event that came before `now` reached it. */
  pass(time: number): void;
  /** Events that are given to the engine, whose `now` before them was `now`. */
  note(slots: Uint32Array, times: Float64Array, now: number): void;
  /** The slot's key has expired. */
  release(slot: number): void;
  /** Says whether it knew of the key. */
  delete(key: AnyKey): boolean;
  /** In place of `pass`, just before the other's events are added. */
  merge(other: Stream, now: number): void;
  /** The stream starts again from no `now`, as that was a stray's. */
  restart(): void;
  /** The stream was cleared or disposed of. */
  clear(): void;
}
