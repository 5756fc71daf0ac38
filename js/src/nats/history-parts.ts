import type { KeyedHistory } from '../index.js';
import { DAY, longestOf } from '../input/calendar-unit.js';
import type { AnyKey } from '../input/key.js';
import type { Options } from '../input/options.js';
import type { Keys } from '../stream/keys.js';
import type { Selection } from '../stream/selection.js';
import type { Stream } from '../stream/stream.js';
import { core, invoke, withObject } from './core.js';
import { blankOf, type Definition } from './definition.js';
import { aliveAt, collate, type Grouped, type KeyOrder, optionsOf, type Part, receiveGroups } from './grouping.js';
import type { Call, Standing } from './protocol.js';
import { bytesOf } from './wire.js';

// Each shard sends an extract of each group (cpp/engine/stream/history_extracts.hpp). The caller loads them as the keys of
// a small history and asks that, so default ranges, bounds, exactness and the spans of a series are worked out as ever.

/** The length of an extract that has no drawers. */
const EMPTY = 4;
/** Stands for the keys of a ranking that cannot be among its best. No key is an array. */
const THE_REST = [] as unknown as AnyKey;

const isOfKeys = ({ method, args }: Call): boolean => method === 'top' && optionsOf(args).by === undefined;

/** All that a series may read: its grid reaches beyond the range, and `over` further back. */
function reachOfSeries(stream: Stream, options: Options, now: number): [from: number, to: number] {
  const config = stream.config;
  const { range, grid, over } = core.seriesPlanOf(options, config);
  const [from, to] = new core.Moment(stream.engine, config, now).edgesOf(range);
  const cell = grid ? longestOf(grid.unit) : 0;
  // A change of offset can make a cell longer.
  const slack = grid && config.zone ? Math.min(DAY, over * cell) + cell : 0;
  return [Number.isNaN(from) ? -Infinity : Math.min(from, now) - (over + 1) * cell - slack, to + cell + slack];
}

/** A group for each of the shard's `n` best keys, and a last for the rest, which bear on the range and on exactness. */
function contenders(stream: Stream, { args }: Call, now: number): { selection: Selection; keys: AnyKey[] } {
  const options = optionsOf(args);
  const shape = core.shapeFor(stream, core.statsToRankBy(stream, args[0], options.stats));
  const all = core.selectGroups(stream, options, false);
  const numbers = core.queryEach(stream, all, shape, { ...core.rangeOf(options, stream.config), exact: false }, now);
  const [isAlive, width] = [aliveAt(stream, all, now), numbers.length / all.size];
  // Another shard's events can lengthen a default range that has no time here.
  const ofNoEvents = /^(rate|sumRate)$/.test(shape.names[0]) ? 0 : undefined;
  const scoreOf = (group: number): number =>
    (numbers[group * width] ? undefined : ofNoEvents) ?? numbers[(group + 1) * width - 1];
  const keys = all.top(args[1] as number, (group) => (isAlive(group) ? scoreOf(group) : NaN)).map(({ key }) => key);
  const best = new Set(keys.map((key) => (stream.keys as Keys).find(key)));
  const slots = [...best, ...Array.from(all.slots).filter((slot) => !best.has(slot))];
  return {
    selection: new core.Selection(slots, [...keys.map((_, i) => i + 1), slots.length]),
    keys: [...keys, THE_REST],
  };
}

export function historyPart(stream: Stream, call: Call, now: number): Part<Grouped> {
  const options = optionsOf(call.args);
  const config = stream.config;
  const [isSeries, isWhole] = [call.method === 'seriesAll', call.method.endsWith('All')];
  const ranking = isOfKeys(call) ? contenders(stream, call, now) : undefined;
  const selection =
    ranking?.selection ?? (isWhole ? core.selectTogether(stream, options) : core.selectGroups(stream, options, false));
  const [from, to] = isSeries
    ? reachOfSeries(stream, options, now)
    : new core.Moment(stream.engine, config, now).edgesOf(core.rangeOf(options, config));
  const send = (groups: number): void => core.native().sendExtracts(stream.engine, groups, now, from, to, isSeries);
  return receiveGroups(selection, send, (group, { length }) => {
    // Keys with no events in the range are ranked too.
    if (ranking) return ranking.keys[group];
    return length === EMPTY ? undefined : isWhole ? 0 : selection.keyOf(group);
  });
}

/** Makes each extract the key `{ group, part }`. */
function load(stream: Stream, { now, earliest }: Standing, groups: readonly { pieces: Uint8Array[] }[]): void {
  const extracts = groups.flatMap(({ pieces }, group) =>
    pieces.map((bytes, part) => ({ key: { group, part }, bytes })),
  );
  const filled = extracts.filter(({ bytes }) => bytes.length > EMPTY);
  for (const { key } of [...filled, ...extracts.filter(({ bytes }) => bytes.length === EMPTY)])
    (stream.keys as Keys).add(key);
  stream.config.zone?.cover(stream.engine, now);
  // As `Stream::save` writes it: now, how many were late, the earliest time, and each series.
  const state = core.join([bytesOf(Float64Array.of(now, 0, earliest)), ...filled.map(({ bytes }) => bytes)]);
  core.withCopyInModule(state, (copy) => core.native().load(stream.engine, copy, filled.length));
  stream.clock.reach(now);
}

export function joinHistoryParts(
  definition: Definition,
  call: Call,
  standing: Standing,
  parts: readonly Part[],
  order: KeyOrder,
): unknown {
  const { method, args } = call;
  const isWhole = method.endsWith('All');
  const restLast: KeyOrder = (a, b) =>
    Array.isArray(a) || Array.isArray(b) ? +Array.isArray(a) - +Array.isArray(b) : order(a, b);
  const groups = collate(parts as Part<Grouped>[], isWhole ? () => 0 : restLast);
  // The extracts of a counter hold its rises.
  const small = blankOf(definition, { dimensions: ['group', 'part'], counter: undefined, staleAfter: undefined });
  return withObject(small, () => {
    load(small.stream, standing, groups);
    const options = { ...optionsOf(args), where: undefined };
    if (isWhole) return invoke(small, method, [options]);
    const history = small as unknown as KeyedHistory<'count', 'group' | 'part'>;
    const n = method === 'top' ? (args[1] as number) : Infinity;
    const rows =
      method === 'groups'
        ? history.groups({ ...options, by: ['group'] })
        : history.top(args[0] as 'count', Infinity, { ...options, by: isOfKeys(call) ? undefined : ['group'] });
    const keyed = rows.map((row) => ({ ...row, key: groups[row.key.group as number].key }));
    return keyed.filter(({ key }) => !Array.isArray(key)).slice(0, n);
  });
}
