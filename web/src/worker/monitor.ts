import { connect, ingester, type ConnectOptions, type Feed, type FeedState, type Ingester } from 'windrow/feed';
import { keep, type Kept } from 'windrow/store';
import type { Emit } from 'windrow/worker';
import { BACKFILL } from '../../shop/orders.mjs';
import type { OwnFeed } from '../feeds/form';
import { storeName } from '../feeds/saved-feeds';
import type { LiveChoice, LiveView, PastChoice, PastView, ShopCommand, WireView } from '../protocol';
import { ownSource } from '../sources/own';
import { shopSource } from '../sources/shop';
import type { Row, Source } from '../sources/source';
import { syntheticPast } from '../sources/synthetic-past';
import { Live } from '../views/live';
import { inFormWords, Measures } from '../views/measures';
import { Past, type SavedPast } from '../views/past';
import { pastView } from '../views/past-view';
import { Wire } from '../views/wire';
import { migrate } from './migration';

/** How long a step waits for the events that are still on their way, where the feed does not tell. */
const GRACE = 100;
/** After an outage, the tab that writes has this long to be back too. */
const HEAD_START = 2000;

/**
 * One feed, and the cubes that it fills. Every tab has its own socket and live cubes. The saved history has a reader
 * of its own, which comes and goes with the right to write it.
 */
export class Monitor {
  private readonly wire = new Wire();
  private source!: Source;
  private live!: Live;
  private measures: Measures | undefined;
  private kept!: Kept<Past, Ingester>;
  private feed: Feed | undefined;
  private unsaved: Row[] = [];
  /** The records that have been given to the cubes. */
  private offered = 0;
  private openedAt = 0;
  private eventsShown: number | undefined;
  /** Why a view cannot be made, as when a formula has a misspelt field. */
  private readonly problems: Record<string, string> = {};

  constructor(private readonly emit: Emit) {}

  migrate(): Promise<void> {
    return migrate(this.notify);
  }

  /** With no form, it is the shop. It throws if the form is wrong. */
  prepare(form?: OwnFeed): void {
    const source = (this.source = form ? ownSource(form, this.wire) : shopSource(this.wire, this.notify));
    this.live = new Live(source);
    try {
      this.measures = source.measuring && new Measures(source, source.measuring);
    } catch (error) {
      throw new Error(inFormWords((error as Error).message), { cause: error });
    }
  }

  /** With no address, it only shows what was saved. */
  async start(id: string, address: string): Promise<void> {
    const { source, wire, live, measures } = this;
    this.kept = await keep(storeName(id), {
      open: (saved: SavedPast | undefined) => (saved ? Past.restore(saved) : this.newPast()),
      start: (past, state: FeedState | undefined) => this.startWriting(past, state),
      onError: ({ message, cause }) => {
        // That another tab has taken over is no failure, and the page shows it.
        if (!cause) return;
        const what = /does not open/.test(message)
          ? 'The saved history is damaged, so a new one was started.'
          : 'History cannot be saved in this browser, so it lasts only while this page is open.';
        this.notify(`${what} ${(cause as Error).message}`);
      },
    });
    if (!address) return;
    await this.takeOverIfUnheard();
    let declined: unknown;
    const { onSkip, onError } = this.listeners('the live charts');
    this.feed = connect(address, {
      ...source.options,
      into: measures ? [live.cube, measures.cube] : [live.cube],
      filter: (record, frame) => {
        const reason = source.accept(record, frame);
        if (!reason) return this.saveSoon(record);
        declined = record;
        wire.skipped(reason);
      },
      onSkip: (reason, record, target) => {
        if (target ? target === live.cube : record !== declined) onSkip(reason);
      },
      onError,
      onRawFrame: (frame) => (wire.lastFrame = frame),
      onStatus: (status) => {
        this.openedAt = Date.now();
        this.kept.object.track();
        this.emit('onStatus', status);
      },
    });
  }

  /** Of one moment, so that the figures and the counts of what was left out agree. */
  presentView(choice: LiveChoice): { live: LiveView | null; wire: WireView } {
    return { live: this.liveView(choice), wire: this.wireView() };
  }

