/** A statistic of pairs (x, y). The others see x. */
export type PairStat =
  'covariance' | 'correlation' | 'slope' | 'intercept' | 'weightedMean' | 'weightedStd' | 'sumY' | 'sumXY';

type MergeableNumber =
  | 'count'
  | 'rate'
  | 'sum'
  | 'sumRate'
  | 'mean'
  | 'min'
  | 'max'
  | 'first'
  | 'last'
  | 'variance'
  | 'std'
  | 'sem'
  | 'skew'
  | 'kurtosis'
  | 'timeOfMin'
  | 'timeOfMax'
  | 'timeWeightedMean'
  | 'integral'
  | PairStat
  | `approxP${number}`
  | 'approxDistinct';

/** A statistic that histories, sessions and `step` windows can keep too. */
export type MergeableStat = MergeableNumber | 'histogram';

/** A statistic whose result is a number. */
export type NumericStat = MergeableNumber | 'rank' | 'median' | `p${number}` | 'distinct';

export type Stat = NumericStat | 'topK' | 'histogram';

/** An entry of `topK`. */
export interface Frequent {
  value: number | string;
  count: number;
}

export type Result<S extends Stat> = S extends 'topK' ? Frequent[] : S extends 'histogram' ? number[] : number;

export type Results<S extends Stat> = { [Name in S]: Result<Name> };

type Family<S, Members> = [Extract<S, Members>] extends [never] ? never : Members;

/** What a question may ask of an object that keeps `S`. */
export type Askable<S extends Stat> =
  | S
  | 'count'
  | 'rate'
  | Family<S, 'sum' | 'mean' | 'sumRate'>
  | Family<S, 'variance' | 'std' | 'sem'>
  | Family<S, 'timeWeightedMean' | 'integral'>
  | Family<S, `approxP${number}`>
  | Family<S, 'median' | `p${number}`>;
