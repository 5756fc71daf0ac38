import type { ErrorCode } from '../errors.js';
import type { Call, Kind } from '../shard/interface.js';

// A key's question is one request to its shard's queue group. A question to all shards is three rounds: each shard
// catches up; then each holds still and gives its `now`; then each gives its part at the latest of those, and goes on.
// Only the first round waits, and nothing is held during it, so two questions cannot block each other.

export type Step =
  | { step: 'key'; call: Call; timeout: number }
  | { step: 'catchUp'; timeout: number }
  | { step: 'hold'; question: string }
  | { step: 'pieces'; question: string; call: Call; now: number }
  | { step: 'release'; question: string }
  /** For the rest of a reply that is too long for one message. */
  | { step: 'more'; offset: number };

/** One may be sent again under its `id`, and is then not worked out again. `room` limits the piece that it gets. */
export type Request = Step & { id: string; room?: number };

/** The header of a reply. A part's aggregates are its body. */
export interface Reply<T = unknown> {
  value?: T;
  error?: { code: ErrorCode; message: string; name: string };
  /** The worker has stopped, or moved on: the question must start again. */
  isStale?: boolean;
}

/** The NATS headers of each piece of a reply: who sent it, and how long the whole is. */
export const WORKER_HEADER = 'Windrow-Worker';
export const LENGTH_HEADER = 'Windrow-Length';

export const KEY_METHODS: Record<Kind, string[]> = {
  window: ['get', 'read'],
  history: ['query', 'series', 'layout'],
  cube: [],
};
export const ALL_METHODS: Record<Kind, string[]> = {
  window: ['readAll', 'groups', 'top', 'keys'],
  history: ['queryAll', 'seriesAll', 'groups', 'top', 'keys'],
  cube: ['rows', 'total'],
};
