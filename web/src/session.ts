import type { FeedStatus } from 'windrow/feed';
import { remote, type Remote } from 'windrow/worker';
import type { OwnFeed } from './feeds/form';
import type { LiveChoice, LiveView, PastChoice, PastView, ShopCommand, WireView } from './protocol';
import type { Monitor } from './worker/monitor';

export interface Audience {
  onStatus(status: FeedStatus): void;
  onNotice(text: string): void;
  onWire(view: WireView): void;
  onLive(view: LiveView): void;
  onPast(view: PastView): void;
}

/** One feed's worker, and the page's subscriptions to it. */
export class Session {
  readonly monitor: Remote<Monitor>;
  private readonly worker = new Worker(new URL('./worker/main.ts', import.meta.url), { type: 'module' });
  private readonly watches = new Map<string, { choice: string; stop(): void }>();

  constructor(private readonly audience: Audience) {
    this.monitor = remote<Monitor>(this.worker, {
      onStatus: (status: FeedStatus) => this.watches.size > 0 && audience.onStatus(status),
      onNotice: audience.onNotice,
      onError(error) {
        audience.onStatus('closed');
        audience.onNotice(`${error.message} Reload the page to try again.`);
      },
    });
  }

  /** It rejects if the form is wrong. With none, it is the shop. */
  prepare(form?: OwnFeed): Promise<void> {
    return this.monitor.call('prepare', form);
  }

  /** Subscribes to the views, and again to those whose choice has changed. */
  watch({ where, by, window, span, range }: LiveChoice & PastChoice): void {
    const { monitor, audience } = this;
    const [live, past] = [
      { where, by, window },
      { where, span, range },
    ];
    this.renew('live', live, () =>
      monitor.watch('presentView', [live], (view) => {
        audience.onWire(view.wire);
        if (view.live) audience.onLive(view.live);
      }),
    );
    this.renew('past', past, () =>
      monitor.watch('pastView', [past], (view) => view && audience.onPast(view), { every: '1s' }),
    );
  }

  obey(command: ShopCommand): void {
    // A worker that has died has been reported.
    this.monitor.call('obey', command).catch(() => {});
  }

  close(): Promise<void> {
    for (const { stop } of this.watches.values()) stop();
    this.watches.clear();
    return this.monitor.close();
  }

  /** At once, with no last save. */
  terminate(): void {
    this.worker.terminate();
  }

  private renew(name: string, chosen: unknown, subscribe: () => () => void): void {
    const [choice, before] = [JSON.stringify(chosen), this.watches.get(name)];
    if (choice === before?.choice) return;
    before?.stop();
    this.watches.set(name, { choice, stop: subscribe() });
  }
}
