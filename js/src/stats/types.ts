/** A statistic of pairs (x, y). The others see x. */
export type PairStat = 'covariance' | 'correlation' | 'slope' | 'intercept' | 'weightedMean' | 'sumY' | 'sumXY';

/** A statistic that histories and `step` windows can keep too. */
export type MergeableStat =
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
  | PairStat
  | `approxP${number}`
  | 'approxDistinct';

/** A statistic whose result is a number. */
export type NumericStat = MergeableStat | 'median' | `p${number}` | 'distinct' | 'timeWeightedMean';

export type Stat = NumericStat | 'topK';

/** An entry of `topK`. */
export interface Frequent {
  value: number | string;
  count: number;
}

export type Result<S extends Stat> = S extends 'topK' ? Frequent[] : number;

export type Results<S extends Stat> = { [Name in S]: Result<Name> };
