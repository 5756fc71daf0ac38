import type { Duration } from '../input/duration.js';

/** A Web Worker or a worker thread, in words that need neither the DOM's types nor Node's. */
export interface WorkerLike {
  postMessage(...args: never[]): unknown;
  terminate(): unknown;
}

/** Calls the page's listener of that name. */
export type Emit = (listener: string, value: unknown) => void;

/** `onError` also hears if the worker dies. By default it is `console.error`. */
export type Listeners = { onError?: (error: Error & { code?: string }) => void } & {
  [name: string]: ((value: never) => void) | undefined;
};

export interface WatchOptions {
  /** The least time between two looks (250 ms). */
  every?: Duration;
  /** Hears when the question fails, or the worker dies. By default, the worker's `onError` does. */
  onError?(error: Error & { code?: string }): void;
}

type Method = (...args: never[]) => unknown;
type MethodName<T> = { [Name in keyof T]: T[Name] extends Method ? Name : never }[keyof T] & string;
type ArgumentsOf<F> = F extends (...args: infer Args) => unknown ? Args : never;
type ResultOf<F> = F extends (...args: never[]) => infer Result ? Awaited<Result> : never;

/** An object that a worker serves. */
export interface Remote<T> {
  call<Name extends MethodName<T>>(method: Name, ...args: ArgumentsOf<T[Name]>): Promise<ResultOf<T[Name]>>;
  /** Calls a method again and again, and tells the listener of each new result. It gives a function that stops. */
  watch<Name extends MethodName<T>>(
    method: Name,
    args: ArgumentsOf<T[Name]>,
    listener: (result: ResultOf<T[Name]>) => void,
    options?: WatchOptions,
  ): () => void;
  /** Waits for the object's own `close`, if it has one, and ends the worker. */
  close(): Promise<void>;
}
