import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

/** @type {Record<string, string>} */
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "connect-src 'self' ws: wss:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** @typedef {Map<string, string | Uint8Array>} Files */

/** @returns {Promise<Files>} */
export async function buildFiles() {
  const root = fileURLToPath(new URL('..', import.meta.url));
  const built = await build({ root, logLevel: 'warn', build: { write: false } });
  const { output } = /** @type {import('vite').Rollup.RollupOutput} */ (built);
  return new Map(output.map((file) => [`/${file.fileName}`, file.type === 'chunk' ? file.code : file.source]));
}

export const buildPage = async () => serveFiles(await buildFiles());

/**
 * The files are in memory, so no request reaches the disk.
 * @param {Files} files
 * @returns {import('node:http').RequestListener}
 */
export function serveFiles(files) {
  return (request, response) => {
    const [address = '/'] = request.url?.split('?') ?? [];
    const name = address === '/' ? '/index.html' : address;
    const body = files.get(name);
    response.writeHead(body === undefined ? 404 : 200, {
      'Content-Type': `${(body && TYPES[path.extname(name)]) || 'text/plain'}; charset=utf-8`,
      'Content-Security-Policy': POLICY,
      'X-Content-Type-Options': 'nosniff',
      'Cache-Control': 'no-cache',
    });
    response.end(body ?? 'Not found');
  };
}
