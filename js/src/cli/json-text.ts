// Cuts JSON text into records, one to a line, so that no file need be held whole.
import { composed } from './text.js';

/** Whole records as JSON Lines. */
export interface Block {
  text: string;
  /** Where in the source each of its lines, counted from 0, starts. */
  lineOf(index: number): number;
}

export interface BlockListener {
  block(block: Block): void;
  fault(message: string, line: number): void;
}

export interface Cutter {
  write(text: string): void;
  end(): void;
}

export const LONGEST_RECORD = 2 ** 27;
const TOO_LONG = `The record is over ${LONGEST_RECORD} characters long. Write one to a line, or an array of them.`;

const OBJECT_ON_A_LINE = /^\{\s*".*\}[ \t]*$/m;

/** A log may have a line of other text first. */
export function isJson(start: string): boolean {
  return /^\s*(\{\s*("|\}|$)|\[\s*([{[\]]|$))/.test(start) || /^(.*\n){1,3}\[?\{\s*"\w[^"]*"\s*:/.test(start);
}

class LineCutter implements Cutter {
  private rest = '';
  private line = 1;

  constructor(private readonly listener: BlockListener) {}

  write(piece: string): void {
    const end = piece.lastIndexOf('\n') + 1;
    if (end > 0) {
      const [text, { line }] = [composed(this.rest + piece.slice(0, end)), this];
      this.rest = '';
      for (let at = 0; (at = text.indexOf('\n', at) + 1) > 0;) this.line++;
      this.listener.block({ text, lineOf: (index) => line + index });
    }
    this.rest += piece.slice(end);
    if (this.rest.length <= LONGEST_RECORD) return;
    this.rest = '';
    this.listener.fault(TOO_LONG, this.line);
  }

  end(): void {
    if (this.rest !== '') this.write('\n');
  }
}

const [LINE_FEED, QUOTE, BACKSLASH] = ['\n', '"', '\\'].map((it) => it.charCodeAt(0));

/** For an array of records, and for records that are indented. It only matches brackets: the parser judges the rest. */
class BracketCutter implements Cutter {
  private line = 1;
  private isInArray = false;
  private isInString = false;
  private isEscaped = false;
  /** Within the record that is under way, which began at `recordLine`, and whose earlier text is `rest`. */
  private depth = 0;
  private recordLine = 0;
  private rest = '';
  private records: string[] = [];
  private lines: number[] = [];

  constructor(private readonly listener: BlockListener) {}

  write(text: string): void {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === LINE_FEED) {
        if (this.isInString) this.giveUp('A text in quotes has a line break, or is never closed.');
        this.line++;
      } else if (this.isInString) {
        this.isInString = this.isEscaped || code !== QUOTE;
        this.isEscaped = !this.isEscaped && code === BACKSLASH;
      } else if (this.depth === 0) {
        if (this.opensRecord(text[at])) [start, this.depth, this.recordLine] = [at, 1, this.line];
      } else if (code === QUOTE) this.isInString = true;
      else if (text[at] === '{' || text[at] === '[') this.depth++;
      else if ((text[at] === '}' || text[at] === ']') && --this.depth === 0) {
        this.records.push((this.rest + text.slice(start, at + 1)).replaceAll('\n', ' '));
        this.lines.push(this.recordLine);
        this.rest = '';
      }
    }
    if (this.depth > 0) this.rest += text.slice(start);
    if (this.rest.length > LONGEST_RECORD) this.giveUp(TOO_LONG);
    this.flush();
  }

  end(): void {
    if (this.depth > 0 || this.isInArray) this.giveUp('The JSON is cut short.');
  }

  private opensRecord(character: string): boolean {
    if (character === '{' || (character === '[' && this.isInArray)) return true;
    if (character === (this.isInArray ? ']' : '[')) this.isInArray = !this.isInArray;
    else if (!/[\s,]/.test(character) && this.recordLine !== -this.line) {
      this.giveUp(`Expected a JSON record, and found "${character}".`);
      // Once for each line is enough.
      this.recordLine = -this.line;
    }
    return false;
  }

  private giveUp(message: string): void {
    this.flush();
    this.listener.fault(message, this.depth > 0 && !this.isInString ? this.recordLine : this.line);
    [this.depth, this.isInString, this.rest] = [0, false, ''];
  }

  private flush(): void {
    const { records, lines } = this;
    [this.records, this.lines] = [[], []];
    if (lines.length > 0) this.listener.block({ text: composed(`${records.join('\n')}\n`), lineOf: (i) => lines[i] });
  }
}

export function cutterFor(start: string, listener: BlockListener): Cutter {
  const [first, second = ''] = start.trimStart().split('\n', 2);
  const isLines =
    !first.startsWith('[') && (!first.startsWith('{') || [first, second].some((it) => OBJECT_ON_A_LINE.test(it)));
  return isLines ? new LineCutter(listener) : new BracketCutter(listener);
}
