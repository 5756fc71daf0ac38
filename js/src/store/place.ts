import type { WindrowError } from '../errors.js';

/** What one write holds. */
export interface Saved {
  savedAt?: number;
  snapshot: unknown;
  state?: unknown;
}

export interface LockRequest {
  /** Ends the wait for the lock, or gives the lock up. */
  signal: AbortSignal;
  /** Takes it from its holder. */
  steal: boolean;
  onHeld(): void;
}

/** Where one name is saved. */
export interface Place {
  /** How long the lock can outlast a holder that has gone, in milliseconds. */
  readonly patience: number;
  /** How long a holder that is stalled surely keeps the lock, in milliseconds. */
  readonly lease: number;
  read(): Promise<Saved | undefined>;
  /** Whole, or not at all. */
  write(saved: Saved): Promise<void>;
  rename(name: string): Promise<void>;
  remove(): Promise<void>;
  /** Resolves once the lock is given up or lost. It rejects if it cannot be asked for. */
  lock(request: LockRequest): Promise<void>;
  /** Calls back at the last good moment to save. It gives a function that stops that. */
  onLeaving(save: () => void): () => void;
}

export function storageError(message: string, cause?: unknown): WindrowError {
  const { message: said, name } = (cause ?? {}) as Partial<Error>;
  return Object.assign(new Error(`${message} ${said || name || ''}`.trim(), { cause }), {
    code: 'WINDROW_STORAGE' as const,
  });
}
