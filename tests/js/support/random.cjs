/** A repeatable stand-in for Math.random, with 53 random bits in each number. */
function seeded(seed) {
  let state = Math.imul(seed + 1, 0x2c1b3c6d);
  function word() {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (again ^ (again >>> 15)) >>> 0;
  }
  const random = () => ((word() >>> 5) * 2 ** 26 + (word() >>> 6)) / 2 ** 53;
  /** From `least` to `most`, both included. */
  random.int = (least, most) => least + Math.floor(random() * (most - least + 1));
  random.pick = (choices) => choices[Math.floor(random() * choices.length)];
  random.shuffled = (items) => {
    const copy = [...items];
    for (let i = copy.length - 1; i > 0; i--) {
      const j = random.int(0, i);
      [copy[i], copy[j]] = [copy[j], copy[i]];
    }
    return copy;
  };
  return random;
}

module.exports = { seeded };
