// Tells a row that sums up others from one that only looks so.
import { shortDecimalOf } from '../formula/values.js';

const WORDS = String.raw`(?:grand |sub[ -]?)?total[se]?|(?:gesamt|zwischen)?summe|summa|gesamt|totaal`;
/** A cell that says no more than that, and one such as `Total sales` or `Europe Total`. */
export const BARE_LABEL = new RegExp(`^(?:${WORDS}|sum|average|合计|合計) ?:?$`, 'i');
export const LABEL = new RegExp(String.raw`${BARE_LABEL.source}|^(?:${WORDS})\b|\b(?:${WORDS}):?$`, 'i');
export const NUMBER = /^[(+\u2212\p{Sc}-]{0,3}[\d.,'\s]*\d\s?(?:[)%\p{Sc}-]|[A-Z]{3})?$/u;

/** Near enough to check a total: with the last mark as a decimal one, and as one of thousands where it can be. */
function readingsOf(cell: string): [number, number] {
  const whole = shortDecimalOf(cell, -1);
  if (whole === whole) return [whole, whole];
  if (!NUMBER.test(cell)) return [0, 0];
  const [, { length } = ''] = /[.,](\d+)\D*$/.exec(cell) ?? [];
  const digits = Number(cell.replaceAll(/\D/g, '')) * (/[(\u2212-]/.test(cell) ? -1 : 1);
  return [digits / 10 ** length, length === 3 ? digits : digits / 10 ** length];
}

/** The sums of some rows' columns. */
export class Tally {
  count = 0;
  /** Both readings of each column. */
  private readonly sums: [number, number][] = [];

  constructor(private readonly columns: readonly number[]) {}

  add(cells: readonly string[]): void {
    this.count++;
    for (const column of this.columns) {
      const [sums, readings] = [(this.sums[column] ??= [0, 0]), readingsOf(cells[column] ?? '')];
      sums[0] += readings[0];
      sums[1] += readings[1];
    }
  }

  /** Of the row's numbers other than 0, the share that are their column's sum, or its mean if the row says so. */
  shareOf(cells: readonly string[]): number {
    const divisor = cells.some((cell) => /^average/i.test(cell)) ? this.count : 1;
    const filled = this.columns.filter((column) => readingsOf(cells[column] ?? '')[0] !== 0);
    const fits = (column: number): boolean =>
      readingsOf(cells[column]).some((it, i) => Math.abs(this.sums[column]?.[i] / divisor / it - 1) <= 1e-3);
    return filled.filter(fits).length / (filled.length || 1);
  }
}
