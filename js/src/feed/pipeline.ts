import { rangeError, show, typeError, type WindrowError } from '../errors.js';
import { parseInteger, type Options } from '../input/options.js';
import { asBytes, exceeds, tagOf } from './bytes.js';
import { answeringAtOnce, asError, guard, log, optionalFunction, watchPromise } from './callbacks.js';
import { Delivery } from './delivery.js';
import { fieldReader, pathSteps, type Reader } from './field.js';
import { readJson, type DocumentSink } from './json.js';
import { planRoutes } from './plan.js';
import { parseId, RecentIds } from './recent-ids.js';
import type { Filter, Route } from './route.js';
import type { IngesterOptions, SkipReason, TargetCounters } from './types.js';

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
/** If none of this many events has an id, the path is taken to be wrong. */
const EVENTS_TO_FIND_AN_ID = 100;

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
  private readonly onError: ((error: Error, source?: unknown) => unknown) | undefined;
  private readonly onSkip: ((reason: SkipReason, source: unknown, target?: unknown) => unknown) | undefined;
  private readonly idPath: unknown;
  private hasSeenId = false;
  private eventsWithoutId = 0;

  /** The records in the batches, by number, and those of them already counted as invalid or as skipped. */
  private readonly batched: unknown[] = [];
  private batchedCount = 0;
  private readonly blamed = new Set<number>();
  private readonly valueless = new Set<number>();

  private busy = false;
  private readonly waiting: unknown[] = [];
  private thrown: { error: unknown } | undefined;

  constructor(input: Options) {
    const atOnce = answeringAtOnce(this.callbackFailed);
    const options = atOnce(input, ['records', 'id', 'parse']);
    const { records, maxIds = 100_000, maxFrameBytes = 16 * 2 ** 20 } = options;
    const plan = planRoutes(options, atOnce, this.callbackFailed);
    this.routes = plan.routes;
    this.filter = plan.filter;
    this.idScope = plan.idScope;
    this.delivery = new Delivery(this.routes, this.batched, this.dropped, this.throwLater);
    this.records = fieldReader(records, 'records');
    // Some feeds send positional frames, like [channel, [trades]].
    const positional = typeof records === 'string' && /^\d+$/.test(pathSteps(records)[0]);
    this.isListOfFrames = typeof records === 'function' ? (array) => array.every(isObject) : () => !positional;
    this.id = fieldReader(options.id, 'id');
    this.idPath = options.id;
    this.ids = new RecentIds(parseInteger(maxIds, 'maxIds', 1, 10_000_000));
    this.maxFrameBytes = parseInteger(maxFrameBytes, 'maxFrameBytes', 1, 2 ** 28);
    this.parse = optionalFunction(options, 'parse');
    this.onError = optionalFunction(options, 'onError');
    this.onSkip = optionalFunction(options, 'onSkip');
  }

  preferLiveClocks(): void {
    for (const route of this.routes) for (const { intake } of route.outlets) intake.preferLiveClock();
  }

  readonly countersByTarget = (): TargetCounters[] => {
    const all: TargetCounters[] = [];
    for (const route of this.routes) for (const outlet of route.outlets) all[outlet.index] = route.countersOf(outlet);
    return all;
  };

  /** Tells `onError` of something that no caller is waiting for. */
  report(error: Error): void {
    guard(() => this.onError?.call(undefined, error), log);
  }

  /** A callback that fails on an odd frame must not take the socket or the process down. */
  readonly callbackFailed = (error: unknown): void => {
    if (this.onError) this.report(asError(error));
    else log(error);
  };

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
    this.tell(error, source);
  }

  private tell(error: unknown, source: unknown): void {
    try {
      watchPromise(this.onError?.call(undefined, asError(error), source), log);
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
    let isStaged = false;
    let hasValue = false;
    let reason: SkipReason = 'filtered';
    let failure: { error: unknown } | undefined;
    try {
      if (filter && !filter(record, frame)) return this.skip(reason, record);
    } catch (error) {
      return this.unreadable(error, record);
    }
    for (let i = 0; i < routes.length; i++) {
      try {
        const passedOver = routes[i].stage(record, frame);
        isStaged ||= routes[i].staged;
        if (passedOver === undefined) hasValue = true;
        else if (passedOver === 'no-value') reason = passedOver;
      } catch (error) {
        failure ??= { error };
      }
    }
    const id = isStaged ? this.checkId(record) : 'new';
    if (id === 'refused') return;
    if (failure) this.unreadable(failure.error, record);
    else if (!hasValue) this.skip(reason, record);
    if (!isStaged) return;

    const origin = this.batchedCount++;
    this.batched[origin] = record;
    if (failure) this.blamed.add(origin);
    if (!hasValue) this.valueless.add(origin);
    for (let i = 0; i < routes.length; i++) if (routes[i].staged) routes[i].commit(origin, id === 'absent');
    if (this.batchedCount === BATCH) this.flush();
  }

  /** A record that is refused has been counted and reported. */
  private checkId(record: unknown): 'new' | 'absent' | 'refused' {
    const { id, idScope } = this;
    if (!id) return 'new';
    try {
      const found = parseId(id(record));
      if (found === undefined) return this.lacksId(record);
      this.hasSeenId = true;
      if (this.ids.add(idScope?.(record), found)) return 'new';
    } catch (error) {
      for (const route of this.routes) route.discard('invalid');
      this.unreadable(error, record);
      return 'refused';
    }
    for (const route of this.routes) route.discard('duplicate');
    this.skip('duplicate', record);
    return 'refused';
  }

  private lacksId(record: unknown): 'absent' {
    if (!this.hasSeenId && ++this.eventsWithoutId === EVENTS_TO_FIND_AN_ID) {
      const where = typeof this.idPath === 'string' ? ` at ${show(this.idPath)}` : '';
      const message = `None of the first ${EVENTS_TO_FIND_AN_ID} events has an id${where}, so a replay would count twice.`;
      this.tell(typeError('WINDROW_INVALID_OPTION', message), record);
    }
    return 'absent';
  }

  private flush(): void {
    this.counters.events += this.batchedCount - this.valueless.size;
    this.batchedCount = 0;
    const refusals = this.delivery.run();
    if (refusals) {
      for (const { origin, error, lost } of refusals) {
        if (lost && !this.valueless.has(origin)) this.counters.events--;
        if (!this.blamed.has(origin)) this.unreadable(error, this.batched[origin]);
      }
    }
    if (this.blamed.size > 0) this.blamed.clear();
    if (this.valueless.size > 0) this.valueless.clear();
  }

  private skip(reason: SkipReason, source: unknown): void {
    this.counters.skipped++;
    try {
      watchPromise(this.onSkip?.call(undefined, reason, source), this.callbackFailed);
    } catch (thrown) {
      this.throwLater(thrown);
    }
  }

  /** A target may drop an event during a read, where what `onSkip` throws has no frame's caller to go to. */
  private readonly dropped = (reason: SkipReason, record: unknown, target: unknown): void => {
    const { onSkip } = this;
    if (!onSkip) return;
    guard(
      () => onSkip(reason, record, target),
      (error) => (this.busy ? this.throwLater(error) : this.callbackFailed(error)),
    );
  };

  private readonly throwLater = (error: unknown): void => {
    this.thrown ??= { error };
  };
}
