import { isWindrowError, show, typeError, type WindrowError } from '../errors.js';
import { parseDuration } from '../input/duration.js';
import { checkFunction, checkOptions, refuseExtra } from '../input/options.js';
import { Claim } from './claim.js';
import { differenceOf } from './options.js';
import { type Place, type Saved, storageError } from './place.js';
import type { Keepable, KeepOptions, Kept, Source } from './types.js';

type Options = KeepOptions<Keepable, Source | void, unknown, unknown>;

/** These say nothing against what was saved: it may open another time, or in another release. */
const PASSING = ['WINDROW_OUT_OF_MEMORY', 'WINDROW_UNSUPPORTED', 'WINDROW_SNAPSHOT_VERSION'];
const LONGEST_TIMER = 2 ** 31 - 1;
const WRITING = ['push', 'pushMany', 'pushRows', 'merge', 'delete', 'clear'];

function checkName(name: unknown): string {
  if (typeof name === 'string' && name !== '') return name;
  throw typeError('WINDROW_INVALID_ARGUMENT', `The name to save under must be text; got ${show(name)}.`);
}

/** Saves an object while it holds the lock, and otherwise loads what the holder saves. */
class Keeper implements Kept<Keepable, Source | void> {
  object!: Keepable;
  source: Source | undefined;
  isWriter = false;
  savedAt: number | undefined;

  private claim: Claim | undefined;
  /** The source's state as it was loaded. */
  private state: unknown;
  /** Why nothing may be written: what is there could not be read, so a write might destroy it. */
  private barred: WindrowError | undefined;
  /** When this last knew that the latest save was its own. */
  private ownedAt = 0;
  private isFailing = false;
  private closing: Promise<void> | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly stopWatching: () => void;

  constructor(
    private readonly name: string,
    private readonly place: Place,
    private readonly options: Options,
    private readonly every: number,
  ) {
    this.stopWatching = place.onLeaving(() => void (this.isWriter && this.sync()));
  }

  async begin(): Promise<void> {
    try {
      await this.enqueue(() => this.takePart());
    } catch (error) {
      this.isWriter = false;
      await this.close();
      throw error;
    }
    this.schedule(0);
  }

  save(): Promise<void> {
    return this.enqueue(() => this.write());
  }

  reset(): Promise<void> {
    return this.enqueue(async () => {
      if (this.isWriter) await this.lead(true);
      else await this.takePart({ steal: true, isReset: true });
      await this.write().catch(this.tellOnce);
    });
  }

  takeOver(): Promise<void> {
    return this.enqueue(async () => {
      if (!this.isWriter) await this.takePart({ steal: true });
    });
  }

  close(): Promise<void> {
    clearTimeout(this.timer);
    this.stopWatching();
    return (this.closing ??= this.enqueue(async () => {
      const written = this.isWriter && this.write().catch(this.tellOnce);
      this.stepDown();
      await written;
      await this.claim?.release();
      this.object?.dispose?.();
    }));
  }

  /** Jobs take turns, so that an older save never lands on a newer one. */
  private enqueue(job: () => Promise<void>): Promise<void> {
    if (this.closing) return Promise.reject(typeError('WINDROW_DISPOSED', `"${this.name}" has been closed.`));
    const done = this.queue.then(job);
    this.queue = done.catch(() => {});
    return done;
  }

  private async takePart({ steal = false, isReset = false } = {}): Promise<void> {
    await this.claim?.release();
    const claim: Claim = (this.claim = new Claim(this.place, steal, () => this.changeRole(claim)));
    const isWriter = await claim.isPrompt.catch((cause) => this.bar(cause));
    if (isWriter) await this.lead(isReset);
    else await this.follow();
  }

  private changeRole(claim: Claim): void {
    if (claim !== this.claim || this.closing) return;
    const { isHeld } = claim;
    if (!isHeld) {
      this.stepDown();
      this.refuseWrites();
      this.tellOnce(this.overtaken());
    }
    this.enqueue(async () => {
      if (claim !== this.claim) return;
      this.stepDown();
      await (isHeld ? this.lead(false) : this.takePart());
    }).catch(this.tell);
  }

  private async lead(isReset: boolean): Promise<void> {
    if (isReset && this.claim?.isHeld) this.barred = undefined;
    const saved = isReset || this.barred ? undefined : await this.place.read().catch((cause) => void this.bar(cause));
    const restored = saved && (await this.restoreOrSetAside(saved));
    const object = restored ?? this.options.open(undefined, true);
    this.stepDown();
    this.adopt(object, restored && saved);
    [this.ownedAt, this.isFailing] = [Date.now(), this.barred !== undefined];
    this.source = this.options.start?.(object, this.state) ?? undefined;
    this.isWriter = true;
  }

  private async follow(): Promise<void> {
    try {
      const saved = await this.place.read();
      if (saved && (!this.object || saved.savedAt !== this.savedAt)) {
        this.adopt(this.restore(saved, false), saved);
        this.isFailing = false;
      }
    } catch (cause) {
      this.tellOnce(storageError(`What another tab or process saves as "${this.name}" does not open here.`, cause));
    }
    this.object ??= this.options.open(undefined, false);
    this.refuseWrites();
  }

