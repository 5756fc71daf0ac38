import type { Monoid, Sequence } from './sequence.js';
import { UndoableDeque } from './undoable-deque.js';

/** Positions that cut the deque into runs: head <= left <= right <= accumulated <= back <= tail. */
interface Cursors<A> {
  /** Slots before this hold the aggregate from themselves up to `back`; those from here on, only up to `right`. */
  left: number;
  /** Slots from here hold plain units. */
  right: number;
  /** Slots from here hold the aggregate from themselves up to `back`. */
  accumulated: number;
  /** Slots from here hold plain units. */
  back: number;
  /** Of the events from `right` up to `back`. */
  rightAggregate: A;
  /** Of the events from `back` on. */
  backAggregate: A;
}

// This runs on every call, where Object.assign or a spread would cost more than the algorithm does.
function copy<A>(from: Cursors<A>, to: Cursors<A>): void {
  to.left = from.left;
  to.right = from.right;
  to.accumulated = from.accumulated;
  to.back = from.back;
  to.rightAggregate = from.rightAggregate;
  to.backAggregate = from.backAggregate;
}

/**
 * DABA Lite (Tangwongsan, Hirzel and Schneider): two stacks whose flip is spread over the operations around it.
 * At most three combines for an event going in, two for one going out, and one for a read.
 */
export class DabaLite<A> implements Sequence<A> {
  readonly #monoid: Monoid<A>;
  readonly #slots = new UndoableDeque<A>();
  #cursors: Cursors<A>;
  readonly #committed: Cursors<A>;

  constructor(monoid: Monoid<A>) {
    this.#monoid = monoid;
    this.#committed = this.#allInFront();
    this.#cursors = this.#allInFront();
  }

  get length(): number {
    return this.#slots.length;
  }

  push(unit: A): void {
    this.#cursors.backAggregate = this.#monoid.combine(this.#cursors.backAggregate, unit);
    this.#slots.push(unit);
    this.#step();
  }

  evict(count: number): void {
    if (count === this.length) {
      this.#slots.head += count;
      this.#cursors = this.#allInFront();
      return;
    }
    for (let i = 0; i < count; i++) {
      this.#slots.head++;
      this.#step();
    }
  }

  aggregate(): A {
    const slots = this.#slots;
    if (slots.length === 0) return this.#monoid.identity;
    return this.#monoid.combine(slots.get(slots.head), this.#cursors.backAggregate);
  }

  commit(): void {
    this.#slots.commit();
    copy(this.#cursors, this.#committed);
  }

  rollback(): void {
    this.#slots.rollback();
    copy(this.#committed, this.#cursors);
  }

  /** Right for a deque of at most one event, whose unit is its own suffix aggregate. */
  #allInFront(): Cursors<A> {
    const { tail } = this.#slots;
    const { identity } = this.#monoid;
    return {
      left: tail,
      right: tail,
      accumulated: tail,
      back: tail,
      rightAggregate: identity,
      backAggregate: identity,
    };
  }

  /** Does one operation's share of the flip, starting a new flip if the last is done. */
  #step(): void {
    const slots = this.#slots;
    const at = this.#cursors;
    const { combine, identity } = this.#monoid;
    if (slots.head === at.back) {
      this.#cursors = this.#allInFront();
      return;
    }
    if (at.left === at.back) {
      at.left = slots.head;
      at.accumulated = at.back = slots.tail;
      at.rightAggregate = at.backAggregate;
      at.backAggregate = identity;
    }
    if (at.left === at.right) {
      at.right++;
      at.accumulated++;
    } else {
      slots.set(at.left, combine(slots.get(at.left), at.rightAggregate));
      const next = at.accumulated--;
      if (next < at.back) slots.set(next - 1, combine(slots.get(next - 1), slots.get(next)));
    }
    at.left++;
  }
}
