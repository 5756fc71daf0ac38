let table: Int32Array | undefined;

/** The remainder of each byte, then of each byte followed by one zero byte, and so on up to seven. */
function makeTable(): Int32Array {
  return Int32Array.from({ length: 8 * 256 }, (_, i) => {
    let remainder = i & 0xff;
    for (let bits = 8 + 8 * (i >> 8); bits > 0; bits--)
      remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
    return remainder;
  });
}

/** The CRC-32 of zlib and PNG, eight bytes at a time. */
export function crc32(bytes: Uint8Array): number {
  const remainders = (table ??= makeTable());
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const ofWord = (word: number, at: number): number =>
    remainders[at + 768 + (word & 0xff)] ^
    remainders[at + 512 + ((word >>> 8) & 0xff)] ^
    remainders[at + 256 + ((word >>> 16) & 0xff)] ^
    remainders[at + (word >>> 24)];
  let crc = -1;
  let i = 0;
  for (const { length } = bytes; i + 8 <= length; i += 8)
    crc = ofWord(crc ^ view.getInt32(i, true), 1024) ^ ofWord(view.getInt32(i + 4, true), 0);
  for (; i < bytes.length; i++) crc = remainders[(crc ^ bytes[i]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}
