import type { Options } from './input/options.js';

/** A registered symbol, since the object may come from another copy of the package. It is not public API. */
export const DESCRIBE: unique symbol = Symbol.for('windrow.describe');

/** What `console.log` calls, in Node.js, Deno and Bun. */
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

/** What an object tells the other entry points of itself. */
export interface Description {
  className: string;
  stats: readonly string[];
  dimensions?: readonly string[];
  buckets?: readonly number[];
  /** As a snapshot stores them. */
  options: Options;
  /** For how long an event counts, in milliseconds; 0 if that does not go by time. */
  span: number;
  /**
   * When it last took something in, by the wall clock, as far as it has noted. So that pushes cost no more, it is sure
   * to note only the first after each call of this.
   */
  lastHeard(): number;
}

export function describe(object: unknown): Description | undefined {
  return (object as { [DESCRIBE]?: Description } | null | undefined)?.[DESCRIBE];
}
