import type { AnyKey, Key } from '../input/key.js';

/** What a `Map` can tell keys apart by: a plain key itself, or text for one with dimensions. */
export function identityOf(key: AnyKey, dimensions: readonly string[] | undefined): Key {
  if (!dimensions) return key as Key;
  let text = '';
  for (const name of dimensions) {
    const value = (key as Record<string, Key>)[name];
    text += typeof value === 'string' ? `${value.length}:${value}` : `${value};`;
  }
  return text;
}

/** FNV-1a over UTF-16 code units, then MurmurHash3's finalizer. Stored streams depend on it, so it can never change. */
export function hashOf(identity: Key): number {
  const text = String(identity);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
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
  readonly identities: Key[] = [];
  /** Pairs, by open addressing: a hash, and its key's number plus one. */
  private table = new Int32Array(32);

  numberOf(identity: Key, hash: number): number {
    const { identities, table } = this;
    let at = firstPlace(table, hash);
    for (; table[at + 1] !== 0; at = (at + 2) & (table.length - 1)) {
      if (table[at] === hash && identities[table[at + 1] - 1] === identity) return table[at + 1] - 1;
    }
    table[at] = hash;
    table[at + 1] = identities.push(identity);
    if (4 * identities.length > table.length) this.grow();
    return identities.length - 1;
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
