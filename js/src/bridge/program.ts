import { typeError } from '../errors.js';
import type { Program as Handle } from '../generated/module.js';
import { calls, exchange, heap, native, own, release } from './module.js';

/** Compiled formulas in the module, to be run a row at a time. */
export class Program {
  private readonly handle: Handle;
  private address: number;

  constructor(code: Float64Array) {
    this.handle = own(this, native().makeProgram(code));
    this.address = this.handle.address();
  }

  runRow(row: Float64Array, out: Float64Array): void {
    const end = this.send(row, exchange.cells);
    calls._runProgram(this.address);
    const { f64 } = heap;
    for (let i = 0, { length } = out; i < length; i++) out[i] = f64[end + i];
  }

  /** The first input with a nonzero `isText` that an output depends on in this row, or -1. */
  refusedInput(row: Float64Array, isText: Float64Array): number {
    this.send(isText, this.send(row, exchange.cells));
    return calls._refusedInput(this.address);
  }

  dispose(): void {
    if (this.address !== 0) release(this, this.handle);
    this.address = 0;
  }

  private send(numbers: Float64Array, at: number): number {
    // A record's getter may have done it.
    if (this.address === 0) throw typeError('WINDROW_DISPOSED', 'This Cube has been disposed. Make a new one.');
    const { f64 } = heap;
    const { length } = numbers;
    for (let i = 0; i < length; i++) f64[at + i] = numbers[i];
    return at + length;
  }
}

export const loadProgram = (code: Float64Array): Program => new Program(code);
