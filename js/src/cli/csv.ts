import Papa from 'papaparse';
import { show } from '../errors.js';
import { type Batch, flatNameOf, type Reader, type Sink } from './batch.js';
import { Body } from './csv-body.js';
import { columnsNamed, doubtsPoints, findHeader, type Header, trimmed } from './csv-header.js';
import { Failure, unknownField } from './failure.js';
import { missingFigures } from './numbers.js';
import type { Manner } from './read-options.js';
import { composed } from './text.js';

/** A quote that is never closed would otherwise take the rest of the file for one cell. */
const LONGEST_ROW = 2 ** 22;
/** A slow stream would take days to send that much, so there the milliseconds count too. */
const LONGEST_WAIT = 2000;

export function namesOf({ names, sample }: Header, source: string): readonly string[] {
  if (names?.some((name) => name.includes('\0'))) {
    throw new Failure(`${source} is not UTF-8 text. Set --encoding, such as utf-16le.`);
  }
  if (names) return names;
  const example = show(sample[0]?.join(', ') ?? '');
  throw new Failure(`${source} has no header above ${example}. Name its columns, as in --columns time,value.`);
}

function columnOf(name: string, names: readonly string[], source: string): number {
  const columns = columnsNamed(names, name);
  if (columns.length === 0) throw new Failure(unknownField(source, name, names));
  if (columns.length > 1) throw new Failure(`${source} has ${columns.length} columns named ${show(name)}. Rename one.`);
  return columns[0];
}

function lineBreaksIn(cells: readonly string[]): number {
  let count = 0;
  for (const cell of cells) if (cell.includes('\n')) count += cell.split('\n').length - 1;
  return count;
}

/** Reads CSV, whichever its delimiter. `start` is the first of its text, which is then written like the rest. */
export class CsvReader implements Reader {
  private readonly parser: Papa.Parser;
  private readonly body: Body;
  private batch: Batch;
  private skip: number;
  private line = 1;
  private rest = '';
  /** When a quote was first left open at the end of a line. */
  private openSince = Infinity;

  constructor(
    source: string,
    start: string,
    private readonly manner: Manner,
    private readonly sink: Sink,
  ) {
    const wanted = sink.paths.map(flatNameOf);
    const header = findHeader(composed(start), wanted, manner.columns);
    const names = namesOf(header, source);
    const columns = wanted.map((name) => columnOf(name, names, source));
    this.batch = { source, rows: [], lines: [], columns, doubtsPoints: doubtsPoints(header) };
    this.skip = header.skip;
    // Its fast mode splits each line, which is the slower.
    this.parser = new Papa.Parser({ delimiter: header.delimiter, newline: '\n', fastMode: false });
    this.body = new Body(header, missingFigures(manner.missing), !manner.follow, {
      row: (cells, line) => this.add(cells, line),
      note: (line, message) => sink.note(`${source}, line ${line}: ${message}`),
    });
  }

  write(text: string): void {
    const end = text.lastIndexOf('\n') + 1;
    // Unlike `+`, `join` gives one flat string, which is quicker to scan.
    if (end > 0) this.parse(composed([this.rest, text.slice(0, end)].join('')));
    this.rest += text.slice(end);
    if (this.rest.length > LONGEST_ROW) this.dropLine(`The row is over ${LONGEST_ROW} characters long, or`);
    else if (Date.now() - this.openSince > LONGEST_WAIT) this.dropLine('The row');
    this.flush();
  }

  end(wasStopped: boolean): void {
    if (!wasStopped) this.parse(composed(`${this.rest}\n`));
    // A stream's lines behind an open quote cannot be read again.
    while ((!wasStopped || this.manner.follow) && this.rest.includes('\n')) this.dropLine('The row');
    this.body.end();
    this.flush();
  }

  private dropLine(subject: string): void {
    const { rest } = this;
    this.add(`${subject} has a quote that is never closed.`, this.line++);
    this.flush();
    [this.rest, this.openSince] = ['', Infinity];
    if (rest.includes('\n')) this.write(rest.slice(rest.indexOf('\n') + 1));
  }

  /** Takes whole lines, and keeps those of a row that is not yet whole. */
  private parse(text: string): void {
    const { data, errors, meta } = this.parser.parse(text, 0, true) as Papa.ParseResult<string[]>;
    const [hasQuotes, broken] = [text.includes('"'), new Set(errors.map(({ row }) => row))];
    this.rest = text.slice(meta.cursor);
    if (data.length > 0) this.openSince = Infinity;
    if (this.rest !== '' && this.manner.follow) this.openSince = Math.min(this.openSince, Date.now());
    for (let i = 0; i < data.length; i++) {
      if (this.skip > 0) this.skip--;
      else if (broken.size > 0 && broken.has(i)) this.add('A quote within a quoted cell must be doubled.', this.line);
      else this.body.take(data[i], this.line);
      this.line += hasQuotes ? 1 + lineBreaksIn(data[i]) : 1;
    }
  }

  private add(row: string[] | string, line: number): void {
    const { rows, lines, columns } = this.batch;
    if (typeof row !== 'string') for (let i = 0; i < columns.length; i++) row[columns[i]] = trimmed(row[columns[i]]);
    rows.push(row);
    lines.push(line);
  }

  private flush(): void {
    const { batch } = this;
    this.batch = { ...batch, rows: [], lines: [] };
    this.sink.take(batch);
  }
}
