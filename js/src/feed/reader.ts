import { rangeError, show, typeError, type WindrowError } from '../errors.js';
import { utf16Of } from './bytes.js';
import { compileReader, Instance, type ReadingPlan } from './module.js';
import { INSTANT, type Row, UNPARSED, WALL_TIME } from './row.js';

/** `Kind` in cpp/reader/cells.hpp. */
const enum Kind {
  number,
  instant,
  wallTime,
  text,
  escapedText,
  digits,
  true,
  false,
  null,
  container,
  record,
  noRecords,
  quote,
  document,
  badLine,
  badFrame,
  unread,
}

const enum Fault {
  syntax,
  incomplete,
  tooDeep,
}

/** A cell is four words: its kind and column, a detail, and then a number or the two ends of a span. */
const CELL = 4;
const [LINE_FEED, RETURN] = [0x0a, 0x0d];
const NOT_TEXT = '\ufffd';

/** Takes what is in one frame, in order. The row's `cell` says where each thing is. */
export interface FrameSink {
  /** The row has its fields. */
  record(isNull: boolean): void;
  noRecords(): void;
  document(parsed: unknown): void;
  /** `explain` works only during the call, and is costly. */
  broken(explain: () => { error: WindrowError; source: unknown }): void;
  /** After this, the frame's cells are gone. */
  endOfFrame(): void;
}

function notText(where: string, encoding = 'UTF-8'): WindrowError {
  return typeError('WINDROW_INVALID_FRAME', `${where} is not ${encoding}. For another encoding or format, set parse.`);
}

/** Reads JSON and JSON Lines into a row, a record at a time, with no object made unless one is asked for. */
export class JsonReader {
  private instance: Instance | undefined = undefined;
  private data: string | Uint8Array = '';
  /** The line on which a byte of the frame is, from the last time that one was asked for. */
  private counted = 0;
  private line = 1;

  constructor(
    private readonly plan: ReadingPlan,
    private readonly row: Row,
    private readonly sink: FrameSink,
  ) {
    compileReader();
  }

  read(data: string | Uint8Array): void {
    const encoding = typeof data === 'string' ? undefined : utf16Of(data);
    let instance: Instance;
    try {
      this.data = encoding ? this.decode(data as Uint8Array, encoding) : data;
      instance = this.instance = Instance.read(this.data, this.plan);
    } catch (error) {
      return this.sink.broken(() => ({ error: error as WindrowError, source: data }));
    }
    this.counted = 0;
    this.line = 1;
    this.visitCells(instance);
    this.sink.endOfFrame();
    this.instance = undefined;
    this.data = '';
    instance.release();
  }

  /** What JSON.parse makes of a record or a frame. */
  parse(cell: number): unknown {
    const text = this.textOf(cell);
    return text === '' ? undefined : JSON.parse(text);
  }

  /** The line on which a cell's span starts, from 1. */
  lineOf(cell: number): number {
    return this.lineAt((this.instance as Instance).words[cell + 2]);
  }

