import type { ConnectOptions, MappedTarget } from 'windrow/feed';
import type { SourceView } from '../protocol';

export type Row = Record<string, unknown>;

/** A feed, and how to read it. */
export interface Source extends SourceView {
  address: string;
  options: Omit<ConnectOptions, 'into'>;
  /** The field whose distinct values are counted. */
  distinct: MappedTarget['value'];
  /** The name that its history is saved under. */
  storageKey: string;
}

/** Keys past this many count only toward the totals. */
export const MAX_KEYS = 500;

/** How long a step waits for the events that are still on their way. */
export const GRACE = 100;
