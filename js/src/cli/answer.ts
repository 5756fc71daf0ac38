import type { Cube } from '../index.js';
import type { Options } from '../input/options.js';
import { Failure } from './failure.js';
import { nameInCube } from './formulas.js';
import type { Table } from './output.js';
import { type Plan, SPAN } from './plan.js';
import { rowsOf } from './report.js';

type Row = Record<string, unknown>;

/** A history keeps only so many cells, and an answer that lacks rows must not pass for a whole one. */
export function checkNothingLost(cube: Cube, { range, from }: Plan): void {
  if (!range || range.last !== undefined || cube.now === -Infinity) return;
  const { exact } = cube.total({ from: range.from ?? -Infinity, to: range.to } as never) as Row;
  if (exact && (cube.dropped.late === 0 || from > -Infinity)) return;
  throw new Failure(
    'The times are too far apart: at most 200 years, and ten million spans, are kept. Look for a wrong year, or use a longer --every.',
  );
}

export function disorderOf(lateReadings: number): string | undefined {
  if (lateReadings === 0) return undefined;
  return `rise and values that hold need each key's rows in order of time, and ${rowsOf(lateReadings)} came too late. Sort the rows, or name the key with --by.`;
}

/** The part of a question that chooses by time. */
function rangeOf(cube: Cube, { range = {}, spans, last }: Plan): Options {
  const { now } = cube;
  if (now === -Infinity) return range;
  if (spans && last) return { where: `field('${SPAN}') >= ${spans.at(now - last).from}` };
  if (range.to === undefined || range.from !== undefined) return range;
  // An open start would spread a rate over all that could have been kept.
  return { ...range, from: Math.min((cube.total() as Row).from as number, range.to as number) };
}

/** The cube's rows, as the user named their columns. */
export function answerOf(cube: Cube, plan: Plan): Table {
  const range = rangeOf(cube, plan);
  const { question, spans, calendar, dimensions, measures } = plan;
  const hasSpans = Boolean(spans ?? range.every);
  const rows = cube.rows({ ...question, ...range } as never) as Row[];
  const isOneRow = dimensions.length === 0 && !hasSpans && question.having === undefined && question.limit !== 0;
  if (isOneRow && rows.length === 0) rows.push(cube.total(range as never) as Row);

  const names = [...dimensions, ...measures].map(([name]) => name);
  const keys = names.map(nameInCube);
  const times = new Set(
    measures
      .filter(([, formula]) => /^\s*timeOfM(in|ax)\([^()]*\)\s*$/.test(formula))
      .map(([name]) => nameInCube(name)),
  );
  const edgesOf = (row: Row): string[] => {
    const { from, to } = spans?.at(Number(row[SPAN])) ?? (row as { from: number; to: number });
    return [calendar.show(Math.max(from, plan.from)), calendar.show(Math.min(to, plan.to))];
  };
  const cellsOf = (row: Row): unknown[] =>
    keys.map((key) => (times.has(key) && row[key] !== null ? calendar.show(row[key] as number) : row[key]));
  if (!hasSpans) return { names, rows: rows.map(cellsOf) };
  return { names: ['from', 'to', ...names], rows: rows.map((row) => [...edgesOf(row), ...cellsOf(row)]) };
}
