import type { Path } from '../formula/path.js';

/** Rows as a source spelled them. It is plain data. */
export interface Batch {
  source: string;
  /** A row's cells, or what is wrong with it. */
  rows: (readonly unknown[] | string)[];
  /** Where each row starts. */
  lines: number[];
  /** Which cell each of the sink's `paths` is. */
  columns: readonly number[];
  /** Whether there are signs that a point may mark thousands. */
  doubtsPoints: boolean;
}

/** Where a reader sends what it finds. */
export interface Sink {
  readonly paths: readonly Path[];
  take(batch: Batch): void;
  /** Something that the user should know, such as that a line was taken for a total. */
  note(message: string): void;
}

/** Reads one source's text. */
export interface Reader {
  write(text: string): void;
  /** A source that was stopped may end in the middle of a row. */
  end(wasStopped: boolean): void;
}

/** What a table would call a field's column. */
export function flatNameOf({ text, steps }: Path): string {
  return steps.length > 1 && /\[\d+\]/.test(text) ? text : steps.join('.');
}
