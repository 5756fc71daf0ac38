import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { after, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { launchChromium } from '../browser/support/chromium.mjs';
import { read } from '../docs/markdown.cjs';
import { EXPECTED, Project } from './support/project.mjs';
import { open, serve, shown } from './support/site.mjs';

const chromium = await launchChromium();
after(() => chromium.close());

const policy = (scripts) => ({ 'content-security-policy': `default-src 'self'; script-src ${scripts}` });
const STRICT = policy("'self' 'wasm-unsafe-eval'");
const EVERYWHERE = { page: EXPECTED, worker: EXPECTED };

describe('a page and its worker, with no bundler configuration', () => {
  const project = Project.withTarball('index.html', 'bundled');
  const viteOptions = { root: project.folder, logLevel: 'warn' };

  async function assertWorks(t, url) {
    assert.deepEqual(await shown(await open(t, chromium, url)), { ...EVERYWHERE, fed: 7, kept: { sum: 3 } });
  }

  async function assertBuildWorks(t, folder) {
    await assertWorks(t, (await serve(t, project.path(folder), STRICT)).url);
  }

  const addPage = (folder) => project.run('cp', ['index.html', folder]);

  test('the Vite dev server', async (t) => {
    const server = await vite.createServer({ ...viteOptions, server: { host: '127.0.0.1', port: 0 } });
    t.after(() => server.close());
    await server.listen();
    await assertWorks(t, server.resolvedUrls.local[0]);
  });

  test('a Vite build', async (t) => {
    await vite.build({ ...viteOptions, build: { outDir: 'vite' } });
    await assertBuildWorks(t, 'vite');
  });

  test('webpack', async (t) => {
    const stats = await promisify(webpack)({
      mode: 'production',
      context: project.folder,
      entry: './main.js',
      output: { path: project.path('webpack') },
      performance: false,
    });
    const { errors, warnings } = stats.toJson('errors-warnings');
    assert.deepEqual([...errors, ...warnings], []);
    addPage('webpack');
    await assertBuildWorks(t, 'webpack');
  });

  test('esbuild', async (t) => {
    const { warnings } = await esbuild.build({
      absWorkingDir: project.folder,
      entryPoints: ['main.js', 'worker.js', 'cube.js'],
      outdir: 'esbuild',
      bundle: true,
      minify: true,
      format: 'esm',
    });
    assert.deepEqual(warnings, []);
    addPage('esbuild');
    await assertBuildWorks(t, 'esbuild');
  });
});

describe('a bare module script and its worker', () => {
  const project = Project.withTarball('index.html', 'bare');
  const resultUnder = async (t, headers) =>
    shown(await open(t, chromium, (await serve(t, project.folder, headers)).url));

  test('in Chromium', async (t) => assert.deepEqual(await resultUnder(t), EVERYWHERE));

  test('with the feed, through the import map in the manual', async (t) => {
    const [importMap] = /<script type="importmap">[^]*?<\/script>/.exec(read('docs/install.md'));
    project.write('mapped.html', `<!doctype html>${importMap}`);
    const page = await open(t, chromium, `${(await serve(t, project.folder)).url}mapped.html`);
    const sum = await page.evaluate(async () => {
      const [{ SlidingWindow }, { ingester }] = await Promise.all([import('windrow'), import('windrow/feed')]);
      const window = new SlidingWindow({ size: 2, stats: ['sum'] });
      ingester({ value: 'price', into: [window] })('{"price":7}');
      return window.get('sum');
    });
    assert.equal(sum, 7);
  });

  test('the time from import to first result is reported', async (t) => {
    project.write('empty.html', '<!doctype html>');
    const { url } = await serve(t, project.folder);
    const totals = [];
    while (totals.length < 5) {
      const page = await open(t, chromium, `${url}empty.html`);
      const { mean, total } = await page.evaluate(async () => {
        const start = performance.now();
        const { SlidingWindow } = await import('./node_modules/windrow/dist/windrow.js');
        const window = new SlidingWindow({ size: 3, stats: ['mean'] });
        window.push(2);
        return { mean: window.get('mean'), total: performance.now() - start };
      });
      assert.equal(mean, 2);
      totals.push(total);
    }
    t.diagnostic(`${totals.sort((a, b) => a - b)[2].toFixed(1)} ms (median of 5 pages, with nothing cached)`);
  });

  test('under a strict policy', async (t) => assert.deepEqual(await resultUnder(t, STRICT), EVERYWHERE));

  test('under a policy that forbids WebAssembly, the error names the cure', async (t) => {
    const { page, worker } = await resultUnder(t, policy("'self'"));
    for (const { code, message } of [page, worker]) {
      assert.equal(code, 'WINDROW_UNSUPPORTED');
      assert.match(message, /wasm-unsafe-eval/);
    }
  });

  test('in Firefox, under a strict policy', { timeout: 180_000 }, async (t) => {
    const { url, report } = await serve(t, project.folder, STRICT);
    // With no name lookups, Firefox's own background services reach nothing.
    project.write('profile/user.js', 'user_pref("network.dns.disabled", true);');
    const args = ['--headless', '--no-remote', '--profile', project.path('profile'), url];
    const env = { ...process.env, HOME: project.folder };
    const firefox = spawn(process.env.FIREFOX ?? 'firefox-esr', args, { env, stdio: 'ignore' });
    const exit = once(firefox, 'exit');
    t.after(() => firefox.kill() && exit);
    assert.deepEqual(await Promise.race([report, exit]), EVERYWHERE);
  });
});
