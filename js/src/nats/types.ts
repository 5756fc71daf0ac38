import type { CubeDrop, CubeOptions, CubeStep, Measures, RemoteQuestions } from '../cube/types.js';
import type { DefaultHistoryStat } from '../options/types.js';
import type { KeyedDrop } from '../options/types.js';
import type { HistoryGroup, StatsOption } from '../history/answers.js';
import type {
  Answer,
  Cube,
  Drawer,
  Dropped,
  Duration,
  HistoryRange,
  Key,
  KeyedHistory,
  KeyedHistoryOptions,
  KeyedStep,
  KeyedWindow,
  KeyedWindowOptions,
  MergeableStat,
  Ranked,
  Results,
  Series,
  SeriesOptions,
  Stat,
} from '../index.js';
import type { AnyKey, KeyOf } from '../input/key.js';
import type { Askable, Result } from '../stats/types.js';
import type { WindowGroup } from '../window/keyed-window.js';
import type { ReadOptions } from '../window/questions.js';
import type { ShardError } from './failures.js';

interface Named {
  /** Up to 64 ASCII letters, digits, `-` and `_`. */
  name: string;
  /** The JetStream domain, as for a hub's JetStream from a leaf node. */
  domain?: string;
  /** In place of `$JS.API`, as for another account's JetStream. */
  apiPrefix?: string;
}

type Stored<Options> = Omit<Options, 'clock' | 'onStep' | 'onDrop'> & { clock?: 'event' | 'key' };

interface Publishing extends Named {
  /** How many shards the keys are spread over. It is stored, and cannot change. */
  shards: number;
  /** How many servers keep each stream, if this creates them. Default 3 on a cluster, else 1. */
  replicas?: number;
  /** How long the streams keep events, if this creates them. It may be `Infinity`. Default: until two checkpoints have them. */
  maxAge?: Duration;
  /** The most that a shard's stream may take, and likewise its checkpoints, if this creates them. A full stream refuses events. */
  maxBytes?: number;
  /** The most bytes of events to hold that are not yet stored. Default 128 MiB. */
  maxPending?: number;
  /** `flush` and `close` reject once nothing has been stored for this long. Default `'20s'`. */
  timeout?: Duration;
}

export type PublisherOptions<
  H extends MergeableStat = DefaultHistoryStat,
  W extends Stat = Stat,
  D extends string = never,
> = Publishing &
  (
    | { history: Stored<KeyedHistoryOptions<H, D>>; window?: undefined }
    | { window: Stored<KeyedWindowOptions<W, D>>; history?: undefined }
  );

export interface CubePublisherOptions<
  M extends Measures = Measures,
  D extends string = string,
  H = unknown,
> extends Publishing {
  cube: Omit<Stored<CubeOptions<M, D, H>>, 'alerts' | 'onAlert'>;
}

interface Flushing {
  /** Resolves once all that was pushed before it is stored. */
  flush(): Promise<void>;
  /** Flushes, and leaves the connection open. */
  close(): Promise<void>;
}

/** Takes and refuses events as the class does. It is also a target for a feed. */
export interface Publisher<D extends string = never>
  extends
    Flushing,
    Pick<KeyedWindow<Stat, D>, 'push' | 'pushPair' | 'pushMany' | 'pushPairs' | 'pushRows' | 'advance'> {}

/** Likewise. */
export interface CubePublisher extends Flushing, Pick<Cube, 'push' | 'pushMany' | 'advance'> {}

interface Serving<Step, Drop> extends Named {
  /** Default: all. */
  shards?: readonly number[];
  /** The time between checkpoints. Default `'10s'`. */
  checkpoint?: Duration;
  /** Runs at least once for each step: again on each replica, and after a restart. It is tried until it succeeds, and no checkpoint passes it before. */
  onStep?: (step: Step) => unknown;
  /** Likewise. */
  onDrop?: (drop: Drop) => unknown;
  /** Hears of what is skipped, of a failed checkpoint or listener, and of a shard that stops. Default: `console.error`. */
  onError?: (error: ShardError) => unknown;
}

export type ServeOptions<S extends Stat = Stat, K = AnyKey> = Serving<KeyedStep<S, K>, KeyedDrop<K>>;
export type CubeServeOptions<M extends Measures, D extends string> = Serving<CubeStep<M, D>, CubeDrop<D>>;

/** Since the start of the shards' streams. */
export interface WorkerCounts {
  /** Taken, those in `dropped` included. */
  events: number;
  /** Events that would have passed `maxKeys`, or another limit. */
  refused: number;
  /** Messages that were foreign or damaged. */
  badMessages: number;
}

