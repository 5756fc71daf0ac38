type Listener = (news: never) => void;

/** Holds steps and drops until the call that caused them has taken effect, so that their listeners may do anything. */
export class Outbox {
  private listeners: Listener[] = [];
  private news: unknown[] = [];
  private next = 0;
  private errors: unknown[] = [];
  private isDelivering = false;

  get length(): number {
    return this.news.length - this.next;
  }

  get isIdle(): boolean {
    return this.news.length === 0 && this.errors.length === 0;
  }

  add<T>(listener: (news: T) => void, news: T): void {
    this.listeners.push(listener);
    this.news.push(news);
  }

  discard(): void {
    this.listeners = [];
    this.news = [];
    this.next = 0;
  }

  /** Delivers all, in order, even if a listener throws or causes more. */
  deliver(): void {
    const wasDelivering = this.isDelivering;
    this.isDelivering = true;
    while (this.next < this.news.length) {
      const listener = this.listeners[this.next];
      const news = this.news[this.next++];
      if (this.next === this.news.length) this.discard();
      this.attempt(listener, news as never);
    }
    this.isDelivering = wasDelivering;
  }

  /** Runs a listener, or work that one asked for. An error waits for `finish`. */
  attempt<T>(listener: (news: T) => void, news: T): void {
    try {
      listener(news);
    } catch (error) {
      if (this.errors.length === 0) this.errors.push(error);
    }
  }

  /** At the end of a call: delivers, and throws the first error. Within a listener, it leaves that to the outer call. */
  finish(): void {
    if (this.isDelivering) return;
    this.deliver();
    if (this.errors.length > 0) throw this.errors.pop();
  }
}
