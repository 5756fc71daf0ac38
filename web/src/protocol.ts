// What the page and its worker say to each other. The worker holds all the data; the page only draws.
import type { Counters, FeedStatus } from 'windrow/feed';

export type Key = string | number;
export type Fault = 'nan' | 'spike' | 'late' | 'drop';

export interface Range {
  from: number;
  to: number;
}

/** The windows on offer, in milliseconds. All of them run all the time, so a change of window shows at once. */
export const WINDOWS = [
  { duration: 5000, step: 250 },
  { duration: 60_000, step: 1000 },
  { duration: 300_000, step: 2500 },
] as const;

/** The steps in a live chart. */
export const STEPS = 240;
export const RETAIN = 30 * 86_400_000;

/** The form for a feed of the user's own, as typed. Blank means not set. */
export type OwnFeed = Record<
  'address' | 'subscribe' | 'ping' | 'records' | 'only' | 'key' | 'value' | 'distinct' | 'time' | 'timeUnit' | 'id',
  string
>;

export interface Choice {
  /** `null` is all keys together. */
  key: Key | null;
  /** An index into WINDOWS. */
  window: number;
  /** How far back the chart of the past goes. `'tilted'` is all of it, by the logarithm of age. */
  span: number | 'tilted';
  /** `null` asks about the whole span. */
  range: Range | null;
}

export type Command =
  | { type: 'shop'; address: string }
  | { type: 'own'; feed: OwnFeed }
  | { type: 'choose'; choice: Partial<Choice> }
  | { type: 'rate'; rate: number }
  | { type: 'inject'; fault: Fault }
  | { type: 'repair' }
  | { type: 'reset' }
  | { type: 'save' };

export const LIVE_STATS = ['count', 'rate', 'sum', 'mean', 'min', 'max', 'std', 'approxP50', 'approxP99'] as const;
export type LiveStat = (typeof LIVE_STATS)[number] | 'approxDistinct';

/** Values at steps that end at `end`, oldest first; `null` where the window was empty. */
export interface Trace<Name extends string> {
  end: number;
  step: number;
  columns: Record<Name, (number | null)[]>;
}

export interface WindowView extends Trace<LiveStat> {
  duration: number;
  /** How much of `duration` the feed has been running for. */
  filled: number;
  dropped: { late: number; ahead: number };
  latest: Partial<Record<LiveStat, number>>;
  top: { key: Key; count: number; mean: number; sum: number }[];
}

export interface SumsView extends Trace<'ours' | 'plain'> {
  /** Orders that were too late for the window. */
  late: number;
}

export interface Reason {
  kind: 'skipped' | 'invalid' | 'dropped';
  text: string;
  count: number;
}

export interface FeedView {
  status: FeedStatus;
  /** Why the connection is not open, if that is known. */
  trouble: string;
  counters: Counters;
  reasons: Reason[];
  lastFrame: string;
}

export interface SourceView {
  /** The host of the user's own feed, or `null` for the shop. */
  host: string | null;
  hasDistinct: boolean;
  /** The relative accuracy of the quantiles. */
  accuracy: number;
}

export interface LiveView {
  source: SourceView;
  feed: FeedView;
  keys: Key[];
  window: WindowView;
  /** The shop only. */
  sums: SumsView | null;
}

export const PAST_STATS = ['count', 'sum', 'mean', 'min', 'max'] as const;
export type PastStat = (typeof PAST_STATS)[number];

export interface Answer {
  asked: Range;
  covered: Range;
  exact: boolean;
  stats: Record<PastStat, number>;
  bounds: Record<Exclude<PastStat, 'mean'>, readonly [number, number]>;
}

export interface Drawer extends Range {
  level: number;
  count: number;
  mean: number;
}

export interface PastView {
  now: number;
  span: Choice['span'];
  series: { from: number[]; to: number[] } & Record<'mean' | 'min' | 'max', (number | null)[]>;
  /** Where the made-up history ends, if there is any. */
  syntheticUntil: number | null;
  selected: boolean;
  answer: Answer;
  drawers: Drawer[];
  drawersPerLevel: number;
  /** `rate` is the events a second of the last few seconds. */
  size: { events: number; rate: number; snapshotBytes: number; moduleBytes: number };
  savedAt: number | null;
}

export type Report =
  | { type: 'live'; view: LiveView }
  | { type: 'past'; view: PastView }
  | { type: 'notice'; text: string }
  /** The answer to `shop` and `own`. On an error, the feed from before keeps running. */
  | { type: 'switched'; error?: string };
