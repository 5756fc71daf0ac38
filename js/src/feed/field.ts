import { isWindrowError, show, typeError } from '../errors.js';

export type Reader = (source: unknown) => unknown;

type Fields = Record<string, unknown> | null | undefined;

/** The steps of `'a.b.0'`. The spellings `'a.b[0]'` and `'data[]'` are common in feeds' manuals, so they work too. */
export function pathSteps(path: string): string[] {
  return path
    .replace(/\[\]$/, '')
    .replace(/^\[(\d+)\]/, '$1')
    .replace(/\[(\d+)\]/g, '.$1')
    .split('.');
}

function pathReader(path: string): Reader {
  const steps = pathSteps(path);
  if (steps.length === 1) {
    const [name] = steps;
    return (source) => (typeof source === 'object' ? (source as Fields)?.[name] : undefined);
  }
  return (source) => {
    let found = source;
    for (let i = 0; i < steps.length; i++) {
      found = typeof found === 'object' ? (found as Fields)?.[steps[i]] : undefined;
    }
    // Metrics feeds often have flat names with dots in them, like "cpu.load".
    return found === undefined ? (source as Fields)?.[path] : found;
  };
}

/** `undefined` for a field that was not set. `name` is the option that the error message blames. */
export function fieldReader(field: unknown, name: string): Reader | undefined {
  if (field === undefined) return undefined;
  if (typeof field === 'function') return field as Reader;
  if (typeof field === 'string' && field !== '') return pathReader(field);
  throw typeError(
    'WINDROW_INVALID_OPTION',
    `${name} must be a path like 'data.price' or a function; got ${show(field)}.`,
  );
}

/** Says in the error which field caused it. */
export function inField(error: unknown, field: string): unknown {
  if (isWindrowError(error)) error.message = `${field}: ${error.message}`;
  return error;
}
