import { rangeError, type WindrowError } from '../errors.js';
import createModule, { type MainModule as Module } from '../generated/module.js';
import { LIMITS } from '../limits.js';
import { checkSupport } from './support.js';

/** Of an object in the module. */
export type Address = number;

/** Views of the module's memory. They are replaced when it grows, so none may be kept across a call. */
export const heap: { f64: Float64Array; u32: Uint32Array } = { f64: new Float64Array(), u32: new Uint32Array() };

/** Where the fields of `Exchange` (cpp/bindings/boundary.hpp) start: `slots` in `heap.u32`, the rest in `heap.f64`. */
export const exchange = { size: 0, values: 0, times: 0, ys: 0, slots: 0, results: 0, step: 0 };

const PLAIN_EXPORTS = [
  '_tryReadResults',
  '_readResults',
  '_drainInbox',
  '_hasNews',
  '_takeForgotten',
  '_grantEvents',
  '_roomFor',
  '_ampleRoomFor',
  '_proveRoom',
  '_takeExchange',
  '_horizonOf',
  '_closeStep',
] as const;

/** The exports of cpp/bindings/events.cpp, on an object whose properties are quicker to reach than the module's. */
export const calls = {} as Pick<Module, (typeof PLAIN_EXPORTS)[number]>;

let loaded: Module | undefined;
let failure = 0;
let received: Uint8Array[] = [];

function load(): Module {
  checkSupport();
  const module = createModule({
    onFailure(code: number) {
      failure = code;
    },
    onBytes(address: number, count: number) {
      received.push(bytesAt(address, count).slice());
    },
    get HEAPF64() {
      return heap.f64;
    },
    set HEAPF64(view) {
      heap.f64 = view;
      heap.u32 = new Uint32Array(view.buffer);
    },
  });
  exchange.size = module.batchSize();
  (['values', 'times', 'ys', 'slots', 'results', 'step'] as const).forEach((field, i) => {
    exchange[field] = module.exchangeAddress(i) >>> (field === 'slots' ? 2 : 3);
  });
  for (const name of PLAIN_EXPORTS) Object.assign(calls, { [name]: module[name] });
  return module;
}

/** Compiles the module on first use, so that importing the package does no work. */
export function native(): Module {
  return (loaded ??= load());
}

function errorOf(code: number): WindrowError {
  if (code === 2) {
    return rangeError(
      'WINDROW_LIMIT',
      `A window holds at most ${LIMITS.events} events. Give it a size, a shorter duration or a step.`,
    );
  }
  if (code === 3)
    return rangeError('WINDROW_BAD_SNAPSHOT', 'The snapshot is damaged: its state is not a possible one.');
  return rangeError(
    'WINDROW_OUT_OF_MEMORY',
    'WebAssembly memory has run out, so the call did nothing. Dispose of what is no longer needed, or keep less.',
  );
}

/** Throws if the last call into the module failed. */
export function check(): void {
  if (failure === 0) return;
  const code = failure;
  failure = 0;
  throw errorOf(code);
}

export function checked<T>(result: T): T {
  check();
  return result;
}

export function bytesAt(address: number, count?: number): Uint8Array {
  return new Uint8Array(heap.f64.buffer, address, count);
}

/** The pieces that a `send…` call writes. */
export function receivePieces(send: () => void): Uint8Array[] {
  try {
    send();
    return checked(received);
  } finally {
    received = [];
  }
}

export function join(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((total, piece) => total + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

export function receiveNumbers(send: () => void): Float64Array {
  const pieces = receivePieces(send);
  return new Float64Array((pieces.length === 1 ? pieces[0] : join(pieces)).buffer);
}

/** Deletes the object, just made, once `use` is done with it. */
export function using<T>(object: Address, destroy: (object: Address) => void, use: (object: Address) => T): T {
  check();
  try {
    return checked(use(object));
  } finally {
    destroy(object);
  }
}

export function withBuffer<T>(length: number, use: (bytes: number, buffer: Address) => T): T {
  const { makeBuffer, deleteBuffer, bufferBytes } = native();
  return using(makeBuffer(length), deleteBuffer, (buffer) => use(bufferBytes(buffer), buffer));
}

export function withCopyInModule<T>(data: ArrayBufferView, use: (copy: Address) => T): T {
  return withBuffer(data.byteLength, (bytes, buffer) => {
    bytesAt(bytes).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
    return use(buffer);
  });
}

export interface MemoryUsage {
  /** Bytes that live windows and histories hold. */
  used: number;
  /** The size of the module's memory, which never shrinks. */
  reserved: number;
}

export function memoryUsage(): MemoryUsage {
  return { used: native().usedBytes(), reserved: heap.f64.byteLength };
}
