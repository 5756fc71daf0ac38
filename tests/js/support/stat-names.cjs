const BASIC = ['count', 'sum', 'mean', 'min', 'max', 'first', 'last', 'variance', 'std'];
const SHAPE = ['skew', 'kurtosis', 'timeOfMin', 'timeOfMax'];
const QUANTILES = ['median', 'p0', 'p25', 'p87.5', 'p100'];
const SKETCHES = ['approxP0', 'approxP50', 'approxP87.5', 'approxP100', 'approxDistinct'];
const PAIRS = ['covariance', 'correlation', 'slope', 'intercept', 'weightedMean', 'sumY', 'sumXY'];

/** What histories and step windows take, apart from `rate`. */
const MERGEABLE = [...BASIC, ...SHAPE, ...SKETCHES, ...PAIRS];
/** What any window takes: all but `rate` and `timeWeightedMean`. */
const UNTIMED = [...MERGEABLE, ...QUANTILES, 'distinct', 'topK'];
const EVERY = [...UNTIMED, 'rate', 'timeWeightedMean'];

const without = (stats, ...unwanted) => stats.filter((stat) => !unwanted.flat().includes(stat));

module.exports = { BASIC, SHAPE, QUANTILES, SKETCHES, PAIRS, MERGEABLE, UNTIMED, EVERY, without };
