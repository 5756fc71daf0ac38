/** The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string, costOfChange: number): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j] ? rows[i - 1][j - 1] + 1 : Infinity;
      row.push(Math.min(rows[i][j] + (a[i] === b[j] ? 0 : costOfChange), rows[i][j + 1] + 1, row[j] + 1, swapped));
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/** What other libraries call our options and statistics, as `simplified` spells them. */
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
    approxmedian: 'approxP50',
    approxquantile: 'approxP50',
    approxpercentile: 'approxP50',
    approxcountdistinct: 'approxDistinct',
    countdistinct: 'distinct',
    standarddeviation: 'std',
    sd: 'std',
    stderr: 'sem',
    idxmin: 'timeOfMin',
    idxmax: 'timeOfMax',
    statistics: 'stats',
    ema: 'decay',
    ewm: 'decay',
    ewma: 'decay',
    halflife: 'decay',
    tz: 'timeZone',
    timestamp: 'time',
  }),
);

function simplified(name: string): string {
  return name
    .slice(0, 60)
    .toLowerCase()
    .replaceAll(/[\s_-]/g, '')
    .replace(/^(approx)?(?:percentile|quantile|pct|q)(?=[1-9])/, '$1p');
}

const digitsOf = (name: string): string => name.replaceAll(/\D/g, '');

/** The valid name that means the same as `name`, or that `name` is a slip of the fingers from. */
export function nearest(name: string, valid: readonly string[]): string | undefined {
  const synonym = SYNONYMS.get(simplified(name));
  return synonym && valid.includes(synonym) ? synonym : nearestSpelling(name, valid);
}

export function nearestSpelling(name: string, valid: readonly string[]): string | undefined {
  const typed = simplified(name);
  // Another letter in a word of three makes another word, as 'mad' and 'max' are; so does another number.
  const costOfChange = typed.length > 3 ? 1 : 2;
  let best: string | undefined;
  let tooFar = typed.length > 7 ? 3 : typed.length > 1 ? 2 : 1;
  for (const candidate of valid) {
    const distance = editDistance(typed, simplified(candidate), costOfChange);
    if (distance < tooFar && digitsOf(candidate) === digitsOf(typed)) [best, tooFar] = [candidate, distance];
  }
  return best;
}

/** A sentence to add to a message, with its leading space, or `''` if no valid name is near. */
export function didYouMean(name: string, valid: readonly string[]): string {
  const meant = nearest(name, valid);
  return meant === undefined ? '' : ` Did you mean '${meant}'?`;
}
