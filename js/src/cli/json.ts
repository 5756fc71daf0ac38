import { show } from '../errors.js';
import { hasFields, parsePath, type Path, valueAt } from '../formula/path.js';
import { nearest } from '../input/suggest.js';
import { type Batch, flatNameOf, type Reader, type Sink } from './batch.js';
import { Failure, messageOf, unknownField } from './failure.js';
import { type Block, type Cutter, cutterFor } from './json-text.js';

/** Puts JSON Lines straight into the cube, without making objects of them. */
export interface Shortcut {
  /** Whether that would give what the sink does. */
  readonly isOpen: boolean;
  /** Whether a refused line must be dealt with before the next goes in. */
  readonly keepsOrder: boolean;
  /** Gives the lines that were refused, counted from 0; `undefined` if none went in. */
  take(text: string): number[] | undefined;
}

const SAMPLED_RECORDS = 100;
const DEEPEST_FIELD = 5;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[\d.eE+-]+/g;

/** Each field of a record that has no fields of its own, by its path. */
export function leavesOf(record: unknown, prefix = '', depth = 0): [string, unknown][] {
  return Object.entries(record as object).flatMap(([name, value]): [string, unknown][] => {
    const isBranch = hasFields(value) && !Array.isArray(value) && depth < DEEPEST_FIELD;
    return isBranch ? leavesOf(value, `${prefix}${name}.`, depth + 1) : [[prefix + name, value]];
  });
}

export const isListOfRecords = (value: unknown): boolean => Array.isArray(value) && hasFields(value[0]);

/** Throws what is wrong with the line. */
export function recordsIn(line: string, records: Path | undefined, watch?: FieldWatch): unknown[] {
  let document: unknown;
  try {
    document = parseJson(line);
  } catch (error) {
    throw new Failure(`${show(line)} is not JSON (${messageOf(error)}).`);
  }
  const found = records ? valueAt(document, records) : document;
  if (records) watch?.seeDocument(document, records, found !== undefined);
  if (records && (found === undefined || found === null)) return [];
  const list: unknown[] = Array.isArray(found) && (records || hasFields(found[0])) ? found : [found];
  if (list.every(hasFields)) return list;
  throw new Failure(`${show(line)} is not a record, such as {"price": 4}.`);
}

/** As in a feed, a whole number beyond 2^53 is its digits. */
function parseJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!/(?<![\d."])\d{16}/.test(text)) return parsed;
  const isLong = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(text.replaceAll(TOKEN, (token) => (isLong(token) ? `"${token}"` : token)));
}

/** Keeps track of the fields that no record has had. A misspelt one must not read as 0. */
export class FieldWatch {
  private readonly unseen: Set<Path>;
  private readonly sampled = new Map<string, unknown>();
  private count = 0;
  /** Says that no document has had the path of `--records`; empty once one has. */
  private lackOfRecords: string | undefined;

  constructor(paths: readonly Path[]) {
    this.unseen = new Set(paths);
  }

  get hasSeenAll(): boolean {
    return this.count > 0 && this.unseen.size === 0;
  }

  seeDocument(document: unknown, records: Path, hasRecords: boolean): void {
    if (hasRecords) this.lackOfRecords = '';
    this.lackOfRecords ??= `--records: ${unknownField(
      'The input',
      records.text,
      leavesOf(document ?? {}).map(([name]) => name),
    )}`;
  }

  see(record: unknown, paths: readonly Path[], cells: readonly unknown[]): void {
    if (this.count++ < SAMPLED_RECORDS) for (const [name, value] of leavesOf(record)) this.sampled.set(name, value);
    if (this.unseen.size > 0) paths.forEach((path, i) => cells[i] === undefined || this.unseen.delete(path));
  }

  /** Before the end, only a field with a near name is doubted, since a rare one may yet come. */
  complaint(isEnd: boolean, needed: readonly Path[] = []): string | undefined {
    if (this.count === 0) return (isEnd && this.lackOfRecords) || undefined;
    const names = [...this.sampled.keys()];
    const isDoubted = (path: Path): boolean =>
      isEnd ||
      needed.includes(path) ||
      (this.count >= SAMPLED_RECORDS && !path.isQuoted && nearest(path.text, names) !== undefined);
    const path = [...this.unseen].find(isDoubted);
    const list = names.find((name) => isListOfRecords(this.sampled.get(name)));
    const advice = list === undefined ? '' : ` If the rows are in ${show(list)}, set --records.`;
    return path && unknownField('The input', flatNameOf(path), names) + advice;
  }
}

export interface JsonOptions {
  records: string | undefined;
  watch: FieldWatch;
  shortcut?: Shortcut;
}

/** Reads JSON Lines, an array of records, or records one after another. */
export class JsonReader implements Reader {
  private readonly cutter: Cutter;
  private readonly records: Path | undefined;
  private readonly columns: number[];
  /** For records that have a flat name where the path has steps. */
  private readonly flatNames: string[];
  private hasFlatNames = false;

  constructor(
    private readonly source: string,
    start: string,
    private readonly options: JsonOptions,
    private readonly sink: Sink,
  ) {
    this.records = options.records === undefined ? undefined : parsePath(options.records, '--records');
    this.columns = sink.paths.map((_, i) => i);
    this.flatNames = sink.paths.map(flatNameOf);
    this.cutter = cutterFor(start, {
      block: (block) => this.read(block),
      fault: (message, line) => this.send([message], [line]),
    });
  }

  write(text: string): void {
    this.cutter.write(text);
  }

  end(wasStopped: boolean): void {
    if (!wasStopped) this.cutter.end();
  }

  read(block: Block): void {
    const { text, lineOf } = block;
    const { shortcut, watch } = this.options;
    // Of a line with several records, some might go in and others be refused.
    const hasLists = text.startsWith('[') || text.includes('\n[');
    if (!shortcut?.isOpen || !watch.hasSeenAll || this.hasFlatNames || hasLists) return this.parse(block);
    if (!shortcut.keepsOrder) return this.parse(block, shortcut.take(text));
    text.split('\n').forEach((line, index) => {
      if (!shortcut.isOpen || shortcut.take(line)?.length !== 0)
        this.parse({ text: line, lineOf: () => lineOf(index) });
    });
  }

  /** Sends the sink these lines, or all. */
  private parse({ text, lineOf }: Block, indexes?: readonly number[]): void {
    if (indexes?.length === 0) return;
    const texts = text.split('\n');
    const rows: Batch['rows'] = [];
    const lines: number[] = [];
    for (const index of indexes ?? texts.keys()) {
      // Trimming also drops the byte-order mark of a file that was joined on.
      const line = texts[index].trim();
      try {
        for (const record of line ? recordsIn(line, this.records, this.options.watch) : [])
          rows.push(this.cellsOf(record));
      } catch (error) {
        rows.push(messageOf(error));
      }
      while (lines.length < rows.length) lines.push(lineOf(index));
    }
    this.send(rows, lines);
  }

  private cellsOf(record: unknown): unknown[] {
    const { paths } = this.sink;
    const cells = paths.map((path, i) => {
      const cell = valueAt(record, path);
      if (cell !== undefined || !Object.hasOwn(record as object, this.flatNames[i]))
        return typeof cell === 'function' ? undefined : cell;
      this.hasFlatNames = true;
      return (record as Record<string, unknown>)[this.flatNames[i]];
    });
    this.options.watch.see(record, paths, cells);
    return cells;
  }

  private send(rows: Batch['rows'], lines: number[]): void {
    this.sink.take({ source: this.source, rows, lines, columns: this.columns, doubtsPoints: false });
  }
}
