import fs from 'node:fs';
import { minify } from 'terser';
import { encode } from './byte-text.mjs';
import { fromRoot } from './files.mjs';

/**
 * Replaces the base64 in the generated module with text that compresses better.
 * @type {import('esbuild').Plugin}
 */
export const compressibleModule = {
  name: 'compressible-module',
  setup(build) {
    build.onLoad({ filter: /generated.module\.js$/ }, ({ path }) => {
      const code = fs.readFileSync(path, 'utf8').replace(/base64Decode\("([^"]+)"\)/, (_, base64) => {
        return `decodeModule(${JSON.stringify(encode(Buffer.from(base64, 'base64'))).slice(1, -1)})`;
      });
      const contents = `import { decode as decodeModule } from './byte-text.mjs';\n${code}`;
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
