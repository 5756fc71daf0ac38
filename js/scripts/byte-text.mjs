// Bytes as ASCII text that gzips as well as the bytes do: a module that gzips to 103 KB takes 104 KB so, and 138 KB as
// base64, which hides repeats by cutting across bytes. Text beyond ASCII is damaged on a page that declares no charset.
// Each of the commonest bytes is one digit, and each of the others is two. `decode` ships in the package.

const FIRST_DIGIT = 35;
const DIGITS = 92;
const SINGLES = 90;

/**
 * @param {Uint8Array} bytes
 * @returns {Parameters<typeof decode>}
 */
export function encode(bytes) {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const byRank = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  /** @type {string[]} */
  const spellings = [];
  for (const [rank, byte] of byRank.entries()) {
    const rest = rank - SINGLES;
    const digits = rest < 0 ? [rank] : [SINGLES + Math.floor(rest / DIGITS), rest % DIGITS];
    spellings[byte] = String.fromCharCode(...digits.map((digit) => FIRST_DIGIT + digit));
  }
  return [Array.from(bytes, (byte) => spellings[byte]).join(''), byRank, bytes.length];
}

/**
 * @param {string} text
 * @param {number[]} byRank The 256 bytes, commonest first.
 * @param {number} length
 */
export function decode(text, byRank, length) {
  const bytes = new Uint8Array(length);
  for (let i = 0, at = 0; i < length; i++) {
    let rank = text.charCodeAt(at++) - FIRST_DIGIT;
    if (rank >= SINGLES) rank = SINGLES + (rank - SINGLES) * DIGITS + text.charCodeAt(at++) - FIRST_DIGIT;
    bytes[i] = byRank[rank];
  }
  return bytes;
}
