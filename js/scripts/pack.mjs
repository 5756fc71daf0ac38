// Packs a module for embedding. As base64 the core's would gzip to 165 KB, of a budget of 190. With each kind of
// operand in a stream of its own, and those under LZMA, it takes 94.
import assert from 'node:assert/strict';
import { compress } from 'lzma1';
import { forEachByte, STREAMS, unpack } from './unpack.mjs';

/**
 * The arguments from which `unpack` gives the module back, as source code.
 * @param {Buffer} wasm
 */
export function packed(wasm) {
  const streams = Array.from({ length: STREAMS }, () => /** @type {number[]} */ ([]));
  let at = 0;
  forEachByte((stream) => (at < wasm.length ? (streams[stream].push(wasm[at]), wasm[at++]) : -1));
  const starts = [0];
  for (const { length } of streams) starts.push(starts[starts.length - 1] + length);
  const base64 = Buffer.from(compress(Uint8Array.from(streams.flat()), 9)).toString('base64');
  assert.ok(wasm.equals(unpack(base64, starts)), 'The module does not survive its packing.');
  return JSON.stringify([base64, starts]).slice(1, -1);
}
