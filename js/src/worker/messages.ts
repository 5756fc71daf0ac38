// What a page and its worker say to each other, over Comlink.

/** An error as data, since a copy of an `Error` loses its code. */
export type Failure = { name: string; message: string } & Record<string, unknown>;

export type Outcome = { value: unknown } | { failure: Failure };

/** What a worker says unasked. Comlink passes over a message that has no `id`. */
export interface News {
  listener: string;
  outcome: Outcome;
}

/** What a worker says once it serves. */
export const LISTENING = 'windrow is listening';

export interface Service {
  /** Gives the name of a lock that the worker holds for as long as it lives, where there are locks. */
  greet(): Promise<string | undefined>;
  call(method: string, args: unknown[]): Promise<Outcome>;
  /** Gives `undefined` if the outcome is as it was the last time for this watcher. */
  poll(watcher: number, method: string, args: unknown[]): Promise<Outcome | undefined>;
  forget(watcher: number): void;
}

export function failureOf(error: unknown): Failure {
  if (!(error instanceof Error)) return { name: 'Error', message: String(error) };
  const plain = Object.entries(error).filter(([, value]) => Object(value) !== value);
  return { ...Object.fromEntries(plain), name: error.name, message: error.message };
}

export function errorOf({ name, message, ...fields }: Failure): Error {
  const Class = name === 'TypeError' ? TypeError : name === 'RangeError' ? RangeError : Error;
  return Object.assign(new Class(message), fields);
}
