const { columns, cases } = require('../../fixtures/pandas/answers.json');

/** Each has a `name`, `options` with `stats`, the arrays `values` and perhaps `y`, `times` and `by`, and `expected`. */
const PANDAS_CASES = cases.map(({ options, expected, ...inputs }) => ({
  name: JSON.stringify({ ...options, stats: undefined, ...inputs }),
  options,
  expected,
  ...Object.fromEntries(Object.entries(inputs).map(([role, column]) => [role, columns[column]])),
}));

/** The rows at which a column of results is over 1e-9 from `expected`, where null stands for NaN. */
function rowsThatDiffer(results, expected) {
  const agrees = (got, wanted) =>
    Number.isNaN(wanted) ? Number.isNaN(got) : Math.abs(got - wanted) <= 1e-9 * Math.abs(wanted) + 1e-13;
  return Array.from(expected).flatMap((wanted, row) =>
    agrees(results[row], wanted ?? NaN) ? [] : `row ${row} is ${results[row]}, not ${wanted}`,
  );
}

module.exports = { PANDAS_CASES, rowsThatDiffer };
