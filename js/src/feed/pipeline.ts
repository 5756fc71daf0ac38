import { rangeError, show, typeError, type WindrowError } from '../errors.js';
import { checkFunction, parseChoice, parseInteger, type Options } from '../input/options.js';
import { TIME_UNITS } from '../input/time.js';
import { asBytes, exceeds, tagOf } from './bytes.js';
import { Delivery } from './delivery.js';
import { fieldReader, pathSteps, type Reader } from './field.js';
import { readJson, type DocumentSink } from './json.js';
import { parseId, RecentIds } from './recent-ids.js';
import { planRoutes, type Filter, type Route } from './route.js';
import type { IngesterOptions, SkipReason } from './types.js';

export const PIPELINE_OPTIONS = [
  'into',
  'records',
  'key',
  'value',
  'y',
  'time',
  'timeUnit',
  'filter',
  'id',
  'maxIds',
  'maxFrameBytes',
  'parse',
  'onError',
  'onSkip',
];

/** Records in a batch. A larger frame goes in several. */
const BATCH = 4096;

export function optionalFunction<T>(options: Options, name: string): T | undefined {
  return options[name] === undefined ? undefined : (checkFunction(options[name], name) as T);
}

export function asError(thrown: unknown): Error {
  if (typeof thrown === 'object' && thrown !== null && 'message' in thrown) return thrown as Error;
  return typeError('WINDROW_INVALID_FRAME', `A callback threw ${show(thrown)}.`);
}

function isObject(input: unknown): boolean {
  return typeof input === 'object' && input !== null && !Array.isArray(input);
}

/** Frames in, events out: parses, picks out the records, drops repeats, and counts what became of each. */
export class Pipeline implements DocumentSink {
  readonly counters = { frames: 0, events: 0, skipped: 0, invalid: 0, reconnects: 0 };
  readonly maxFrameBytes: number;
  /** Sees each parsed frame first. */
  onFrame: ((frame: unknown) => void) | undefined;

  private readonly routes: Route[];
  private readonly delivery: Delivery;
  private readonly records: Reader | undefined;
  private readonly isListOfFrames: (array: unknown[]) => boolean;
  private readonly filter: Filter | undefined;
  private readonly id: Reader | undefined;
  private readonly idScope: Reader | undefined;
  private readonly ids: RecentIds;
  private readonly parse: IngesterOptions['parse'];
  private readonly onError: IngesterOptions['onError'];
  private readonly onSkip: IngesterOptions['onSkip'];

  /** The records in the batches, by number, and those of them already counted as invalid. */
  private readonly batched: unknown[] = [];
  private batchedCount = 0;
  private readonly blamed = new Set<number>();

  private busy = false;
  private readonly waiting: unknown[] = [];
  private thrown: { error: unknown } | undefined;

  constructor(options: Options) {
    for (const name of ['key', 'value', 'y', 'time']) fieldReader(options[name], name);
    const { records, timeUnit, maxIds = 100_000, maxFrameBytes = 16 * 2 ** 20 } = options;
    this.routes = planRoutes(
      options,
      timeUnit === undefined ? undefined : parseChoice(timeUnit, 'timeUnit', TIME_UNITS),
    );
    this.delivery = new Delivery(this.routes, (error) => this.throwLater(error));
    this.records = fieldReader(records, 'records');
    // Some feeds send positional frames, like [channel, [trades]].
    const positional = typeof records === 'string' && /^\d+$/.test(pathSteps(records)[0]);
    this.isListOfFrames = typeof records === 'function' ? (array) => array.every(isObject) : () => !positional;
    this.filter = optionalFunction(options, 'filter');
    this.id = fieldReader(options.id, 'id');
    this.idScope = fieldReader(options.key ?? this.routes.find(({ reading }) => reading.key)?.reading.key, 'key');
    this.ids = new RecentIds(parseInteger(maxIds, 'maxIds', 1, 10_000_000));
    this.maxFrameBytes = parseInteger(maxFrameBytes, 'maxFrameBytes', 1, 2 ** 28);
    this.parse = optionalFunction(options, 'parse');
    this.onError = optionalFunction(options, 'onError');
    this.onSkip = optionalFunction(options, 'onSkip');
  }

  preferLiveClocks(): void {
    for (const route of this.routes) for (const intake of route.intakes) intake.preferLiveClock();
  }

  /** Throws only what `onStep`, `onError` or `onSkip` threw, once the whole frame is in. */
  ingest(data: unknown): void {
    // A callback may ingest in its turn, while the batches are in use.
    if (this.busy) return void this.waiting.push(data);
    this.busy = true;
    try {
      this.read(data);
      while (this.waiting.length > 0) this.read(this.waiting.shift());
    } finally {
      this.busy = false;
    }
    const { thrown } = this;
    this.thrown = undefined;
    if (thrown) throw thrown.error;
  }

