import { show } from '../errors.js';
import type { AnyKey } from '../input/key.js';
import { core, type Kind, type Local } from './core.js';
import type { Definition } from './definition.js';
import { aliveAt, optionsOf, orderOver, type Part } from './grouping.js';
import { historyPart, joinHistoryParts } from './history-parts.js';
import { ALL_METHODS, type Call, type Standing } from './protocol.js';
import { joinWindowParts, windowPart } from './window-parts.js';
import { badMessage } from './wire.js';

// A question to all shards: each worker gives its part, and the caller joins them.

/** At a `now` that may be later than the shard's, which stays as it is. */
export function partOf(kind: Kind, object: Local, call: Call, now: number): Part {
  const { stream } = object;
  const { method } = call;
  if (method === 'now') return { value: object.now };
  if (!ALL_METHODS[kind].includes(method)) throw badMessage(`A ${kind} has no question ${show(method)}.`);
  stream.config.zone?.cover(stream.engine, now);
  if (method !== 'keys') return stream.finish((kind === 'window' ? windowPart : historyPart)(stream, call, now));
  const selection = core.selectGroups(stream, {}, true);
  const isAlive = aliveAt(stream, selection, now);
  const groups = Array.from(selection.slots, (_, group) => group).filter(isAlive);
  return { value: groups.map((group) => selection.keyOf(group)) };
}

export function joinParts(definition: Definition, call: Call, standing: Standing, parts: readonly Part[]): unknown {
  const order = orderOver((optionsOf(call.args).by ?? definition.options.dimensions) as string[] | undefined);
  if (call.method === 'now') return standing.now;
  if (call.method === 'keys') return parts.flatMap(({ value }) => value as AnyKey[]).sort(order);
  return (definition.kind === 'window' ? joinWindowParts : joinHistoryParts)(definition, call, standing, parts, order);
}
