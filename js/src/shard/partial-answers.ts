// The engine's question pipeline, cut in two (cpp/engine/query/partials.hpp).
import type { Question } from '../bridge/messages.js';
import { join } from '../bridge/module.js';
import { type RowFormat, Rows } from '../bridge/rows.js';
import { Cube } from '../cube/cube.js';
import { rowsQuery } from '../cube/rows-query.js';
import * as ofHistory from '../history/answers.js';
import type { AnyKey } from '../input/key.js';
import type { Keys } from '../keys/keys.js';
import { answerOf, mapRows, type Query, questionOf } from '../query/query.js';
import type { Selection } from '../query/selection.js';
import type { Item } from '../stats/items.js';
import { slotsGoneBy } from '../stream/key-limit.js';
import type { Stream } from '../stream/stream.js';
import * as ofWindow from '../window/questions.js';
import type { Local } from './objects.js';
import { advance, lowerEarliest } from './writing.js';

/** A read method of the class, with its arguments. */
export interface Call {
  method: string;
  args: unknown[];
}

/** How far an object reaches. */
export interface Standing {
  /** What every key has reached. Under `clock: 'key'`, only `advance` moves it. */
  now: number;
  /** Of its events. */
  earliest: number;
}

/** One shard's share of an answer: pieces, which lie one after another in the body. */
export interface Part {
  value: {
    /** Of each piece's group; `null` for keys that get no row, and only bear on the range and its exactness. */
    keys: (AnyKey | null)[];
    ends: number[];
    /** What the codes in lists stand for. */
    items: [number, Item][];
  };
  body: Uint8Array;
}

export function standingOf({ stream }: Local): Standing {
  const earliest = stream.sync().handle.lowerEarliest(Infinity);
  return { now: stream.config.followsTime ? stream.expiryTime : -Infinity, earliest };
}

/** The method must be one that the class has. */
function queryOf(object: Local, { method, args: [first, n = 10, options] }: Call): Query<unknown> {
  if (object instanceof Cube) return rowsQuery(object.stream, object.input.reader.absence, first, method === 'total');
  const { stream } = object;
  const queries = stream.config.isHistory ? ofHistory : ofWindow;
  if (method === 'top') return queries.topQuery(stream, first, n, options);
  if (method === 'groups') return queries.groupsQuery(stream, first);
  if (method === 'readAll') return ofWindow.readAllQuery(stream, first);
  return (method === 'queryAll' ? ofHistory.rangeQuery : ofHistory.seriesQuery)(stream, ofHistory.ALL_KEYS, first);
}

/** Without the keys that will have gone by a `now` that this shard has not reached. */
function aliveAt(stream: Stream, slots: Uint32Array, now: number): Uint32Array {
  const gone = now > stream.expiryTime ? slotsGoneBy(stream, now) : undefined;
  return gone?.size ? slots.filter((slot) => !gone.has(slot)) : slots;
}

/** Whether a group that misses the limit here is sure to miss it among all shards. */
function ranksAlone(stream: Stream, query: Query<unknown>, question: Question): boolean {
  if (!query.hasOneKeyEach || query.isTotal) return false;
  // Other shards can lengthen a history's default range, which changes its rates and its spans.
  if (!stream.config.isHistory || !Number.isNaN(stream.engine.rangeOf(question)[0])) return true;
  const { stats = [] } = query.format as RowFormat & { stats?: { name: string }[] };
  return question.every + question.everyMonths === 0 && !stats.some(({ name }) => /^(rate|sumRate)$/.test(name));
}

