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

/** The encoding that a byte-order mark names, if that is UTF-16. */
export function utf16Of(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : undefined;
}

export interface Utf8 {
  /** Gives the number of bytes. There must be room for them. */
  write(text: string): number;
  read(from: number, to: number): string;
}

/** Text in and out of a buffer, from `start` on. Jest's jsdom environment has `Buffer`, but no `TextEncoder`. */
export function utf8In(buffer: ArrayBuffer, start: number): Utf8 {
  if (typeof TextEncoder === 'undefined') {
    const bytes = globalThis.Buffer.from(buffer, start);
    return { write: (text) => bytes.write(text), read: (from, to) => bytes.toString('utf8', from, to) };
  }
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { ignoreBOM: true })];
  const bytes = new Uint8Array(buffer, start);
  return {
    write: (text) => encoder.encodeInto(text, bytes).written,
    read: (from, to) => decoder.decode(new Uint8Array(buffer, start + from, to - from)),
  };
}
