import type { AnyKey } from '../input/key.js';
import type { Item } from '../stats/items.js';
import type { Ranked } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import type { Question } from '../window/questions.js';
import { core, withObject } from './core.js';
import { blankOf, type Definition } from './definition.js';
import { aliveAt, collate, type Grouped, type KeyOrder, optionsOf, type Part, receiveGroups } from './grouping.js';
import type { Call, Standing } from './protocol.js';
import { bytesOf } from './wire.js';

// Where each key is a group, its shard has all that there is to know, and sends results. Otherwise each shard sends a
// summary of each group (cpp/engine/stream/window_answers.hpp), and the caller's module joins them.

interface Summaries extends Grouped {
  /** The text that the codes in them stand for, if a list is asked for. */
  items: [number, Item][];
}

interface Row {
  key: AnyKey;
  stats: Record<string, unknown>;
}

function questionOf(stream: Stream, { method, args }: Call): Question {
  const { last, stats } = optionsOf(args);
  return core.parseQuestion(stream, {
    last,
    stats: method === 'top' ? core.statsToRankBy(stream, args[0], stats) : stats,
  });
}

const isOfKeys = ({ method, args }: Call): boolean => method !== 'readAll' && optionsOf(args).by === undefined;

function resultsOfKeys(stream: Stream, call: Call, question: Question, now: number): Row[] | Ranked<AnyKey>[] {
  const selection = core.selectGroups(stream, optionsOf(call.args), call.method === 'groups');
  const numbers = core.askNumbers(stream, selection, question, now);
  if (call.method === 'top') {
    const isAlive = aliveAt(stream, selection, now);
    return selection.top(call.args[1] as number, (group) => (isAlive(group) ? numbers[2 * group + 1] : NaN));
  }
  const rows: Row[] = [];
  core.forEachAnswer(stream, question.shape, numbers, (stats, events, group) => {
    if (events > 0) rows.push({ key: selection.keyOf(group), stats });
  });
  return rows;
}

export function windowPart(stream: Stream, call: Call, now: number): Part {
  const question = questionOf(stream, call);
  if (isOfKeys(call)) return { value: resultsOfKeys(stream, call, question, now) };
  const { shape, last } = question;
  const options = optionsOf(call.args);
  const isWhole = call.method === 'readAll';
  const selection = isWhole ? core.selectTogether(stream, options) : core.selectGroups(stream, options, false);
  const send = (groups: number): void => core.native().sendSummaries(stream.engine, groups, shape.choose(), now, last);
  const { value, body } = receiveGroups(selection, send, (group) => (isWhole ? 0 : selection.keyOf(group)));
  return { value: { ...value, items: shape.listIndex >= 0 ? stream.items.entries() : [] } satisfies Summaries, body };
}

/** The groups that have events; or for `readAll`, its one group. */
function rowsFrom(
  stream: Stream,
  call: Call,
  { now, earliest }: Standing,
  parts: readonly Part<Summaries>[],
  order: KeyOrder,
): Row[] {
  const { shape, last } = questionOf(stream, call);
  const isWhole = call.method === 'readAll';
  const groups = collate(parts, isWhole ? () => 0 : order);
  const summaries = core.join(groups.flatMap(({ pieces }) => [bytesOf(Uint32Array.of(pieces.length)), ...pieces]));
  const [module, { engine, config }] = [core.native(), stream];
  module.lowerEarliest(engine, earliest);
  stream.items.load(parts.flatMap(({ value }) => value.items));
  const numbers = core.withCopyInModule(summaries, (copy) =>
    core.receiveNumbers(() => module.sendAnswersFrom(engine, copy, shape.choose(), now, last, config.options.k)),
  );
  const rows: Row[] = [];
  core.forEachAnswer(stream, shape, numbers, (stats, events, group) => {
    if (events > 0 || isWhole) rows.push({ key: groups[group].key, stats });
  });
  return rows;
}

export function joinWindowParts(
  definition: Definition,
  call: Call,
  standing: Standing,
  parts: readonly Part[],
  order: KeyOrder,
): unknown {
  const rows = isOfKeys(call)
    ? parts.flatMap(({ value }) => value as (Row | Ranked<AnyKey>)[]).sort((a, b) => order(a.key, b.key))
    : withObject(blankOf(definition), ({ stream }) =>
        rowsFrom(stream, call, standing, parts as Part<Summaries>[], order),
      );
  if (call.method !== 'top') return call.method === 'groups' ? rows : (rows[0] as Row).stats;
  const scores = rows.map((row) => ('value' in row ? row.value : (Object.values(row.stats)[0] as number)));
  const best = largest(
    rows.length,
    call.args[1] as number,
    (i) => scores[i],
    (a, b) => a - b,
  );
  return best.map((i) => ({ key: rows[i].key, value: scores[i] }));
}
