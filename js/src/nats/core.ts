import { restore } from '../index.js';
import type { Local, ShardInterface } from '../shard/interface.js';
import { SHARDS } from '../shard/symbol.js';

export const core = (restore as unknown as { [SHARDS]: ShardInterface })[SHARDS];

/** Calls a method by its name. */
export function invoke(object: Local, method: string, args: readonly unknown[]): unknown {
  return (object as unknown as Record<string, (...args: unknown[]) => unknown>)[method](...args);
}
