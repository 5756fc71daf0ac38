import type { NatsConnection } from '@nats-io/nats-core';
import { rangeError, show, typeError } from '../errors.js';
import type { Aggregator } from '../stream/aggregator.js';
import type { AnyKey } from '../input/key.js';
import { checkOptions, type Options, refuseExtra } from '../input/options.js';
import type { Local, Outline, Part } from '../shard/interface.js';
import { Caller } from './caller.js';
import { core, invoke } from './core.js';
import { type Definition, readDefinition } from './definition.js';
import { hashOf, shardOf } from './placement.js';
import { ALL_METHODS, KEY_METHODS } from './protocol.js';
import { parseDelay, Site, SITE_OPTIONS } from './site.js';
import type { Remote, RemoteOptions } from './types.js';
import { pack, unpack } from './wire.js';

/** Asks each question of an empty object first, so that a bad one is refused as the class would, with nothing sent. */
class Questions {
  private blank: Local | undefined;
  private readonly outline: Outline;

  constructor(
    private readonly definition: Definition,
    private readonly caller: Caller,
  ) {
    this.blank = core.blank(definition);
    this.outline = core.outlineOf(this.blank);
  }

  private get open(): Local {
    if (this.blank) return this.blank;
    throw typeError('WINDROW_DISPOSED', 'This remote has been closed. Make a new one.');
  }

  async ofKey(method: string, args: unknown[]): Promise<unknown> {
    invoke(this.open, method, args);
    const { dimensions, parseKey } = this.outline;
    const key = parseKey(dimensions?.map((name) => (args[0] as Options)[name]) ?? args[0]) as AnyKey;
    const shard = shardOf(hashOf(key, dimensions), this.definition.shards);
    return this.caller.askOne(shard, { method, args: [key, ...args.slice(1).map(copyOf)] });
  }

  async ofAll(method: string, args: unknown[]): Promise<unknown> {
    if (args.some((it) => typeof (it as Options | undefined)?.where === 'function')) {
      throw rangeError(
        'WINDROW_INVALID_ARGUMENT',
        'A function in where cannot be sent to the workers. List the values of dimensions, like { status: [500, 503] }.',
      );
    }
    invoke(this.open, method, args);
    const call = { method, args: args.map(copyOf) };
    const { standing, parts } = await this.caller.askAll(call);
    const blank = core.blank(this.definition);
    try {
      return core.joinParts(blank, call, standing, parts as Part[]);
    } finally {
      blank.dispose();
    }
  }

  /** `now`, or counts that add up. */
  async property(name: string): Promise<unknown> {
    void this.open;
    const { parts } = await this.caller.askAll({ method: name, args: [] });
    if (name === 'now') return Math.max(...parts.map(({ value }) => value as number));
    const total = new Map<string, number>();
    for (const { value } of parts)
      for (const [what, count] of Object.entries(value as object))
        total.set(what, (total.get(what) ?? 0) + (count as number));
    if (name === 'dropped' && total.get('refused') === 0) total.delete('refused');
    return Object.fromEntries(total);
  }

  close(): void {
    this.blank?.dispose();
    this.blank = undefined;
  }
}

/** The caller may change its options while the question is under way. */
function copyOf(argument: unknown): unknown {
  return unpack<{ argument: unknown }>(pack({ argument })).header.argument;
}

/**
 * The read members of the name's class, as promises. Name the class, as in `remote<KeyedHistory<'sum'>>(…)`, to have its
 * statistics and keys checked.
 */
export async function remote<T extends Pick<Aggregator, 'dropped'> | undefined = undefined>(
  nats: NatsConnection,
  options: RemoteOptions,
  ...extra: []
): Promise<Remote<T>> {
  refuseExtra(extra, 'remote(nats, options)');
  const given = checkOptions(options, [...SITE_OPTIONS, 'timeout'], 'remote');
  const timeout = parseDelay(given.timeout, 'timeout', '5s');
  const site = await Site.open(nats, given);
  const definition = await readDefinition(site);
  const questions = new Questions(definition, new Caller(site, definition.shards, timeout));
  const { kind } = definition;
  const members: Record<string, unknown> = { close: () => Promise.resolve(questions.close()) };
  for (const method of [...Object.values(KEY_METHODS), ...Object.values(ALL_METHODS)].flat()) {
    members[method] = (...args: unknown[]): Promise<unknown> => {
      if (KEY_METHODS[kind].includes(method)) return questions.ofKey(method, args);
      if (ALL_METHODS[kind].includes(method)) return questions.ofAll(method, args);
      const known = [...KEY_METHODS[kind], ...ALL_METHODS[kind]].join(', ');
      return Promise.reject(
        typeError(
          'WINDROW_INVALID_ARGUMENT',
          `${show(site.name)} is a ${kind}, which has no ${method}. It has ${known}.`,
        ),
      );
    };
  }
  // Not enumerable, so that logging the object asks nothing.
  for (const name of ['now', 'dropped', 'counts', ...(kind === 'cube' ? ['absent'] : [])])
    Object.defineProperty(members, name, { get: () => questions.property(name) });
  return members as unknown as Remote<T>;
}