export interface ShardWorker {
  /** Those that it still serves. */
  readonly shards: number[];
  readonly counts: WorkerCounts;
  /** Stores a last checkpoint, and leaves the connection open. */
  close(): Promise<void>;
}

export interface RemoteOptions extends Named {
  /** For each question. Default `'5s'`. */
  timeout?: Duration;
}

interface Where<D extends string> {
  where?: [D] extends [never] ? never : { readonly [Name in D]?: Key | readonly Key[] };
}

interface By<D extends string, B extends D> extends Where<D> {
  by?: readonly B[];
}

type GroupKey<K, B extends string> = [B] extends [never] ? K : KeyOf<B>;

interface RemoteBase {
  /** The latest of the shards'. */
  readonly now: Promise<number>;
  /** It has `refused` once a shard has left out events for `maxKeys`, or another limit. */
  readonly dropped: Promise<Dropped & { refused?: number }>;
  /** Of all shards. */
  readonly counts: Promise<WorkerCounts>;
  /** Leaves the connection open. */
  close(): Promise<void>;
}

interface RemoteKeyed<K> extends RemoteBase {
  /** In order. */
  keys(): Promise<K[]>;
}

// A key is a type parameter wherever it goes in, so that a row with further fields can be written in its place.

export interface RemoteWindow<S extends Stat = Stat, D extends string = never, K = KeyOf<D>> extends RemoteKeyed<K> {
  get<Name extends S, Row extends K = K>(key: Row, stat: Name): Promise<Result<Name>>;
  get<Name extends Askable<S>, Row extends K = K>(
    key: Row,
    stat: Name,
    options: ReadOptions<Askable<S>> | undefined,
  ): Promise<Result<Name>>;
  read<Row extends K, A extends Askable<S> = S>(key: Row, options?: ReadOptions<A>): Promise<Results<A>>;
  readAll<A extends Askable<S> = S>(options?: ReadOptions<A> & Where<D>): Promise<Results<A>>;
  groups<A extends Askable<S> = S, B extends D = never>(
    options?: ReadOptions<A> & By<D, B>,
  ): Promise<WindowGroup<A, GroupKey<K, B>>[]>;
  top<A extends Askable<S> = S, B extends D = never>(
    stat: Exclude<NoInfer<A>, 'topK' | 'histogram'>,
    n?: number,
    options?: ReadOptions<A> & By<D, B>,
  ): Promise<Ranked<GroupKey<K, B>>[]>;
}

type Asked<S extends MergeableStat> = Askable<S> & MergeableStat;

export interface RemoteHistory<
  S extends MergeableStat = DefaultHistoryStat,
  D extends string = never,
  K = KeyOf<D>,
> extends RemoteKeyed<K> {
  query<Row extends K, A extends Asked<S> = S>(key: Row, range?: HistoryRange & StatsOption<A>): Promise<Answer<A>>;
  queryAll<A extends Asked<S> = S>(range?: HistoryRange & StatsOption<A> & Where<D>): Promise<Answer<A>>;
  series<Row extends K, A extends Asked<S> = S>(key: Row, options?: SeriesOptions & StatsOption<A>): Promise<Series<A>>;
  seriesAll<A extends Asked<S> = S>(options?: SeriesOptions & StatsOption<A> & Where<D>): Promise<Series<A>>;
  layout<Row extends K>(key: Row): Promise<Drawer<S>[]>;
  groups<A extends Asked<S> = S, B extends D = never>(
    range?: HistoryRange & StatsOption<A> & By<D, B>,
  ): Promise<HistoryGroup<A, GroupKey<K, B>>[]>;
  top<A extends Asked<S> = S, B extends D = never>(
    stat: Exclude<NoInfer<A>, 'histogram'>,
    n?: number,
    range?: HistoryRange & StatsOption<A> & By<D, B>,
  ): Promise<Ranked<GroupKey<K, B>>[]>;
}

export interface RemoteCube<M extends Measures = Measures, D extends string = string, H = unknown>
  extends RemoteBase, RemoteQuestions<M, D, H> {
  /** Of all publishers. */
  readonly absent: Promise<Record<string, number>>;
}

/** Where the class is not named, it has the members of all. */
export type Remote<T = undefined> =
  T extends KeyedHistory<infer S, infer D>
    ? RemoteHistory<S, D>
    : T extends KeyedWindow<infer S, infer D>
      ? RemoteWindow<S, D>
      : T extends Cube<infer M, infer D, infer H>
        ? RemoteCube<M, D, H>
        : RemoteHistory<MergeableStat, string, AnyKey> & RemoteWindow<Stat, string, AnyKey> & RemoteCube;
