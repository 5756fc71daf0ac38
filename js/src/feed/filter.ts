import { show, typeError } from '../errors.js';
import { Cube } from '../index.js';
import { type CompileFilter, FILTER } from '../intake.js';
import type { Shared } from './plan.js';

export interface Filter {
  /** Whether it reads the record itself, and not the row's columns. */
  isFunction: boolean;
  /** Of the record that is in the row. */
  passes(): boolean;
}

export function parseFilter(input: unknown, name: string, { row, unmatched }: Shared): Filter | undefined {
  if (input === undefined) return undefined;
  if (typeof input === 'function') {
    row.needsObjects = true;
    const filter = input as (record: unknown, frame: unknown) => unknown;
    return { isFunction: true, passes: () => Boolean(filter(row.record, row.frame)) };
  }
  if (typeof input !== 'string') {
    const message = `${name} must be a function, or a formula like "type == 'trade'"; got ${show(input)}.`;
    throw typeError('WINDROW_INVALID_OPTION', message);
  }
  const { fields, holds } = (Cube as unknown as { [FILTER]: CompileFilter })[FILTER](input, name);
  const columns = fields.map(({ path, use }) => row.field(path, use));
  const list = row.listOf(columns);
  const watch = unmatched.watchFormula(row, fields, columns, 'a field of the filter');
  return {
    isFunction: false,
    passes() {
      if (watch.isActive) watch.look();
      return holds(list);
    },
  };
}
