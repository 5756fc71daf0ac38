import type { Monoid } from './sequence.js';

/** An event, which has no children, or two runs of events. */
export interface Tree<A> {
  readonly older: Tree<A> | undefined;
  readonly newer: Tree<A> | undefined;
  readonly height: number;
  readonly length: number;
  readonly lastTime: number;
  readonly aggregate: A;
}

export function leaf<A>(unit: A, time: number): Tree<A> {
  return { older: undefined, newer: undefined, height: 0, length: 1, lastTime: time, aggregate: unit };
}

/** How many events have a time of at most `time`. */
export function countUpTo<A>(tree: Tree<A> | undefined, time: number): number {
  if (!tree) return 0;
  if (tree.lastTime <= time) return tree.length;
  const { older, newer } = tree;
  return older && older.lastTime <= time ? older.length + countUpTo(newer, time) : countUpTo(older, time);
}

/**
 * Makes AVL trees of events in time order, in O(log n) combines an operation.
 * No tree is ever changed, so an operation that `combine` interrupts has done no harm.
 */
export class TreeBuilder<A> {
  readonly #combine: Monoid<A>['combine'];

  constructor({ combine }: Monoid<A>) {
    this.#combine = combine;
  }

  /** The events at the positions from `start` up to `end`, at one combine each. */
  fromRange(start: number, end: number, leafAt: (position: number) => Tree<A>): Tree<A> {
    if (end - start === 1) return leafAt(start);
    const middle = Math.floor((start + end) / 2);
    return this.#branch(this.fromRange(start, middle, leafAt), this.fromRange(middle, end, leafAt));
  }

  /** Puts an event after all that are no later than it. */
  insert(tree: Tree<A> | undefined, event: Tree<A>): Tree<A> {
    if (!tree || tree.lastTime <= event.lastTime) return this.join(tree, event);
    const { older, newer } = tree;
    if (!older || !newer) return this.#branch(event, tree);
    return event.lastTime < older.lastTime
      ? this.#balance(this.insert(older, event), newer)
      : this.#balance(older, this.insert(newer, event));
  }

  join(older: Tree<A> | undefined, newer: Tree<A>): Tree<A> {
    if (!older) return newer;
    if (older.height > newer.height + 1) return this.#balance(older.older!, this.join(older.newer, newer));
    if (newer.height > older.height + 1) return this.#balance(this.join(older, newer.older!), newer.newer!);
    return this.#branch(older, newer);
  }

  withoutFirst(tree: Tree<A> | undefined, count: number): Tree<A> | undefined {
    if (!tree || count >= tree.length) return undefined;
    if (count === 0) return tree;
    const older = tree.older!;
    if (count >= older.length) return this.withoutFirst(tree.newer, count - older.length);
    return this.join(this.withoutFirst(older, count), tree.newer!);
  }

  /** Joins trees whose heights differ by two at most. */
  #balance(older: Tree<A>, newer: Tree<A>): Tree<A> {
    if (older.height > newer.height + 1) {
      const outer = older.older!;
      const inner = older.newer!;
      if (outer.height >= inner.height) return this.#branch(outer, this.#branch(inner, newer));
      return this.#branch(this.#branch(outer, inner.older!), this.#branch(inner.newer!, newer));
    }
    if (newer.height > older.height + 1) {
      const inner = newer.older!;
      const outer = newer.newer!;
      if (outer.height >= inner.height) return this.#branch(this.#branch(older, inner), outer);
      return this.#branch(this.#branch(older, inner.older!), this.#branch(inner.newer!, outer));
    }
    return this.#branch(older, newer);
  }

  #branch(older: Tree<A>, newer: Tree<A>): Tree<A> {
    return {
      older,
      newer,
      height: Math.max(older.height, newer.height) + 1,
      length: older.length + newer.length,
      lastTime: newer.lastTime,
      aggregate: this.#combine(older.aggregate, newer.aggregate),
    };
  }
}
