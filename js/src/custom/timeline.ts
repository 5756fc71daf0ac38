import type { Monoid, Sequence } from './sequence.js';
import { countUpTo, leaf, type Tree, TreeBuilder } from './time-tree.js';
import { UndoableDeque } from './undoable-deque.js';

/**
 * Events in time order, ties by arrival. Those that come in order go through a constant-time queue. A late one goes
 * into a tree that lies before the queue; if its place is inside the queue, the queue first moves into the tree.
 * No event moves twice, and once the tree has expired the stream is back to constant time.
 */
export class Timeline<A> implements Sequence<A> {
  readonly #monoid: Monoid<A>;
  readonly #trees: TreeBuilder<A>;
  #tree: Tree<A> | undefined;
  #committedTree: Tree<A> | undefined;
  readonly #queue: Sequence<A>;
  /** The queue's events again, since the queue overwrites its units. */
  readonly #queued = new UndoableDeque<{ unit: A; time: number }>();

  constructor(monoid: Monoid<A>, queue: Sequence<A>) {
    this.#monoid = monoid;
    this.#trees = new TreeBuilder(monoid);
    this.#queue = queue;
  }

  get length(): number {
    return (this.#tree?.length ?? 0) + this.#queued.length;
  }

  /** How many events have a time of at most `time`, but no more than `limit`. */
  countUpTo(time: number, limit = Infinity): number {
    const queued = this.#queued;
    let count = countUpTo(this.#tree, time);
    for (let position = queued.head; count < limit && position < queued.tail; position++, count++) {
      if (queued.get(position).time > time) break;
    }
    return Math.min(count, limit);
  }

  push(unit: A, time: number): void {
    const queued = this.#queued;
    const lastTime = queued.length > 0 ? queued.get(queued.tail - 1).time : (this.#tree?.lastTime ?? time);
    if (time >= lastTime) {
      this.#queue.push(unit, time);
      queued.push({ unit, time });
      return;
    }
    if (queued.length > 0 && time >= queued.get(queued.head).time) this.#moveQueueIntoTree();
    this.#tree = this.#trees.insert(this.#tree, leaf(unit, time));
  }

  evict(count: number): void {
    const fromQueue = count - (this.#tree?.length ?? 0);
    this.#tree = this.#trees.withoutFirst(this.#tree, count);
    if (fromQueue > 0) this.#evictQueued(fromQueue);
  }

  aggregate(): A {
    const newer = this.#queue.aggregate();
    return this.#tree ? this.#monoid.combine(this.#tree.aggregate, newer) : newer;
  }

  commit(): void {
    this.#queue.commit();
    this.#queued.commit();
    this.#committedTree = this.#tree;
  }

  rollback(): void {
    this.#queue.rollback();
    this.#queued.rollback();
    this.#tree = this.#committedTree;
  }

  #evictQueued(count: number): void {
    this.#queue.evict(count);
    this.#queued.head += count;
  }

  #moveQueueIntoTree(): void {
    const queued = this.#queued;
    const moved = this.#trees.fromRange(queued.head, queued.tail, (position) => {
      const { unit, time } = queued.get(position);
      return leaf(unit, time);
    });
    this.#tree = this.#trees.join(this.#tree, moved);
    this.#evictQueued(queued.length);
  }
}
