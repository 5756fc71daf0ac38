// The documented frame of a snapshot: "WROW", version, header length, header, state, CRC-32.
const { crc32 } = require('node:zlib');

function unpack(bytes) {
  const buffer = Buffer.from(bytes);
  const stateAt = 12 + buffer.readUInt32LE(8);
  return {
    magic: buffer.toString('latin1', 0, 4),
    version: buffer.readUInt32LE(4),
    header: buffer.toString('latin1', 12, stateAt),
    state: buffer.subarray(stateAt, -4),
  };
}

const word = (value) => Buffer.from([0, 8, 16, 24].map((shift) => (value >>> shift) & 255));

/** Bytes with a valid checksum, whatever the parts hold. */
function pack({ magic, version, header, state }) {
  const body = Buffer.concat([
    Buffer.from(magic),
    word(version),
    word(header.length),
    Buffer.from(header, 'latin1'),
    state,
  ]);
  return Uint8Array.from(Buffer.concat([body, word(crc32(body))]));
}

module.exports = { pack, unpack };
