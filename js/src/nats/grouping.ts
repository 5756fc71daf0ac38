import { type AnyKey, compareKeys, type Key } from '../input/key.js';
import type { Options } from '../input/options.js';
import type { Selection } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import { core } from './core.js';

/** One shard's share of an answer. */
export interface Part<T = unknown> {
  value: T;
  body?: Uint8Array;
}

/** Aggregates for some groups, which lie one after another in the body. */
export interface Grouped {
  keys: AnyKey[];
  ends: number[];
}

export type KeyOrder = (a: AnyKey, b: AnyKey) => number;

/** The order that a class gives keys with these fields, or plain ones. */
export function orderOver(fields: readonly string[] | undefined): KeyOrder {
  if (!fields) return compareKeys as KeyOrder;
  return (a, b) => {
    for (const field of fields) {
      const [x, y] = [(a as Record<string, Key>)[field], (b as Record<string, Key>)[field]];
      if (x !== y) return compareKeys(x, y);
    }
    return 0;
  };
}

/** The options of a question to all shards, which are its last argument. */
export function optionsOf(args: readonly unknown[]): Options {
  return (args.at(-1) ?? {}) as Options;
}

/** Says whether a group that is one key is still alive at `now`, which the shard itself may not have reached. */
export function aliveAt(stream: Stream, { slots }: Selection, now: number): (group: number) => boolean {
  const expired = now > stream.clock.now ? core.slotsEmptyBy(stream, now) : undefined;
  return (group) => !expired?.has(slots[group]);
}

/**
 * Runs a call that writes each group's aggregates and then where each ends, and keeps the groups that `keyOf` gives a
 * key for.
 */
export function receiveGroups(
  selection: Selection,
  send: (groups: number) => void,
  keyOf: (group: number, bytes: Uint8Array) => AnyKey | undefined,
): Required<Part<Grouped>> {
  const all = core.join(selection.inModule((groups) => core.receivePieces(() => send(groups))));
  const ends = new Uint32Array(all.slice(all.length - 4 * selection.size).buffer);
  const value: Grouped = { keys: [], ends: [] };
  let length = 0;
  ends.forEach((end, group) => {
    const start = group > 0 ? ends[group - 1] : 0;
    const key = keyOf(group, all.subarray(start, end));
    if (key === undefined) return;
    all.copyWithin(length, start, end);
    value.keys.push(key);
    value.ends.push((length += end - start));
  });
  return { value, body: all.subarray(0, length) };
}

/** Each group, in order, with what each shard that has it sent. */
export function collate(parts: readonly Part<Grouped>[], order: KeyOrder): { key: AnyKey; pieces: Uint8Array[] }[] {
  const all = parts.flatMap(({ value: { keys, ends }, body }) =>
    keys.map((key, i) => ({ key, pieces: [(body as Uint8Array).subarray(i > 0 ? ends[i - 1] : 0, ends[i])] })),
  );
  const groups: typeof all = [];
  for (const entry of all.sort((a, b) => order(a.key, b.key))) {
    const last = groups.at(-1);
    if (last && order(last.key, entry.key) === 0) last.pieces.push(...entry.pieces);
    else groups.push(entry);
  }
  return groups;
}
