import type {
  AlertStatus,
  ChosenMeasures,
  CubeOptions,
  CubeQuestion,
  CubeRow,
  Measures,
  RemoteQuestions,
} from '../cube/types.js';
import type { Address, ConnectOptions, Counters, FeedStatus, Message } from '../feed/types.js';
import type { Time } from '../input/time.js';
import type { WatchOptions } from './types.js';

/** The options of `connect`, and its address. */
export type FeedOptions = Omit<ConnectOptions, 'into' | 'state'> & { address: Address };

/** Adds functions, which cannot be sent from the page. `position` gives the feed's own. */
export type AmendFeed = (feed: FeedOptions, position: () => unknown) => FeedOptions;

export interface OpenCubeOptions<M extends Measures, D extends string, H> {
  /** Its listeners are called on the page. It can have no other functions. */
  cube: CubeOptions<M, D, H>;
  /** Likewise for `onStatus`. */
  feed?: Omit<FeedOptions, 'onError' | 'onSkip' | 'onMessage' | 'onRawFrame' | 'parse'>;
  /** The name to keep the cube saved under. */
  store?: string;
  /** Hears of the feed's and the store's errors, and of the worker's death. By default, `console.error`. */
  onError?(error: Error & { code?: string }): void;
}

export interface CubeInfo {
  /** False while another tab or process has the feed, and this one shows what that saves. */
  isWriter: boolean;
  savedAt: number | undefined;
  /** The feed's, if it runs here. */
  status: FeedStatus | undefined;
  counters: Counters | undefined;
}

/** A cube in a worker. */
export interface RemoteCube<
  M extends Measures = Measures,
  D extends string = string,
  H = never,
> extends RemoteQuestions<M, D, H> {
  alerts(): Promise<AlertStatus<D>[]>;
  /** Tells the listener of the question's rows, at first and whenever they change. It gives a function that stops. */
  subscribe<const By extends D = D, const Chosen extends ChosenMeasures<M> = M>(
    question: CubeQuestion<M, D, H, By, Chosen> | undefined,
    listener: (rows: CubeRow<M, By, H, Chosen>[]) => void,
    options?: WatchOptions,
  ): () => void;
  push(row: object): Promise<void>;
  pushMany(rows: readonly object[]): Promise<void>;
  advance(time: Time): Promise<void>;
  /** To the feed's server. False, with nothing sent, unless the socket is open. */
  send(message: Message): Promise<boolean>;
  info(): Promise<CubeInfo>;
  /** Saves now, if this is the writer of a `store`. */
  save(): Promise<void>;
  /** Empties the cube, and what is saved of it. */
  reset(): Promise<void>;
  /** Closes the feed, saves, and ends the worker. */
  dispose(): Promise<void>;
}
