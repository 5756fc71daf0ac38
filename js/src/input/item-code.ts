// The module sees only doubles, so text travels as a code: a 52-bit hash, held in the range of negative numbers nearest
// to zero. Stored sketches depend on these codes, so they can never change.
const CODE_SCALE = -(2 ** -1022);

export function isCode(value: number): boolean {
  return value <= CODE_SCALE && value > 2 * CODE_SCALE;
}

function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return (word ^ (word >>> 16)) >>> 0;
}

export function codeOf(text: string, attempt = 0): number {
  let low = text.length;
  let high = 0x9e3779b9 ^ attempt;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low ^ unit, 0xcc9e2d51);
    low ^= low >>> 15;
    high = Math.imul(high + unit, 0x1b873593) + low;
    high ^= high >>> 13;
  }
  return (1 + (scramble(high) + (scramble(low ^ high) >>> 12) / 2 ** 20) / 2 ** 32) * CODE_SCALE;
}
