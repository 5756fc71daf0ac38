// Tells a table's data from what people put among it: empty rows, units, totals and footnotes.
import { filledIn, type Header, isFigure, trimmed } from './csv-header.js';
import { BARE_LABEL, LABEL, NUMBER, Tally } from './csv-totals.js';

const BRACKETED = /^[[(].*[\])]$/;
const MARKED_AS_NOTE = /^(#|```|\(\d+ rows?)/;

/** So many rows are added up and searched for a total's label. In a file that has subtotals, all are. */
const EXAMINED_ROWS = 10_000;
const [HASH, NINE, BYTE_ORDER_MARK] = ['#', '9', '\ufeff'].map((it) => it.charCodeAt(0));
const COUNTED = 'This may be a total, but was counted. To leave it out, use --filter.';

export interface BodyListener {
  row(cells: string[] | string, line: number): void;
  note(line: number, message: string): void;
}

/**
 * What a row seems to be.
 * - `total`: left out.
 * - `likely total`: left out if no data follows, and else counted with a note.
 * - `possible total`: counted, with a note if no data follows.
 * - `note`: left out if no data follows.
 */
type Guess = 'total' | 'likely total' | 'possible total' | 'note';

export class Body {
  private readonly names: readonly string[];
  private readonly nameSet: ReadonlySet<string>;
  /** Columns after the last that has a name may be left off. */
  private readonly least: number;
  /** For each column, whether it mostly has numbers or dates; and those that mostly have numbers. */
  private readonly hasFigures: boolean[];
  private readonly numberColumns: number[];
  /** Of all rows, and of those since the last total if there was one. None once rows go by unexamined. */
  private tallies: Tally[];
  private firstRow: readonly string[] | undefined;
  /** Where each column is, after a header that has them in another order. */
  private order: number[] | undefined;
  /** Rows that wait to see whether data follows them. */
  private doubtful: { cells: string[]; line: number; guess: Guess }[] = [];
  private hasLabelAsData = false;
  /** Whether the last row was empty, or a total. */
  private followsBreak = false;

  constructor(
    { names = [], sample }: Header,
    private readonly isMissing: (cell: string) => boolean,
    private readonly mayWait: boolean,
    private readonly listener: BodyListener,
  ) {
    this.names = names;
    this.nameSet = new Set(names);
    this.least = names.map(Boolean).lastIndexOf(true) + 1;
    const mostly = (test: (cell: string) => boolean): boolean[] =>
      names.map((_, i) => {
        const cells = sample.map((row) => row[i]).filter((cell) => cell && !isMissing(cell));
        return cells.length > 0 && cells.filter(test).length * 2 >= cells.length;
      });
    this.hasFigures = mostly(isFigure);
    this.numberColumns = mostly((cell) => NUMBER.test(cell)).flatMap((is, i) => (is ? i : []));
    this.tallies = [new Tally(this.numberColumns)];
  }

  take(cells: string[], line: number): void {
    const [first] = cells;
    const code = first.charCodeAt(0);
    const isPlain =
      this.tallies.length === 0 &&
      cells.length === this.names.length &&
      this.doubtful.length === 0 &&
      !this.followsBreak &&
      !this.order &&
      code > HASH &&
      (code <= NINE || (code !== BYTE_ORDER_MARK && !this.nameSet.has(first) && !LABEL.test(first)));
    if (isPlain) this.listener.row(cells, line);
    else this.examine(cells.map(trimmed), line);
  }

  end(): void {
    for (const { cells, line, guess } of this.doubtful.splice(0)) {
      if (guess === 'possible total') this.accept(cells, line, true);
      else this.listener.note(line, `Left out as a ${guess === 'note' ? 'note' : 'total'}.`);
    }
  }

  private examine(given: string[], line: number): void {
    const { names, listener, order, followsBreak } = this;
    this.followsBreak = filledIn(given) === 0;
    if (this.followsBreak || this.takesAsHeader(given)) return;
    const cells = order?.length === given.length ? order.map((i) => given[i]) : given;
    if (cells.length < this.least && MARKED_AS_NOTE.test(cells[0])) return listener.note(line, 'Left out as a note.');
    if (!this.firstRow && this.areUnits(cells)) return listener.note(line, 'Left out as units.');

    const isProse =
      names.length > 1 && filledIn(cells) === 1 && /^\p{L}.* ./u.test(cells[0]) && !this.isMissing(cells[0]);
    const mayBeNote = isProse && (this.hasFigures[0] || followsBreak || this.doubtful.length > 0);
    const guess = mayBeNote ? 'note' : this.guessTotal(cells);
    if (guess === 'total') {
      this.followsBreak = true;
      if (this.tallies.length > 0) this.tallies[1] = new Tally(this.numberColumns);
      return listener.note(line, 'Left out as a total.');
    }
    const mayBeFoot = guess === 'note' || guess === 'likely total';
    for (const row of mayBeFoot && this.doubtful.length < EXAMINED_ROWS ? [] : this.doubtful.splice(0)) {
      this.accept(row.cells, row.line, row.guess === 'likely total');
    }
    if (guess && this.mayWait) this.doubtful.push({ cells, line, guess });
    else this.accept(cells, line, guess === 'likely total');
  }

  /** Files that were joined or rotated repeat the header, with any byte-order mark, and perhaps in another order. */
  private takesAsHeader(cells: readonly string[]): boolean {
    const { names } = this;
    if (!this.nameSet.has(cells[0].trim())) return false;
    const found = cells.map((cell) => cell.trim());
    const isSame = names.every((name, i) => name === (found[i] ?? ''));
    const order = isSame ? undefined : names.map((name) => found.indexOf(name));
    if (order && (order.includes(-1) || new Set(order).size !== found.length)) return false;
    this.order = order;
    return true;
  }

  private guessTotal(cells: readonly string[]): Guess | undefined {
    const label = cells.findIndex((cell) => LABEL.test(cell));
    if (label < 0 && cells[0] !== '') return undefined;
    const lacksText = cells.some((cell, i) => cell === '' && this.firstRow?.[i] && !this.numberColumns.includes(i));
    const hasOnlyNumbers = cells.every((cell, i) => i === label || cell === '' || NUMBER.test(cell));
    const isSparse = lacksText && hasOnlyNumbers;
    const leastRows = label >= 0 && isSparse ? 1 : 2;
    const share = Math.max(0, ...this.tallies.map((it) => (it.count >= leastRows ? it.shareOf(cells) : 0)));
    const isUnchecked = this.tallies.length === 0;
    if (label < 0) {
      if (!isSparse) return undefined;
      return share === 1 ? 'likely total' : share > 0 || isUnchecked ? 'possible total' : undefined;
    }
    const isBare = BARE_LABEL.test(cells[label]);
    if (hasOnlyNumbers && this.hasFigures[label] && (isBare || label === 0)) return 'total';
    if (isBare && this.hasLabelAsData) return undefined;
    if (isBare ? isSparse || share >= 0.5 : isSparse && share >= 0.5) return 'total';
    return share >= 0.5 || (isUnchecked && hasOnlyNumbers && (isBare || isSparse)) ? 'likely total' : 'possible total';
  }

  /** One stray word among the figures of a full row is a bad cell, and no unit. */
  private areUnits(cells: readonly string[]): boolean {
    const units = cells.flatMap((cell, i) => (cell === '' || this.isMissing(cell) ? [] : { cell, i }));
    if (!units.every(({ cell, i }) => BRACKETED.test(cell) || (this.hasFigures[i] && !isFigure(cell)))) return false;
    if (!units.some(({ i }) => this.hasFigures[i])) return false;
    return units.length > 1 || cells.length > 1 || BRACKETED.test(units[0].cell);
  }

  private accept(cells: string[], line: number, mayBeTotal: boolean): void {
    const { length } = this.names;
    if (cells.length < this.least || filledIn(cells.slice(length)) > 0) {
      const advice = cells.length > length ? ' A cell that has the separator in it needs quotes.' : '';
      return this.listener.row(`The header has ${length} cells, and this row ${cells.length}.${advice}`, line);
    }
    const isFirstLabel = !this.hasLabelAsData && cells.some((cell) => BARE_LABEL.test(cell));
    if (mayBeTotal || isFirstLabel) this.listener.note(line, COUNTED);
    this.hasLabelAsData ||= isFirstLabel;
    this.firstRow ??= cells;
    for (const tally of this.tallies) tally.add(cells);
    if (this.tallies.length === 1 && this.tallies[0].count === EXAMINED_ROWS) this.tallies = [];
    this.listener.row(cells, line);
  }
}
