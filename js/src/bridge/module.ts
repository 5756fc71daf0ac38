// Loads the WebAssembly module. Only this folder touches its memory, and cpp/bindings is the other side.
import { rangeError, type WindrowError } from '../errors.js';
import createModule, { type ClassHandle, type MainModule as Module } from '../generated/module.js';
import { LIMITS } from '../limits.js';
import { checkSupport } from './support.js';

/** Views of the module's memory. They are replaced when it grows, so none may be kept across a call. */
export const heap: { f64: Float64Array; u32: Uint32Array } = { f64: new Float64Array(), u32: new Uint32Array() };

/** Where the parts of C++'s `Exchange` start: `slots` in `heap.u32`, the rest in `heap.f64`. */
export const exchange = { cells: 0, slots: 0, results: 0, status: 0 };

/** The two words of a missing value. An engine may change a NaN that passes as a number. */
export const missingWords = new Uint32Array(2);

const ENUMS = ['Failure', 'News', 'OrderBy', 'RowColumn', 'Spans', 'Status', 'Trait'] as const;

/** The module's enums as plain numbers. They are filled in when it loads. */
export const enums = {} as { [Name in (typeof ENUMS)[number]]: Record<keyof Module[Name], number> };

const PLAIN_EXPORTS = [
  '_tryReadResults',
  '_readResults',
  '_drainInbox',
  '_takeExchange',
  '_grantEvents',
  '_roomFor',
  '_horizonOf',
  '_runProgram',
  '_refusedInput',
] as const;

/** The exports of cpp/bindings/events.cpp, on an object whose properties are quicker to reach than the module's. */
export const calls = {} as Pick<Module, (typeof PLAIN_EXPORTS)[number]>;

/** What the stream of the last call had to tell. It must be taken before any other stream is called. */
export const news = { numbers: new Float64Array(0), length: 0 };

let loaded: Module | undefined;
let failure = -1;
let received: Uint8Array[] = [];
let undisposed: FinalizationRegistry<ClassHandle> | undefined;

function appendNews(address: number, bytes: number): void {
  const length = news.length + bytes / 8;
  if (length > news.numbers.length) {
    const numbers = new Float64Array(2 * length);
    numbers.set(news.numbers);
    news.numbers = numbers;
  }
  const [{ f64 }, { numbers }] = [heap, news];
  for (let i = news.length, at = address / 8; i < length; i++) numbers[i] = f64[at++];
  news.length = length;
}

function numbersOf(members: object): Record<string, number> {
  const entries = Object.entries(members as Record<string, { value?: number } | undefined>);
  return Object.fromEntries(
    entries.flatMap(([name, member]) => (member?.value === undefined ? [] : [[name, member.value]])),
  );
}

function load(): Module {
  checkSupport();
  const module = createModule({
    onFailure(code: number) {
      failure = code;
    },
    onBytes(address: number, count: number) {
      received.push(new Uint8Array(heap.f64.buffer, address, count).slice());
    },
    onNews: appendNews,
    get HEAPF64() {
      return heap.f64;
    },
    set HEAPF64(view: Float64Array) {
      heap.f64 = view;
      heap.u32 = new Uint32Array(view.buffer);
    },
  });
  exchange.cells = module.exchangeCells();
  exchange.slots = module.exchangeSlots();
  exchange.results = module.exchangeResults();
  exchange.status = module.exchangeStatus();
  missingWords.set(heap.u32.subarray(module.missingValueWords(), module.missingValueWords() + 2));
  for (const name of ENUMS) Object.assign(enums, { [name]: numbersOf(module[name]) });
  for (const name of PLAIN_EXPORTS) Object.assign(calls, { [name]: module[name] });
  return module;
}

/** Compiles the module on first use, so that importing the package does no work. */
export function native(): Module {
  return (loaded ??= load());
}

function errorOf(code: number): WindrowError {
  const { Failure } = enums;
  switch (code) {
    case Failure.outOfMemory:
      return rangeError(
        'WINDROW_OUT_OF_MEMORY',
        'WebAssembly memory has run out, so the call did nothing. Dispose of what is no longer needed, or keep less.',
      );
    case Failure.tooManyEvents:
      return rangeError(
        'WINDROW_LIMIT',
        `A window holds at most ${LIMITS.events} events. Give it a size, a shorter duration or a step.`,
      );
    case Failure.tooManyColumns:
      return rangeError('WINDROW_LIMIT', 'The measures need too many columns. Split them among several cubes.');
    case Failure.tooManyRows:
      return rangeError(
        'WINDROW_LIMIT',
        `The answer would have over ${LIMITS.rows} rows. Ask for a longer every or a shorter range, give a limit, or ` +
          'leave out the empty spans, as series does with skipEmpty.',
      );
    case Failure.badSnapshot:
      return rangeError('WINDROW_BAD_SNAPSHOT', 'The snapshot is damaged: its state is not a possible one.');
    case Failure.interleavedHolds:
      return rangeError(
        'WINDROW_INVALID_ARGUMENT',
        "They cannot merge: a key's values held in turns within one cell, which does not keep them apart. Give each source its own key.",
      );
    default:
      return rangeError('WINDROW_INTERNAL', 'The engine met a case that it has no rule for. Please report it.');
  }
}

/** Throws if the last call into the module failed. */
export function check(): void {
  if (failure < 0) return;
  const code = failure;
  failure = -1;
  throw errorOf(code);
}

export function checked<T>(result: T): T {
  check();
  return result;
}

/** The pieces that a `send…` call writes. */
export function receivePieces(send: () => unknown): Uint8Array[] {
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

export function receiveNumbers(send: () => unknown): Float64Array {
  const pieces = receivePieces(send);
  return new Float64Array((pieces.length === 1 ? pieces[0] : join(pieces)).buffer);
}

/** Gives a handle that has just been made, which is deleted when its owner is collected, unless `release` comes first. */
export function own<T extends ClassHandle>(owner: object, made: T | null): T {
  const handle = checked(made) as T;
  (undisposed ??= new FinalizationRegistry((it) => it.delete())).register(owner, handle, owner);
  return handle;
}

export function release(owner: object, handle: ClassHandle): void {
  undisposed?.unregister(owner);
  handle.delete();
}

/** Deletes a handle that has just been made, once `use` is done with it. */
export function using<T extends ClassHandle>(made: T | null, use: (handle: T) => void): void {
  const handle = checked(made) as T;
  try {
    checked(use(handle));
  } finally {
    handle.delete();
  }
}

export interface MemoryUsage {
  /** Bytes that live windows, histories and cubes hold. */
  used: number;
  /** The size of the module's memory, which never shrinks. */
  reserved: number;
}

export function memoryUsage(): MemoryUsage {
  return { used: native().usedBytes(), reserved: heap.f64.byteLength };
}
