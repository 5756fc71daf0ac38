import { rangeError, type WindrowError } from '../errors.js';
import { crc32 } from '../snapshot/crc32.js';

// A frame is all that windrow sends or stores through NATS: a mark with the format's version, a CRC-32 of the rest, the
// length of a header, that header as JSON, and a body of bytes. Numbers are little-endian.
const MARK = 0x314e5257;
const PREFIX_BYTES = 12;

/** Starts the text that stands for a value which JSON would change. A letter then says of what kind. */
const ESCAPE = '\0';

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Is read back as an array. Each element is made ready as it is added, while it is still in the processor's cache. */
export class LongList {
  readonly escaped: unknown[] = [];

  add(value: unknown): void {
    this.escaped.push(escaped(value));
  }
}

function escaped(value: unknown): unknown {
  if (typeof value === 'number') {
    if (Object.is(value, -0)) return `${ESCAPE}n-0`;
    return Number.isFinite(value) ? value : `${ESCAPE}n${value}`;
  }
  if (typeof value === 'string') return value[0] === ESCAPE ? `${ESCAPE}s${value}` : value;
  if (typeof value === 'bigint') return `${ESCAPE}b${value}`;
  if (value === undefined) return `${ESCAPE}u`;
  if (!isRecord(value)) return value;
  if (value instanceof LongList) return value.escaped;
  if (Array.isArray(value)) return value.map(escaped);
  if (Object.prototype.toString.call(value) === '[object Date]') return `${ESCAPE}d${Number(value)}`;
  const copy: Record<string, unknown> = {};
  for (const name of Object.keys(value)) copy[name] = escaped(value[name]);
  return copy;
}

/** In place. */
function unescaped(value: unknown): unknown {
  if (Array.isArray(value)) for (let i = 0; i < value.length; i++) value[i] = unescaped(value[i]);
  else if (isRecord(value)) for (const name of Object.keys(value)) value[name] = unescaped(value[name]);
  if (typeof value !== 'string' || value[0] !== ESCAPE) return value;
  const [kind, text] = [value[1], value.slice(2)];
  if (kind === 'n') return Number(text);
  if (kind === 'b') return BigInt(text);
  if (kind === 'd') return new Date(Number(text));
  return kind === 's' ? text : undefined;
}

export function encode(value: unknown): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(escaped(value)));
}

function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function joined(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function pack(header: unknown, body: readonly ArrayBufferView[] = []): Uint8Array {
  const text = encode(header);
  const frame = joined([new Uint8Array(PREFIX_BYTES), text, ...body.map(bytesOf)]);
  const view = new DataView(frame.buffer);
  view.setUint32(0, MARK, true);
  view.setUint32(8, text.length, true);
  view.setUint32(4, crc32(frame.subarray(8)), true);
  return frame;
}

export function badMessage(reason: string): WindrowError {
  return rangeError('WINDROW_INVALID_FRAME', reason);
}

export interface Frame<Header> {
  header: Header;
  body: Uint8Array;
}

export function unpack<Header extends object>(frame: Uint8Array): Frame<Header> {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  if (frame.length < PREFIX_BYTES || view.getUint32(0, true) !== MARK) {
    throw badMessage('It was not written by windrow, or by a release that this one can read.');
  }
  if (view.getUint32(4, true) !== crc32(frame.subarray(8))) throw badMessage('Its checksum does not match.');
  const end = PREFIX_BYTES + view.getUint32(8, true);
  try {
    const header = unescaped(JSON.parse(new TextDecoder().decode(frame.subarray(PREFIX_BYTES, end))));
    if (isRecord(header)) return { header: header as Header, body: frame.subarray(end) };
  } catch {
    // Reported as any other header that is no object.
  }
  throw badMessage('Its header cannot be read.');
}

/** What fits in one message of this connection, with room for its headers. No server's default is lower than 1 MiB. */
export function payloadRoom(maxPayload = 2 ** 20): number {
  return Math.min(maxPayload, 2 ** 20) - 512;
}