  wireView(): WireView {
    const { source, live, measures, feed } = this;
    const { hints = [], fields = [] } = source.advice?.() ?? {};
    const absent = Object.entries({ ...live.cube.absent, ...measures?.cube.absent })
      .filter(([field, count]) => !source.view.isShop && !field.includes('$') && count > 0 && count >= this.offered)
      .map(([field]) => `A formula reads “${field}”, which no record so far has.`);
    const problems = new Set(Object.values(this.problems).filter(Boolean));
    return {
      ...this.wire.view(feed),
      source: source.view,
      fields,
      hints: [...hints, ...(problems.size ? problems : absent)],
    };
  }

  liveView(choice: LiveChoice): LiveView | null {
    const { source, live, measures, feed } = this;
    const complete = source.completeUntil?.();
    const beforeAnyEvent = Date.now() - (source.view.isShop ? BACKFILL : 0);
    const until = complete ?? (live.cube.now > -Infinity ? live.cube.now - GRACE : beforeAnyEvent);
    const state = { status: feed?.status ?? 'closed', reconnects: feed?.counters.reconnects ?? 0 };
    return this.attempt('live', () => ({
      source: source.view,
      ...live.view(choice, until),
      measures: this.attempt('measures', () => measures?.view(choice, until) ?? null),
      sums: source.sums ? { ...source.sums.view(complete), ...state } : null,
    }));
  }

  async pastView(choice: PastChoice): Promise<PastView | null> {
    const { kept } = this;
    if (this.feed?.status === 'open' && (kept.savedAt ?? 0) > this.openedAt + HEAD_START)
      await this.takeOverIfUnheard();
    const view = this.attempt('past', () => pastView(kept.object, choice, this.live.recentRate()));
    // It is shown only once it is saved, so that a reload never takes back what was shown. The store tells of failure.
    if (view && kept.isWriter && view.size.events !== this.eventsShown) await kept.save().catch(() => {});
    this.eventsShown = view?.size.events;
    return view && { ...view, source: this.source.view, savedAt: kept.savedAt ?? null, isFollower: !kept.isWriter };
  }

  obey(command: ShopCommand): void {
    const message = this.source.obey?.(command);
    if (message) this.feed?.send(message);
  }

  reset(): Promise<void> {
    return this.kept.reset();
  }

  async save(): Promise<void> {
    if (this.kept.isWriter) await this.kept.save();
  }

  async close(): Promise<void> {
    this.feed?.close();
    await this.kept?.close();
  }

  private readonly notify = (text: string): void => this.emit('onNotice', text);

  /** The tab that writes may only be showing what was saved, or have a token that has run out. */
  private async takeOverIfUnheard(): Promise<void> {
    if (!this.kept.object.notes.isHeard) await this.kept.takeOver();
  }

  private newPast(): Past {
    const { source } = this;
    const past = Past.create(source.shape);
    if (!source.view.isShop) return past;
    const until = source.completeUntil?.() ?? Date.now() - BACKFILL;
    past.cube.pushMany(syntheticPast(until));
    past.notes.syntheticUntil = past.notes.heardUntil = until;
    return past;
  }

  private startWriting(past: Past, state: FeedState | undefined): Ingester {
    const { source } = this;
    const { id, key } = source.options;
    source.join(past.notes, past.keys());
    past.track = () => source.track(past.notes, this.feed?.status === 'open');
    past.track();
    return ingester({ into: [past.cube], id, key, state, ...this.listeners('the history') });
  }

  /** A frame's records go in together, before anything else can run. */
  private saveSoon(record: Row): true {
    this.offered++;
    if (this.source.isWorthSaving?.(record) === false || this.unsaved.push(record) > 1) return true;
    queueMicrotask(() => {
      const records = this.unsaved;
      this.unsaved = [];
      this.kept.source?.(records);
    });
    return true;
  }

  private listeners(reader: Parameters<Wire['failed']>[2]) {
    const { wire, source } = this;
    return {
      onSkip: (reason) => wire.skipped(reason, reader),
      onError: (error, record) =>
        wire.failed(error, inFormWords(source.explain?.(error.message, record) ?? error.message), reader),
    } satisfies Partial<ConnectOptions>;
  }

  private attempt<View>(name: string, make: () => View): View | null {
    this.problems[name] = '';
    try {
      return make();
    } catch (error) {
      this.problems[name] = inFormWords((error as Error).message);
      return null;
    }
  }
}
