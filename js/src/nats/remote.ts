import type { NatsConnection } from '@nats-io/nats-core';
import { rangeError, show, typeError } from '../errors.js';
import type { KeyedHistory, KeyedWindow } from '../index.js';
import type { AnyKey } from '../input/key.js';
import { checkOptions, type Options } from '../input/options.js';
import { Caller } from './caller.js';
import { invoke, type Local } from './core.js';
import { blankOf, type Definition, readDefinition } from './definition.js';
import { joinParts } from './parts.js';
import { hashOf, shardOf } from './placement.js';
import { ALL_METHODS, KEY_METHODS } from './protocol.js';
import { parseDelay, Site, SITE_OPTIONS } from './site.js';
import type { Remote, RemoteOptions } from './types.js';
import { pack, unpack } from './wire.js';

/** Asks each question of an empty object first, so that a bad one is refused as the class would, with nothing sent. */
class Questions {
  private blank: Local | undefined;

  constructor(
    private readonly definition: Definition,
    private readonly caller: Caller,
  ) {
    this.blank = blankOf(definition);
  }

  private get open(): Local {
    if (this.blank) return this.blank;
    throw typeError('WINDROW_DISPOSED', 'This remote has been closed. Make a new one.');
  }

  async ofKey(method: string, [key, ...given]: unknown[]): Promise<unknown> {
    const { keys, config } = this.open.stream;
    invoke(this.open, method, [key, ...given]);
    const parsed = keys?.parse(key) as AnyKey;
    const shard = shardOf(hashOf(parsed, config.dimensions), this.definition.shards);
    return this.caller.askOne(shard, { method, args: [parsed, ...given.map(copyOf)] });
  }

  async ofAll(method: string, given: unknown[]): Promise<unknown> {
    const args = method === 'top' ? [given[0], given[1] === undefined ? 10 : given[1], given[2]] : [given[0]];
    if (typeof (args.at(-1) as Options | undefined)?.where === 'function') {
      throw rangeError(
        'WINDROW_INVALID_ARGUMENT',
        'A function in where cannot be sent to the workers. List the values of dimensions, like { status: [500, 503] }.',
      );
    }
    const { open } = this;
    if (method in open && method !== 'now' && method !== 'dropped') invoke(open, method, given);
    const call = { method, args: args.map(copyOf) };
    const { standing, parts } = await this.caller.askAll(call);
    if (method === 'counts') return totalOf(parts);
    if (method === 'dropped') {
      const { refused, ...dropped } = totalOf(parts);
      return refused > 0 ? { ...dropped, refused } : dropped;
    }
    return joinParts(this.definition, call, standing, parts);
  }

  close(): void {
    this.blank?.dispose();
    this.blank = undefined;
  }
}

function totalOf(parts: readonly { value: unknown }[]): Record<string, number> {
  const total: Record<string, number> = {};
  for (const { value } of parts)
    for (const [name, count] of Object.entries(value as typeof total)) total[name] = (total[name] ?? 0) + count;
  return total;
}

/** The caller may change its options while the question is under way. */
function copyOf(argument: unknown): unknown {
  return unpack<{ argument: unknown }>(pack({ argument })).header.argument;
}

/**
 * The read members of the name's class, as promises. Name the class, as in `remote<KeyedHistory<'sum'>>(…)`, to have its
 * statistics and keys checked.
 */
export async function remote<T extends Pick<KeyedWindow | KeyedHistory, 'dropped'> | undefined = undefined>(
  nats: NatsConnection,
  options: RemoteOptions,
): Promise<Remote<T>> {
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
  for (const name of ['now', 'dropped', 'counts'])
    Object.defineProperty(members, name, { get: () => questions.ofAll(name, []) });
  return members as unknown as Remote<T>;
}
