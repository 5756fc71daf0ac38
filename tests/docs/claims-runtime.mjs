// What an example calls once its `// => value` comments have become assertions.
import assert from 'node:assert/strict';

export const { throws } = assert;

class Digits {
  constructor(text) {
    this.text = text;
  }

  /** True whether the digits were cut short or rounded. */
  matches(number) {
    const places = this.text.split('.')[1].length;
    return (
      typeof number === 'number' && [number.toFixed(places), number.toFixed(20)].some((s) => s.startsWith(this.text))
    );
  }
}

export const digits = (text) => new Digits(text);

/** The claim, with each `Digits` that matches replaced by the actual number. An array may stand for a typed array. */
function settle(claim, actual) {
  if (claim instanceof Digits) return claim.matches(actual) ? actual : claim;
  if (Array.isArray(claim)) {
    const elements = claim.map((element, i) => settle(element, actual?.[i]));
    return actual instanceof Float64Array ? Float64Array.from(elements) : elements;
  }
  if (claim?.constructor !== Object) return claim;
  return Object.fromEntries(Object.entries(claim).map(([name, value]) => [name, settle(value, actual?.[name])]));
}

export function equal(actual, claim) {
  assert.deepEqual(actual, settle(claim, actual));
}

const seen = new Set();

export const reached = (claim) => seen.add(claim);

export function expect(count) {
  process.on('exit', (status) => status === 0 && assert.equal(seen.size, count, 'A claim was never reached.'));
}
