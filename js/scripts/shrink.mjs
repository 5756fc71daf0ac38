import assert from 'node:assert/strict';
import { minify } from 'terser';
import { decode, encode } from './byte-text.mjs';

/**
 * The arguments from which `decode` in byte-text.mjs gives the module back, as source code.
 * @param {Buffer} wasm
 */
export function compressibleText(wasm) {
  const encoded = encode(wasm);
  assert.ok(wasm.equals(decode(...encoded)), 'The module does not survive its encoding.');
  return JSON.stringify(encoded).slice(1, -1);
}

/**
 * @param {string} code
 * @param {string[]} exported Names to keep, since users see them in stack traces and consoles.
 */
export async function minified(code, exported) {
  const { code: result = '' } = await minify(code, {
    ecma: 2020,
    toplevel: true,
    // Inlining a function where it is called would make a closure on every call.
    compress: { inline: false, reduce_funcs: false, keep_classnames: true, passes: 2 },
    mangle: { reserved: exported },
    // Node.js prints the whole line of an uncaught error.
    format: { max_line_len: 1000, ascii_only: true },
  });
  return result;
}
