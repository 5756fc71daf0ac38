import { rangeError, typeError, type WindrowError } from '../errors.js';
import { parseInteger, type Options } from '../input/options.js';
import { asBytes, exceeds, tagOf } from './bytes.js';
import { answeringAtOnce, optionalFunction } from './callbacks.js';
import { Dispatch } from './dispatch.js';
import { type FrameSink, JsonReader } from './reader.js';
import { Reporter } from './reporter.js';
import { find, parseField, type Pick, type Row, spellingsOf, UNPARSED } from './row.js';
import type { Progress } from './types.js';
import type { Watch } from './unmatched.js';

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
  'position',
  'state',
  'maxFrameBytes',
  'parse',
  'onError',
  'onSkip',
];

function isObject(input: unknown): boolean {
  return typeof input === 'object' && input !== null && !Array.isArray(input);
}

/** Frames in, records out. JSON text is read straight into the row, and objects are copied there. */
export class Pipeline implements FrameSink {
  readonly reporter: Reporter;
  readonly dispatch: Dispatch;
  readonly maxFrameBytes: number;

  private readonly row: Row;
  private readonly reader: JsonReader | undefined = undefined;
  private readonly parse: ((data: string | Uint8Array) => unknown) | undefined;
  private readonly records: Pick | undefined;
  private readonly isListOfFrames: (array: unknown[]) => boolean;
  private readonly watch: Watch;
  private readonly waiting: unknown[] = [];

  /** `onFrame` sees each parsed frame first. */
  constructor(
    input: Options,
    private readonly onFrame?: (frame: unknown) => void,
  ) {
    const reporter = (this.reporter = new Reporter(input));
    const atOnce = answeringAtOnce(reporter.callbackFailed);
    const { records: given, parse, maxFrameBytes = 16 * 2 ** 20 } = atOnce(input, ['records', 'parse']);
    this.dispatch = new Dispatch(input, atOnce, reporter);
    const row = (this.row = this.dispatch.row);
    this.maxFrameBytes = parseInteger(maxFrameBytes, 'maxFrameBytes', 1, 2 ** 28);
    this.parse = optionalFunction({ parse }, 'parse');

    const records = parseField(given, 'records');
    const path = typeof records === 'object' ? records : undefined;
    const spellings = path ? spellingsOf(path) : [[]];
    // Some feeds send positional frames, like [channel, [trades]].
    const splitsArrays = path !== undefined && !/^\d+$/.test(path.steps[0]);
    this.records = path ? (frame) => find(frame, spellings) : (records as Pick | undefined);
    this.isListOfFrames = typeof records === 'function' ? (array) => array.every(isObject) : () => splitsArrays;
    const watched = path && { what: 'records', path: path.text, isFound: () => this.holdsRecords() };
    this.watch = this.dispatch.unmatched.watchFor(watched ? [watched] : [], 'frames');

    if (this.parse) return;
    const wantsDocuments = row.needsObjects || onFrame !== undefined || typeof records === 'function';
    // In a document that JSON.parse will read, the reader has only to find the long numbers among keys and ids.
    const exact = typeof records === 'function' ? [] : row.columns.filter(({ use }) => use === 'key' || use === 'id');
    const columns = wantsDocuments ? exact : row.columns;
    this.reader = reporter.text = new JsonReader(
      { records: spellings, splitsArrays, wantsDocuments, columns },
      row,
      this,
    );
  }

  /** Adds what every feed tells of itself. */
  withProgress<T extends object>(feed: T): T & Progress {
    const { countersByTarget, state, unmatched } = this.dispatch;
    Object.assign(feed, { counters: this.reporter.counters, countersByTarget, state, unmatched: unmatched.list });
    const position = { get: () => this.dispatch.position, enumerable: true };
    return Object.defineProperty(feed, 'position', position) as T & Progress;
  }

  /** Throws only what `onStep`, `onError` or `onSkip` threw, once the whole frame is in. */
  ingest(data: unknown): void {
    const { reporter, waiting } = this;
    // A callback may ingest in its turn, while the batches are in use.
    if (reporter.isBusy) return void waiting.push(data);
    reporter.isBusy = true;
    try {
      this.read(data);
      while (waiting.length > 0) this.read(waiting.shift());
    } finally {
      reporter.isBusy = false;
    }
    reporter.throwNow();
  }

  tooLarge(): WindrowError {
    return rangeError('WINDROW_LIMIT', `A frame is over ${this.maxFrameBytes} bytes. Raise maxFrameBytes to read it.`);
  }

  record(isNull: boolean): void {
    const { row } = this;
    row.number++;
    if (this.watch.isActive) this.watch.look();
    if (isNull) this.reporter.skip('no-value', row);
    else this.dispatch.take();
  }

  noRecords(): void {
    this.noRecordsIn(UNPARSED);
  }

  document(parsed: unknown): void {
    if (!Array.isArray(parsed) || parsed.length === 0 || !this.isListOfFrames(parsed)) return this.frame(parsed);
    for (const frame of parsed) this.frame(frame);
  }

  broken(explain: () => { error: WindrowError; source: unknown }): void {
    this.reporter.broken(explain);
  }

  endOfFrame(): void {
    this.dispatch.flush();
  }

  private read(input: unknown): void {
    const { reporter, row } = this;
    reporter.counters.frames++;
    row.number = 0;
    const data = typeof input === 'string' ? input : asBytes(input);
    if (data === undefined) this.readParsed(input);
    else if (exceeds(data, this.maxFrameBytes)) reporter.invalid(this.tooLarge(), data);
    else if (this.reader !== undefined) this.reader.read(data);
    else this.readWithParse(data);
  }

  private readWithParse(data: string | Uint8Array): void {
    let parsed: unknown;
    try {
      parsed = this.parse?.call(undefined, data);
    } catch (error) {
      return this.reporter.invalid(error, data);
    }
    this.readParsed(parsed);
  }

  private readParsed(parsed: unknown): void {
    const tag = tagOf(parsed);
    if (tag === 'Promise' || tag === 'Blob') {
      const message = `A frame must be text, bytes or a parsed object; got a ${tag}. Await its contents first.`;
      return this.reporter.invalid(typeError('WINDROW_INVALID_FRAME', message), parsed);
    }
    this.row.cell = -1;
    this.document(parsed);
    this.endOfFrame();
  }

  private frame(frame: unknown): void {
    if (frame === undefined || frame === null) return this.noRecordsIn(frame);
    this.onFrame?.(frame);
    const { records, row } = this;
    let found: unknown;
    try {
      found = records ? records(frame) : frame;
    } catch (error) {
      return this.reporter.invalid(error, frame);
    }
    if (found === undefined || found === null) return this.noRecordsIn(frame);
    row.frame = frame;
    if (!Array.isArray(found)) return this.object(found);
    if (found.length === 0) return this.noRecordsIn(frame);
    for (let i = 0; i < found.length; i++) this.object(found[i]);
  }

  private object(record: unknown): void {
    this.row.record = record;
    this.row.isObject = typeof record === 'object';
    this.record(record === undefined || record === null);
  }

  private noRecordsIn(frame: unknown): void {
    this.row.record = frame;
    if (this.watch.isActive) this.watch.look();
    this.reporter.skip('no-records', this.row);
  }

  /** An empty list shows that the path is right too. */
  private holdsRecords(): boolean {
    return this.row.number > 0 || this.records?.(this.reporter.sourceOf(this.row)) !== undefined;
  }
}