/** The groups that have rows within the limit. In a history, the other keys follow them as one more. */
function contenders(stream: Stream, query: Query<unknown>, question: Question, all: Selection): Selection {
  const rows = new Rows(stream.engine.ask(question, all.slots).numbers, query.format);
  const best = new Set(mapRows(rows, () => all.slots[rows.group]));
  const slots = all.slots.filter((slot) => best.has(slot));
  if (!stream.config.isHistory) return all.with(slots);
  const withRest = new Uint32Array(all.slots.length);
  withRest.set(slots);
  withRest.set(
    all.slots.filter((slot) => !best.has(slot)),
    slots.length,
  );
  return all.with(withRest, Uint32Array.from([...slots.map((_, i) => i + 1), withRest.length]));
}

/** At a `now` that may be later than the object's, which stays as it is. */
export function partOf(object: Local, call: Call, now: number): Part {
  const { stream } = object;
  const keys = stream.keys as Keys;
  stream.config.zone?.cover(stream.current(), now);
  if (call.method === 'keys') {
    const alive = Array.from(aliveAt(stream, keys.sortedSlots(), now), (slot) => keys.keyOf(slot));
    return { value: { keys: alive, ends: [], items: [] }, body: new Uint8Array() };
  }
  const query = queryOf(object, call);
  let groups = query.select();
  if (!groups.ends) groups = groups.with(aliveAt(stream, groups.slots, now));
  let question = questionOf(stream, query, groups, groups.ends, now);
  const isCut = question.limit < groups.size && ranksAlone(stream, query, question);
  if (isCut) {
    groups = contenders(stream, query, question, groups);
    question = { ...question, ends: groups.ends };
  }
  const rest = isCut && stream.config.isHistory ? groups.size - 1 : -1;
  const pieces = stream.engine.pieces(question, groups.slots, query.hasOneKeyEach);
  let end = 0;
  return stream.finish({
    value: {
      keys: pieces.map(({ group }) => (group === rest ? null : groups.keyOf(group))),
      ends: pieces.map(({ bytes }) => (end += bytes.length)),
      items: query.format.lists > 0 && stream.items.isExact ? stream.items.entries() : [],
    },
    body: join(pieces.map(({ bytes }) => bytes)),
  });
}

/** Gives what the method would, of one object with all the shards' events. `blank` is used up. */
export function joinParts(blank: Local, call: Call, { now, earliest }: Standing, parts: readonly Part[]): unknown {
  const { stream } = blank;
  const keys = stream.keys as Keys;
  if (call.method === 'keys')
    return parts.flatMap(({ value }) => value.keys as AnyKey[]).sort((a, b) => keys.compareKeys(a, b));
  advance(blank, now);
  lowerEarliest(blank, earliest);
  stream.items.load(parts.flatMap(({ value }) => value.items));
  const query = queryOf(blank, call);
  const order = (a: AnyKey | null, b: AnyKey | null): number =>
    a === null || b === null ? Number(a === null) - Number(b === null) : keys.compareKeys(a, b, query.by);
  const pieces = parts
    .flatMap(({ value: { keys, ends }, body }) =>
      keys.map((key, i) => ({ key, bytes: body.subarray(i > 0 ? ends[i - 1] : 0, ends[i]) })),
    )
    .sort((a, b) => (query.isTotal ? 0 : order(a.key, b.key)));
  const endsGroup = (i: number): boolean => i + 1 === pieces.length || order(pieces[i].key, pieces[i + 1].key) !== 0;
  const ends = query.isTotal ? [pieces.length] : pieces.flatMap((_, i) => (endsGroup(i) ? [i + 1] : []));
  const groups = {
    size: ends.length,
    // A cube makes each row of the key that it is given.
    keyOf(group: number): AnyKey {
      const key = pieces[ends[group] - 1]?.key ?? {};
      return typeof key === 'object' ? { ...key } : key;
    },
  };
  const question = questionOf(stream, query, groups, Uint32Array.from(ends), now);
  question.hiddenGroups = Number(pieces.at(-1)?.key === null);
  const bytes = pieces.map((piece) => piece.bytes);
  const answer = answerOf(query, stream.engine.askPieces(question, bytes), groups);
  return call.method === 'total' ? (answer as unknown[])[0] : answer;
}
