const BASIC = ['count', 'sum', 'mean', 'min', 'max', 'first', 'last', 'variance', 'std'];
const SHAPE = ['skew', 'kurtosis', 'timeOfMin', 'timeOfMax'];
const QUANTILES = ['median', 'p0', 'p25', 'p87.5', 'p100'];
const SKETCHES = ['approxP0', 'approxP50', 'approxP87.5', 'approxP100', 'approxDistinct'];
const PAIRS = ['covariance', 'correlation', 'slope', 'intercept', 'weightedMean', 'sumY', 'sumXY'];

/** What histories and step windows take, apart from the rates, and `histogram`, which needs `buckets`. */
const MERGEABLE = [...BASIC, 'sem', ...SHAPE, ...SKETCHES, ...PAIRS];
/** What any window takes: all but the rates and `timeWeightedMean`. */
const UNTIMED = [...MERGEABLE, ...QUANTILES, 'distinct', 'topK', 'rank'];
const RATES = ['rate', 'sumRate'];
const EVERY = [...UNTIMED, ...RATES, 'timeWeightedMean'];
/** What the first release lacks, and so a version 1 snapshot too. */
const NEWER = ['sem', 'rank', 'sumRate', 'histogram'];

const without = (stats, ...unwanted) => stats.filter((stat) => !unwanted.flat().includes(stat));

module.exports = { BASIC, SHAPE, QUANTILES, SKETCHES, PAIRS, MERGEABLE, UNTIMED, RATES, EVERY, NEWER, without };
