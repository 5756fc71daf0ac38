import type { Duration } from '../input/duration.js';
import type { TimeUnit } from '../input/time.js';

type JsonObject = Record<string, unknown>;

/** A path such as `'data.price'` or `"hosts['shop.example'].sent"`, or a function that picks the field out. */
export type Field<Source = JsonObject> = string | ((source: Source) => unknown);

/** Any cube, window or history, or another object with a `push(value, time)` of its own. */
export interface Target {
  push(...args: never[]): unknown;
}

export interface Mapping<Row = JsonObject, Frame = JsonObject> {
  /**
   * For keyed targets. It also scopes `id`. With `dimensions` it is a field for each of them, or the field of an object
   * that has them; by default the record has them.
   */
  key?: Field<Row> | Readonly<Record<string, Field<Row>>>;
  /** Without it, each record counts as 1. */
  value?: Field<Row>;
  /** For the statistics of pairs. */
  y?: Field<Row>;
  /** A record is skipped unless this formula, such as `"type == 'trade'"`, or this function holds for it. */
  filter?: string | ((record: Row, frame: Frame) => unknown);
}

/** A target with its own mapping. Its fields replace the feed's, and its `filter` applies after the feed's. */
export interface MappedTarget<Row = JsonObject, Frame = JsonObject> extends Mapping<Row, Frame> {
  target: Target;
}

/** With `'late'` and `'ahead'`, a target dropped an event that it had taken. */
export type SkipReason = 'no-records' | 'filtered' | 'no-value' | 'duplicate' | 'late' | 'ahead';

/** What an error with the code `WINDROW_CONNECTION` may also have. */
export interface ConnectionDetails {
  /** With which the server closed the socket. */
  closeCode?: number;
  closeReason?: string;
  /** The HTTP status of a refused handshake. Node.js only: browsers hide it. */
  status?: number;
  /** Milliseconds that the server asked the feed to wait, by `Retry-After`. Node.js only. */
  retryAfter?: number;
}

/** What an error about a frame may also have. */
export interface ReadingDetails {
  /** Of a frame of JSON text, from 1: where the bad record starts, or where the text goes wrong. */
  line?: number;
  /** The bad record's number in its frame, from 1. */
  record?: number;
  /** The path that has found nothing. */
  path?: string;
}

/** The ids that are remembered for one key, in two generations. */
export interface SavedIds {
  key: (string | number | boolean | null)[];
  previous: (string | number)[];
  current: (string | number)[];
}

/** Plain data, to be stored with the snapshots of the feed's targets. */
export interface FeedState {
  ids: SavedIds[];
  position?: unknown;
}

export interface IngesterOptions<Row = JsonObject, Frame = JsonObject> extends Mapping<Row, Frame> {
  into: Target | MappedTarget<Row, Frame> | readonly (Target | MappedTarget<Row, Frame>)[];
  /** Where a frame keeps its record or array of records. By default the frame is the record. */
  records?: Field<Frame>;
  /** Without it, events are stamped as they arrive. */
  time?: Field<Row>;
  /** Overrides each target's own `timeUnit`. */
  timeUnit?: TimeUnit;
  /** A record whose id was seen lately under the same key is skipped. */
  id?: Field<Row>;
  /** How many of the latest ids are sure to be remembered (100,000). */
  maxIds?: number;
  /** The field that says how far the feed has come, such as a cursor. Its latest value is the feed's `position`. */
  position?: Field<Row>;
  /** Carries on from what `state()` gave. */
  state?: FeedState;
  /** A larger frame is invalid, and is not parsed (16 MiB). */
  maxFrameBytes?: number;
  /** Replaces the JSON reader. It gets text as text and bytes as bytes. */
  parse?(data: string | Uint8Array): unknown;
  /** `source` is the record or frame that could not be read, if there is one. */
  onError?: (error: Error & { code?: string } & ConnectionDetails & ReadingDetails, source?: unknown) => void;
  /** It also hears of each event that a target drops, and then `target` says which. */
  onSkip?: (reason: SkipReason, source: unknown, target?: Target) => void;
}

export interface Counters {
  readonly frames: number;
  /** Records that at least one target took. */
  readonly events: number;
  readonly skipped: number;
  /** Frames that could not be read, and records that at least one target could not. */
  readonly invalid: number;
  /** Times the socket opened again. */
  readonly reconnects: number;
}

/** What became of the records that passed the feed's `filter`, in one target. */
export interface TargetCounters {
  readonly events: number;
  readonly invalid: number;
  /** Events in which `id` found nothing. */
  readonly withoutId: number;
  /** Those that are late or ahead are in `events` too. */
  readonly skipped: Readonly<Record<Exclude<SkipReason, 'no-records'>, number>>;
}

/** What a feed and an ingester both tell of themselves. */
export interface Progress {
  readonly counters: Counters;
  /** The counts so far, for each entry of `into`. */
  countersByTarget(): TargetCounters[];
  /** The paths that have found nothing so far, and the fields that the first records had instead. */
  unmatched(): { paths: string[]; fields: string[] };
  /** What the option `position` found in the last record that had it. */
  readonly position: unknown;
  /** The remembered ids and the position. Take it with the targets' snapshots, between frames. */
  state(): FeedState;
}

/** Takes one frame: text, bytes or a parsed object. Its events are in the targets when the call returns. */
export interface Ingester extends Progress {
  (frame: unknown): void;
}

/** Text and bytes are sent as they are, and anything else as JSON. */
export type Message = string | number | object;

export type FeedStatus = 'connecting' | 'open' | 'reconnecting' | 'closed';

/** A function is asked again at each attempt, for a fresh token or cursor. */
export type Address = Href | (() => Href | Promise<Href>);

/** Text or a `URL`, in words that need neither the DOM's types nor Node's. */
type Href = string | { readonly href: string };

export interface ConnectOptions<Row = JsonObject, Frame = JsonObject> extends IngesterOptions<Row, Frame> {
  /** Sent each time the socket opens: a message, a list of them, or a function, plain or async, that gives either. */
  subscribe?: Message | readonly Message[] | (() => Message | readonly Message[]);
  /** A keep-alive for servers that want one. `message` may be a function, plain or async, that gives it. */
  ping?: { message: Message | (() => Message); every: Duration };
  /** Reconnects when no frame has come for this long. Off by default. */
  idleTimeout?: Duration;
  /** Gives up an attempt that has not found its address, opened and subscribed in this time (10 s). */
  connectTimeout?: Duration;
  /** The wait between attempts doubles from `min` (250 ms) to `max` (30 s), less up to a quarter at random. */
  backoff?: { min?: Duration; max?: Duration };
  protocols?: string | readonly string[];
  /** Sent with the handshake. Node.js, Deno and Bun only: browsers allow none. */
  headers?: Readonly<Record<string, string>>;
  /** Sees each frame as it came, before it is parsed. */
  onRawFrame?: (data: string | Uint8Array) => void;
  /** Sees each parsed frame before its records are read. */
  onMessage?: (frame: Frame, send: (message: Message) => boolean) => void;
  onStatus?: (status: FeedStatus) => void;
}

export interface Feed extends Progress {
  readonly status: FeedStatus;
  /** False, with nothing sent or queued, unless the socket is open. */
  send(message: Message): boolean;
  /** For good. No frame is read afterwards, and once what `send` accepted is out, nothing keeps the process alive. */
  close(): void;
}