  tooLarge(): WindrowError {
    return rangeError('WINDROW_LIMIT', `A frame is over ${this.maxFrameBytes} bytes. Raise maxFrameBytes to read it.`);
  }

  document(parsed: unknown): void {
    if (!this.records || !Array.isArray(parsed) || parsed.length === 0 || !this.isListOfFrames(parsed)) {
      return this.frame(parsed);
    }
    for (const frame of parsed) this.frame(frame);
  }

  unreadable(error: unknown, source: unknown): void {
    this.counters.invalid++;
    try {
      this.onError?.call(undefined, asError(error), source);
    } catch (thrown) {
      this.throwLater(thrown);
    }
  }

  private read(input: unknown): void {
    this.counters.frames++;
    const data = typeof input === 'string' ? input : asBytes(input);
    if (data === undefined) this.readParsed(input);
    else if (exceeds(data, this.maxFrameBytes)) this.unreadable(this.tooLarge(), data);
    else if (this.parse) this.readWith(this.parse, data);
    else readJson(data, this);
    if (this.batchedCount > 0) this.flush();
  }

  private readWith(parse: (data: string | Uint8Array) => unknown, data: string | Uint8Array): void {
    let parsed: unknown;
    try {
      parsed = parse(data);
    } catch (error) {
      return this.unreadable(error, data);
    }
    this.readParsed(parsed);
  }

  private readParsed(parsed: unknown): void {
    const tag = tagOf(parsed);
    if (tag !== 'Promise' && tag !== 'Blob') return this.document(parsed);
    const message = `A frame must be text, bytes or a parsed object; got a ${tag}. Await its contents first.`;
    this.unreadable(typeError('WINDROW_INVALID_FRAME', message), parsed);
  }

  private frame(frame: unknown): void {
    if (frame === undefined || frame === null) return this.skip('no-records', frame);
    this.onFrame?.(frame);
    const { records } = this;
    let found: unknown;
    try {
      found = records ? records(frame) : frame;
    } catch (error) {
      return this.unreadable(error, frame);
    }
    if (found === undefined || found === null) return this.skip('no-records', frame);
    if (!Array.isArray(found)) return this.record(found, frame);
    if (found.length === 0) return this.skip('no-records', frame);
    for (let i = 0; i < found.length; i++) this.record(found[i], frame);
  }

  private record(record: unknown, frame: unknown): void {
    if (record === undefined || record === null) return this.skip('no-value', record);
    const { routes, filter } = this;
    let staged = false;
    let reason: SkipReason = 'filtered';
    let failure: { error: unknown } | undefined;
    try {
      if (filter && !filter(record, frame)) return this.skip(reason, record);
      for (let i = 0; i < routes.length; i++) {
        try {
          const passedOver = routes[i].stage(record, frame);
          if (passedOver === undefined) staged = true;
          else if (passedOver === 'no-value') reason = passedOver;
        } catch (error) {
          failure ??= { error };
        }
      }
      if (staged && this.isRepeat(record)) return this.skip('duplicate', record);
    } catch (error) {
      return this.unreadable(error, record);
    }
    if (failure) this.unreadable(failure.error, record);
    if (staged) this.commit(record, failure !== undefined);
    else if (!failure) this.skip(reason, record);
  }

  private isRepeat(record: unknown): boolean {
    const { id, idScope } = this;
    const found = id && parseId(id(record));
    if (found === undefined) return false;
    const scope = idScope?.(record);
    return !this.ids.add(typeof scope === 'object' ? undefined : scope, found);
  }

  private commit(record: unknown, blamed: boolean): void {
    const { routes } = this;
    const origin = this.batchedCount++;
    this.batched[origin] = record;
    if (blamed) this.blamed.add(origin);
    for (let i = 0; i < routes.length; i++) if (routes[i].staged) routes[i].commit(origin);
    if (this.batchedCount === BATCH) this.flush();
  }

  private flush(): void {
    this.counters.events += this.batchedCount;
    this.batchedCount = 0;
    const refusals = this.delivery.run();
    if (refusals) {
      for (const { origin, error, lost } of refusals) {
        if (lost) this.counters.events--;
        if (!this.blamed.has(origin)) this.unreadable(error, this.batched[origin]);
      }
    }
    if (this.blamed.size > 0) this.blamed.clear();
  }

  private skip(reason: SkipReason, source: unknown): void {
    this.counters.skipped++;
    try {
      this.onSkip?.call(undefined, reason, source);
    } catch (thrown) {
      this.throwLater(thrown);
    }
  }

  private throwLater(error: unknown): void {
    this.thrown ??= { error };
  }
}
