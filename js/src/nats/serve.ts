import type { NatsConnection } from '@nats-io/nats-core';
import type { Measures } from '../cube/types.js';
import { rangeError, show, typeError } from '../errors.js';
import type { AnyKey } from '../input/key.js';
import { checkFunction, checkOptions, parseInteger, refuseExtra } from '../input/options.js';
import type { Stat } from '../stats/types.js';
import { Checkpoints } from './checkpoints.js';
import { core } from './core.js';
import { readDefinition } from './definition.js';
import type { Listeners } from './deliveries.js';
import { failure, hasCode, messageOf, persist, type ShardError } from './failures.js';
import { Replica, type Surroundings } from './replica.js';
import { Responder } from './responder.js';
import { parseDelay, Site, SITE_OPTIONS } from './site.js';
import type { CubeServeOptions, ServeOptions, ShardWorker, WorkerCounts } from './types.js';

/** The least time between searches for what killed writers have left, in ms. */
const SWEEP_EVERY = 5000;

function parseShards(input: unknown, count: number): number[] {
  if (input === undefined) return Array.from({ length: count }, (_, shard) => shard);
  if (!Array.isArray(input) || input.length === 0) {
    throw typeError(
      'WINDROW_INVALID_OPTION',
      `shards must list the shards to serve, like [0, 1], or be left out for all; got ${show(input)}.`,
    );
  }
  const beyond: unknown = input.find((shard) => typeof shard === 'number' && shard >= count);
  if (beyond)
    throw rangeError(
      'WINDROW_INVALID_OPTION',
      `There is no shard ${show(beyond)}: the ${count} stored are 0 to ${count - 1}.`,
    );
  return [...new Set(Array.from(input, (shard) => parseInteger(shard, 'A shard', 0, count - 1)))];
}

class RunningWorker implements ShardWorker {
  readonly #around: Surroundings;
  readonly #replicas: Replica[];
  #responders: Responder[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #saving: Promise<void> = Promise.resolve();
  #sweptAt = -Infinity;
  #closing: Promise<void> | undefined;

  constructor(around: Surroundings, shards: readonly number[]) {
    this.#around = around;
    this.#replicas = shards.map((shard) => new Replica(around, shard));
  }

  /** A shard joins its queue group only once it has caught up, so questions go to a replica that is ready. */
  static async start(around: Surroundings, shards: readonly number[], interval: number): Promise<ShardWorker> {
    const worker = new RunningWorker(around, shards);
    const { site, definition } = around;
    // Also during the replay, so that a worker that keeps dying still gets further each time.
    worker.#saveEvery(interval);
    try {
      await Promise.all(worker.#replicas.map((replica) => replica.catchUp()));
      worker.#responders = worker.#replicas.map((replica) => new Responder(site, definition.kind, replica));
      await persist(site.nats, 'subscribe to questions', () => site.nats.flush());
    } catch (error) {
      await worker.#end(false);
      throw error;
    }
    worker.#replicas.forEach((replica, i) => {
      replica.isServing = true;
      replica.ended.catch((cause: unknown) => {
        worker.#responders[i].stop();
        replica.stop();
        if (worker.shards.length === 0) clearTimeout(worker.#timer);
        const code = (cause as Partial<ShardError>).code ?? 'WINDROW_CONNECTION';
        replica.report(failure(code, `This worker no longer serves it. ${messageOf(cause)}`, { cause }));
      });
    });
    return worker;
  }

  get shards(): number[] {
    return this.#replicas.filter((replica) => !replica.isStopped).map((replica) => replica.shard);
  }

  get counts(): WorkerCounts {
    const total = (name: keyof WorkerCounts): number =>
      this.#replicas.reduce((sum, { state }) => sum + state.counts[name], 0);
    return { events: total('events'), refused: total('refused'), badMessages: total('badMessages') };
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#end(true));
  }

  async #end(saves: boolean): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const responder of this.#responders) responder.stop();
    for (const replica of this.#replicas) replica.stop();
    await Promise.allSettled([this.#saving, ...this.#replicas.map((replica) => replica.ended)]);
    if (saves) await this.#save();
    for (const replica of this.#replicas) replica.dispose();
  }

  #saveEvery(interval: number): void {
    this.#timer = setTimeout(() => {
      this.#saving = this.#save().then(async () => {
        await this.#sweep();
        if (this.#timer !== undefined && this.shards.length > 0) this.#saveEvery(interval);
      });
    }, interval);
  }

  /** One at a time, so that there is one snapshot in memory. */
  async #save(): Promise<void> {
    for (const replica of this.#replicas) {
      if (this.#around.site.nats.isClosed()) return;
      const error = await replica.checkpoint();
      // A worker that is closing does not wait for a dead server once for each shard.
      if (this.#closing && hasCode(error, 'WINDROW_CONNECTION')) return;
    }
  }

  /** It is for the whole name, so it is left to the workers of one shard. */
  async #sweep(): Promise<void> {
    if (!this.shards.includes(0) || performance.now() - this.#sweptAt < SWEEP_EVERY) return;
    this.#sweptAt = performance.now();
    // What it misses, the next finds.
    await this.#around.checkpoints.sweep(this.#around.definition.shards).catch(() => {});
  }
}

export function serve<S extends Stat = Stat, K = AnyKey>(
  nats: NatsConnection,
  options: ServeOptions<S, K>,
): Promise<ShardWorker>;
/** For a cube, name its measures and dimensions to have the listeners checked. */
export function serve<M extends Measures, D extends string = string>(
  nats: NatsConnection,
  options: CubeServeOptions<M, D>,
): Promise<ShardWorker>;
export async function serve(
  nats: NatsConnection,
  options: Pick<ServeOptions, 'onError'>,
  ...extra: []
): Promise<ShardWorker> {
  refuseExtra(extra, 'serve(nats, options)');
  const given = checkOptions(
    options,
    [...SITE_OPTIONS, 'shards', 'checkpoint', 'onStep', 'onDrop', 'onError'],
    'serve',
  );
  const interval = parseDelay(given.checkpoint, 'checkpoint', '10s');
  const { onError = (error: ShardError) => console.error(error) } = options;
  checkFunction(onError, 'onError');
  const report = (error: ShardError): void =>
    void new Promise((resolve) => resolve(onError(error))).catch((thrown: unknown) => console.error(thrown));
  const listeners: Listeners = {};
  for (const name of ['onStep', 'onDrop'] as const)
    if (given[name] !== undefined) listeners[name] = checkFunction(given[name] as Listeners[typeof name], name);
  const site = await Site.open(nats, given);
  const definition = await readDefinition(site);
  const shards = parseShards(given.shards, definition.shards);
  // It refuses an onStep where there are no steps.
  core.blank(definition, listeners).dispose();
  const checkpoints = await Checkpoints.open(site, definition);
  return RunningWorker.start({ site, definition, checkpoints, listeners, report }, shards, interval);
}
