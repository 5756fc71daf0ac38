import { join } from '../bridge/module.js';
import { rangeError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { crc32 } from './crc32.js';

// docs/snapshots.md describes the format.
const MAGIC = 0x574f5257;
const VERSION = 3;
const PREFIX_BYTES = 12;
const CHECKSUM_BYTES = 4;

export function damaged(reason: string): Error {
  return rangeError('WINDROW_BAD_SNAPSHOT', `The snapshot is damaged: ${reason}`);
}

export function checkSize(bytes: number): void {
  if (bytes <= LIMITS.snapshotBytes) return;
  throw rangeError('WINDROW_LIMIT', `A snapshot has at most ${LIMITS.snapshotBytes} bytes; this one has ${bytes}.`);
}

// The header is escaped to ASCII: that keeps lone surrogates in keys, and needs no TextEncoder, which jsdom lacks.
function encodeHeader(header: object): Uint8Array {
  const tagged = (_: string, value: unknown): unknown =>
    typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0))
      ? { number: value === 0 ? '-0' : String(value) }
      : value;
  const text = JSON.stringify(header, tagged).replace(
    /[\u007f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function decodeHeader(bytes: Uint8Array): unknown {
  const untagged = (_: string, value: unknown): unknown => {
    const text = (value as { number?: unknown } | null)?.number;
    // A cube may have a measure or a dimension of that name.
    const isTag = typeof text === 'string' && /^(-0|NaN|-?Infinity)$/.test(text);
    return isTag ? Number(text) : value;
  };
  try {
    let text = '';
    for (let i = 0; i < bytes.length; i += 4096) {
      text += String.fromCharCode.apply(null, bytes.subarray(i, i + 4096) as unknown as number[]);
    }
    return JSON.parse(text, untagged);
  } catch {
    throw damaged('its header is not JSON.');
  }
}

export function seal(header: object, state: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  let headerBytes: Uint8Array;
  try {
    headerBytes = encodeHeader(header);
  } catch {
    throw rangeError('WINDROW_LIMIT', 'The keys and items are more text than a snapshot can hold.');
  }
  const pieces = [new Uint8Array(PREFIX_BYTES), headerBytes, ...state, new Uint8Array(CHECKSUM_BYTES)];
  checkSize(pieces.reduce((total, piece) => total + piece.length, 0));
  const bytes = join(pieces);
  const view = new DataView(bytes.buffer);
  [MAGIC, VERSION, headerBytes.length].forEach((word, i) => view.setUint32(4 * i, word, true));
  const end = bytes.length - CHECKSUM_BYTES;
  view.setUint32(end, crc32(bytes.subarray(0, end)), true);
  return bytes;
}

export function unseal(bytes: Uint8Array): { version: number; header: unknown; state: Uint8Array } {
  checkSize(bytes.length);
  const end = bytes.length - CHECKSUM_BYTES;
  if (end < PREFIX_BYTES) throw damaged(`${bytes.length} bytes are too few.`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (view.getUint32(0, true) !== MAGIC) throw damaged('it does not start as a windrow snapshot does.');
  const version = view.getUint32(4, true);
  if (version > VERSION) {
    throw rangeError(
      'WINDROW_SNAPSHOT_VERSION',
      `The snapshot has format version ${version}, and this release reads up to ${VERSION}. Upgrade windrow.`,
    );
  }
  if (version === 0 || view.getUint32(end, true) !== crc32(bytes.subarray(0, end))) {
    throw damaged('its checksum does not match. It may have been cut short.');
  }
  const stateStart = PREFIX_BYTES + view.getUint32(8, true);
  if (stateStart > end) throw damaged('its header runs past its end.');
  return {
    version,
    header: decodeHeader(bytes.subarray(PREFIX_BYTES, stateStart)),
    state: bytes.subarray(stateStart, end),
  };
}
