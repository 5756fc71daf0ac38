import type { AnyKey, Key } from '../input/key.js';

type Dimensions = readonly string[] | undefined;
type Fields = Readonly<Record<string, Key>>;

const FNV_PRIME = 0x01000193;

function hashOnto(hash: number, value: Key): number {
  const text = typeof value === 'string' ? value : `${value}`;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), FNV_PRIME);
  return hash;
}

/**
 * FNV-1a over UTF-16 code units, with a zero after each dimension; then MurmurHash3's finalizer. Stored streams depend
 * on it, so it can never change.
 */
export function hashOf(key: AnyKey, dimensions: Dimensions): number {
  let hash = 0x811c9dc5 | 0;
  if (!dimensions) hash = hashOnto(hash, key as Key);
  else for (const name of dimensions) hash = Math.imul(hashOnto(hash, (key as Fields)[name]), FNV_PRIME);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

export function shardOf(hash: number, shards: number): number {
  return (hash >>> 0) % shards;
}

/**
 * Numbers keys in the order of their arrival, by the hashes that placed them. A `Map` would hash each again, and is
 * several times slower to fill.
 */
export class KeyNumbers {
  private readonly keys: AnyKey[] = [];
  /** Pairs, by open addressing: a hash, and its key's number plus one. */
  private table = new Int32Array(32);

  constructor(private readonly dimensions: Dimensions) {}

  numberOf(key: AnyKey, hash: number): number {
    const { keys, table } = this;
    let at = firstPlace(table, hash);
    for (; table[at + 1] !== 0; at = (at + 2) & (table.length - 1)) {
      if (table[at] === hash && this.areSame(keys[table[at + 1] - 1], key)) return table[at + 1] - 1;
    }
    table[at] = hash;
    table[at + 1] = keys.push(key);
    if (4 * keys.length > table.length) this.grow();
    return keys.length - 1;
  }

  private areSame(a: AnyKey, b: AnyKey): boolean {
    if (!this.dimensions) return a === b;
    for (const name of this.dimensions) if ((a as Fields)[name] !== (b as Fields)[name]) return false;
    return true;
  }

  private grow(): void {
    const old = this.table;
    const table = (this.table = new Int32Array(4 * old.length));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = firstPlace(table, old[from]);
      while (table[at + 1] !== 0) at = (at + 2) & (table.length - 1);
      table[at] = old[from];
      table[at + 1] = old[from + 1];
    }
  }
}

/** By the high bits, since the keys of one shard may share their low ones. */
function firstPlace(table: Int32Array, hash: number): number {
  return (hash >>> (Math.clz32(table.length) + 1)) & ~1;
}
