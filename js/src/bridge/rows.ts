import { enums } from './module.js';

/** What varies between the rows of one answer and another's (cpp/engine/query/row_format.hpp). */
export interface RowFormat {
  /** How many numbers follow the header: the statistics, the program's outputs and any bounds. */
  results: number;
  /** How many of the statistics are lists. */
  lists: number;
}

/** Goes through rows of an answer or of steps. */
export class Rows {
  /** Where the row in hand starts, where its results do, and where it ends. */
  private at = 0;
  resultsAt = 0;
  end = 0;
  private readonly listsAt: number[] = [];

  constructor(
    readonly numbers: Float64Array,
    private readonly format: RowFormat,
  ) {}

  /** Moves to the row that starts there, by default the next, and says whether there is one. */
  next(at = this.end): boolean {
    if (at >= this.numbers.length) return false;
    this.at = at;
    this.resultsAt = at + enums.RowColumn.results;
    let end = this.resultsAt + this.format.results;
    for (let i = 0; i < this.format.lists; i++, end += 1 + this.numbers[end]) this.listsAt[i] = end;
    this.end = end;
    return true;
  }

  rewind(): void {
    this.end = 0;
  }

  get group(): number {
    return this.numbers[this.at + enums.RowColumn.group];
  }
  get from(): number {
    return this.numbers[this.at + enums.RowColumn.from];
  }
  get to(): number {
    return this.numbers[this.at + enums.RowColumn.to];
  }
  get exact(): boolean {
    return this.numbers[this.at + enums.RowColumn.exact] === 1;
  }
  get events(): number {
    return this.numbers[this.at + enums.RowColumn.events];
  }
  get level(): number {
    return this.numbers[this.at + enums.RowColumn.level];
  }

  result(index: number): number {
    return this.numbers[this.resultsAt + index];
  }

  /** By its place among the lists. */
  list(index: number): Float64Array {
    const at = this.listsAt[index];
    return this.numbers.subarray(at + 1, at + 1 + this.numbers[at]);
  }
}
