function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(previous[j] + (a[i] === b[j] ? 0 : 1), previous[j + 1] + 1, row[j] + 1));
    }
    previous = row;
  }
  return previous[b.length];
}

/** What other libraries call our options and statistics, in lower case. */
const SYNONYMS = new Map(
  Object.entries({
    avg: 'mean',
    average: 'mean',
    total: 'sum',
    n: 'count',
    minimum: 'min',
    maximum: 'max',
    var: 'variance',
    stdev: 'std',
    stddev: 'std',
    kurt: 'kurtosis',
    skewness: 'skew',
    cov: 'covariance',
    corr: 'correlation',
    unique: 'distinct',
    nunique: 'distinct',
    mode: 'topK',
    argmin: 'timeOfMin',
    argmax: 'timeOfMax',
    vwap: 'weightedMean',
    twap: 'timeWeightedMean',
    quantile: 'p50',
    percentile: 'p50',
    window: 'size',
    windowsize: 'size',
    length: 'size',
    period: 'duration',
    retention: 'retain',
    minperiods: 'minCount',
    min_periods: 'minCount',
  }),
);

/** The valid name that the caller most likely meant. */
export function nearest(name: string, valid: readonly string[]): string {
  const typed = name.slice(0, 40).toLowerCase();
  const synonym = SYNONYMS.get(typed);
  if (synonym && valid.includes(synonym)) return synonym;
  const distances = valid.map((candidate) => editDistance(typed, candidate.toLowerCase()));
  return valid[distances.indexOf(Math.min(...distances))];
}
