import { connect } from '../feed/index.js';
import type { ConnectOptions, Feed, FeedState, Message } from '../feed/types.js';
import { Cube, restore } from '../index.js';
import { refuseExtra } from '../input/options.js';
import { keep, type Kept } from '../store/index.js';
import type { AmendFeed, CubeInfo, FeedOptions } from './cube-types.js';
import type { Emit } from './types.js';

export interface Definition {
  cube: Record<string, unknown>;
  feed: FeedOptions | undefined;
  store: string | undefined;
  /** The names of the page's listeners. */
  listeners: { cube: string[]; feed: string[] };
}

type Held = Pick<Kept<Cube, Feed | undefined>, 'object' | 'source' | 'isWriter' | 'savedAt' | 'close'> &
  Partial<Pick<Kept<Cube>, 'save' | 'reset'>>;

/** What `restore` can change in a saved cube. Any other change makes it another cube. */
const CHANGEABLE = ['clock', 'tiers', 'retain', 'alerts'];

/** The worker's side of `openCube`. */
export class CubeHost {
  private held!: Promise<Held>;

  constructor(
    private readonly emit: Emit,
    private readonly amend: AmendFeed | undefined,
  ) {}

  async open(definition: Definition): Promise<void> {
    await (this.held = this.hold(definition));
  }

  async read(method: 'rows' | 'total' | 'alerts', ...args: []): Promise<unknown> {
    const cube: Record<typeof method, () => unknown> = (await this.held).object;
    return cube[method](...args);
  }

  async write(method: 'push' | 'pushMany' | 'advance', ...args: [never]): Promise<void> {
    (await this.held).object[method](...args);
  }

  async send(message: Message): Promise<boolean> {
    return (await this.held).source?.send(message) ?? false;
  }

  async info(): Promise<CubeInfo> {
    const { source, isWriter, savedAt } = await this.held;
    return { isWriter, savedAt, status: source?.status, counters: source && { ...source.counters } };
  }

  async reset(...extra: []): Promise<void> {
    refuseExtra(extra, 'reset()');
    const held = await this.held;
    await (held.reset ? held.reset() : held.object.clear());
  }

  async save(): Promise<void> {
    const held = await this.held;
    if (held.isWriter) await held.save?.();
  }

  async close(): Promise<void> {
    await (await this.held).close();
  }

  private async hold({ cube: options, feed, store, listeners }: Definition): Promise<Held> {
    const relays = (names: string[]) =>
      Object.fromEntries(names.map((name) => [name, (value: unknown) => this.emit(name, value)]));
    const { onError } = relays(['onError']);
    const changeable = Object.fromEntries(Object.entries(options).filter(([name]) => CHANGEABLE.includes(name)));

    const open = (saved: Uint8Array | undefined, isWriter: boolean): Cube => {
      // A follower's cube is restored over and over, and would repeat what the writer's has told.
      const heard = relays(isWriter ? listeners.cube : []);
      return saved
        ? restore<Cube>(saved, { alerts: {}, ...changeable, ...heard })
        : new Cube({ ...options, ...heard } as never);
    };
    const start = (cube: Cube, state: FeedState | undefined): Feed | undefined => {
      const position = (): unknown => connected?.position;
      const amended = this.amend?.(feed as FeedOptions, position) ?? feed;
      if (!amended) return undefined;
      const { address, ...rest } = amended;
      const all = { onError, ...relays(listeners.feed), ...rest, into: [cube], state } as ConnectOptions;
      const connected: Feed = connect(address, all);
      return connected;
    };
    if (store !== undefined) return keep(store, { open, start, onError });

    const object = open(undefined, true);
    const source = start(object, undefined);
    return { object, source, isWriter: true, savedAt: undefined, close: async () => source?.close() };
  }
}
