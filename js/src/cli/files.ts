// The entry point windrow/files: the command's reader, for programs of your own.
import { show } from '../errors.js';
import { parsePath, type Path } from '../formula/path.js';
import { Missing, type Mode, numberOf, textOf } from '../formula/values.js';
import { checkOptions } from '../input/options.js';
import { Calendar } from './calendar.js';
import { Failure } from './failure.js';
import { FieldWatch } from './json.js';
import { Loader } from './loader.js';
import { MISSING } from './numbers.js';
import type { ReadOptions } from './read-options.js';
import { readText } from './source.js';

export interface RowOptions<N extends string, T extends string> extends ReadOptions {
  /** The fields to give as numbers, and as text. */
  numbers?: readonly N[];
  texts?: readonly T[];
  /** Hears of a line that was left out, such as a total. */
  onNote?: (message: string) => void;
}

const OPTIONS = [
  ...['time', 'zone', 'timeUnit', 'dateOrder', 'decimalMark', 'missing', 'columns', 'encoding', 'records'],
  ...['numbers', 'texts', 'onNote'],
];
const TIME = '(time)';

/**
 * Reads a file as the command does, and hands `onRow` each row, in order, with its time in milliseconds. It rejects, naming
 * the line, at a row that cannot be read or that `onRow` throws at.
 */
export async function readRows<N extends string = never, T extends string = never>(
  file: string,
  options: RowOptions<N, T>,
  onRow: (row: Record<N, number | null> & Record<T, string | null>, time: number) => void,
): Promise<void> {
  checkOptions(options, OPTIONS, 'readRows');
  const { numbers = [], texts = [], onNote = () => {} } = options;
  const manner = { ...options, time: [options.time ?? []].flat() };
  const uses = new Map<Path, Set<Mode>>(
    [...numbers, ...texts].map((name, i) => [
      parsePath(name, 'A field'),
      new Set([i < numbers.length ? 'number' : 'item']),
    ]),
  );
  const missing = new Missing(options.missing ?? MISSING);
  const timeField = manner.time.length > 0 ? TIME : undefined;
  const loader: Loader = new Loader({ uses, timeField, calendar: new Calendar(options.zone) }, manner, {
    push() {
      const { row } = loader;
      const entries = [...uses].map(([path, modes], i) => {
        const cell = Number.isNaN(row.numbers[i]) ? row.others[i] : row.numbers[i];
        const value = missing.has(cell) ? null : modes.has('number') ? numberOf(cell) : textOf(cell);
        if (value === undefined) throw new Failure(`${show(path.text)} is not a number.`);
        return [path.text, value];
      });
      const time = timeField ? row.numbers[uses.size] : NaN;
      if (timeField && Number.isNaN(time)) throw new Failure('The row has no time.');
      onRow(Object.fromEntries(entries) as Parameters<typeof onRow>[0], time);
    },
    note: onNote,
    bad(message) {
      throw new Failure(message);
    },
  });
  const watch = new FieldWatch(loader.paths);
  const json = { records: options.records, watch };
  await readText(file, { manner, sink: loader, json, signal: new AbortController().signal });
  loader.flush();
  const complaint = watch.complaint(true);
  if (complaint) throw new Failure(complaint);
}
