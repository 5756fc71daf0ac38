import { Cube } from '../cube/cube.js';
import { DEFINITION_OPTIONS } from '../cube/definition.js';
import { KeyedHistory } from '../history/keyed-history.js';
import type { Options } from '../input/options.js';
import { differenceOf } from '../options/compare.js';
import { fromStored } from '../options/stored.js';
import { KeyedWindow } from '../window/keyed-window.js';

export type Kind = 'window' | 'history' | 'cube';
export type Local = KeyedWindow | KeyedHistory | Cube;

/** What makes the same object again, in any release. */
export interface StoredObject {
  kind: Kind;
  /** As a snapshot has them. */
  options: Options;
  /** Whether its lengths of time were given as text, which `options` no longer shows. */
  spanIsText: boolean;
}

/** What the events of an object are like, and how time bears on them. A length that does not apply is 0. */
export interface Outline {
  stored: StoredObject;
  /** Absent if a key is a string or a number. */
  dimensions: readonly string[] | undefined;
  /** Throws unless this is a key, or with dimensions the list of its values. */
  parseKey(this: void, key: unknown): unknown;
  columns: number;
  /** So many at the end are the low parts of counters' readings, and nearly always 0. */
  lowColumns: number;
  /** The columns that may have text. */
  textColumns: readonly number[];
  hasCounters: boolean;
  /** Whether one key's events move `now` for the others. */
  sharesNow: boolean;
  timeLimit: number;
  /** An event that is less than this before `now` is sure to be taken. */
  neverLateWithin: number;
  duration: number;
  step: number;
  grace: number;
  gap: number;
  /** NaN if there is none. */
  origin: number;
}

export function create(kind: Kind, options: Options): Local {
  const classes: Record<Kind, new (options: never) => Local> = {
    window: KeyedWindow,
    history: KeyedHistory,
    cube: Cube,
  };
  return new classes[kind](options as never);
}

/** Publishers judge the times, since a shard sees only some events, and a replay has another wall clock. */
export function unguard(object: Local): Local {
  object.stream.gate.guards = 'none';
  return object;
}

/** An empty object for a shard or an asker. */
export function blank({ kind, options, spanIsText }: StoredObject, listeners: Options = {}): Local {
  const object = create(kind, { ...fromStored(options), maxAhead: undefined, ...listeners });
  object.stream.config.spanIsText = spanIsText;
  return unguard(object);
}

/** A cube needs the text itself only for exact statistics. Otherwise its hash will do. */
export function textColumnsOf(object: Local): number[] {
  const { items } = object.stream;
  if (!(object instanceof Cube)) return items.takesText ? [0] : [];
  return object.stream.schema.definition.fields.flatMap(({ mode }, i) => (mode === 'item' && items.isExact ? [i] : []));
}

export function outlineOf(object: Local): Outline {
  const { config, schema, keys } = object.stream;
  const { stored: options, spanIsText, dimensions, followsTime, timeLimit, neverLateWithin } = config;
  const { duration, step, grace, gap, origin } = config.settings;
  const { fields, counters } = schema.columns;
  const isCube = object instanceof Cube;
  const parseKey = (input: unknown): unknown => {
    if (!dimensions) return keys?.parse(input);
    const key: Record<string, unknown> = {};
    for (let i = 0; i < dimensions.length; i++) key[dimensions[i]] = (input as unknown[])[i];
    // A cube's text has been through `missing` already, or came from a formula.
    const isText = isCube && Object.values(key).every((value) => value === null || typeof value === 'string');
    return isText ? key : keys?.parse(key);
  };
  return {
    stored: { kind: isCube ? 'cube' : config.isHistory ? 'history' : 'window', options, spanIsText },
    ...{ dimensions, parseKey, timeLimit, neverLateWithin, duration, step, grace, gap, origin },
    sharesNow: followsTime && !config.settings.clockByKey,
    columns: fields,
    lowColumns: isCube ? 0 : counters.length,
    textColumns: textColumnsOf(object),
    hasCounters: counters.length > 0,
  };
}

/** The order of dimensions decides which shard has a key. */
function differenceOfCubes(ours: Cube, theirs: Cube): string | undefined {
  const [here, there] = [ours, theirs].map(({ stream }) => stream.config);
  const spell = (options: Options, name: string): string => JSON.stringify(options[name]) ?? 'not set';
  const isSame = ours.stream.schema.definition.signature === theirs.stream.schema.definition.signature;
  const suspects = !isSame
    ? DEFINITION_OPTIONS
    : String(here.dimensions) === String(there.dimensions)
      ? []
      : ['dimensions'];
  const name = suspects.find((it) => spell(here.stored, it) !== spell(there.stored, it));
  return name && `${name} is ${spell(here.stored, name)} here and ${spell(there.stored, name)}`;
}

/** The first, as in `nan is "skip" here and "propagate"`. The two are of one kind. */
export function differenceFromStored(ours: StoredObject, stored: StoredObject): string | undefined {
  const objects: Local[] = [];
  try {
    for (const { kind, options } of [ours, stored]) objects.push(create(kind, fromStored(options)));
    const [here, there] = objects;
    const ofCubes = here instanceof Cube ? differenceOfCubes(here, there as Cube) : undefined;
    return ofCubes ?? differenceOf({ ...here.stream.config, isStored: false }, there.stream.config, false);
  } finally {
    for (const object of objects) object.dispose();
  }
}
