// What the page and its worker say to each other. The worker holds all the data; the page only draws.
import type { Counters, FeedStatus } from 'windrow/feed';

export type Key = string | number;
export type Fault = 'nan' | 'spike' | 'late' | 'drop';

/** For the shop, the product and the region. An event that lacks one has `''` there. */
export const DIMENSIONS = ['key', 'group'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export interface Range {
  from: number;
  to: number;
}

/** The windows on offer, in milliseconds. All are read from the same history, so a change of window shows at once. */
export const WINDOWS = [
  { duration: 5000, step: 250 },
  { duration: 60_000, step: 1000 },
  { duration: 300_000, step: 2000 },
] as const;

/** The steps in a live chart, and the steps in each candle and each column of the heatmap. */
export const STEPS = 240;
export const STEPS_PER_COLUMN = 4;
export const EMA_SPAN = 9;
/** The longest span of the chart of the past. */
export const MONTH = 30 * 86_400_000;

/** The form for a feed of the user's own. Blank means not set. */
export type OwnFeed = Record<
  | 'name'
  | 'address'
  | 'subscribe'
  | 'ping'
  | 'records'
  | 'only'
  | Dimension
  | 'value'
  | 'distinct'
  | 'time'
  | 'timeUnit'
  | 'id',
  string
>;

/** A history that this browser keeps. Those of the first release have no form. */
export interface SavedFeed {
  storageKey: string;
  name: string;
  form?: OwnFeed;
}

export interface Choice {
  /** A dimension that is left out is not filtered. */
  where: Partial<Record<Dimension, Key>>;
  /** What the rows of the top table are. */
  by: Dimension;
  /** An index into WINDOWS. */
  window: number;
  /** How far back the chart of the past goes. `'tilted'` is a month, by the logarithm of age. */
  span: number | 'tilted';
  /** `null` asks about the whole span. */
  range: Range | null;
}

export type Command =
  | { type: 'shop'; address: string }
  | { type: 'own'; feed: OwnFeed }
  | { type: 'browse' | 'delete'; feed: SavedFeed }
  | { type: 'choose'; choice: Partial<Choice> }
  | { type: 'rate'; rate: number }
  | { type: 'inject'; fault: Fault }
  | { type: 'repair' | 'reset' | 'save' };

export const LIVE_STATS = ['count', 'sum', 'mean', 'min', 'max', 'std', 'approxP50', 'approxP99'] as const;
export type LiveStat = (typeof LIVE_STATS)[number] | 'rate' | 'approxDistinct';

export type Column = (number | null)[];

/** Values at the steps up to `end`, oldest first; `null` where there is none. Those before the start may be left off. */
export interface Trace<Name extends string> {
  end: number;
  step: number;
  columns: Record<Name, Column>;
}

export interface WindowView extends Trace<LiveStat> {
  duration: number;
  /** When the feed's first event was. */
  start: number;
  by: Dimension;
  top: { key: Key; count: number; mean: number; sum: number }[];
  heat: { to: number[]; histogram: (number[] | null)[]; buckets: readonly number[] };
  candles: { key: Key; to: number[] } & Record<'first' | 'last' | 'min' | 'max' | 'ema', Column>;
}

export interface SumsView extends Trace<'ours' | 'plain'> {
  /** Orders that were too late for the window. */
  late: number;
}

export interface Reason {
  kind: 'skipped' | 'invalid' | 'dropped' | 'grouped';
  text: string;
  count: number;
}

export interface FeedView {
  status: FeedStatus;
  /** Why the connection is not open, if that is known. */
  trouble: string;
  counters: Counters;
  reasons: Reason[];
  /** The fields of the form that have found nothing. */
  hints: string[];
  lastFrame: string;
}

export interface SourceView {
  title: string;
  isShop: boolean;
  hasValue: boolean;
  hasGroup: boolean;
  hasDistinct: boolean;
  /** The relative accuracy of the quantiles. */
  accuracy: number;
}

export interface LiveView {
  source: SourceView;
  feed: FeedView;
  window: WindowView;
  /** The shop only. */
  sums: SumsView | null;
}

export const PAST_STATS = ['count', 'sum', 'mean', 'min', 'max'] as const;
export type PastStat = (typeof PAST_STATS)[number];

/** `from` and `to` are what it covers. */
export interface Answer extends Range {
  exact: boolean;
  stats: Record<PastStat, number>;
  bounds: Record<Exclude<PastStat, 'mean'>, [number, number]>;
}

export type Spans<Name extends string> = { from: number[]; to: number[] } & Record<Name, Column>;

/** How long the past keeps the drawers of each width. */
export const TIERS = { '1s': '90s', '10s': '15m', '1m': '90m', '15m': '25h', '1h': '7d', '1d': '3mo' };

export interface PastView {
  source: SourceView;
  now: number;
  span: Choice['span'];
  series: Spans<'mean' | 'min' | 'max'>;
  /** Where the made-up history ends, if there is any. */
  syntheticUntil: number | null;
  /** When the feed was not heard. */
  gaps: Range[];
  selected: boolean;
  asked: Range;
  answer: Answer;
  timeZone: string;
  periods: Record<'today' | 'yesterday' | 'month', Answer>;
  days: (Range & { answer: Answer })[];
  /** The closed drawers of each tier. */
  tiers: Spans<'mean'>[];
  keys: Record<Dimension, Key>[];
  /** `rate` is the events a second of late. */
  size: { events: number; rate: number; snapshotBytes: number; moduleBytes: number };
  savedAt: number | null;
  /** Whether another tab keeps this history, and this one shows what that saves. */
  isFollower: boolean;
}

export type Report =
  | { type: 'live'; view: LiveView }
  | { type: 'past'; view: PastView }
  | { type: 'feeds'; feeds: SavedFeed[] }
  | { type: 'notice'; text: string }
  /** The answer to a change of feed. On an error, the feed from before keeps running. */
  | { type: 'switched'; error?: string };
