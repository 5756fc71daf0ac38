const { memoryUsage, restore, SlidingWindow } = require('windrow');
const { range } = require('./support/data.cjs');
require('./support/matchers.cjs');
const { KINDS, observe } = require('./support/objects.cjs');
const { pushBatch } = require('./support/push.cjs');
const { seeded } = require('./support/random.cjs');
const { pack, unpack } = require('./support/snapshot-bytes.cjs');

function snapshotOf(kind) {
  const target = kind.create();
  pushBatch(target, kind.options.stats, kind.events(seeded(1), 30, { gap: 100 }));
  const bytes = target.snapshot();
  target.dispose();
  return bytes;
}

const STATE_EDITS = [
  (random, state, at) => state.fill(state[at] ^ (1 << random.int(0, 7)), at, at + 1),
  (random, state, at) => state.fill(random.pick([0, 0x7f, 0xff]), at, at + random.pick([1, 4, 8])),
  (random, state, at) => (state.writeDoubleLE(random.pick([NaN, Infinity, -1, 0.5, 1e300, 2 ** 53]), at), state),
  (random, state, at) => Buffer.concat([state.subarray(0, at), state.subarray(random.int(0, state.length))]),
  (_, state, at) => state.subarray(0, at),
];

const ODD_JSON = [null, true, -1, 0, 0.5, 3, 2 ** 31, 1e300, '', 'live', [], [[]], {}, ['sum'], ['a', 'a']];

/** Replaces or removes one part, at any depth. */
function editJson(random, node) {
  const names = node && typeof node === 'object' ? Object.keys(node) : [];
  if (names.length === 0 || random() < 0.1) return random.pick([...ODD_JSON, undefined]);
  const name = random.pick(names);
  return Object.assign(node, { [name]: editJson(random, node[name]) });
}

function mutated(random, bytes) {
  const parts = unpack(bytes);
  if (random() < 0.3)
    return pack({ ...parts, header: JSON.stringify(editJson(random, JSON.parse(parts.header)) ?? null) });
  const at = Math.floor((parts.state.length - 8) * random() ** 2);
  return pack({ ...parts, state: random.pick(STATE_EDITS)(random, parts.state, at) });
}

/** The error, if it is not one of ours. */
function strayError(call) {
  try {
    call();
  } catch (error) {
    if (!/^WINDROW_(?!OUT_OF_MEMORY)/.test(error.code)) return error;
  }
}

describe.each(KINDS)('a snapshot of $name', (kind) => {
  test('is refused when a bit is flipped or its end is cut off or added to', () => {
    const [random, bytes] = [seeded(2), snapshotOf(kind)];
    for (const at of [...range(16), ...range(40, () => random.int(0, bytes.length - 1)), bytes.length - 1]) {
      expect(() => restore(bytes.with(at, bytes[at] ^ (1 << random.int(0, 7))))).toBeRefused(
        'BAD_SNAPSHOT|SNAPSHOT_VERSION',
      );
      expect(() => restore(bytes.subarray(0, at))).toBeRefused('BAD_SNAPSHOT');
    }
    expect(() => restore(Uint8Array.of(...bytes, 0))).toBeRefused('BAD_SNAPSHOT');
  });

  test('changed under a valid checksum is refused or gives a working object, and leaks nothing', () => {
    const bytes = snapshotOf(kind);
    const events = kind.events(seeded(3), 60, { gap: 300 });
    const before = memoryUsage().used;
    let refused = 0;
    for (let seed = 0; seed < 250; seed++) {
      let target;
      const errors = [strayError(() => (target = restore(mutated(seeded(seed), bytes))))];
      if (target) {
        const uses = [observe, (it) => pushBatch(it, kind.options.stats, events), observe, (it) => it.snapshot()];
        errors.push(...uses.map((use) => strayError(() => use(target))));
        target.dispose();
      } else refused++;
      expect({ seed, errors: errors.filter(Boolean) }).toEqual({ seed, errors: [] });
    }
    expect(refused).toBeGreaterThan(40);
    expect(memoryUsage().used - before).toBe(0);
  });
});

test('a snapshot from a newer version is refused as that', () => {
  const parts = unpack(new SlidingWindow({ stats: ['sum'] }).snapshot());
  expect(() => restore(pack({ ...parts, version: 4 }))).toBeRefused('SNAPSHOT_VERSION', '4');
});

test.each([undefined, null, 'WROW', [87, 82], {}])('%p is no snapshot', (bytes) => {
  expect(() => restore(bytes)).toBeRefused('BAD_SNAPSHOT|INVALID_ARGUMENT');
});
