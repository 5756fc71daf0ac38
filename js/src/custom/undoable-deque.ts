const CHUNK_BITS = 8;
const SLOT_MASK = (1 << CHUNK_BITS) - 1;

/**
 * A queue whose elements keep one position, from `head` up to `tail`, for life, and whose changes can be taken back
 * until they are committed. Elements lie in chunks, so growing moves none of them.
 */
export class UndoableDeque<T> {
  head = 0;
  tail = 0;
  #committedHead = 0;
  #committedTail = 0;
  /** A ring, of a length that is a power of two, so positions may pass 2^32. */
  #chunks: ((T | undefined)[] | undefined)[] = [undefined];
  readonly #overwrittenAt: number[] = [];
  readonly #overwritten: T[] = [];

  get length(): number {
    return this.tail - this.head;
  }

  get(position: number): T {
    return this.#chunkAt(position)[position & SLOT_MASK] as T;
  }

  set(position: number, element: T): void {
    this.#overwrittenAt.push(position);
    this.#overwritten.push(this.get(position));
    this.#write(position, element);
  }

  push(element: T): void {
    if ((this.tail & SLOT_MASK) === 0) this.#addChunk();
    this.#write(this.tail++, element);
  }

  commit(): void {
    for (let position = this.#committedHead; position < this.head; position++) {
      if ((position & SLOT_MASK) === SLOT_MASK) this.#chunks[this.#ringIndex(position)] = undefined;
      else this.#write(position, undefined);
    }
    this.#committedHead = this.head;
    this.#committedTail = this.tail;
    while (this.#overwrittenAt.pop() !== undefined) this.#overwritten.pop();
  }

  rollback(): void {
    for (let position; (position = this.#overwrittenAt.pop()) !== undefined;) {
      this.#write(position, this.#overwritten.pop());
    }
    while (this.tail > this.#committedTail) this.#write(--this.tail, undefined);
    this.head = this.#committedHead;
  }

  #ringIndex(position: number): number {
    return (position >>> CHUNK_BITS) & (this.#chunks.length - 1);
  }

  #chunkAt(position: number): (T | undefined)[] {
    return this.#chunks[this.#ringIndex(position)]!;
  }

  #write(position: number, element: T | undefined): void {
    this.#chunkAt(position)[position & SLOT_MASK] = element;
  }

  #addChunk(): void {
    const ring = this.#chunks;
    const start = this.#committedHead - (this.#committedHead & SLOT_MASK);
    if (this.tail - start >= ring.length << CHUNK_BITS) {
      this.#chunks = new Array(ring.length * 2).fill(undefined);
      for (let position = start; position < this.tail; position += SLOT_MASK + 1) {
        this.#chunks[this.#ringIndex(position)] = ring[(position >>> CHUNK_BITS) & (ring.length - 1)];
      }
    }
    this.#chunks[this.#ringIndex(this.tail)] = [];
  }
}
