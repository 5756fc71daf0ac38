/** A view of the input if it is binary. Unlike instanceof, these tests also know the buffers of other realms. */
export function asBytes(input: unknown): Uint8Array | undefined {
  if (input instanceof Uint8Array) return input;
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  return tagOf(input) === 'ArrayBuffer' ? new Uint8Array(input as ArrayBuffer) : undefined;
}

export function tagOf(input: unknown): unknown {
  return (input as { [Symbol.toStringTag]?: unknown } | null | undefined)?.[Symbol.toStringTag];
}

/** Whether the data takes more than `limit` bytes, with text as UTF-8. */
export function exceeds(data: string | Uint8Array, limit: number): boolean {
  if (data.length > limit) return true;
  return typeof data === 'string' && data.length * 3 > limit && new Blob([data]).size > limit;
}

const decoders: Record<string, InstanceType<typeof TextDecoder> | undefined> = {};

function encodingOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

/** UTF-8 for Jest's jsdom environment, which has no TextDecoder. */
function decodeWithoutDecoder(bytes: Uint8Array): string {
  return decodeURIComponent(Array.from(bytes, (byte) => `%${byte.toString(16).padStart(2, '0')}`).join(''));
}

/** UTF-8, or UTF-16 with a byte-order mark. Anything else gives `undefined`: guessing could merge two keys. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const encoding = encodingOf(bytes);
  try {
    if (typeof TextDecoder === 'undefined') return decodeWithoutDecoder(bytes);
    return (decoders[encoding] ??= new TextDecoder(encoding, { fatal: true })).decode(bytes);
  } catch {
    return undefined;
  }
}

/** As `decodeText`, with U+FFFD for what cannot be read. */
export function decodeDamagedText(bytes: Uint8Array): string {
  return typeof TextDecoder === 'undefined' ? '\ufffd' : new TextDecoder(encodingOf(bytes)).decode(bytes);
}
