import assert from 'node:assert/strict';
import fs from 'node:fs';
import { minify } from 'terser';
import { decode, encode } from './byte-text.mjs';
import { fromRoot } from './files.mjs';
import { alikeTogether, piecesOf } from './pieces.mjs';
import { MODULE } from './stamp.mjs';

/**
 * embind registers converters for these types whether or not a binding uses them, and none does. One that did would
 * throw "Cannot call ... due to unbound types", in every build.
 */
const UNUSED_CONVERTERS = /(?<=:)__embind_register_(bigint|emval|memory_view|std_string|std_wstring)\b/g;

/** @param {string} base64 */
function callToDecode(base64) {
  const wasm = Buffer.from(base64, 'base64');
  const pieces = piecesOf(wasm);
  const encoded = encode(pieces, alikeTogether(pieces));
  assert.ok(wasm.equals(decode(...encoded)), 'The module does not survive its encoding.');
  return `decodeModule(${JSON.stringify(encoded).slice(1, -1)})`;
}

/** @type {string | undefined} */
let smallerModule;

/**
 * Swaps the base64 in the generated module for text that compresses better, and leaves out glue that nothing uses.
 * @type {import('esbuild').Plugin}
 */
export const compressibleModule = {
  name: 'compressible-module',
  setup(build) {
    build.onLoad({ filter: /generated.module\.js$/ }, () => {
      smallerModule ??= fs
        .readFileSync(MODULE, 'utf8')
        .replace(UNUSED_CONVERTERS, '()=>{}')
        .replace(/for\(var base64ReverseLookup=.*?base64ReverseLookup\[47\]=63;/, '')
        .replace(/base64Decode\("([^"]+)"\)/, (_, base64) => callToDecode(base64));
      const contents = `import { decode as decodeModule } from './byte-text.mjs';\n${smallerModule}`;
      return { contents, resolveDir: fromRoot('js/scripts') };
    });
  },
};

/**
 * @param {string} code
 * @param {string[]} exported Names to keep, since users see them in stack traces and consoles.
 */
export async function minified(code, exported) {
  const { code: result = '' } = await minify(code, {
    ecma: 2020,
    toplevel: true,
    // Inlining a function where it is called would make a closure on every call.
    compress: { inline: false, reduce_funcs: false, keep_classnames: true },
    mangle: { reserved: exported },
    // Node.js prints the whole line of an uncaught error.
    format: { max_line_len: 200, ascii_only: true },
  });
  return result;
}