  private decode(bytes: Uint8Array, encoding: string): string {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      throw notText('The frame', 'UTF-16');
    }
  }

  private visitCells(instance: Instance): void {
    const { words, numbers: found, texts, endOfCells } = instance;
    const { row, sink } = this;
    const { numbers, others, instants } = row;
    const width = others.length;
    for (let cell = instance.firstCell; cell < endOfCells; cell += CELL) {
      // A record that has every field overwrites all of the last.
      const end = cell + width * CELL;
      if (end >= endOfCells || words[end] !== (Kind.record | (width << 8))) row.clear();
      let kind: Kind;
      let sum = 0;
      for (; (kind = words[cell] & 0xff) < Kind.record; cell += CELL) {
        const column = words[cell] >> 8;
        if (kind === Kind.number) {
          sum += Math.abs((numbers[column] = found[(cell >> 1) + 1]));
        } else if (kind <= Kind.wallTime) {
          numbers[column] = NaN;
          others[column] = kind === Kind.instant ? INSTANT : WALL_TIME;
          instants[column] = found[(cell >> 1) + 1];
        } else {
          const id = words[cell + 1];
          numbers[column] = NaN;
          others[column] = (kind <= Kind.digits && id >= 0 && id < texts.length && texts[id]) || this.valueIn(cell);
        }
      }
      row.cell = cell;
      if (kind === Kind.record) {
        row.record = UNPARSED;
        row.sum = sum;
        row.isObject = words[cell + 1] === Kind.container;
        sink.record(words[cell + 1] === Kind.null);
      } else if (kind === Kind.noRecords) sink.noRecords();
      else if (kind === Kind.document) sink.document(this.parseDocument(cell));
      else if (kind !== Kind.quote) sink.broken(this.explainRowCell);
    }
  }

  private textOf(cell: number): string {
    const { words, utf8 } = this.instance as Instance;
    return utf8.read(words[cell + 2], words[cell + 3]);
  }

  private valueIn(cell: number): unknown {
    const { words, texts } = this.instance as Instance;
    const kind: Kind = words[cell] & 0xff;
    if (kind === Kind.container) return this.parse(cell);
    if (kind > Kind.digits) return kind === Kind.null ? null : kind === Kind.true;
    const text = kind === Kind.escapedText ? (JSON.parse(`"${this.textOf(cell)}"`) as string) : this.textOf(cell);
    const id = words[cell + 1];
    while (texts.length < id) texts.push(undefined);
    return id < 0 ? text : (texts[id] = text);
  }

  /** The long numbers that are keys or ids are put in quotes first, so that they keep their digits. */
  private parseDocument(cell: number): unknown {
    const { words, utf8, firstCell } = this.instance as Instance;
    let [text, to] = ['', words[cell + 3]];
    for (let quote = cell - CELL; quote >= firstCell && words[quote] === Kind.quote; quote -= CELL) {
      text = `"${this.textOf(quote)}"${utf8.read(words[quote + 3], to)}${text}`;
      to = words[quote + 2];
    }
    return JSON.parse(utf8.read(words[cell + 2], to) + text);
  }

  private lineAt(offset: number): number {
    const { frame } = this.instance as Instance;
    const direction = Math.sign(offset - this.counted);
    for (let i = Math.min(offset, this.counted), end = Math.max(offset, this.counted); i < end; i++) {
      if (frame[i] === LINE_FEED || (frame[i] === RETURN && frame[i + 1] !== LINE_FEED)) this.line += direction;
    }
    this.counted = offset;
    return this.line;
  }

  private readonly explainRowCell = (): { error: WindrowError; source: unknown } => {
    const { cell } = this.row;
    const { words, utf8 } = this.instance as Instance;
    const kind: Kind = words[cell] & 0xff;
    const fault: Fault = words[cell] >> 8;
    const at = words[cell + (kind === Kind.unread ? 2 : 1)];
    const line = this.lineAt(at);
    const where = kind === Kind.badLine ? `Line ${line} of the frame` : 'The frame';
    const text = this.textOf(cell);
    let error: WindrowError;
    let source: unknown = text;
    if (kind === Kind.unread) {
      const message = `The frame has over 1000 bad lines, and few good ones, so it was read only up to line ${line}.`;
      error = rangeError('WINDROW_LIMIT', message);
    } else if (fault === Fault.tooDeep) {
      error = rangeError('WINDROW_LIMIT', `${where} nests objects and arrays over 512 deep.`);
    } else if (typeof this.data !== 'string' && text.includes(NOT_TEXT)) {
      error = notText(where);
      if (kind === Kind.badFrame) source = this.data;
    } else {
      const rest = show(utf8.read(at, Math.min(at + 16, words[cell + 3])));
      const reason = fault === Fault.incomplete ? 'it ends too soon' : `it goes wrong at ${rest}`;
      const onLine = kind === Kind.badFrame && line > 1 ? `, on line ${line}` : '';
      const message = `${where} is not JSON: ${show(text)} (${reason}${onLine}). For another format, set parse.`;
      error = typeError('WINDROW_INVALID_FRAME', message);
    }
    return { error: Object.assign(error, { line }), source };
  };
}
