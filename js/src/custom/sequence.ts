/** An associative operation and its identity. */
export interface Monoid<A> {
  readonly identity: A;
  readonly combine: (older: A, newer: A) => A;
}

/**
 * Events in window order, with their aggregate. Changes are provisional: if `combine` throws part of the way through
 * one, `rollback` returns to the last `commit`.
 */
export interface Sequence<A> {
  readonly length: number;
  /** Only a sequence that is ordered by time reads `time`. */
  push(unit: A, time: number): void;
  /** Removes the first `count` events, of which there must be that many. */
  evict(count: number): void;
  aggregate(): A;
  commit(): void;
  rollback(): void;
}
