const { mismatches } = require('./oracle.cjs');

function thrownBy(call) {
  try {
    call();
  } catch (error) {
    return error;
  }
}

/** The first place where two plain values differ by more than rounding. */
function difference(actual, expected, path) {
  if (Object.is(actual, expected)) return undefined;
  if (typeof actual === 'number' && Number.isFinite(expected)) {
    if (
      Math.abs(actual - expected) <=
      (Number.isInteger(expected) && expected > 1e6 ? 1e-3 : 1e-9 * (1 + Math.abs(expected)))
    )
      return undefined;
  } else if (actual && expected && typeof actual === 'object' && typeof expected === 'object') {
    const names = new Set([...Object.keys(actual), ...Object.keys(expected)]);
    return [...names].map((name) => difference(actual[name], expected[name], `${path}.${name}`)).find(Boolean);
  }
  return `${path} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`;
}

expect.extend({
  /** `where` says which step of a long test failed. */
  toBeStatsOf(actual, events, options, where = '') {
    const wrong = mismatches(actual, events, options);
    const shown = events.length <= 12 ? this.utils.stringify(events) : `${events.length} events`;
    return { pass: wrong.length === 0, message: () => `${where}\n${wrong.join('\n')}\nfor ${shown}` };
  },

  toEqualToRounding(actual, expected) {
    const found = difference(actual, expected, 'result');
    return { pass: !found, message: () => found ?? 'The two are equal.' };
  },

  /** A TypeError or RangeError with this code (after `WINDROW_`; a pattern is fine), whose message has `words`. */
  toBeRefused(call, code, words = '') {
    const error = thrownBy(call);
    const pass =
      (error instanceof TypeError || error instanceof RangeError) &&
      new RegExp(`^WINDROW_(${code})$`).test(error.code) &&
      (words instanceof RegExp ? words.test(error.message) : error.message.includes(words));
    const got = error ? `${error.name} ${error.code}: ${error.message}` : 'no error';
    return { pass, message: () => `Expected WINDROW_${code} saying "${words}", and got ${got}` };
  },
});

module.exports = { thrownBy };
