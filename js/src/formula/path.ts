import { show, typeError } from '../errors.js';
import { LIMITS } from '../limits.js';

/** Where a field is in a record. */
export interface Path {
  /** As messages and `absent` spell it. */
  text: string;
  steps: readonly string[];
  /** It came from `field('…')`, so it is not taken for a slip of the fingers. */
  isQuoted?: boolean;
}

/** `[0]`, `['b.c']`, or a name with the dot before it. */
const STEP = /\[(\d+)\]|\[(['"])((?:\\.|(?!\2)[^\\])*)\2\]|(?:^|\.)((?:(?!\[['"]|\[\d+\])[^.])+)/gsy;

/** Text that is no path, such as `'No.'`, is one name. Feeds' manuals write a list as `'data[]'`, so that works too. */
export function parsePath(text: unknown, option: string): Path {
  if (typeof text !== 'string' || text === '' || text.length > LIMITS.formulaLength) {
    throw typeError('WINDROW_INVALID_OPTION', `${option} must be a path like 'data.price'; got ${show(text)}.`);
  }
  const path = text.replace(/(?<=.)\[\]$/, '');
  const matches = [...path.matchAll(STEP)];
  if (path.startsWith('.') || matches.map(([step]) => step).join('') !== path) return { text, steps: [text] };
  return { text, steps: matches.map(([, index, , quoted, name]) => index ?? name ?? quoted.replace(/\\(.)/gs, '$1')) };
}

export type Fields = Readonly<Record<string, unknown>>;

export const hasFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

/** `undefined` if the record lacks it. */
export function valueAt(record: unknown, { text, steps }: Path): unknown {
  let found = record;
  for (let i = 0; i < steps.length; i++) found = hasFields(found) ? found[steps[i]] : undefined;
  // Metrics feeds and CSV files often have flat names with dots in them, like "cpu.load".
  return found === undefined && steps.length > 1 && hasFields(record) ? record[text] : found;
}
