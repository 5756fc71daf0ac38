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
  if (typeof data !== 'string' || data.length * 3 <= limit) return false;
  let bytes = data.length;
  for (let i = 0; i < data.length; i++) {
    const unit = data.charCodeAt(i);
    const isHalfOfFour = unit >= 0xd800 && unit <= 0xdfff;
    if (unit >= 0x80) bytes += unit < 0x800 || isHalfOfFour ? 1 : 2;
  }
  return bytes > limit;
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

export function splitLines(bytes: Uint8Array): Uint8Array[] {
  const lines: Uint8Array[] = [];
  for (let start = 0; start < bytes.length;) {
    const newline = bytes.indexOf(0x0a, start);
    const end = newline < 0 ? bytes.length : newline;
    lines.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return lines;
}
