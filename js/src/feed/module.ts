// The only file that calls the reader's WebAssembly module (cpp/reader/exports.cpp).
import { rangeError } from '../errors.js';
import { compile } from '../generated/reader.js';
import { type Utf8, utf8In } from './bytes.js';
import { type Spellings, type Use, USES } from './row.js';

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  start(seedLow: number, seedHigh: number): number;
  reserveInput(size: number): number;
  makeFeed(splitsArrays: boolean, wantsDocuments: boolean): number;
  frameOf(feed: number): number;
  recordOf(feed: number): number;
  addStep(feed: number, from: number, nameSize: number): number;
  markRecords(node: number): void;
  addColumn(feed: number, node: number, index: number, use: number): void;
  readFrame(feed: number, size: number): void;
}

/** What to take from each frame: `Plan` in cpp/reader/plan.hpp. */
export interface ReadingPlan {
  records: Spellings;
  splitsArrays: boolean;
  wantsDocuments: boolean;
  columns: readonly { spellings: Spellings; use: Use }[];
}

/** Memory never shrinks, so an instance that has grown past this is let go. */
const MOST_KEPT_BYTES = 2 ** 26;
const LONE_SURROGATE = /\p{Surrogate}/gu;

let compiled: WebAssembly.Module | undefined;
/** All feeds share one instance. Another is made only for a callback that feeds while a frame is being read. */
const pool: { idle: Instance | undefined } = { idle: undefined };

export function compileReader(): WebAssembly.Module {
  try {
    return (compiled ??= compile());
  } catch (cause) {
    const message =
      "The feed's reader needs WebAssembly with SIMD, and 'wasm-unsafe-eval' under a Content-Security-Policy. " +
      'To do without it, set parse: JSON.parse.';
    throw Object.assign(new Error(message, { cause }), { code: 'WINDROW_UNSUPPORTED' as const });
  }
}

/** Holds one frame at a time, and the cells that were found in it. */
export class Instance {
  /** Views of the whole memory, and of the frame. They are replaced when it grows. */
  words!: Int32Array;
  numbers!: Float64Array;
  frame!: Uint8Array;
  utf8!: Utf8;
  /** Where the cells start and end, in `words`. */
  firstCell = 0;
  endOfCells = 0;
  /** By their id in the module's dictionary. */
  texts: (string | undefined)[] = [];

  private readonly exports: Exports;
  private readonly result: number;
  /** Feeds with the same paths share a plan, so that making many of them leaks nothing. */
  private readonly plans = new Map<string, number>();
  private plan = 0;
  private planned: ReadingPlan | undefined = undefined;
  private input = 0;
  private capacity = 0;
  private generation = 0;
  private isWorthKeeping = true;

  private constructor() {
    const env = { emscripten_notify_memory_growth: () => this.makeViews() };
    this.exports = new WebAssembly.Instance(compileReader(), { env }).exports as unknown as Exports;
    this.exports._initialize();
    this.result = this.exports.start(Math.random() * 2 ** 32, Math.random() * 2 ** 32) >>> 2;
    this.reserve(2 ** 16);
  }

  /** Reads a frame of text or UTF-8. Call `release` once its cells have been used. */
  static read(data: string | Uint8Array, plan: ReadingPlan): Instance {
    const instance = pool.idle ?? new Instance();
    pool.idle = undefined;
    try {
      instance.read(data, plan);
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      throw rangeError('WINDROW_OUT_OF_MEMORY', 'There is not enough memory to read the frame. Send smaller ones.');
    }
    return instance;
  }

  release(): void {
    if (this.isWorthKeeping) pool.idle = this;
  }

  private read(data: string | Uint8Array, plan: ReadingPlan): void {
    if (plan !== this.planned) this.choose(plan);
    this.exports.readFrame(this.plan, typeof data === 'string' ? this.writeJson(data) : this.writeBytes(data));
    const { words, result } = this;
    this.firstCell = words[result] >> 2;
    this.endOfCells = words[result + 1] >> 2;
    if (words[result + 2] === this.generation) return;
    this.generation = words[result + 2];
    this.texts = [];
  }

  private writeBytes(bytes: Uint8Array): number {
    if (bytes.length > this.capacity) this.reserve(bytes.length);
    this.frame.set(bytes);
    return bytes.length;
  }

  private writeText(text: string): number {
    if (3 * text.length > this.capacity) this.reserve(3 * text.length);
    return this.utf8.write(text);
  }

  /** UTF-8 has no spelling for half a surrogate pair, but JSON has. */
  private writeJson(text: string): number {
    const size = this.writeText(text);
    if (size === text.length || text.search(LONE_SURROGATE) < 0) return size;
    return this.writeText(text.replace(LONE_SURROGATE, (half) => JSON.stringify(half).slice(1, -1)));
  }

  private reserve(size: number): void {
    this.capacity = Math.max(size, Math.min(2 * this.capacity, MOST_KEPT_BYTES / 4));
    this.input = this.exports.reserveInput(this.capacity);
    this.makeViews();
  }

  private makeViews(): void {
    const { buffer } = this.exports.memory;
    this.words = new Int32Array(buffer);
    this.numbers = new Float64Array(buffer);
    this.frame = new Uint8Array(buffer, this.input);
    this.utf8 = utf8In(buffer, this.input);
    this.isWorthKeeping = buffer.byteLength <= MOST_KEPT_BYTES;
  }

  private choose(plan: ReadingPlan): void {
    const description = describe(plan);
    let address = this.plans.get(description);
    if (address === undefined) this.plans.set(description, (address = this.makePlan(plan)));
    this.plan = address;
    this.planned = plan;
  }

  private makePlan({ records, splitsArrays, wantsDocuments, columns }: ReadingPlan): number {
    const { exports } = this;
    const plan = exports.makeFeed(splitsArrays, wantsDocuments);
    const nodeAt = (root: number, steps: readonly string[]): number =>
      steps.reduce((node, name) => exports.addStep(plan, node, this.writeText(name)), root);
    for (const steps of records) exports.markRecords(nodeAt(exports.frameOf(plan), steps));
    columns.forEach(({ spellings, use }, index) => {
      for (const steps of spellings) {
        exports.addColumn(plan, nodeAt(exports.recordOf(plan), steps), index, USES.indexOf(use));
      }
    });
    return plan;
  }
}

const descriptions = new WeakMap<ReadingPlan, string>();

function describe(plan: ReadingPlan): string {
  let description = descriptions.get(plan);
  if (description === undefined) descriptions.set(plan, (description = JSON.stringify(plan)));
  return description;
}
