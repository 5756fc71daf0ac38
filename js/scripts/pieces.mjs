// gzip finds a repeat only within 32 KB, and the instances of one C++ template lie further apart than that. So the
// module is cut between functions, and pieces that are alike are stored side by side.

const CODE_SECTION = 10;
const PHRASE = 6;
/** A shorter one would gain less from moving than it costs to note its place. */
const SHORTEST_PIECE = 40;
const REACH = 24_000;

/**
 * Cuts a WebAssembly module at the ends of functions.
 * @param {Buffer} wasm
 */
export function piecesOf(wasm) {
  let at = 8;
  function readNumber() {
    let number = 0;
    for (let shift = 0; ; shift += 7) {
      number |= (wasm[at] & 127) << shift;
      if (!(wasm[at++] & 128)) return number;
    }
  }
  function skipSized() {
    const size = readNumber();
    at += size;
  }
  while (at < wasm.length && wasm[at++] !== CODE_SECTION) skipSized();
  readNumber();
  const cuts = [0];
  for (let functions = readNumber(); functions > 0; functions--) {
    if (at - cuts[cuts.length - 1] > SHORTEST_PIECE) cuts.push(at);
    skipSized();
  }
  return [...cuts, at].map((from, i, all) => wasm.subarray(from, all[i + 1]));
}

/**
 * An order for the pieces, in which the next is always the one richest in rare phrases that were seen lately.
 * @param {Buffer[]} pieces
 */
export function alikeTogether(pieces) {
  /** @type {Map<string, { holders: number, lastSeen: number }>} */
  const known = new Map();
  const phrases = pieces.map((piece) => {
    const texts = new Set(Array.from(piece.subarray(PHRASE), (_, i) => piece.toString('latin1', i, i + PHRASE)));
    return Array.from(texts, (text) => {
      const phrase = known.get(text) ?? { holders: 0, lastSeen: -Infinity };
      known.set(text, phrase);
      phrase.holders++;
      return phrase;
    });
  });
  const shared = phrases.map((all) => all.filter(({ holders }) => holders > 1));
  let position = 0;
  /** @param {number} index */
  function likeness(index) {
    let total = 0;
    for (const { holders, lastSeen } of shared[index]) total += Math.max(0, REACH - (position - lastSeen)) / holders;
    return total / (phrases[index].length + 1);
  }
  const left = [...pieces.keys()];
  return pieces.map(() => {
    const scores = left.map(likeness);
    const [next] = left.splice(scores.indexOf(Math.max(...scores)), 1);
    position += pieces[next].length;
    for (const phrase of shared[next]) phrase.lastSeen = position;
    return next;
  });
}
