// Finds the delimiter and the header in a file's first lines.
import Papa from 'papaparse';

export interface Header {
  delimiter: string;
  /** Undefined if no row looks like a header. */
  names: readonly string[] | undefined;
  /** How many rows come before the data. */
  skip: number;
  /** The first rows after those, but no empty ones. */
  sample: string[][];
}

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_ROWS = 200;

/** Without the padding, and the quotes that padding hides from the parser. */
export function trimmed(cell: string): string {
  if (cell.charCodeAt(0) > 32 && cell.charCodeAt(cell.length - 1) > 32) return cell;
  return cell.trim().replace(/^"([^"]*)"$/, '$1');
}

/** A number or a date, however it is written. */
export const isFigure = (cell: string): boolean => /^[(+\u2212\p{Sc}.-]{0,3}\d(?!\d*[a-df-z_])/iu.test(cell);

export const filledIn = (cells: readonly string[]): number => cells.filter((cell) => cell !== '').length;

/** The columns of that name, or else those that differ from it only in case. */
export function columnsNamed(names: readonly string[], name: string): number[] {
  const where = (matches: (other: string) => boolean): number[] => names.flatMap((it, i) => (matches(it) ? i : []));
  const exact = where((other) => other === name);
  return exact.length > 0 ? exact : where((other) => other.toLowerCase() === name.toLowerCase());
}

function usualWidth(rows: readonly string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 1;
}

/** Years that follow one another are names too. */
function hasOnlyNames(row: readonly string[]): boolean {
  const figures = row.filter(isFigure).map(Number);
  return (
    figures.length !== 1 && figures.every((year, i) => year > 1800 && year < 2200 && Math.abs(year - figures[0]) === i)
  );
}

/** The row that has the wanted names, or else the fullest that has no figures. Titles above it are emptier. */
function headerRow(rows: readonly string[][], wanted: readonly string[]): number {
  const width = usualWidth(rows);
  const isWide = (row: string[]): boolean => filledIn(row) * 2 > width || filledIn(row) === width - 1;
  const shapeOf = (row: string[]): string => row.map(isFigure).join();
  // A value that was given for a field's name must not make a header of its row.
  const isAmongData = (row: string[], i: number): boolean =>
    i > 0 &&
    filledIn(rows[i - 1]) >= filledIn(row) &&
    shapeOf(rows[i + 1]?.length > 1 ? rows[i + 1] : row) === shapeOf(row);
  const hasWanted = (row: string[]): boolean => wanted.every((name) => columnsNamed(row, name).length > 0);
  const named = rows.findIndex((row, i) => isWide(row) && hasWanted(row) && !isAmongData(row, i));
  if (wanted.length > 0 && named >= 0) return named;
  const sizes = rows.map((row) => (isWide(row) && hasOnlyNames(row) ? filledIn(row) : 0));
  const size = Math.max(0, ...sizes);
  const index = size > 0 ? sizes.indexOf(size) : -1;
  return rows.slice(0, Math.max(index, 0)).some((row) => filledIn(row) >= size) ? -1 : index;
}

/** With `columns`, the file has no header. */
export function findHeader(text: string, wanted: readonly string[], columns?: readonly string[]): Header {
  // Logs have spaces between their fields, but so have titles and names.
  const candidates = [...DELIMITERS, ...(columns ? [' '] : [])].map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: SAMPLE_ROWS });
    const rows = data.map((row) => row.map(trimmed));
    const index = columns ? -1 : headerRow(rows, wanted);
    const names: readonly string[] | undefined = columns ?? rows[index];
    const sample = rows.slice(index + 1).filter(filledIn);
    const found = wanted.filter((name) => columnsNamed(names ?? [], name).length > 0).length;
    const isUnsplit = names?.length === 1 && found === 0 && DELIMITERS.some((other) => names[0].includes(other));
    const width = names?.length ?? usualWidth(sample);
    const fitting = sample.filter((row) => row.length === width).length;
    const merits = [found, Number(names !== undefined && !isUnsplit), Number(width > 1), fitting, width];
    return { merits, header: { delimiter, names: isUnsplit ? undefined : names, skip: index + 1, sample } };
  });
  return candidates.sort((a, b) => b.merits.map((merit, i) => merit - a.merits[i]).find(Boolean) ?? 0)[0].header;
}

/** Semicolons suggest decimal commas, unless the file shows otherwise. */
export function doubtsPoints({ delimiter, sample }: Header): boolean {
  const has = (pattern: RegExp): boolean => sample.some((row) => row.some((cell) => pattern.test(cell)));
  if (has(/^-?\d+\.(\d\d?|\d{4,})$/)) return false;
  return delimiter === ';' || has(/^-?[\d.]+,\d\d?$/);
}
