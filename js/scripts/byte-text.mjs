// Bytes as ASCII text that gzips as well as the bytes do. Base64 costs a third more, because it hides repeats by
// cutting across bytes, and text beyond ASCII is damaged on a page that declares no charset.
// Each of the commonest bytes is one digit, and each of the others is two. `decode` ships in the package.

const FIRST_DIGIT = 35;
const DIGITS = 92;
const SINGLES = 90;

/**
 * @param {Uint8Array[]} pieces
 * @param {number[]} order The indexes of the pieces, in the order in which to store them.
 * @returns {Parameters<typeof decode>}
 */
export function encode(pieces, order) {
  const counts = new Uint32Array(256);
  for (const piece of pieces) for (const byte of piece) counts[byte]++;
  const byRank = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  /** @type {string[]} */
  const spellings = [];
  for (const [rank, byte] of byRank.entries()) {
    const rest = rank - SINGLES;
    const digits = rest < 0 ? [rank] : [SINGLES + Math.floor(rest / DIGITS), rest % DIGITS];
    spellings[byte] = String.fromCharCode(...digits.map((digit) => FIRST_DIGIT + digit));
  }
  const stored = order.map((index) => Array.from(pieces[index], (byte) => spellings[byte]).join('')).join(' ');
  return [stored, order, byRank, counts.reduce((total, count) => total + count)];
}

/**
 * @param {string} stored
 * @param {number[]} order
 * @param {number[]} byRank The 256 bytes, commonest first.
 * @param {number} length
 */
export function decode(stored, order, byRank, length) {
  /** @type {string[]} */
  const pieces = [];
  stored.split(' ').forEach((piece, i) => (pieces[order[i]] = piece));
  const text = pieces.join('');
  const bytes = new Uint8Array(length);
  for (let i = 0, at = 0; i < length; i++) {
    let rank = text.charCodeAt(at++) - FIRST_DIGIT;
    if (rank >= SINGLES) rank = SINGLES + (rank - SINGLES) * DIGITS + text.charCodeAt(at++) - FIRST_DIGIT;
    bytes[i] = byRank[rank];
  }
  return bytes;
}
