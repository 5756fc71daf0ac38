// A cube's type has its measures' formulas `M`, its dimensions' names `D`, and `H`, which is `never` unless it is a history.
import type { HistoryRange } from '../history/range.js';
import type { DropReason } from '../input/batch.js';
import type { DateOrder } from '../input/date-text.js';
import type { Duration } from '../input/duration.js';
import type { Time } from '../input/time.js';
import type { OptionsOf } from '../options/parse.js';
import type { Tiers } from '../options/tiers.js';

/** A formula for each name. */
export type Measures = Readonly<Record<string, string>>;

/** The value of a measure of `M` that has this formula. */
export type MeasureValue<Formula, M = object> = Formula extends `${string}topK(${string}`
  ? { value: string; count: number }[]
  : Formula extends `${string}histogram(${string}`
    ? number[]
    : Formula extends keyof M
      ? MeasureValue<M[Formula]>
      : number | null;

/** `null` stands for the rows that lack the field. */
export type CubeKey<D extends string> = { [Name in D]: string | null };

export interface CubeSpan {
  /** In milliseconds. */
  from: number;
  to: number;
  /** False if the range was widened to whole cells. */
  exact: boolean;
}

/** A question's `measures`: names of the cube's, or new formulas. */
export type ChosenMeasures<M extends Measures> = readonly (keyof M & string)[] | Measures;

type Values<M, Chosen> = Chosen extends readonly (infer Name extends keyof M)[]
  ? { -readonly [It in Name]: MeasureValue<M[It], M> }
  : { -readonly [It in keyof Chosen]: MeasureValue<Chosen[It], M> };

type InHistory<H, Fields> = [H] extends [never] ? unknown : Fields;

/** With names that are known only at run time, a field may be any of these. */
type AnyRow = Record<string, MeasureValue<'' | 'topK()' | 'histogram()'> | string | boolean>;

type Flat<T> = string extends keyof T ? AnyRow : { [Name in keyof T]: T[Name] } & {};

/** A group's dimensions `By`, and its measures. */
export type CubeRow<M extends Measures = Measures, By extends string = never, H = never, Chosen = M> = Flat<
  CubeKey<By> & Values<M, Chosen>
> &
  InHistory<H, CubeSpan>;

export type DimensionValue = string | number | bigint | boolean | Date | null;

/** A value or a list of them for some of the dimensions, or a formula of dimensions. */
export type CubeWhere<D extends string> =
  string | ([D] extends [never] ? Record<string, never> : { [Name in D]?: DimensionValue | readonly DimensionValue[] });

type Ranking<Name extends string> = Name | `-${Name}` | readonly (Name | `-${Name}`)[];

interface Choice<D extends string, Chosen> {
  where?: CubeWhere<D>;
  /** Names, or new formulas that follow from what is kept. Default: all of the cube's. */
  measures?: Chosen;
  /** The stretch up to and including `now`. */
  last?: Duration;
}

interface HistoryChoice extends HistoryRange {
  /** Asks as if `now` were this much earlier on the calendar. */
  shift?: Duration;
}

/** What `total` takes. */
export type TotalQuestion<D extends string, H, Chosen> = Choice<D, Chosen> & InHistory<H, HistoryChoice>;

interface Grouping<By, Name extends string> {
  /** The dimensions to group by. Default: all. */
  by?: readonly By[];
  /** A formula of measures, which the rows must meet. */
  having?: string;
  /** Names, with `-` before each that falls. `null` is last either way. */
  orderBy?: NoInfer<Ranking<Name>>;
  limit?: number;
}

interface Spans {
  /** Gives a row for each group and span of this length. */
  every?: Duration;
  /** With `every`, of which it is a whole number: each row covers this long, up to its `to`. */
  over?: Duration;
  /** With `every`: an edge of the grid. */
  origin?: Time;
  /** With `every`: also gives the spans with no events, empty or with the last value before them. */
  fill?: 'empty' | 'previous';
}

type NewNames<Chosen> = Chosen extends readonly unknown[] ? never : keyof Chosen & string;

