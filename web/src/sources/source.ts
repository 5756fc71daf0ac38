import type { ConnectOptions, SkipReason } from 'windrow/feed';
import type { Range, ShopCommand, SourceView } from '../protocol';
import type { TwoSums } from '../views/two-sums';

export type Row = Record<string, unknown>;

/** Where the cubes find things in a record. All but `time` are formulas. */
export interface Shape {
  time: string;
  dimensions: string[];
  filter?: string;
  value: string;
  price: string;
  item: string;
}

export interface Measuring {
  measures: Record<string, string>;
  /** The dimensions that its rows are by. */
  by: number[];
  alert?: { when: string; over: string };
}

/** When a saved history's feed was heard. */
export interface Hearing {
  heardUntil: number;
  isHeard: boolean;
  gaps: Range[];
}

/** A feed, and how it is read. */
export interface Source {
  view: SourceView;
  shape: Shape;
  measuring?: Measuring;
  /** The rows of the heatmap, where the sizes of the values are known. */
  edges?: number[];
  sums?: TwoSums;
  options: Omit<ConnectOptions, 'into' | 'filter'>;
  /** Readies a record for the cubes, or says why it is none of theirs. */
  accept(record: Row, frame: Row): SkipReason | undefined;
  /** Whether the saved history should take a record that the live charts take. */
  isWorthSaving?(record: Row): boolean;
  /** This tab starts to write a history, which has these values of each dimension. */
  join(hearing: Hearing, keys: string[][]): void;
  /** Brings the hearing that was joined up to date. */
  track(hearing: Hearing, isOpen: boolean): void;
  /** The time before which every event has come, if the feed tells. */
  completeUntil?(): number | undefined;
  /** Gives what must be sent on to the server. */
  obey?(command: ShopCommand): ShopCommand | undefined;
  advice?(): { hints: string[]; fields: string[] };
  /** Puts an error about a record in the words of the form. */
  explain?(message: string, record: unknown): string;
}
