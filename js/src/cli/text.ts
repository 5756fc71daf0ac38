// From a file or a pipe to its text.
import fs from 'node:fs';
import { addAbortSignal, pipeline, type Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { Failure, reasonOf } from './failure.js';

export const STANDARD_INPUT = '-';
const CHUNK = 65_536;
const POLL_PERIOD = 200;

export interface TextOptions {
  encoding?: string;
  follow?: boolean;
  /** Ends the text early, with no error. */
  signal: AbortSignal;
  onBytes?: (count: number) => void;
}

type Chunks = AsyncIterable<Buffer>;

export const nameOf = (source: string): string => (source === STANDARD_INPUT ? 'The input' : source);

/**
 * To follow it is as `tail -F`: to wait for more, and start again on a file that was emptied or replaced. An empty chunk
 * marks the place.
 */
async function* fileChunks(file: string, { follow, signal }: TextOptions): Chunks {
  do {
    const descriptor = fs.openSync(file, 'r');
    try {
      const { ino } = fs.fstatSync(descriptor);
      for (let position = 0, isCurrent = follow; ;) {
        // Reading on this thread is quicker than handing each chunk over, but signals and timers need their turn.
        await nextTurn();
        signal.throwIfAborted();
        const buffer = Buffer.allocUnsafe(CHUNK);
        const length = fs.readSync(descriptor, buffer, 0, CHUNK, position);
        position += length;
        if (length > 0) yield buffer.subarray(0, length);
        else if (!isCurrent) break;
        else {
          await sleep(POLL_PERIOD, undefined, { signal });
          const now = fs.statSync(file, { throwIfNoEntry: false });
          isCurrent = !now || (now.ino === ino && now.size >= position);
        }
      }
    } finally {
      fs.closeSync(descriptor);
    }
    if (follow) yield Buffer.alloc(0);
  } while (follow);
}

function chunksOf(source: string, options: TextOptions): Chunks {
  if (source !== STANDARD_INPUT && fs.statSync(source).isFile()) return fileChunks(source, options);
  return addAbortSignal<Readable>(
    options.signal,
    source === STANDARD_INPUT ? process.stdin : fs.createReadStream(source),
  );
}

async function* bytesOf(source: string, options: TextOptions): Chunks {
  let start: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunksOf(source, options)) {
    options.onBytes?.(chunk.length);
    if (!start) yield chunk;
    // The first chunk must show whether there is a gzip header or a byte-order mark.
    else if ((start = Buffer.concat([start, chunk])).length > 1) {
      yield start;
      start = undefined;
    }
  }
  if (start) yield start;
}

async function* unzipped(chunks: Chunks): Chunks {
  const iterator = chunks[Symbol.asyncIterator]();
  const first = (await iterator.next()).value as Buffer;
  async function* all(): Chunks {
    yield first;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  // An error in the pipeline ends its last stream, and so reaches the caller.
  yield* first[0] === 0x1f && first[1] === 0x8b ? pipeline(all(), createGunzip({ chunkSize: CHUNK }), () => {}) : all();
}

function notText(source: string, encoding: string): Failure {
  const advice = 'Set --encoding, such as windows-1252 or utf-16le; or save it as CSV UTF-8.';
  return new Failure(`${nameOf(source)} is not ${encoding.toUpperCase()} text. ${advice}`);
}

/** In pieces that may end anywhere. Every line ends with `\n` alone. */
export async function* textOf(source: string, options: TextOptions): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let lastCharacter = '\n';
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder?.decode(bytes, { stream: bytes !== undefined }) ?? '';
    } catch {
      throw notText(source, decoder?.encoding ?? '');
    }
  };
  try {
    for await (const bytes of unzipped(bytesOf(source, options))) {
      // One bad byte must not end a live stream.
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? options.encoding ?? 'utf-8', { fatal: !options.follow });
      // An old file's last line must not run into the new one's first.
      let text = bytes.length === 0 && lastCharacter !== '\n' ? '\n' : decode(bytes);
      if (text === '') continue;
      const followsReturn = lastCharacter === '\r';
      lastCharacter = text[text.length - 1];
      if (followsReturn && text[0] === '\n') text = text.slice(1);
      yield text.includes('\r') ? text.replaceAll(/\r\n?/g, '\n') : text;
    }
    decode();
  } catch (error) {
    if (options.signal.aborted) return;
    throw error instanceof Failure ? error : new Failure(`Cannot read ${source}: ${reasonOf(error)}.`);
  }
}

/** An accent may be part of its letter or, as macOS writes it, apart. Both must be one key. */
export function composed(text: string): string {
  return /[^\0-\u02ff]/.test(text) ? text.normalize() : text;
}