/** What `rows` takes. */
export type CubeQuestion<
  M extends Measures = Measures,
  D extends string = string,
  H = unknown,
  By extends D = D,
  Chosen = ChosenMeasures<M>,
> = TotalQuestion<D, H, Chosen> &
  Grouping<By, By | (keyof M & string) | NewNames<Chosen> | ([H] extends [never] ? never : 'from' | 'to')> &
  InHistory<H, Spans>;

/** The questions of a cube that is in a worker or another process. */
export interface RemoteQuestions<M extends Measures, D extends string, H> {
  rows<const By extends D = D, const Chosen extends ChosenMeasures<M> = M>(
    question?: CubeQuestion<M, D, H, By, Chosen>,
  ): Promise<CubeRow<M, By, H, Chosen>[]>;
  total<const Chosen extends ChosenMeasures<M> = M>(
    question?: TotalQuestion<D, H, Chosen>,
  ): Promise<CubeRow<M, never, H, Chosen>>;
}

/** A row that was left out. */
export interface CubeDrop<D extends string = string> {
  reason: DropReason;
  key: CubeKey<D>;
  /** In milliseconds. */
  time: number;
}

/** A step or session that has just closed. */
export type CubeStep<M extends Measures = Measures, D extends string = string> = CubeRow<M, D> &
  Omit<CubeSpan, 'exact'>;

export interface AlertOptions<D extends string = string> {
  by?: readonly D[];
  where?: CubeWhere<D>;
  /** A formula of measures, which must hold over each span in `last`. */
  when?: string;
  /** In place of `when`: it holds for a group whose newest event is at least this old. */
  silent?: Duration;
  /** Default: the whole window. */
  last?: Duration | readonly Duration[];
  /** How long it must hold before it fires. Default 0. */
  for?: Duration;
  /** How often it is looked at. */
  every?: Duration;
}

export interface AlertChange<M extends Measures = Measures, D extends string = string> {
  alert: string;
  state: 'firing' | 'resolved';
  key: Partial<CubeKey<D>>;
  /** In milliseconds. */
  time: number;
  /** The group's, over the first span. Only a history's has `from`, `to` and `exact`. */
  row: (CubeRow<M> & Partial<CubeKey<D> & CubeSpan>) | null;
}

export interface AlertStatus<D extends string = string> {
  alert: string;
  key: Partial<CubeKey<D>>;
  state: 'pending' | 'firing';
  /** In milliseconds. */
  since: number;
}

type Keeping = Omit<
  OptionsOf<'window' | 'history' | 'keyed'>,
  'counter' | 'nan' | 'k' | 'buckets' | 'tiers' | 'partition'
>;

export interface CubeOptions<M extends Measures = Measures, D extends string = string, H = unknown> extends Keeping {
  /** A formula for each name, as in `{ errors: 'sum(status >= 500)' }`. */
  measures: M;
  /** Field paths, or a formula for each name. */
  dimensions?: readonly D[] | { readonly [Name in D]: string };
  /** A field path. Without it, rows are stamped as they arrive. */
  time?: string;
  /** A formula. Rows for which it is not true are left out. */
  filter?: string;
  /** Texts that mean no value. */
  missing?: readonly string[];
  /** Reads dates with the year last. */
  dateOrder?: DateOrder;
  /** Makes it a history: how long the cells of each calendar unit are kept, as in `{ '1m': '2d', '1d': '5y' }`. */
  tiers?: H & Tiers;
  /** With `retain`, makes it a history: the finest stretch of time that is told apart. */
  partition?: H & Duration;
  alerts?: Readonly<Record<string, AlertOptions<NoInfer<D>>>>;
  onAlert?: (change: AlertChange<NoInfer<M>, NoInfer<D>>) => void;
  onStep?: (row: CubeStep<NoInfer<M>, NoInfer<D>>) => void;
  /** Hears of each row that ends up in `dropped`, no later than the next read. */
  onDrop?: (drop: CubeDrop<NoInfer<D>>) => void;
}
