// The one way to ask. A `Query` says which groups, what of them, and how the rows become what the caller gets.
import type { Reply } from '../bridge/engine.js';
import type { Question } from '../bridge/messages.js';
import { type RowFormat, Rows } from '../bridge/rows.js';
import type { AnyKey, DimensionValue } from '../input/key.js';
import type { DimensionKeys } from '../keys/dimension-keys.js';
import type { Stream } from '../stream/stream.js';
import type { Grouping } from './selection.js';

/** In the order of their keys. */
export interface Groups {
  readonly size: number;
  keyOf(group: number): AnyKey;
}

export interface Query<T> extends Grouping {
  /** The dimensions that the question's ranks stand for. */
  rankedBy?: readonly string[];
  format: RowFormat;
  questionAt(now: number): Question;
  answer(rows: Rows, groups: Groups, isExact: boolean): T;
}

/** For each dimension, each group's place among its values. `null` has none, and so is last either way. */
function ranksOf({ keys }: Stream, names: readonly string[], groups: Groups): number[] {
  const all = Array.from({ length: groups.size }, (_, group) => groups.keyOf(group) as Record<string, DimensionValue>);
  return names.flatMap((name) => {
    const sorted = [...new Set(all.map((key) => key[name]))].sort((keys as DimensionKeys).values.compare);
    const ranks = new Map(sorted.map((value, i) => [value, value === null ? NaN : i]));
    return all.map((key) => ranks.get(key[name]) as number);
  });
}

/** `ends` are where the groups end among their keys. */
export function questionOf<T>(
  stream: Stream,
  query: Query<T>,
  groups: Groups,
  ends: Question['ends'],
  now: number,
): Question {
  const question = query.questionAt(now);
  question.ends = ends;
  if (query.rankedBy?.length) question.ranks = ranksOf(stream, query.rankedBy, groups);
  return question;
}

export function answerOf<T>(query: Query<T>, { numbers, isExact }: Reply, groups: Groups): T {
  return query.answer(new Rows(numbers, query.format), groups, isExact);
}

export function run<T>(stream: Stream, query: Query<T>): T {
  const selection = query.select();
  const question = questionOf(stream, query, selection, selection.ends, stream.expiryTime);
  return stream.finish(answerOf(query, stream.engine.ask(question, selection.slots), selection));
}

/** It takes the grouping over, since V8 needs microseconds to add fields to a copy. */
export function queryOf<T>(grouping: Grouping, rest: Omit<Query<T>, keyof Grouping>): Query<T> {
  return Object.assign(grouping, rest);
}

/** Something of each row. */
export function mapRows<T>(rows: Rows, of: () => T): T[] {
  const list: T[] = [];
  while (rows.next()) list.push(of());
  return list;
}
