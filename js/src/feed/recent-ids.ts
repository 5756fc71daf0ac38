import { show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { checkExact } from './keys.js';
import type { SavedIds } from './types.js';

export type Id = string | number;

/** `undefined` for a record that has no id. */
export function parseId(input: unknown): Id | undefined {
  if (typeof input === 'number') return checkExact(input, 'id');
  if (input === undefined || input === null || input === '') return undefined;
  if (typeof input === 'string' && input.length <= LIMITS.keyLength) return input;
  if (typeof input === 'bigint') return Number.isSafeInteger(Number(input)) ? Number(input) : String(input);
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

  get size(): number {
    return this.rising.length + (this.others?.size ?? 0);
  }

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

  /** Of one that was added lately. */
  delete(id: Id): void {
    if (!this.others?.delete(id)) this.rising.splice(this.rising.lastIndexOf(id as number), 1);
  }

  list(): Id[] {
    return [...this.rising, ...(this.others ?? [])];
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

/** What a part of a key is compared as. */
type Part = string | number | boolean | null;

function partOf(found: unknown): Part {
  if (typeof found === 'string' || typeof found === 'boolean') return found;
  if (typeof found === 'bigint') return String(found);
  return typeof found === 'number' && !Number.isNaN(found) ? checkExact(found, 'key') : null;
}

/** The ids of one key. Keys of several parts make a tree. */
export class Scope {
  current: IdSet | undefined = undefined;
  previous: IdSet | undefined = undefined;
  inner: Map<Part, Scope> | undefined = undefined;

  within(found: unknown): Scope {
    const part = partOf(found);
    let scope = this.inner?.get(part);
    if (!scope) (this.inner ??= new Map()).set(part, (scope = new Scope()));
    return scope;
  }

  /** Drops the inner scopes that are empty, and says whether anything is left. */
  sweep(ages: boolean): boolean {
    if (ages) [this.previous, this.current] = [this.current, undefined];
    for (const [part, scope] of this.inner ?? []) if (!scope.sweep(ages)) this.inner?.delete(part);
    return Boolean(this.previous?.size || this.current?.size || this.inner?.size);
  }

  save(key: Part[], saved: SavedIds[]): void {
    const [previous, current] = [this.previous?.list() ?? [], this.current?.list() ?? []];
    if (previous.length + current.length > 0) saved.push({ key, previous, current });
    for (const [part, scope] of this.inner ?? []) scope.save([...key, part], saved);
  }
}

/** Remembers at least the last `capacity` ids, and at most twice that: a full generation replaces the one before. */
export class RecentIds {
  readonly root = new Scope();
  private size = 0;
  /** A refused record may leave an empty scope behind, so many of them call for a sweep. */
  private forgotten = 0;

  constructor(private readonly capacity: number) {}

  get isFull(): boolean {
    return this.size >= this.capacity || this.forgotten > this.capacity + 1000;
  }

  /** False if the id is already known in this scope. */
  add(scope: Scope, id: Id): boolean {
    if (scope.previous?.has(id) || !(scope.current ??= new IdSet()).add(id)) return false;
    this.size++;
    return true;
  }

  /** Takes back an `add`, before the next `makeRoom`. */
  forget(scope: Scope, id: Id): void {
    scope.current?.delete(id);
    this.size--;
    this.forgotten++;
  }

  /** Call it when it `isFull`, and no id may still be taken back. */
  makeRoom(): void {
    const ages = this.size >= this.capacity;
    this.root.sweep(ages);
    if (ages) this.size = 0;
    this.forgotten = 0;
  }

  save(): SavedIds[] {
    const saved: SavedIds[] = [];
    this.root.save([], saved);
    return saved;
  }

  load(saved: unknown): void {
    const isSaved = (entry: Partial<SavedIds> | null) =>
      [entry?.key, entry?.previous, entry?.current].every(Array.isArray);
    if (!Array.isArray(saved) || !saved.every(isSaved)) {
      throw typeError('WINDROW_INVALID_OPTION', "state must be what a feed's state() gave.");
    }
    for (const { key, previous, current } of saved as SavedIds[]) {
      const scope = key.reduce((outer: Scope, part) => outer.within(part), this.root);
      for (const id of previous) (scope.previous ??= new IdSet()).add(id);
      for (const id of current) this.add(scope, id);
    }
  }
}
