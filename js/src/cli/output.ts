import Papa from 'papaparse';
import type { Format } from './arguments.js';
import { safe } from './terminal.js';

export interface Table {
  names: readonly string[];
  rows: readonly (readonly unknown[])[];
}

/** A spreadsheet runs a cell that starts so, unless it is just a number. */
const FORMULA = /^(?!-\d+(\.\d+)?$)(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])/;
const WIDEST_CELL = 100;
const SIGNIFICANT_DIGITS = 4;
const MOST_DECIMALS = 6;

const textOf = (cell: unknown): string => (typeof cell === 'object' ? JSON.stringify(cell) : String(cell));

function csvLines({ names, rows }: Table): string[] {
  const cellOf = (cell: unknown): unknown =>
    cell === null || typeof cell === 'number' ? cell : safe(textOf(cell), '\n\t');
  // Where a spreadsheet splits at semicolons or tabs, what follows one would start a cell.
  const quotes = (cell: unknown): boolean => typeof cell === 'string' && /[;\t]/.test(cell);
  return [names, ...rows].map((row) => Papa.unparse([row.map(cellOf)], { escapeFormulae: FORMULA, quotes }));
}

function jsonLines({ names, rows }: Table): string[] {
  const keys = names.map((name) => JSON.stringify(name));
  // JSON has no infinity, and `null` would say that there was no value.
  const valueOf = (cell: unknown): string => JSON.stringify(cell === Infinity || cell === -Infinity ? `${cell}` : cell);
  return rows.map((row) => safe(`{${row.map((cell, i) => `${keys[i]}:${valueOf(cell)}`).join(',')}}`));
}

/** One number of decimals for a column, so that the points line up: two, or more to tell small numbers apart. */
function numberFormat(numbers: readonly number[]): (number: number) => string {
  const needs = (number: number): number => {
    const digits = Math.max(2, SIGNIFICANT_DIGITS - 1 - Math.floor(Math.log10(Math.abs(number))));
    return Number.isInteger(number)
      ? 0
      : Math.max(2, number.toFixed(Math.min(digits, MOST_DECIMALS)).replace(/^.*\.|0+$/g, '').length);
  };
  const decimals = numbers.filter(Number.isFinite).reduce((most, number) => Math.max(most, needs(number)), 0);
  const format = new Intl.NumberFormat('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  const isExtreme = (size: number): boolean => size >= 1e18 || (size > 0 && size < 1e-4);
  return (number) => (isExtreme(Math.abs(number)) ? number.toExponential(3) : format.format(number + 0));
}

function tableLines({ names, rows }: Table, widthOf: (text: string) => number): string[] {
  const columns = names.map((name, i) => {
    const cells = rows.map((row) => row[i]);
    const numbers = cells.filter((cell) => typeof cell === 'number');
    const format = numberFormat(numbers);
    const texts = [name, ...cells].map((cell) => {
      const text = cell === null ? '-' : typeof cell === 'number' ? format(cell) : safe(textOf(cell));
      return { text, width: widthOf(text) };
    });
    // A very long cell pushes only its own row out of line.
    const widest = texts.reduce((most, { width }) => (width > WIDEST_CELL ? most : Math.max(most, width)), 0);
    return texts.map(({ text, width }) => {
      const padding = ' '.repeat(Math.max(widest - width, 0));
      return numbers.length > 0 ? padding + text : text + padding;
    });
  });
  return columns[0].map((_, row) =>
    columns
      .map((column) => column[row])
      .join('  ')
      .trimEnd(),
  );
}

export type Formatter = (table: Table) => string[];

export async function formatterFor(format: Format): Promise<Formatter> {
  if (format !== 'table') return format === 'csv' ? csvLines : jsonLines;
  // It takes a while to load.
  const { default: widthOf } = await import('string-width');
  return (table) => tableLines(table, widthOf);
}