  /** A follower's object is soon replaced, and what had gone into it would be lost. */
  private refuseWrites(): void {
    const refuse = (): never => {
      throw this.following();
    };
    for (const name of WRITING) if (name in Object(this.object)) Reflect.set(this.object, name, refuse);
  }

  private restore({ snapshot }: Saved, isWriter: boolean): Keepable {
    const restored = this.options.open(snapshot, isWriter);
    try {
      const difference = differenceOf(restored, this.options.open(undefined, false));
      if (difference?.isOtherObject) throw new Error(`It was saved with other options: ${difference.names}.`);
      if (difference && isWriter)
        this.tell(
          storageError(`"${this.name}" keeps the options that it was saved with, until reset(): ${difference.names}.`),
        );
      return restored;
    } catch (error) {
      restored.dispose?.();
      throw error;
    }
  }

  private async restoreOrSetAside(saved: Saved): Promise<Keepable | undefined> {
    try {
      return this.restore(saved, true);
    } catch (cause) {
      if (isWindrowError(cause) && PASSING.includes(cause.code)) return void this.bar(cause);
      // A mistake in the options throws here too, and then nothing is moved.
      this.options.open(undefined, false).dispose?.();
      const aside = `${this.name}.${Date.now()}.old`;
      const message = `What was saved as "${this.name}" does not open, so it is now "${aside}".`;
      await this.place.rename(aside).then(
        () => this.tell(storageError(message, cause)),
        (failure) => this.bar(failure),
      );
    }
  }

  private adopt(object: Keepable, saved: Saved | undefined): void {
    this.object?.dispose?.();
    [this.object, this.state, this.savedAt] = [object, saved?.state, saved?.savedAt];
  }

  private stepDown(): void {
    this.isWriter = false;
    this.source?.close?.();
    this.source = undefined;
  }

  private async write(): Promise<void> {
    if (this.barred) throw this.barred;
    if (!this.isWriter) throw this.following();
    const savedAt = Date.now();
    // In one tick, so that no event comes between the two.
    const saved = { savedAt, snapshot: this.object.snapshot(), state: this.source?.state?.() ?? this.state };
    // A writer that was stalled has yet to hear that it lost the lock.
    if (savedAt - this.ownedAt > this.place.lease) {
      const latest = (await this.place.read().catch(() => undefined))?.savedAt ?? 0;
      if (latest > this.ownedAt && latest !== this.savedAt) throw this.overtaken();
    }
    await this.place.write(saved).catch((cause) => Promise.reject(this.unsaved(cause)));
    [this.savedAt, this.ownedAt, this.isFailing] = [savedAt, savedAt, false];
  }

  private following(): WindrowError {
    return storageError(`Another tab or process writes "${this.name}", and this one only follows it.`);
  }

  private overtaken(): WindrowError {
    return storageError(
      `Another tab or process has taken over "${this.name}". What this one had not saved is left out.`,
    );
  }

  private sync(): Promise<void> {
    return this.enqueue(() => (this.isWriter ? this.write() : this.follow())).catch(this.tellOnce);
  }

  private schedule(took: number): void {
    if (this.closing) return;
    const next = async (): Promise<void> => {
      const start = performance.now();
      await this.sync();
      this.schedule(performance.now() - start);
    };
    // A slow save leaves the feed most of the time. A machine that slept in mid-save does not wait for hours.
    const wait = Math.max(this.every, Math.min(4 * took, 30_000));
    this.timer = setTimeout(next, Math.min(wait, LONGEST_TIMER));
    this.timer.unref?.();
  }

  private unsaved(cause: unknown): WindrowError {
    return storageError(`"${this.name}" cannot be saved, and carries on unsaved.`, cause);
  }

  private bar(cause: unknown): true {
    this.tellOnce((this.barred = this.unsaved(cause)));
    return true;
  }

  /** A failure is told when it starts, not at each try. */
  private readonly tellOnce = (error: WindrowError): void => {
    if (!this.isFailing) this.tell(error);
    this.isFailing = true;
  };

  private readonly tell = (error: WindrowError): void => {
    try {
      (this.options.onError ?? console.error)(error);
    } catch (thrown) {
      console.error(thrown);
    }
  };
}

export async function keepIn(
  placeOf: (name: string) => Place,
  name: unknown,
  input: unknown,
  extra: unknown[],
): Promise<unknown> {
  refuseExtra(extra, 'keep(name, options)');
  const options = checkOptions(input, ['open', 'start', 'every', 'onError'], 'keep');
  checkFunction(options.open, 'open');
  for (const optional of ['start', 'onError'])
    if (options[optional] !== undefined) checkFunction(options[optional], optional);
  const every = parseDuration(options.every ?? 1000, 'every');
  const keeper = new Keeper(checkName(name), placeOf(name as string), options as unknown as Options, every);
  await keeper.begin();
  return keeper;
}

export async function forgetIn(placeOf: (name: string) => Place, name: unknown, extra: unknown[]): Promise<void> {
  refuseExtra(extra, 'forget(name)', 'Call it once for each.');
  const place = placeOf(checkName(name));
  const claim = new Claim(place, false, () => {});
  try {
    if (await claim.isPrompt) return await place.remove();
  } catch (cause) {
    throw storageError(`"${name}" cannot be deleted.`, cause);
  } finally {
    await claim.release();
  }
  throw storageError(`"${name}" is open, here or in another tab or process. Close it first.`);
}
