// Tells a table's data from what people put among it: empty rows, units, totals and footnotes.
import { filledIn, type Header, isFigure, trimmed } from './csv-header.js';

const TOTAL = /^(?:(?:grand |sub[ -]?)?total[se]?|sum(?:me|a)?|gesamt(?:summe)?|totaal|average|合计|合計) ?:?$/i;
const NUMBER = /^[(+\u2212\p{Sc}-]{0,3}[\d.,'\s]*\d\s?[)\p{Sc}-]?$/u;
const BRACKETED = /^[[(].*[\])]$/;
const MARKED_AS_NOTE = /^(#|```|\(\d+ rows?)/;

/** So many rows are kept, to see whether a last one adds them up. Each of them is also searched for a total's label. */
const KEPT_ROWS = 10_000;

export interface BodyListener {
  row(cells: string[] | string, line: number): void;
  leftOut(line: number, as: string): void;
}

/** Near enough to check a total: a last mark is a decimal one, unless three digits follow it and `inThousands`. */
function roughly(cell: string, inThousands: boolean): number {
  const [, fraction = ''] = /[.,](\d+)\D*$/.exec(cell) ?? [];
  const size = Number(cell.replaceAll(/\D/g, '')) / 10 ** (inThousands && fraction.length === 3 ? 0 : fraction.length);
  return /[(\u2212-]/.test(cell) ? -size : size;
}

export class Body {
  private readonly names: readonly string[];
  /** Columns after the last that has a name may be left off. */
  private readonly least: number;
  /** For each column, whether it mostly has numbers or dates, and whether it mostly has numbers. */
  private readonly hasFigures: boolean[];
  private readonly hasNumbers: boolean[];
  private readonly kept: string[][] = [];
  /** Rows that are no data if none follows them. */
  private doubtful: { cells: string[]; line: number; as: string }[] = [];
  private hasLabelAsData = false;
  private followsEmptyRow = false;

  constructor(
    { names = [], sample }: Header,
    private readonly isMissing: (cell: string) => boolean,
    private readonly mayWait: boolean,
    private readonly listener: BodyListener,
  ) {
    this.names = names;
    this.least = names.map(Boolean).lastIndexOf(true) + 1;
    const mostly = (test: (cell: string) => boolean): boolean[] =>
      names.map((_, i) => {
        const cells = sample.map((row) => row[i]).filter((cell) => cell && !isMissing(cell));
        return cells.length > 0 && cells.filter(test).length * 2 >= cells.length;
      });
    [this.hasFigures, this.hasNumbers] = [mostly(isFigure), mostly((cell) => NUMBER.test(cell))];
  }

  take(cells: string[], line: number): void {
    const first = cells[0];
    const isPlain =
      this.kept.length === KEPT_ROWS &&
      cells.length === this.names.length &&
      this.doubtful.length === 0 &&
      !this.followsEmptyRow &&
      first > '#~' &&
      (first < ':' || (first !== this.names[0] && !TOTAL.test(first)));
    if (isPlain) this.listener.row(cells, line);
    else this.examine(cells.map(trimmed), line);
  }

  end(): void {
    for (const { cells, line, as } of this.doubtful.splice(0)) {
      if (as === 'a total' && !this.addsUp(cells)) this.accept(cells, line);
      else this.listener.leftOut(line, as);
    }
  }

  private examine(cells: string[], line: number): void {
    const { names, listener } = this;
    const followsEmptyRow = this.followsEmptyRow;
    this.followsEmptyRow = filledIn(cells) === 0;
    // Files that were joined repeat the header, with any byte-order mark.
    if (this.followsEmptyRow || names.every((name, i) => name === (cells[i] ?? '').trim())) return;
    if (cells.length < this.least && MARKED_AS_NOTE.test(cells[0])) return listener.leftOut(line, 'a note');
    if (this.kept.length === 0 && this.areUnits(cells)) return listener.leftOut(line, 'units');

    const label = cells.findIndex((cell) => TOTAL.test(cell));
    const hasOnlyNumbers = cells.every((cell, i) => i === label || cell === '' || NUMBER.test(cell));
    const lacksText = cells.some((cell, i) => cell === '' && !this.hasNumbers[i] && this.kept[0]?.[i]);
    if (hasOnlyNumbers && label >= 0 && (this.hasFigures[label] || (lacksText && !this.hasLabelAsData))) {
      return listener.leftOut(line, 'a total');
    }
    const mayBeTotal = hasOnlyNumbers && (label >= 0 ? !this.hasLabelAsData : lacksText && cells[0] === '');
    const isProse =
      names.length > 1 && filledIn(cells) === 1 && /^\p{L}.* ./u.test(cells[0]) && !this.isMissing(cells[0]);
    const mayBeNote = isProse && (this.hasFigures[0] || (followsEmptyRow && cells.length < this.least));
    if (!mayBeNote) for (const row of this.doubtful.splice(0)) this.accept(row.cells, row.line);
    if (this.mayWait && (mayBeTotal || mayBeNote) && this.doubtful.length < KEPT_ROWS) {
      this.doubtful.push({ cells, line, as: mayBeNote ? 'a note' : 'a total' });
    } else this.accept(cells, line);
  }

  /** One stray word among the figures of a full row is a bad cell, and no unit. */
  private areUnits(cells: readonly string[]): boolean {
    const units = cells.flatMap((cell, i) => (cell === '' || this.isMissing(cell) ? [] : { cell, i }));
    if (!units.every(({ cell, i }) => BRACKETED.test(cell) || (this.hasFigures[i] && !isFigure(cell)))) return false;
    if (!units.some(({ i }) => this.hasFigures[i])) return false;
    return units.length > 1 || cells.length > 1 || BRACKETED.test(units[0].cell);
  }

  /** Past the rows that are kept, a label must do. */
  private addsUp(cells: readonly string[]): boolean {
    const { kept } = this;
    if (kept.length === KEPT_ROWS) return cells.some((cell) => TOTAL.test(cell));
    const isSum = (cell: string, i: number, inThousands: boolean): boolean => {
      const sum = kept.reduce((total, row) => total + (NUMBER.test(row[i]) ? roughly(row[i], inThousands) : 0), 0);
      return sum !== 0 && Math.abs(roughly(cell, inThousands) - sum) <= 1e-3 * Math.abs(sum);
    };
    return (
      kept.length > 1 && cells.some((cell, i) => NUMBER.test(cell) && (isSum(cell, i, false) || isSum(cell, i, true)))
    );
  }

  private accept(cells: string[], line: number): void {
    const { length } = this.names;
    if (cells.length < this.least || filledIn(cells.slice(length)) > 0) {
      const advice = cells.length > length ? ' A cell that has the separator in it needs quotes.' : '';
      return this.listener.row(`The header has ${length} cells, and this row ${cells.length}.${advice}`, line);
    }
    this.hasLabelAsData ||= cells.some((cell) => TOTAL.test(cell));
    if (this.kept.length < KEPT_ROWS) this.kept.push(cells);
    this.listener.row(cells, line);
  }
}
