import { rangeError, show, typeError } from '../errors.js';
import { parseDuration } from '../input/duration.js';
import { checkOptions, type Options } from '../input/options.js';
import { asBytes, tagOf } from './bytes.js';
import { isPromise, watchPromise } from './callbacks.js';

export const SOCKET_OPTIONS = [
  'subscribe',
  'ping',
  'idleTimeout',
  'connectTimeout',
  'backoff',
  'protocols',
  'headers',
  'onRawFrame',
  'onMessage',
  'onStatus',
];

export type Wire = string | Uint8Array | Blob;

export type Later<T> = T | PromiseLike<T>;

export interface SocketOptions {
  address: () => Promise<string>;
  subscriptions: () => Later<Wire[]>;
  ping: { messages: () => Later<Wire[]>; every: number } | undefined;
  idleTimeout: number | undefined;
  connectTimeout: number;
  backoff: { min: number; max: number };
  protocols: string[] | undefined;
  headers: Record<string, string> | undefined;
}

/** A timer set for longer fires at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;
const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

function parseDelay(input: unknown, name: string): number {
  const delay = parseDuration(input, name);
  if (delay <= LONGEST_TIMER) return delay;
  throw rangeError('WINDROW_LIMIT', `${name} must be at most 24 days; got ${show(input)}.`);
}

/** Error messages leave out the query and the password, where tokens go. */
function parseAddress(input: unknown): string {
  const text = typeof input === 'string' ? input : (input as Partial<URL> | null | undefined)?.href;
  let url: URL | undefined;
  try {
    url = new URL(text ?? '', text?.startsWith('/') ? globalThis.location?.href : undefined);
  } catch {
    // Reported below, with the other bad addresses.
  }
  if (url && /^(ws|http)s?:$/.test(url.protocol)) {
    url.hash = '';
    return url.href.replace(/^http/, 'ws');
  }
  const shown = show(text?.replace(/\?.*/s, '').replace(/[^/]*@/, '') ?? input);
  throw typeError('WINDROW_INVALID_ARGUMENT', `A feed's address is like 'wss://example.com/trades'; got ${shown}.`);
}

function isBlob(input: unknown): input is Blob {
  const tag = tagOf(input);
  return tag === 'Blob' || tag === 'File';
}

export function toWire(message: unknown, name: string): Wire {
  if (typeof message === 'string' || isBlob(message)) return message;
  if (isPromise(message)) throw typeError('WINDROW_INVALID_ARGUMENT', `${name} cannot be a Promise. Await it first.`);
  let cause = show(message);
  try {
    const wire = asBytes(message) ?? (JSON.stringify(message ?? undefined) as string | undefined);
    if (wire !== undefined) return wire;
  } catch (error) {
    cause = `${cause} (${(error as Error).message})`;
  }
  throw typeError('WINDROW_INVALID_OPTION', `${name} must be text, bytes or something JSON can hold; got ${cause}.`);
}

/** Waits only if a message is a promise or a Blob. `listOf` gives the messages that an answer stands for. */
function toWires(input: unknown, name: string, listOf: (input: unknown) => unknown[]): Later<Wire[]> {
  if (isPromise(input)) return Promise.resolve(input).then((given) => toWires(given, name, listOf));
  const messages = listOf(input);
  if (!messages.some((message) => isPromise(message) || isBlob(message))) {
    return messages.map((message) => toWire(message, name));
  }
  return Promise.all(
    messages.map(async (pending) => {
      const message: unknown = await pending;
      return toWire(isBlob(message) ? await message.arrayBuffer() : message, name);
    }),
  );
}

/** A function is called at each use. Anything else is checked now. */
function eachTime<T>(input: unknown, parse: (input: unknown) => T): () => T {
  if (typeof input === 'function') return () => parse((input as () => unknown)());
  // A rejection is reported when the message is needed.
  watchPromise(parse(input), () => {});
  return () => parse(input);
}

function parseSubscriptions(input: unknown): Later<Wire[]> {
  return toWires(input, 'subscribe', (given) => (given === undefined ? [] : [given].flat()));
}

function parsePing(input: unknown): SocketOptions['ping'] {
  const { message, every } = checkOptions(input, ['message', 'every'], 'ping');
  const messages = eachTime(message, (made) => toWires(made, 'ping.message', (given) => [given]));
  return { messages, every: parseDelay(every, 'ping.every') };
}

function parseBackoff(input: unknown): SocketOptions['backoff'] {
  const options = checkOptions(input, ['min', 'max'], 'backoff');
  const given = options.max === undefined ? undefined : parseDelay(options.max, 'backoff.max');
  const min = parseDelay(options.min ?? Math.min(250, given ?? Infinity), 'backoff.min');
  const max = given ?? Math.max(min, 30_000);
  if (min <= max) return { min, max };
  throw rangeError('WINDROW_INVALID_OPTION', `backoff.min (${min} ms) must not be above backoff.max (${max} ms).`);
}

function parseProtocols(input: unknown): string[] {
  const names: unknown[] = Array.isArray(input) ? input : [input];
  if (names.every((name) => typeof name === 'string' && HTTP_TOKEN.test(name))) return [...new Set(names as string[])];
  throw typeError('WINDROW_INVALID_OPTION', `protocols must be a name like 'mqtt', or a list; got ${show(input)}.`);
}

function parseHeaders(input: unknown): Record<string, string> {
  const plain = Object.prototype.toString.call(input) === '[object Object]';
  if (!plain || !Object.values(input as object).every((value) => typeof value === 'string')) {
    throw typeError('WINDROW_INVALID_OPTION', "headers must be a plain object of text, like { authorization: '...' }.");
  }
  const headers = { ...(input as Record<string, string>) };
  // The messages leave out the values, where tokens go.
  for (const [name, value] of Object.entries(headers)) {
    if (!HTTP_TOKEN.test(name)) {
      throw typeError(
        'WINDROW_INVALID_OPTION',
        `A header cannot be named ${show(name.replace(/([:\s]).+/s, '$1...'))}.`,
      );
    }
    if (!HEADER_VALUE.test(value)) {
      throw typeError(
        'WINDROW_INVALID_OPTION',
        `The header ${show(name)} has a line break, a control character or text beyond Latin-1, which HTTP cannot send.`,
      );
    }
  }
  return headers;
}

export function parseSocketOptions(address: unknown, options: Options): SocketOptions {
  const { subscribe, ping, idleTimeout, connectTimeout = 10_000, backoff = {}, protocols, headers } = options;
  const find = typeof address === 'function' ? (address as () => unknown) : eachTime(address, parseAddress);
  return {
    address: async () => parseAddress(await find()),
    subscriptions: eachTime(subscribe, parseSubscriptions),
    ping: ping === undefined ? undefined : parsePing(ping),
    idleTimeout: idleTimeout === undefined ? undefined : parseDelay(idleTimeout, 'idleTimeout'),
    connectTimeout: parseDelay(connectTimeout, 'connectTimeout'),
    backoff: parseBackoff(backoff),
    protocols: protocols === undefined ? undefined : parseProtocols(protocols),
    headers: headers === undefined ? undefined : parseHeaders(headers),
  };
}
