import type { NatsConnection } from '@nats-io/nats-core';
import type { Measures } from '../cube/types.js';
import { rangeError, show, typeError } from '../errors.js';
import { parseDuration } from '../input/duration.js';
import { checkOptions, type Options, parseInteger, refuseExtra } from '../input/options.js';
import { INTAKE } from '../intake.js';
import { LIMITS } from '../limits.js';
import type { DefaultHistoryStat } from '../options/types.js';
import type { Kind, Local } from '../shard/interface.js';
import type { MergeableStat, Stat } from '../stats/types.js';
import { core, invoke } from './core.js';
import { establish } from './definition.js';
import { PATIENCE } from './failures.js';
import { Outlet } from './outlet.js';
import { parseDelay, Site, SITE_OPTIONS } from './site.js';
import type { CubePublisher, CubePublisherOptions, Publisher, PublisherOptions } from './types.js';

const KINDS: readonly Kind[] = ['cube', 'history', 'window'];
const PUSHES = ['push', 'pushPair', 'pushMany', 'pushPairs', 'pushRows'];

/** The pushes of an object whose events go to the outlet. */
function publisherOf(object: Local, outlet: Outlet): unknown {
  const members = object as unknown as Record<string | symbol, unknown>;
  let closing: Promise<void> | undefined;
  const publisher: Record<string, unknown> = {
    advance(...args: unknown[]): void {
      outlet.checkRoom(1);
      invoke(object, 'advance', args);
      outlet.advance(core.standingOf(object).now);
    },
    flush: () => closing ?? outlet.flush(),
    close: () => (closing ??= outlet.close().finally(() => object.dispose())),
  };
  for (const name of PUSHES.filter((it) => it in object)) {
    const push = (members[name] as (...args: unknown[]) => void).bind(object);
    publisher[name] = (...args: unknown[]): void => (outlet.checkOpen(), push(...args));
  }
  // For a feed.
  return Object.defineProperty(publisher, INTAKE, { get: () => (outlet.checkOpen(), members[INTAKE]) });
}

function parseKind(given: Options): Kind {
  const kinds = KINDS.filter((kind) => given[kind] !== undefined);
  if (kinds.length === 1) return kinds[0];
  throw typeError(
    'WINDROW_INVALID_OPTION',
    'publisher takes either history, window or cube: the options of a KeyedHistory, a KeyedWindow or a Cube.',
  );
}

function objectOf(kind: Kind, input: unknown): Local {
  if (typeof input !== 'object' || input === null) checkOptions(input, [], kind);
  const options = input as Options;
  const invalid = (message: string): Error => rangeError('WINDROW_INVALID_OPTION', message);
  const { clock = 'event' } = options;
  if (clock !== 'event' && clock !== 'key') {
    throw invalid(
      `Shards are on the event clock, or 'key', so that a replay gives the same state; got clock: ${show(clock)}. Call advance to move it.`,
    );
  }
  if (kind === 'cube' && (options.alerts ?? options.onAlert) !== undefined) {
    throw invalid(
      "A cube on shards cannot have alerts, since no shard has all of a group's keys. Ask a remote for rows with having, on a timer.",
    );
  }
  const listener = ['onStep', 'onDrop'].find((name) => options[name] !== undefined);
  if (listener) throw invalid(`${listener} runs on the workers. Give it to serve.`);
  // With a listener, it can give back the text of any item.
  return core.create(kind, { ...options, clock, onDrop() {} });
}

const OPTIONS = [...SITE_OPTIONS, 'shards', ...KINDS, 'replicas', 'maxAge', 'maxBytes', 'maxPending', 'timeout'];

/** Creates the name's streams unless they exist, and gives what writes events to them. */
export function publisher<const M extends Measures = Measures, const D extends string = never, H = never>(
  nats: NatsConnection,
  options: CubePublisherOptions<M, D, H>,
): Promise<CubePublisher>;
export function publisher<
  H extends MergeableStat = DefaultHistoryStat,
  W extends Stat = Stat,
  D extends string = never,
>(nats: NatsConnection, options: PublisherOptions<H, W, D>): Promise<Publisher<D>>;
export async function publisher(nats: NatsConnection, options: unknown, ...extra: []): Promise<unknown> {
  refuseExtra(extra, 'publisher(nats, options)');
  const given = checkOptions(options, OPTIONS, 'publisher');
  const site = await Site.open(nats, given);
  const { replicas, maxAge, maxBytes, maxPending = 2 ** 27 } = given;
  const storage = {
    replicas: replicas === undefined ? undefined : parseInteger(replicas, 'replicas', 1, 5),
    maxAge: maxAge === undefined || maxAge === Infinity ? 0 : Math.ceil(parseDuration(maxAge, 'maxAge')),
  };
  const keeping = {
    trims: maxAge === undefined,
    maxBytes: maxBytes === undefined ? undefined : parseInteger(maxBytes, 'maxBytes', 2 ** 21, 2 ** 42),
  };
  const sending = {
    shards: parseInteger(given.shards, 'shards', 1, LIMITS.shards),
    maxPending: parseInteger(maxPending, 'maxPending', 1024, Number.MAX_SAFE_INTEGER),
    timeout: parseDelay(given.timeout, 'timeout', PATIENCE),
  };
  const kind = parseKind(given);
  const object = objectOf(kind, given[kind]);
  const outlet = new Outlet(site, object, sending);
  try {
    await establish(site, { shards: sending.shards, ...core.outlineOf(object).stored, ...keeping }, storage);
    await outlet.open();
  } catch (error) {
    outlet.stop();
    object.dispose();
    throw error;
  }
  return publisherOf(object, outlet);
}
