import type { Monoid, Sequence } from './sequence.js';
import { UndoableDeque } from './undoable-deque.js';

/**
 * Two stacks in one deque: suffix aggregates before `back`, and plain units from there on.
 * An event costs one combine going in and at most one more in its life; a read costs one.
 */
export class TwoStacks<A> implements Sequence<A> {
  readonly #monoid: Monoid<A>;
  readonly #slots = new UndoableDeque<A>();
  #back = 0;
  #backAggregate: A;
  #committedBack = 0;
  #committedAggregate: A;

  constructor(monoid: Monoid<A>) {
    this.#monoid = monoid;
    this.#backAggregate = this.#committedAggregate = monoid.identity;
  }

  get length(): number {
    return this.#slots.length;
  }

  push(unit: A): void {
    this.#backAggregate = this.#monoid.combine(this.#backAggregate, unit);
    this.#slots.push(unit);
  }

  evict(count: number): void {
    const slots = this.#slots;
    slots.head += count;
    if (slots.head <= this.#back) return;
    for (let position = slots.tail - 2; position >= slots.head; position--) {
      slots.set(position, this.#monoid.combine(slots.get(position), slots.get(position + 1)));
    }
    this.#back = slots.tail;
    this.#backAggregate = this.#monoid.identity;
  }

  aggregate(): A {
    const slots = this.#slots;
    if (slots.head === this.#back) return this.#backAggregate;
    return this.#monoid.combine(slots.get(slots.head), this.#backAggregate);
  }

  commit(): void {
    this.#slots.commit();
    this.#committedBack = this.#back;
    this.#committedAggregate = this.#backAggregate;
  }

  rollback(): void {
    this.#slots.rollback();
    this.#back = this.#committedBack;
    this.#backAggregate = this.#committedAggregate;
  }
}
