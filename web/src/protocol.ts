// What the page asks of its worker, and the views that it gets. The worker holds all the data; the page only draws.
import type { Counters, FeedStatus } from 'windrow/feed';

export type Fault = 'nan' | 'spike' | 'late' | 'drop';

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

/** A value for each dimension: `''` for the events that lack it, and `null` for all. */
export type Filter = (string | null)[];

export interface LiveChoice {
  where: Filter;
  /** The dimension whose values are the rows of the top table. */
  by: number;
  /** An index into WINDOWS. */
  window: number;
}

export interface PastChoice {
  where: Filter;
  /** How far back the chart of the past goes. `'tilted'` is a month, by the logarithm of age. */
  span: number | 'tilted';
  /** `null` asks about the whole span. */
  range: Range | null;
}

export type Choose = (choice: Partial<LiveChoice & PastChoice>) => void;

export type ShopCommand = { type: 'rate'; rate: number } | { type: 'inject'; fault: Fault } | { type: 'repair' };

export type LiveStat = 'count' | 'sum' | 'mean' | 'min' | 'max' | 'std' | 'p50' | 'p99' | 'rate' | 'distinct';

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
  where: Filter;
  by: number;
  top: { key: string; count: number; mean: number | null; sum: number | null }[];
}

export interface HeatView {
  where: Filter;
  to: number[];
  /** Row r counts the values over `edges[r - 1]` and up to `edges[r]`. */
  counts: number[][];
  edges: number[];
  isEstimate: boolean;
}

export type CandlesView = { key: string; to: number[] } & Record<'open' | 'high' | 'low' | 'close' | 'ema', Column>;

export interface AlertNews {
  state: 'firing' | 'resolved';
  key: string[];
  time: number;
}

export interface MeasuresView {
  dimensions: string[];
  measures: string[];
  rows: { key: string[]; values: (number | number[] | null)[]; isFiring: boolean }[];
  /** `changes` has the latest first. */
  alert: { when: string; over: string; firing: number; changes: AlertNews[] } | null;
}

export interface SumsView extends Trace<'ours' | 'plain'> {
  /** Orders that were too late for the window. */
  late: number;
  status: FeedStatus;
  reconnects: number;
}

export interface Reason {
  kind: 'skipped' | 'invalid' | 'dropped' | 'grouped';
  text: string;
  count: number;
}

export interface WireView {
  source: SourceView;
  status: FeedStatus;
  /** Why the connection is not open, if that is known. */
  trouble: string;
  counters: Counters;
  reasons: Reason[];
  /** What seems wrong with the form. */
  hints: string[];
  /** The paths in the last record, or else in the last frame. */
  fields: string[];
  lastFrame: string;
}

export interface SourceView {
  title: string;
  isShop: boolean;
  hasValue: boolean;
  /** The first is the key. */
  dimensions: { label: string; plural: string }[];
  hasDistinct: boolean;
  /** The relative accuracy of the quantiles. */
  accuracy: number;
}

export interface LiveView {
  source: SourceView;
  window: WindowView;
  /** These two need a value. */
  heat: HeatView | null;
  candles: CandlesView | null;
  measures: MeasuresView | null;
  /** The shop only. */
  sums: SumsView | null;
}

export const PAST_STATS = ['count', 'sum', 'mean', 'min', 'max'] as const;
export type PastStat = (typeof PAST_STATS)[number];

/** `from` and `to` are what it covers. */
export interface Answer extends Range {
  exact: boolean;
  stats: Record<PastStat, number | null>;
  bounds: Record<Exclude<PastStat, 'mean'>, [number, number]>;
}

export type Spans<Name extends string> = { from: number[]; to: number[] } & Record<Name, Column>;

/** How long the past keeps the drawers of each width. */
export const TIERS = { '1s': '90s', '10s': '15m', '1m': '90m', '15m': '25h', '1h': '7d', '1d': '3mo' };

export interface PastView {
  source: SourceView;
  now: number;
  where: Filter;
  span: PastChoice['span'];
  series: Spans<'mean' | 'min' | 'max'>;
  /** Where its oldest drawer starts, or `null` if it has no events. */
  start: number | null;
  /** Where the made-up history ends, if there is any. */
  syntheticUntil: number | null;
  /** When the feed was not heard, up to now if it still is not. */
  gaps: Range[];
  selected: boolean;
  asked: Range;
  answer: Answer;
  timeZone: string;
  periods: Record<'today' | 'yesterday' | 'month', Answer>;
  days: (Range & { answer: Answer })[];
  /** The closed drawers of each tier. */
  tiers: Spans<'mean'>[];
  /** The values of each dimension. */
  keys: string[][];
  /** `rate` is the events a second of late. */
  size: { events: number; rate: number; snapshotBytes: number; moduleBytes: number };
  savedAt: number | null;
  /** Whether another tab keeps this history, and this one shows what that saves. */
  isFollower: boolean;
}
