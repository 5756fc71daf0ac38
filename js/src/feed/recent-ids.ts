import { show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { checkExact } from './keys.js';

type Id = string | number | bigint;

/** `undefined` for a record that has no id. */
export function parseId(input: unknown): Id | undefined {
  if (typeof input === 'number') return checkExact(input, 'id');
  if (input === undefined || input === null || input === '') return undefined;
  if (typeof input === 'bigint' || (typeof input === 'string' && input.length <= LIMITS.keyLength)) return input;
  throw typeError(
    'WINDROW_INVALID_KEY',
    `An id must be a number, or text of at most ${LIMITS.keyLength} characters; got ${show(input)}.`,
  );
}

/** Most feeds number their events upward. Such ids go in a sorted list, where a new one costs a single comparison. */
class IdSet {
  private readonly rising: number[] = [];
  private others: Set<Id> | undefined;
  private highest = -Infinity;

  has(id: Id): boolean {
    if (typeof id === 'number' && id > this.highest) return false;
    if (typeof id === 'number' && this.isRising(id)) return true;
    return this.others?.has(id) ?? false;
  }

  /** False if it was there already. */
  add(id: Id): boolean {
    if (typeof id === 'number' && id > this.highest) {
      this.rising.push((this.highest = id));
      return true;
    }
    if (typeof id === 'number' && this.isRising(id)) return false;
    const others = (this.others ??= new Set());
    return others.size < others.add(id).size;
  }

  private isRising(id: number): boolean {
    const { rising } = this;
    let [low, high] = [0, rising.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (rising[middle] < id) low = middle + 1;
      else high = middle;
    }
    return rising[low] === id;
  }
}

/** Remembers at least the last `capacity` ids, and at most twice that: a full generation replaces the one before. */
export class RecentIds {
  private current = new Map<unknown, IdSet>();
  private previous = new Map<unknown, IdSet>();
  private size = 0;

  constructor(private readonly capacity: number) {}

  /** False if the id is already known in this scope. */
  add(scope: unknown, id: Id): boolean {
    if (this.previous.get(scope)?.has(id)) return false;
    let ids = this.current.get(scope);
    if (!ids) this.current.set(scope, (ids = new IdSet()));
    if (!ids.add(id)) return false;
    if (++this.size >= this.capacity) {
      this.previous = this.current;
      this.current = new Map();
      this.size = 0;
    }
    return true;
  }
}
