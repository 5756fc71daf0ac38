import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import { WebSocketServer } from 'ws';
import { fromRoot } from '../../js/scripts/files.mjs';
import { EXPECTED, Project } from './support/project.mjs';

const project = Project.withTarball('runtimes');

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
server.on('connection', (socket, { headers }) =>
  socket.once('message', () => {
    socket.send(Buffer.from(JSON.stringify({ price: headers['x-price'] ?? 7 })));
    socket.close(1000);
  }),
);
await once(server, 'listening');
after(() => server.close());
const address = `ws://127.0.0.1:${server.address().port}`;

/** Each maker ships its program in a package for the platform. An install script, where it ran, may have moved it. */
function programOf(name, scope) {
  const modules = fromRoot('tests/package/node_modules');
  const folders = [...fs.readdirSync(`${modules}/${scope}`).map((platform) => `${scope}/${platform}`), name];
  const places = folders.flatMap((folder) =>
    [name, `bin/${name}`, `bin/${name}.exe`].map((file) => `${modules}/${folder}/${file}`),
  );
  return places.find((place) => fs.existsSync(place));
}

/** The JSON on the last line that a program prints. It is not run synchronously, since the server must answer. */
async function evaluate(program, ...args) {
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: '1', DENO_DIR: project.path('deno'), DO_NOT_TRACK: '1' };
  const { stdout } = await promisify(execFile)(program, args, { cwd: project.folder, env, timeout: 60_000 });
  return JSON.parse(stdout.trim().split('\n').at(-1));
}

const expected = (price) => ({ ...EXPECTED, feed: { frames: 2, restored: 2 * price } });

test('Bun', async () => {
  assert.deepEqual(await evaluate(programOf('bun', '@oven'), 'main.mjs', address), expected(5));
});

test('Deno, with network permission alone', async () => {
  const flags = ['--no-prompt', '--allow-net=127.0.0.1'];
  assert.deepEqual(await evaluate(programOf('deno', '@deno'), 'run', ...flags, 'main.mjs', address), expected(5));
});

/** Bundles as Wrangler does, with each .wasm file a module of its own. */
async function inWorkerd(conditions) {
  const { metafile } = await esbuild.build({
    absWorkingDir: project.folder,
    entryPoints: ['worker.mjs'],
    outfile: 'bundle.js',
    bundle: true,
    format: 'esm',
    conditions,
    loader: { '.wasm': 'copy' },
    metafile: true,
  });
  const wasm = Object.keys(metafile.outputs).filter((file) => file.endsWith('.wasm'));
  project.write(
    'config.capnp',
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [
      (name = "internet", network = (allow = ["127.0.0.1/32"])),
      (name = "main", worker = (
        compatibilityDate = "2025-06-01",
        bindings = [(name = "ADDRESS", text = "${address}")],
        modules = [
          (name = "bundle.js", esModule = embed "bundle.js"),
          ${wasm.map((file) => `(name = "${file}", wasm = embed "${file}")`)}
        ],
      )),
    ]);`,
  );
  return evaluate(programOf('workerd', '@cloudflare'), 'test', 'config.capnp');
}

test('workerd', async () => assert.deepEqual(await inWorkerd(['workerd', 'worker', 'browser']), expected(7)));

test('workerd, bundled without its condition, is told so', async () => {
  assert.match(await inWorkerd(['browser']), /'workerd' condition/);
});
