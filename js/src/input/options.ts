import { rangeError, show, typeError } from '../errors.js';
import { didYouMean } from './suggest.js';

export type Options = Readonly<Record<string, unknown>>;

/** Refuses anything but an object whose properties are all `known`. `owner` names the call in the message. */
export function checkOptions(input: unknown, known: readonly string[], owner: string): Options {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw typeError('WINDROW_INVALID_OPTION', `${owner} takes an object of options; got ${show(input)}.`);
  }
  for (const name of Object.keys(input)) {
    if (known.includes(name)) continue;
    const advice = didYouMean(name, known) || ` It takes ${known.join(', ')}.`;
    throw typeError('WINDROW_UNKNOWN_OPTION', `${owner} has no option ${show(name)}.${advice}`);
  }
  return input as Options;
}

export function parseInteger(input: unknown, name: string, least: number, most: number): number {
  if (typeof input === 'number' && Number.isInteger(input) && input >= least && input <= most) return input;
  const message = `${name} must be a whole number from ${least} to ${most}; got ${show(input)}.`;
  if (typeof input !== 'number') throw typeError('WINDROW_INVALID_OPTION', message);
  throw rangeError(input > most ? 'WINDROW_LIMIT' : 'WINDROW_INVALID_OPTION', message);
}

/** One of `choices`; the first is the default. */
export function parseChoice<T extends string | boolean>(input: unknown, name: string, choices: readonly T[]): T {
  if (input === undefined) return choices[0];
  if (choices.includes(input as T)) return input as T;
  const list = choices.map((choice) => (typeof choice === 'string' ? `'${choice}'` : choice)).join(', ');
  throw rangeError('WINDROW_INVALID_OPTION', `${name} must be one of ${list}; got ${show(input)}.`);
}

export function checkFunction<T>(input: T, name: string): T {
  if (typeof input === 'function') return input;
  throw typeError('WINDROW_INVALID_OPTION', `${name} must be a function; got ${show(input)}.`);
}

/** For an argument that says how many. */
export function parseCount(input: unknown, name: string): number {
  if (Number.isInteger(input) && (input as number) >= 0) return input as number;
  const error = typeof input === 'number' ? rangeError : typeError;
  throw error('WINDROW_INVALID_ARGUMENT', `${name} must be a whole number, 0 or more; got ${show(input)}.`);
}

/** For a rest parameter: an argument that a call would ignore is a mistake. `call` shows those that it takes. */
export function refuseExtra(extra: readonly unknown[], call: string, advice = ''): void {
  const ignored = extra.find((argument) => argument !== undefined);
  if (ignored === undefined) return;
  throw typeError('WINDROW_INVALID_ARGUMENT', `${call} takes nothing more; got ${show(ignored)}. ${advice}`.trimEnd());
}
