import { rounded } from './rows.mjs';

/** @typedef {import('./rows.mjs').Row & import('./rows.mjs').Measurement} MeasuredRow */

const withUnit = (figure, unit = '×') => `${rounded(figure)}${'×%'.includes(unit) ? '' : ' '}${unit}`;

/** @param {MeasuredRow} row */
export function verdict({ target, figure }) {
  if (!target) return '';
  return figure >= (target.least ?? -Infinity) && figure <= (target.most ?? Infinity) ? 'met' : 'missed';
}

function targetText({ target, unit }) {
  if (!target) return '';
  if (target.most !== undefined) return `≤ ${withUnit(target.most, unit)}`;
  return `≥ ${withUnit(target.least, unit)}${target.aim ? ` (aim ${withUnit(target.aim, unit)})` : ''}`;
}

const hasTargets = (section) => section.rows.some((row) => row.target);

const resultHeadings = (section) => ['work', ...section.columns];

const resultCells = (row) => [
  row.name,
  ...row.cells,
  ...(row.figure === undefined ? [] : [withUnit(row.figure, row.unit)]),
];

// Targets are for the terminal. The report gives results alone.
const headings = (section) => [...resultHeadings(section), ...(hasTargets(section) ? ['target', 'result'] : [])];

const cellsOf = (section, row) => [
  ...resultCells(row),
  ...(hasTargets(section) ? [targetText(row), verdict(row)] : []),
];

function aligned(section, cells) {
  const nameWidth = Math.max(...section.rows.map((row) => row.name.length));
  const widths = headings(section).map((text) => Math.max(text.length, text === 'target' ? 17 : 10));
  return cells.map((cell, i) => (i ? cell.padStart(widths[i]) : cell.padEnd(nameWidth))).join('  ');
}

export const textHeading = (section) => `\n${section.title}\n${aligned(section, headings(section))}`;

export const textRow = (section, row) => aligned(section, cellsOf(section, row));

/**
 * @param {import('./rows.mjs').Section} section
 * @param {MeasuredRow[]} rows
 */
export function markdownTable(section, rows) {
  const heads = resultHeadings(section);
  const lines = [heads, heads.map((_, i) => (i ? '--:' : '---')), ...rows.map(resultCells)];
  return `## ${section.title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`;
}
