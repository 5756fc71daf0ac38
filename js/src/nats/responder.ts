import { headers, type Msg, nuid, type Subscription } from '@nats-io/nats-core';
import { isWindrowError, show } from '../errors.js';
import type { Call, Kind, Local } from '../shard/interface.js';
import { core, invoke } from './core.js';
import { failure, messageOf } from './failures.js';
import { ALL_METHODS, KEY_METHODS, LENGTH_HEADER, type Reply, type Request, WORKER_HEADER } from './protocol.js';
import type { Replica } from './replica.js';
import type { Site } from './site.js';
import { badMessage, pack, unpack } from './wire.js';

/** How long a reply is kept for a caller that may come back for it, in ms. */
const KEPT_FOR = 10_000;
/** A caller sends a request again only after longer than this. */
const QUICK = 100;

interface Kept {
  asked: number;
  reply: Promise<Uint8Array>;
  timer?: ReturnType<typeof setTimeout>;
}

const stale = (): Uint8Array => pack({ isStale: true } satisfies Reply);

/** Answers the questions to one replica. */
export class Responder {
  private readonly worker = nuid.next();
  private readonly subscriptions: Subscription[];
  private readonly kept = new Map<string, Kept>();

  constructor(
    private readonly site: Site,
    private readonly kind: Kind,
    private readonly replica: Replica,
  ) {
    const callback = (cause: Error | null, message: Msg): void => {
      const served = cause ? Promise.reject(cause) : this.serve(message);
      served.catch((cause: unknown) => {
        const code = isWindrowError(cause) ? cause.code : 'WINDROW_CONNECTION';
        if (!replica.isStopped)
          replica.report(failure(code, `A request went unanswered. ${messageOf(cause)}`, { cause }));
      });
    };
    this.subscriptions = [
      site.nats.subscribe(site.askSubject(replica.shard), { queue: 'windrow', callback }),
      site.nats.subscribe(site.askSubject(replica.shard, this.worker), { callback }),
    ];
  }

  stop(): void {
    for (const subscription of this.subscriptions) subscription.unsubscribe();
    for (const id of this.kept.keys()) this.forget(id);
  }

  private async serve(message: Msg): Promise<void> {
    const request = unpack<Request>(message.data).header;
    if (request.step === 'release') return this.replica.release(request.question);
    const { id } = request;
    const kept = this.kept.get(id) ?? { asked: performance.now(), reply: this.replyTo(request) };
    this.kept.set(id, kept);
    const reply = await kept.reply;

    const from = request.step === 'more' ? request.offset : 0;
    const to = from + Math.min(request.room ?? Infinity, this.site.payloadRoom);
    const isDone = to >= reply.length && (from > 0 || performance.now() - kept.asked < QUICK);
    clearTimeout(kept.timer);
    if (isDone || this.replica.isStopped) this.forget(id);
    else kept.timer = setTimeout(() => this.forget(id), KEPT_FOR);

    const about = headers();
    about.set(WORKER_HEADER, this.worker);
    about.set(LENGTH_HEADER, String(reply.length));
    message.respond(reply.subarray(from, to), { headers: about });
  }

  private forget(id: string): void {
    clearTimeout(this.kept.get(id)?.timer);
    this.kept.delete(id);
  }

  private async replyTo(request: Request): Promise<Uint8Array> {
    const { replica } = this;
    try {
      if (request.step === 'key' || request.step === 'catchUp') {
        // The caller gives up first, and then says which shard it waited for.
        if (!(await replica.catchUp(request.timeout).catch(() => false))) return stale();
      }
      return replica.isStopped ? stale() : this.answer(request);
    } catch (error) {
      const { code, name } = isWindrowError(error)
        ? error
        : { code: 'WINDROW_INVALID_ARGUMENT' as const, name: 'Error' };
      return pack({ error: { code, name, message: messageOf(error) } } satisfies Reply);
    }
  }

  private answer(request: Request): Uint8Array {
    const { replica, kind } = this;
    if (request.step === 'catchUp') return pack({});
    const { state } = replica;
    const object = state.view('call' in request && request.call.method === 'dropped');
    switch (request.step) {
      case 'key': {
        const { method, args } = request.call;
        if (!KEY_METHODS[kind].includes(method))
          throw badMessage(`A ${kind} has no question ${show(method)} for a key.`);
        return pack({ value: invoke(object, method, args) } satisfies Reply);
      }
      case 'hold':
        replica.hold(request.question);
        return pack({ value: core.standingOf(object) } satisfies Reply);
      case 'pieces':
        replica.release(request.question);
        if (!(core.standingOf(object).now <= request.now && request.now <= state.outline.timeLimit)) return stale();
        return this.partOf(object, request.call, request.now);
      default:
        return stale();
    }
  }

  private partOf(object: Local, call: Call, now: number): Uint8Array {
    const { kind } = this;
    const { method } = call;
    const { counts } = this.replica.state;
    if (method === 'now') return pack({ value: object.now } satisfies Reply);
    if (method === 'counts') return pack({ value: counts } satisfies Reply);
    if (method === 'dropped') return pack({ value: { ...object.dropped, refused: counts.refused } } satisfies Reply);
    if (method === 'absent' && 'absent' in object) return pack({ value: object.absent } satisfies Reply);
    if (!ALL_METHODS[kind].includes(method)) throw badMessage(`A ${kind} has no question ${show(method)}.`);
    const { value, body } = core.partOf(object, call, now);
    return pack({ value } satisfies Reply, [body]);
  }
}
