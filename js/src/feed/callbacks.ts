// Nothing that a user's function throws or rejects with may go unheard, or end the process.
import { show, typeError } from '../errors.js';
import { checkFunction, type Options } from '../input/options.js';

export type OnFailure = (error: unknown) => void;

export function optionalFunction<T>(options: Options, name: string): T | undefined {
  return options[name] === undefined ? undefined : (checkFunction(options[name], name) as T);
}

export function asError(thrown: unknown): Error {
  if (typeof thrown === 'object' && thrown !== null && 'message' in thrown) return thrown as Error;
  return Object.assign(typeError('WINDROW_INVALID_FRAME', `A callback threw ${show(thrown)}.`), { cause: thrown });
}

export function isPromise(input: unknown): input is PromiseLike<unknown> {
  return typeof input === 'object' && typeof (input as Partial<PromiseLike<unknown>> | null)?.then === 'function';
}

export function watchPromise(result: unknown, onRejected: OnFailure): void {
  if (isPromise(result)) result.then(undefined, onRejected);
}

export function guard(call: () => unknown, onFailure: OnFailure): void {
  try {
    watchPromise(call(), onFailure);
  } catch (error) {
    onFailure(error);
  }
}

export const log: OnFailure = (error) => console.error(error);

/**
 * The options, with each of the functions named made to refuse a promise. Frames are read at once and in order, so
 * there is no waiting for one, and a promise from a filter would pass for `true`.
 */
export type AtOnce = (options: Options, names: readonly string[]) => Options;

export function answeringAtOnce(onRejected: OnFailure): AtOnce {
  // Targets that share a function must still be seen to share it.
  const known = new Map<unknown, unknown>();
  function wrap(input: unknown, name: string): unknown {
    if (typeof input !== 'function') return input;
    const wrapped = (...args: unknown[]): unknown => {
      const result = (input as (...args: unknown[]) => unknown)(...args);
      if (!isPromise(result)) return result;
      watchPromise(result, onRejected);
      throw typeError('WINDROW_INVALID_FRAME', `${name} must answer at once; got a Promise.`);
    };
    if (!known.has(input)) known.set(input, wrapped);
    return known.get(input);
  }
  return (options, names) => {
    const result = Object.create(options) as Record<string, unknown>;
    for (const name of names) Object.defineProperty(result, name, { value: wrap(options[name], name) });
    return result;
  };
}
