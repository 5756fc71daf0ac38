import { type Msg, nuid } from '@nats-io/nats-core';
import { rangeError, show, typeError } from '../errors.js';
import type { Call, Standing } from '../shard/interface.js';
import { failure, isDenied, isNamed, messageOf, pause, RETRY_PAUSE } from './failures.js';
import { LENGTH_HEADER, type Reply, type Request, type Step, WORKER_HEADER } from './protocol.js';
import type { Site } from './site.js';
import { joined, pack, unpack } from './wire.js';

/** A request is sent again after this long, in ms, in case its worker has died with it. */
const RESEND_AFTER = 500;
/** For the first pieces of all shards' replies to one question. The rest come within the connection's budget. */
const FIRST_BYTES = 2 ** 22;
/** How long a shard may have no worker before a call gives up: news of a subscription takes a moment to cross a cluster. */
const ABSENT_FOR = 300;

/** A failure after which a question may start again. */
class Setback extends Error {
  constructor(
    readonly shards: number[],
    /** Whether NATS knows of no worker for them. */
    readonly areAbsent = false,
  ) {
    super();
  }
}

export interface Answered<T> {
  worker: string;
  value: T;
  body: Uint8Array;
}

/** Puts questions to the workers, as protocol.ts describes. */
export class Caller {
  constructor(
    private readonly site: Site,
    private readonly shards: number,
    private readonly timeout: number,
  ) {}

  askOne(shard: number, call: Call): Promise<unknown> {
    return this.insist(
      async (deadline) =>
        (await this.ask(shard, undefined, { step: 'key', call, timeout: this.timeout }, deadline)).value,
    );
  }

  /** Every shard's part, at one `now`. */
  askAll(call: Call): Promise<{ standing: Standing; parts: Answered<unknown>[] }> {
    return this.insist(async (deadline) => {
      const question = nuid.next();
      const workers = (await this.askEach([], { step: 'catchUp', timeout: this.timeout }, deadline)).map(
        ({ worker }) => worker,
      );
      try {
        const standings = await this.askEach<Standing>(workers, { step: 'hold', question }, deadline);
        const now = Math.max(...standings.map(({ value }) => value.now));
        const earliest = Math.min(...standings.map(({ value }) => value.earliest));
        return {
          standing: { now, earliest },
          parts: await this.askEach(workers, { step: 'pieces', question, call, now }, deadline),
        };
      } catch (error) {
        const { site } = this;
        const release = pack({ step: 'release', question, id: question } satisfies Request);
        if (!site.nats.isClosed() && !site.nats.isDraining())
          workers.forEach((worker, shard) => site.nats.publish(site.askSubject(shard, worker), release));
        throw error;
      }
    });
  }

  private async insist<T>(attempt: (deadline: number) => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.timeout;
    for (let absentSince = Infinity; ; await pause(RETRY_PAUSE)) {
      try {
        return await attempt(deadline);
      } catch (error) {
        if (!(error instanceof Setback)) throw error;
        const now = performance.now();
        absentSince = error.areAbsent ? Math.min(absentSince, now) : Infinity;
        if (now + RETRY_PAUSE >= deadline || now - absentSince >= ABSENT_FOR) throw this.missing(error);
      }
    }
  }

  private missing({ shards, areAbsent }: Setback): Error {
    const which = `${shards.length > 1 ? 'shards' : 'shard'} ${shards.join(', ')} of ${show(this.site.name)}`;
    const message = areAbsent
      ? `No worker serves ${which}. Start one with serve.`
      : `No worker answered for ${which} within ${this.timeout} ms. It may be gone, behind, or cut off from its stream, or NATS may be out of reach.`;
    return failure('WINDROW_SHARD_MISSING', message, { shards });
  }

  /** A shard with no entry in `workers` is asked through its queue group. */
  private async askEach<T>(workers: readonly string[], step: Step, deadline: number): Promise<Answered<T>[]> {
    const results = await Promise.allSettled(
      Array.from({ length: this.shards }, (_, shard) => this.ask<T>(shard, workers[shard], step, deadline)),
    );
    const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as Error] : []));
    if (errors.length === 0) return results.map((result) => (result as PromiseFulfilledResult<Answered<T>>).value);
    const setbacks = errors.filter((error) => error instanceof Setback);
    const shards = setbacks.flatMap((setback) => setback.shards);
    throw (
      errors.find((error) => !(error instanceof Setback)) ??
      new Setback(
        shards,
        setbacks.every((it) => it.areAbsent),
      )
    );
  }

  private async ask<T>(shard: number, chosen: string | undefined, step: Step, deadline: number): Promise<Answered<T>> {
    const id = nuid.next();
    const { inbound, payloadRoom } = this.site;
    const room = step.step === 'pieces' ? Math.ceil(FIRST_BYTES / this.shards) : undefined;
    const first = await this.request(shard, chosen, { ...step, id, room }, deadline);
    const [worker, length] = [first.headers?.get(WORKER_HEADER) ?? '', first.headers?.get(LENGTH_HEADER)];
    const pieces = [first.data];
    for (let offset = first.data.length; offset < Number(length);) {
      const more = (): Promise<Msg> => this.request(shard, worker, { step: 'more', id, offset }, deadline);
      const { data, headers } = await inbound.inTurn(Math.min(Number(length) - offset, payloadRoom), more);
      if (data.length === 0 || headers?.get(LENGTH_HEADER) !== length) throw new Setback([shard]);
      pieces.push(data);
      offset += data.length;
    }
    const { header, body } = unpack<Reply<T>>(pieces.length > 1 ? joined(pieces) : first.data);
    if (header.isStale) throw new Setback([shard]);
    if (header.error)
      throw (header.error.name === 'TypeError' ? typeError : rangeError)(header.error.code, header.error.message);
    return { worker, value: header.value as T, body };
  }

  private async request(shard: number, worker: string | undefined, request: Request, deadline: number): Promise<Msg> {
    const { nats, payloadRoom } = this.site;
    const bytes = pack(request);
    if (bytes.length > payloadRoom) {
      throw rangeError(
        'WINDROW_LIMIT',
        `A question must fit in one NATS message of ${payloadRoom} bytes. List fewer values in where.`,
      );
    }
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isOver = false;
    try {
      return await new Promise<Msg>((resolve, reject) => {
        const send = (): void => {
          if (isOver) return;
          // Once a ping is back, the reply is not merely on a slow link.
          timer = setTimeout(() => void nats.flush().then(send, send), RESEND_AFTER);
          const timeout = Math.max(Math.ceil(deadline - performance.now()), 1);
          nats.request(this.site.askSubject(shard, worker), bytes, { timeout }).then(resolve, reject);
        };
        send();
      });
    } catch (cause) {
      if (nats.isClosed() || nats.isDraining() || isDenied(cause)) {
        throw failure('WINDROW_CONNECTION', `Could not ask. NATS's client says: ${messageOf(cause)}.`, { cause });
      }
      throw new Setback([shard], worker === undefined && isNamed(cause, 'NoResponders'));
    } finally {
      isOver = true;
      clearTimeout(timer);
    }
  }
}
