import type { ConnectOptions, Field } from 'windrow/feed';
import type { Dimension, Range, SavedFeed, SourceView } from '../protocol';

export type Row = Record<string, unknown>;

/** How far a saved history got, so that a new connection can join on to it. */
export interface Progress {
  heardUntil: number;
  gaps: Range[];
  /** The latest ids, oldest first. */
  ids: Set<string>;
}

/** How one connection is read. */
export interface Reading {
  options: Omit<ConnectOptions, 'into'>;
  /** Whether the saved history should take a record that the live charts take. */
  isWorthSaving?(record: Row, frame: Row): boolean;
  /** Whether the filter has just turned this record away as one that the saved history has. */
  wasReplay?(record: unknown): boolean;
  /** Called before each save while the connection is open. */
  markProgress(): void;
  /** The time before which every event has come, if the feed tells. */
  completeUntil?(): number | undefined;
  hints?(): string[];
}

export interface Source {
  view: SourceView;
  saved: SavedFeed;
  /** Where the first release would have saved it. */
  earlierKey?: string;
  /** Absent for a saved history whose feed is unknown. */
  address?: string;
  fields: Partial<Record<Dimension, (record: Row) => unknown> & Record<'distinct' | 'price', Field>>;
  /** The rows of the heatmap. */
  buckets: number[];
  read(progress: Progress): Reading;
}
