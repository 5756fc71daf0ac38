type Listener = (news: never) => void;

/**
 * Holds steps and drops until the call that caused them has taken effect, so that their listeners may do anything. If
 * they must run in the middle of a call, the changes that they ask for wait for its end.
 */
export class Listeners {
  /** Whether listeners are running in the middle of a call. */
  isPaused = false;
  private listeners: Listener[] = [];
  private news: unknown[] = [];
  private next = 0;
  private errors: unknown[] = [];
  private isDelivering = false;
  private changes: (() => void)[] = [];
  private nextChange = 0;

  /** How much news is still to be delivered. */
  get length(): number {
    return this.news.length - this.next;
  }

  get hasChanges(): boolean {
    return this.changes.length > 0;
  }

  get isIdle(): boolean {
    return this.news.length === 0 && this.errors.length === 0 && this.changes.length === 0;
  }

  add<T>(listener: (news: T) => void, news: T): void {
    this.listeners.push(listener);
    this.news.push(news);
  }

  defer(change: () => void): void {
    this.changes.push(change);
  }

  discard(): void {
    this.discardNews();
    this.changes = [];
    this.nextChange = 0;
    this.isPaused = false;
  }

  deliverInPause(): void {
    this.isPaused = true;
    this.deliver();
    this.isPaused = false;
  }

  /** At the end of a call: delivers, and throws the first error. Within a listener, it leaves that to the outer call. */
  finish(): void {
    if (this.isPaused) return;
    // Before any listener can ask for more, so that changes take effect in the order in which they were asked for.
    while (this.nextChange < this.changes.length) this.attempt(this.changes[this.nextChange++], undefined);
    this.changes = [];
    this.nextChange = 0;
    if (this.isDelivering) return;
    this.deliver();
    if (this.errors.length > 0) throw this.errors.pop();
  }

  private discardNews(): void {
    this.listeners = [];
    this.news = [];
    this.next = 0;
  }

  /** Delivers all, in order, even if a listener throws or causes more. */
  private deliver(): void {
    const wasDelivering = this.isDelivering;
    this.isDelivering = true;
    while (this.next < this.news.length) {
      const listener = this.listeners[this.next];
      const news = this.news[this.next++];
      if (this.next === this.news.length) this.discardNews();
      this.attempt(listener, news as never);
    }
    this.isDelivering = wasDelivering;
  }

  private attempt<T>(listener: (news: T) => void, news: T): void {
    try {
      listener(news);
    } catch (error) {
      if (this.errors.length === 0) this.errors.push(error);
    }
  }
}
