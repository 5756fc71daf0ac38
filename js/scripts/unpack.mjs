// Gives back a module that pack.mjs has packed. This ships in the package, where no host has a decoder that is synchronous.

/** Opcodes, and the operands that are left among them; then locals, offsets, and constants that are not whole. */
export const STREAMS = 4;

/**
 * Goes through bytes as if all were instructions. What it misreads costs only room, since both directions misread alike.
 * @param {(stream: number) => number} move Moves the next byte to or from a stream, and gives it; or -1 at the end.
 */
export function forEachByte(move) {
  /** @param {number} stream */
  const moveNumber = (stream) => {
    while (move(stream) > 127);
  };
  for (let code = move(0); code >= 0; code = move(0)) {
    const vector = code === 0xfd ? move(0) : Infinity;
    if (code >= 0x20 && code <= 0x22) moveNumber(1);
    else if ((code >= 0x28 && code <= 0x3e) || vector < 12) moveNumber(move(0) < 0 ? 0 : 2);
    else if (code === 0x41 || code === 0x42 || code === 0x10) moveNumber(0);
    else for (let left = code === 0x44 ? 8 : vector < 14 ? 16 : 0; left > 0; left--) move(3);
  }
}

// Where each of LZMA's tables of probabilities starts. Those of lengths are for each of the four position states.
const [IS_MATCH, IS_REPEAT, IS_SHORT, SLOTS, DISTANCES, ALIGN] = [0, 64, 128, 192, 448, 576];
const [LENGTHS, REPEAT_LENGTHS, LITERALS] = [592, 1104, 1616];

/**
 * Reads the `.lzma` format, with its usual settings: three bits of literal context, and two of position.
 * @param {Uint8Array} input
 * @param {number} length
 */
function decompress(input, length) {
  const out = new Uint8Array(length);
  const odds = new Uint16Array(LITERALS + 8 * 768).fill(1024);
  // These two are unsigned, and kept as signed so that they are never boxed.
  let range = -1;
  let code = new DataView(input.buffer).getInt32(14);
  let next = 18;
  /** @param {number} at A probability, or -1 for an even one. */
  function bit(at) {
    const odd = at < 0 ? 0 : odds[at];
    const bound = at < 0 ? range >>> 1 : Math.imul(range >>> 11, odd);
    const one = +(code >>> 0 >= bound >>> 0);
    code = (code - (bound & -one)) | 0;
    if (at < 0) range = bound;
    else {
      // With no branch, since each bit is as hard to guess as it could be made.
      range = (bound + ((range - bound - bound) & -one)) | 0;
      odds[at] = odd + ((2048 - 2017 * one - odd) >> 5);
    }
    if (range >>> 24 === 0) {
      range <<= 8;
      code = (code << 8) | input[next++];
    }
    return one;
  }
  /** @type {(at: number, bits: number, isReversed?: boolean) => number} */
  function tree(at, bits, isReversed = false) {
    let node = 1;
    let reversed = 0;
    for (let i = 0; i < bits; i++) reversed |= ((node = 2 * node + bit(at + node)) & 1) << i;
    return isReversed ? reversed : node - (1 << bits);
  }
  /** @type {(at: number, position: number) => number} */
  const lengthAt = (at, position) =>
    !bit(at)
      ? 2 + tree(at + 8 + 8 * position, 3)
      : !bit(at + 1)
        ? 10 + tree(at + 40 + 8 * position, 3)
        : 18 + tree(at + 256, 8);
  /** @param {number} count */
  function distanceFor(count) {
    const slot = tree(SLOTS + 64 * Math.min(count - 2, 3), 6);
    if (slot < 4) return slot;
    const bits = (slot >> 1) - 1;
    let distance = (2 | (slot & 1)) << bits;
    if (slot < 14) return distance + tree(DISTANCES + distance - slot, bits, true);
    for (let i = bits - 1; i >= 4; i--) distance += bit(-1) << i;
    return distance + tree(ALIGN, 4, true);
  }

  const recent = new Int32Array(4);
  /** @type {(distance: number, place: number) => void} */
  function toFront(distance, place) {
    for (let i = place; i > 0; i--) recent[i] = recent[i - 1];
    recent[0] = distance;
  }
  for (let at = 0, state = 0; at < length;) {
    const position = at & 3;
    if (!bit(IS_MATCH + 4 * state + position)) {
      const table = LITERALS + 768 * (at > 0 ? out[at - 1] >> 5 : 0);
      // After a match, the byte that would have carried it on is a guide until a bit differs.
      const guide = state < 7 ? 0 : out[at - recent[0] - 1];
      let node = 1;
      for (let i = 7, isGuided = state >= 7; i >= 0; i--) {
        const expected = (guide >> i) & 1;
        node = 2 * node + bit(table + (isGuided ? 256 << expected : 0) + node);
        isGuided &&= (node & 1) === expected;
      }
      out[at++] = node;
      state = state < 4 ? 0 : state - (state < 10 ? 3 : 6);
      continue;
    }
    let count = 1;
    if (!bit(IS_REPEAT + 4 * state)) {
      count = lengthAt(LENGTHS, position);
      toFront(distanceFor(count), 3);
      state = state < 7 ? 7 : 10;
    } else {
      let which = 0;
      while (which < 3 && bit(IS_REPEAT + 4 * state + which + 1)) which++;
      toFront(recent[which], which);
      if (which > 0 || bit(IS_SHORT + 4 * state + position)) count = lengthAt(REPEAT_LENGTHS, position);
      state = state >= 7 ? 11 : count > 1 ? 8 : 9;
    }
    for (const back = recent[0] + 1; count > 0; count--, at++) out[at] = out[at - back];
  }
  return out;
}

/**
 * @param {string} base64
 * @param {number[]} starts Where each stream starts, and then where the last ends.
 */
export function unpack(base64, starts) {
  const text = atob(base64);
  const input = new Uint8Array(text.length);
  for (let i = 0; i < input.length; i++) input[i] = text.charCodeAt(i);
  const streams = decompress(input, starts[STREAMS]);
  const [wasm, cursors] = [new Uint8Array(streams.length), [...starts]];
  let at = 0;
  forEachByte((stream) => (at < wasm.length ? (wasm[at++] = streams[cursors[stream]++]) : -1));
  return wasm;
}
