import { heap, missingWords } from './module.js';

/** Writes a value to `heap.f64`. A caller's NaN could have the very bits that mark a missing one, so it is replaced. */
export function setCell(at: number, value: number | null): void {
  if (value !== null) {
    heap.f64[at] = value === value ? value : NaN;
    return;
  }
  heap.u32[2 * at] = missingWords[0];
  heap.u32[2 * at + 1] = missingWords[1];
}

/** A view of doubles in the module, which is good until the next call. */
export function doublesAt(address: number, length: number): Float64Array {
  return new Float64Array(heap.f64.buffer, address, length);
}

export function wordsAt(address: number, length: number): Uint32Array {
  return new Uint32Array(heap.f64.buffer, address, length);
}

/** Of such a view. */
export function setMissing(doubles: Float64Array, index: number): void {
  setCell(doubles.byteOffset / 8 + index, null);
}
